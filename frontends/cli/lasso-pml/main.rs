//! `lasso-pml`: verifies a Promela model.

#![forbid(unsafe_code)]

mod checker;
mod fairness;
mod fault;
mod flags;
mod hunt;
mod job;
mod language;
mod load;
mod queries;
mod simulate;
mod termination;
mod trace;
mod unreached;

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
        self.model.clone()
    }

    fn shared_flags(&self) -> (&SearchFlags, &ResultFlags) {
        (&self.search, &self.results)
    }

    fn load_and_check(&self, run: &mut Run<'_>) -> Result<Exit, Exit> {
        load::load_and_check(self, run)
    }
}
