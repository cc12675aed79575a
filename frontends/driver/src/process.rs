//! What surrounds the work of every binary: a deep stack, and leaving in good order.

use std::process::ExitCode;

use lasso_diagnostics::Problem;
use lasso_engine::verdict::STACK_BYTES;
use lasso_report::Exit;
use lasso_report::console::{confirm_written, show_problem};

use crate::process_group::ProcessGroup;

/// Runs a binary's work on a stack deep enough for deeply nested models.
pub fn run_main(work: impl FnOnce() -> Exit + Send + 'static) -> ExitCode {
    run_in_group(|_| work())
}

/// The same, for work that may join other processes.
pub fn run_in_group(work: impl FnOnce(&mut ProcessGroup) -> Exit + Send + 'static) -> ExitCode {
    exit_on_panic();
    let main = || {
        let mut group = ProcessGroup::default();
        let exit = confirm_written(work(&mut group));
        group.leave(exit)
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    match thread.spawn(main) {
        Ok(thread) => thread.join().unwrap_or(ExitCode::from(Exit::Other as u8)),
        Err(error) => {
            let message = format!("cannot start a thread: {error}");
            show_problem(Problem::new("lasso::system", message));
            ExitCode::from(Exit::System as u8)
        }
    }
}

/// A panic on any thread ends the process with the exit code of an internal error.
fn exit_on_panic() {
    let describe = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        describe(info);
        std::process::exit(Exit::Other as i32);
    }));
}
