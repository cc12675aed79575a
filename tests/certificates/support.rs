//! Runs the binaries and the checker.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

#[derive(Debug)]
pub struct Run {
    pub exit: i32,
    /// Standard output and standard error as one line, however they were wrapped.
    pub text: String,
    pub stdout: String,
}

impl Run {
    #[track_caller]
    pub fn expect(self, exit: i32, phrases: &[&str]) -> Self {
        assert_eq!(self.exit, exit, "{}", self.text);
        for phrase in phrases {
            assert!(
                self.text.contains(phrase),
                "no `{phrase}` in: {}",
                self.text
            );
        }
        let is_certified = self.stdout.lines().any(|it| it.starts_with("Certified"));
        assert!(exit == 0 || !is_certified, "{}", self.text);
        self
    }
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn checker() -> PathBuf {
    project("lean/.lake/build/bin/lasso-check").with_extension(std::env::consts::EXE_EXTENSION)
}

pub fn rounds() -> u64 {
    std::env::var("LASSO_ROUNDS").map_or(1, |it| it.parse().unwrap())
}

/// `line` has the arguments after the binary's name, which starts it.
pub fn command(folder: &Path, line: &str) -> Command {
    let mut words = line.split_whitespace();
    let mut command = Command::new(match words.next().unwrap() {
        "lasso-tla" => env!("CARGO_BIN_EXE_lasso-tla"),
        "lasso-pml" => env!("CARGO_BIN_EXE_lasso-pml"),
        _ => env!("CARGO_BIN_EXE_lasso-ltl"),
    });
    command.current_dir(folder).args(words);
    command.env("NO_COLOR", "1").env("LASSO_CHECK", checker());
    command
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    let words = stdout.split_whitespace().chain(stderr.split_whitespace());
    Run {
        exit: output.status.code().expect("no signal ends it"),
        text: Vec::from_iter(words.filter(|word| *word != "│")).join(" "),
        stdout,
    }
}

pub fn run(folder: &Path, line: &str) -> Run {
    finish(&mut command(folder, line))
}

/// As on a machine that lacks it.
pub fn run_without_lean(folder: &Path, line: &str) -> Run {
    finish(
        command(folder, line)
            .env_remove("LASSO_CHECK")
            .env("PATH", folder),
    )
}

/// A folder with the module `M` and its configuration.
pub fn folder_with(units: &str, config: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_module(folder.path(), units, config);
    folder
}

pub fn write_module(folder: &Path, units: &str, config: &str) {
    let module = format!("---- MODULE M ----\n{units}\n====\n");
    fs::write(folder.join("M.tla"), module).unwrap();
    fs::write(folder.join("M.cfg"), config).unwrap();
}
