//! `lasso-ltl`: satisfiability, translation and model checking of LTL formulas.

#![forbid(unsafe_code)]

mod certificate;
mod commands;
mod flags;

use std::process::ExitCode;

use lasso_driver::{parse_flags, run_main};

use crate::flags::Flags;

fn main() -> ExitCode {
    run_main(|| match parse_flags::<Flags>(std::env::args_os()) {
        Ok(flags) => commands::run(flags.command),
        Err(exit) => exit,
    })
}
