//! The whole of a model checker's `main`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clap::error::ErrorKind;
use lasso_diagnostics::note_input;
use lasso_report::console::{mute, unmute};
use lasso_report::{Exit, Results};

use crate::command_line::parse_flags;
use crate::flags::{ResultFlags, SearchFlags};
use crate::process::run_in_group;
use crate::process_group::ProcessGroup;
use crate::restart::carried;
use crate::run::Run;

/// The flags of a binary, and how it reads its model.
///
/// They must include one with the id `simulate`, which some of the shared flags conflict with.
pub trait Frontend: Parser {
    /// The file that the results are said to be about.
    fn model_path(&self) -> PathBuf;

    fn shared_flags(&self) -> (&SearchFlags, &ResultFlags);

    /// Reads the model and hands it to [`Run::check`], unless the flags ask for no search.
    ///
    /// Once all inputs are known it calls [`Results::check_outputs`], so that none is overwritten.
    /// `Err` is for `?`: it is the exit of a failure that has been reported already.
    fn load_and_check(&self, run: &mut Run<'_>) -> Result<Exit, Exit>;

    /// Rewrites the command line before it is parsed, as from another tool's spelling.
    fn translate(words: Vec<OsString>) -> Result<Vec<OsString>, String> {
        Ok(words)
    }
}

/// Parses the flags, joins the cluster, checks the model, and publishes the results.
pub fn run<F: Frontend>() -> ExitCode {
    run_in_group(|group| match flags::<F>() {
        Ok(flags) => run_with(&flags, group),
        Err(exit) => exit,
    })
}

fn flags<F: Frontend>() -> Result<F, Exit> {
    let words = F::translate(std::env::args_os().collect()).map_err(|message| {
        let error = F::command().error(ErrorKind::UnknownArgument, message);
        let _ = error.print();
        Exit::Other
    })?;
    parse_flags(words)
}

fn run_with<F: Frontend>(flags: &F, group: &mut ProcessGroup) -> Exit {
    // What is said before a hunt has been said already.
    if carried().is_some() {
        mute();
    }
    let (search_flags, result_flags) = flags.shared_flags();
    let options = result_flags.report_options();
    let mut results = Results::new(F::command().get_name(), &flags.model_path(), options);
    if let Some(trace) = &result_flags.replay {
        note_input(trace);
    }
    let mut check = || {
        search_flags.limits.check_scratch()?;
        group.join(search_flags)?;
        flags.load_and_check(&mut Run::new(
            search_flags,
            result_flags,
            group,
            &mut results,
        ))
    };
    let (Ok(exit) | Err(exit)) = check();
    if carried().is_some() {
        unmute();
    }
    results.publish(exit)
}
