//! The flags that concern PlusCal.

use clap::{Args, ValueEnum};
use lasso_diagnostics::Problem;
use lasso_pluscal::{Choice, Options, Settings};
use lasso_report::Exit;
use lasso_report::console::show_problem;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Translation {
    /// The one in the file
    Stored,
    /// One made from the algorithm
    Fresh,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "PlusCal")]
pub struct PlusCalFlags {
    /// Check only this translation of an algorithm [default: both, if they differ]
    #[arg(long = "pluscal", value_name = "TRANSLATION")]
    translation: Option<Translation>,
    /// Write the translation of SPEC.tla's algorithm into the file, and check nothing
    #[arg(long, conflicts_with_all = ["translation", "parse_only", "tool", "simulate"])]
    pub translate: bool,
    /// Write nothing, and fail unless the stored translation means what the algorithm does
    #[arg(long, requires = "translate")]
    pub check: bool,
    /// Overwrite a translation that was edited by hand
    #[arg(long, requires = "translate", conflicts_with = "check")]
    pub force: bool,
    /// An option of the translator; `-wf`, `-label` and the others work too
    #[arg(long = "pluscal-option", value_name = "OPTION")]
    pub options: Vec<String>,
}

impl PlusCalFlags {
    pub fn settings(&self) -> Result<Settings, Exit> {
        let options = Options::from_entries(&self.options).map_err(|message| {
            show_problem(Problem::new("lasso::pluscal", message));
            Exit::Other
        })?;
        let choice = match self.translation {
            None => Choice::Compare,
            Some(Translation::Stored) => Choice::Stored,
            Some(Translation::Fresh) => Choice::Fresh,
        };
        Ok(Settings { choice, options })
    }
}
