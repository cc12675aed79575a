//! Runs the binary, and reads its answer.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

#[derive(Debug)]
pub struct Run {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn distinct(&self) -> Option<u64> {
        let (before, _) = self.stdout.rsplit_once(" distinct states found")?;
        before.rsplit(' ').next()?.parse().ok()
    }

    pub fn trace_length(&self) -> usize {
        let is_header = |line: &&str| line.starts_with("State ") && line.contains(": <");
        self.stdout.lines().filter(is_header).count()
    }

    /// Standard error as one line, so that a message can be found however it was wrapped.
    pub fn complaint(&self) -> String {
        let words = self.stderr.split_whitespace().filter(|word| *word != "│");
        Vec::from_iter(words).join(" ")
    }
}

/// The flags of a run that takes no short cut, and of one that takes all from the start.
pub const PLAIN: &[&str] = &["--workers", "1", "--no-cache", "--evaluator", "plain"];
pub const COMPILED: &[&str] = &["--workers", "2", "--evaluator", "compiled"];

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn run_in(folder: &Path, arguments: &[&str]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_lasso-tla"));
    command.current_dir(folder).args(arguments);
    let output = command.env("NO_COLOR", "1").output().unwrap();
    Run {
        exit: output.status.code().expect("no signal ends it"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Runs one of the project's own specifications, such as `Commit` with `CommitImpatient`.
pub fn run_spec(module: &str, config: &str, flags: &[&str]) -> Run {
    let arguments = [&[module, "--config", config], flags].concat();
    run_in(&project("specs"), &arguments)
}

/// A folder with the module `M` and its configuration.
pub fn folder_with(units: &str, config: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let module = format!("---- MODULE M ----\n{units}\n====\n");
    fs::write(folder.path().join("M.tla"), module).unwrap();
    fs::write(folder.path().join("M.cfg"), config).unwrap();
    folder
}

pub fn check(units: &str, config: &str, flags: &[&str]) -> Run {
    let arguments = [&["M.tla"], flags].concat();
    run_in(folder_with(units, config).path(), &arguments)
}

/// The exit code, with the distinct states of a pass or else the length of the trace. It must be
/// the same with and without the short cuts.
pub fn outcome(units: &str, config: &str) -> (i32, u64) {
    let [cached, plain] = [COMPILED, PLAIN].map(|flags| {
        let run = check(units, config, flags);
        match run.exit {
            0 => (0, run.distinct().unwrap()),
            exit => (exit, run.trace_length() as u64),
        }
    });
    assert_eq!(cached, plain, "{units}");
    cached
}
