//! Gathers a certificate from the searches of a run, writes it, and has Lean check it.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use lasso_certificate::{Certificate, Part, Unwritten};
use lasso_diagnostics::Problem;
use lasso_engine::base::budget::Budget;
use lasso_lean::{Checker, Failure, Judgement};
use lasso_report::Exit;
use lasso_report::console::{print_note, show_problem, write_file};

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Certificates")]
pub struct CertificateFlags {
    /// Write evidence for what holds, from a search with no reduction
    #[arg(long, value_name = "FILE")]
    pub certificate: Option<PathBuf>,
    /// Have Lean check that evidence
    #[arg(long)]
    certify: bool,
}

impl CertificateFlags {
    pub fn is_wanted(&self) -> bool {
        self.certify || self.certificate.is_some()
    }

    /// Writes a certificate that is complete already, and gives Lean's verdict, as the flags ask.
    pub fn deliver(&self, bytes: &[u8], budget: &Budget) -> Result<Option<String>, Exit> {
        if let Some(path) = &self.certificate {
            write_file(path, |output| output.write_all(bytes))?;
        }
        if !self.certify {
            return Ok(None);
        }
        let copy = tempfile::NamedTempFile::new().map(tempfile::NamedTempFile::into_temp_path);
        let copy = copy.and_then(|copy| std::fs::write(&copy, bytes).map(|()| copy));
        let unwritable = |error| Failure::Io("write a temporary file".to_owned(), error);
        let copy = copy.map_err(|error| show_lean_failure(&unwritable(error), budget))?;
        match judge(&checker(budget)?, &copy, budget)? {
            Judgement::Certified(text) => Ok(Some(text)),
            Judgement::Rejected(reason) => Err(show_rejection(&reason)),
        }
    }
}

pub struct Certifier {
    path: Option<PathBuf>,
    checker: Option<Checker>,
    certificate: Certificate,
}

impl Certifier {
    /// `None` if the flags ask for no certificate. A missing Lean is reported before any search.
    pub fn new(flags: &CertificateFlags, budget: &Budget) -> Result<Option<Self>, Exit> {
        let checker = flags.certify.then(|| checker(budget)).transpose()?;
        Ok(flags.is_wanted().then(|| Self {
            path: flags.certificate.clone(),
            checker,
            certificate: Certificate::default(),
        }))
    }

    pub fn add(
        &mut self,
        part: Part<'_>,
        workers: NonZeroUsize,
        budget: &Budget,
    ) -> Result<(), Exit> {
        (self.certificate.add(part, workers, budget)).map_err(show_unwritten)
    }

    /// Gives the checker's verdict, if it was asked for.
    pub fn finish(self, budget: &Budget) -> Result<Option<String>, Exit> {
        let Self { certificate, .. } = self;
        if certificate.is_empty() {
            print_note("Nothing holds, so there is no certificate.");
            return Ok(None);
        }
        if let Some(path) = &self.path {
            write_file(path, |output| certificate.write(output))?;
        }
        let Some(checker) = self.checker else {
            return match certificate.unfounded.first() {
                Some(name) => Err(show_rejection(&format!("there is no evidence for {name}"))),
                None => Ok(None),
            };
        };
        // The named file may be a pipe, which cannot be read back.
        let copy = tempfile::NamedTempFile::new().and_then(|mut copy| {
            certificate.write(&mut copy)?;
            Ok(copy.into_temp_path())
        });
        drop(certificate);
        let unwritable = |error| Failure::Io("write a temporary file".to_owned(), error);
        let copy = copy.map_err(|error| show_lean_failure(&unwritable(error), budget))?;
        match judge(&checker, &copy, budget)? {
            Judgement::Certified(text) => Ok(Some(text)),
            Judgement::Rejected(reason) => Err(show_rejection(&reason)),
        }
    }
}

/// Gives the checker's verdict on a certificate that was written earlier.
pub fn check_certificate(path: &Path) -> Result<String, Exit> {
    let budget = &Budget::default();
    match judge(&checker(budget)?, path, budget)? {
        Judgement::Certified(text) => Ok(text),
        Judgement::Rejected(reason) => {
            let message = format!("`{}` is rejected: {reason}", path.display());
            show_problem(Problem::new("lasso::certificate", message));
            Err(Exit::Other)
        }
    }
}

fn checker(budget: &Budget) -> Result<Checker, Exit> {
    let announce = |folder: &Path| {
        let folder = folder.display();
        print_note(format_args!("Building the checker, once, in `{folder}`."));
    };
    let checker = Checker::get(&announce, &|| budget.cause_to_stop().is_some());
    checker.map_err(|failure| show_lean_failure(&failure, budget))
}

fn judge(checker: &Checker, path: &Path, budget: &Budget) -> Result<Judgement, Exit> {
    let judgement = checker.check(path, &|| budget.cause_to_stop().is_some());
    judgement.map_err(|failure| show_lean_failure(&failure, budget))
}

pub fn show_lean_failure(failure: &Failure, budget: &Budget) -> Exit {
    if let (Failure::Stopped, Some(cause)) = (failure, budget.cause_to_stop()) {
        return show_unwritten(Unwritten::Stopped(cause));
    }
    let problem = Problem::new("lasso::lean", failure.to_string());
    show_problem(failure.help().into_iter().fold(problem, Problem::help));
    Exit::System
}

pub(crate) fn show_unwritten(unwritten: Unwritten) -> Exit {
    let problem = Problem::new("lasso::limit", unwritten.to_string());
    show_problem(problem.help("nothing has been certified"));
    Exit::Limit
}

fn show_rejection(reason: &str) -> Exit {
    let message = format!("the search passed, but its certificate is rejected: {reason}");
    let help = "do not rely on the pass; this is a bug in Lasso: please report it";
    show_problem(Problem::new("lasso::certificate", message).help(help));
    Exit::Other
}
