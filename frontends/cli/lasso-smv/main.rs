//! `lasso-smv`: checks an SMV model, or a HyperLTL formula over several.

#![forbid(unsafe_code)]

mod faults;
mod flags;
mod hyper;
mod language;
mod load;
mod plain;
mod replay;
mod side_by_side;
mod verdicts;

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
        let named = self.formula.as_ref().or(self.models().next());
        named.cloned().unwrap_or_default()
    }

    fn shared_flags(&self) -> (&SearchFlags, &ResultFlags) {
        (&self.search, &self.results)
    }

    fn load_and_check(&self, run: &mut Run<'_>) -> Result<Exit, Exit> {
        load::load_and_check(self, run)
    }

    fn translate(words: Vec<OsString>) -> Result<Vec<OsString>, String> {
        flags::refuse_explicit_flags(&words).map(|()| words)
    }
}
