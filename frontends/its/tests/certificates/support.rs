//! Reads systems, and asks the prover and Lean about them.

use std::cell::Cell;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use lasso_diagnostics::Sources;
use lasso_its::Program;
use lasso_its_checker::{Certificate, System};
use lasso_its_prover::{Verdict, decide};

pub fn read(text: &str) -> Program {
    let mut sources = Sources::default();
    let file = sources.add("system", text);
    lasso_its::read(&sources, file, None).unwrap_or_else(|problem| panic!("{problem:?} in {text}"))
}

/// Of rules in KoAT's format, which start at `s`.
pub fn program(rules: &str) -> Program {
    read(&format!("(STARTTERM (FUNCTIONSYMBOLS s)) (RULES {rules})"))
}

/// Whether it terminates, if that is found with about this many million units of work.
pub fn verdict(system: &System, work: u32) -> Option<(bool, Certificate)> {
    let polls = Cell::new(0);
    match decide(system, 1, &|| polls.replace(polls.get() + 1) > work) {
        Verdict::Terminates(certificate) => Some((true, certificate)),
        Verdict::Diverges(certificate, _) => Some((false, certificate)),
        Verdict::Unknown | Verdict::Stopped => None,
        Verdict::Rejected(reason) => panic!("{reason}: {system:?}"),
    }
}

/// For each certificate, whether Lean has certified termination, or `None` if it rejects it.
pub fn ask_lean(certificates: &[Vec<u8>]) -> Vec<Option<bool>> {
    let checker =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../lean/.lake/build/bin/lasso-check");
    let (folder, mut answers) = (tempfile::tempdir().unwrap(), Vec::new());
    for batch in certificates.chunks(1000) {
        let mut command = Command::new(checker.with_extension(env::consts::EXE_EXTENSION));
        for (index, bytes) in batch.iter().enumerate() {
            fs::write(folder.path().join(index.to_string()), bytes).unwrap();
            command.arg(index.to_string());
        }
        let output = command.current_dir(&folder).output().unwrap().stdout;
        for line in String::from_utf8(output).unwrap().lines() {
            answers.extend(
                line.strip_prefix("Certified: ")
                    .map(|it| Some(it == "termination")),
            );
            answers.extend(line.starts_with("Rejected: ").then_some(None));
        }
    }
    assert_eq!(answers.len(), certificates.len());
    answers
}
