//! `lasso-its`: proves that an integer transition system terminates, or that it does not.

#![forbid(unsafe_code)]

mod answer;
mod flags;
mod report;

use std::process::ExitCode;
use std::sync::mpsc;

use lasso_driver::{parse_flags, run_main};
use lasso_report::Exit;

use crate::flags::Flags;
use crate::report::{BAD_INPUT, Report};

/// Its exit codes are RaTI's, which `Exit` lacks. Lost output still spoils any of them.
fn main() -> ExitCode {
    let (sender, receiver) = mpsc::channel();
    let ending = run_main(move || {
        let _ = sender.send(run());
        Exit::Success
    });
    match receiver.recv() {
        Ok(exit) if ending == ExitCode::SUCCESS => ExitCode::from(exit),
        _ => ending,
    }
}

fn run() -> u8 {
    let flags = match parse_flags::<Flags>(std::env::args_os()) {
        Ok(flags) => flags,
        Err(Exit::Success) => return 0,
        Err(_) => return BAD_INPUT,
    };
    let mut report = Report::default();
    let failure = answer::answer(&flags, &mut report).err();
    report.publish(&flags, failure)
}
