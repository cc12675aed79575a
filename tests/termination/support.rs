//! Runs the binaries in a folder of their own.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

#[derive(Debug)]
pub struct Run {
    pub exit: i32,
    pub stdout: String,
    /// Both outputs as one line, however they were wrapped.
    text: String,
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
        self
    }
}

pub struct Folder(pub TempDir);

impl Folder {
    /// With a copy of the examples.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("specs/termination");
        for entry in fs::read_dir(examples).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        Self(folder)
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        fs::write(self.0.path().join(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.0.path().join(name)).ok()
    }

    /// The module `M`, which has `Spec`.
    pub fn module(&self, units: &str, constants: &str) -> &Self {
        let text = format!("---- MODULE M ----\nEXTENDS Integers, Sequences\n{units}\n====\n");
        self.write("M.tla", &text)
            .write("M.cfg", &format!("SPECIFICATION Spec\n{constants}"))
    }

    pub fn run(&self, line: &str) -> Run {
        let mut words = line.split_whitespace();
        let mut command = Command::new(match words.next().unwrap() {
            "lasso-tla" => env!("CARGO_BIN_EXE_lasso-tla"),
            "lasso-pml" => env!("CARGO_BIN_EXE_lasso-pml"),
            _ => env!("CARGO_BIN_EXE_lasso-its"),
        });
        let output = command
            .current_dir(&self.0)
            .args(words)
            .env("NO_COLOR", "1")
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let words = stdout.split_whitespace().chain(stderr.split_whitespace());
        Run {
            exit: output.status.code().expect("no signal ends it"),
            text: Vec::from_iter(words.filter(|word| *word != "│")).join(" "),
            stdout,
        }
    }
}
