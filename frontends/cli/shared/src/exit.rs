//! How a process ends.

use std::process::ExitCode;

use lasso_diagnostics::{Problem, Sources};
use lasso_engine::verdict::STACK_BYTES;

use crate::output::confirm_written;
use crate::{Company, show_report};

/// TLC's exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Assumption = 10,
    Deadlock = 11,
    Invariant = 12,
    Property = 13,
    Assertion = 14,
    /// Evaluating the initial states or a step failed.
    StepEvaluation = 75,
    InvariantEvaluation = 76,
    PropertyEvaluation = 77,
    BadModel = 150,
    BadConfig = 151,
    Limit = 152,
    System = 153,
    Other = 255,
}

/// Runs a binary's work on a stack deep enough for deeply nested models.
pub fn run_main(work: impl FnOnce(&mut Company) -> Exit + Send + 'static) -> ExitCode {
    let in_company = || {
        let mut company = Company::default();
        let exit = confirm_written(work(&mut company));
        company.part(exit)
    };
    match std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(in_company)
    {
        Ok(thread) => thread.join().unwrap_or(ExitCode::from(Exit::Other as u8)),
        Err(error) => {
            let problem = Problem::new("lasso::system", format!("cannot start a thread: {error}"));
            show_report(problem.report(&Sources::default()));
            ExitCode::from(Exit::System as u8)
        }
    }
}
