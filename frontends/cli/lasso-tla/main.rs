//! `lasso-tla`: checks a TLA+ specification.

#![forbid(unsafe_code)]

mod algorithm;
mod behaviors;
mod certificate;
mod checker;
mod checking;
mod coverage;
mod fault;
mod flags;
mod induction;
mod job;
mod language;
mod load;
mod log_report;
mod messages;
mod observe;
mod observe_flags;
mod pluscal_flags;
mod profile;
mod prove;
mod prove_flags;
mod speed_flags;
mod symmetry;
mod termination;
mod tlc_flags;
mod trace;
mod translate;
mod user_file;
mod validate;
mod validate_flags;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use lasso_driver::{Frontend, ResultFlags, Run, SearchFlags};
use lasso_report::Exit;

use crate::flags::Flags;

fn main() -> ExitCode {
    lasso_driver::run::<Flags>()
}

impl Frontend for Flags {
    fn model_path(&self) -> PathBuf {
        self.specification()
    }

    fn shared_flags(&self) -> (&SearchFlags, &ResultFlags) {
        (&self.search, &self.results)
    }

    fn load_and_check(&self, run: &mut Run<'_>) -> Result<Exit, Exit> {
        load::load_and_check(self, run)
    }

    fn translate(words: Vec<OsString>) -> Result<Vec<OsString>, String> {
        tlc_flags::translate(words)
    }
}
