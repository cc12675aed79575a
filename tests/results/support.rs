//! A folder of models, and runs of the binaries in it.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

#[derive(Debug)]
pub struct Run {
    pub exit: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Standard error as one line, so that a message can be found however it was wrapped.
    pub fn complaint(&self) -> String {
        let words = self.stderr.split_whitespace().filter(|word| *word != "│");
        Vec::from_iter(words).join(" ")
    }

    pub fn text_from(&self, start: &str) -> &str {
        let found = self.stdout.find(start);
        &self.stdout[found.unwrap_or_else(|| panic!("no `{start}` in {self:?}"))..]
    }
}

pub struct Folder(TempDir);

impl Folder {
    /// With copies of the project's own models.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for source in ["specs", "tests/page", "tests/results/saved"] {
            let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
            for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
                if entry.path().is_file() {
                    fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
                }
            }
        }
        folder
    }

    /// With the module `M` and its configuration too.
    pub fn with_module(units: &str, config: &str) -> Self {
        let folder = Self::new();
        folder.write_module(units);
        folder.write("M.cfg", config);
        folder
    }

    pub fn write_module(&self, units: &str) {
        let text = format!("---- MODULE M ----\nEXTENDS Integers, TLC\n{units}\n====\n");
        self.write("M.tla", &text);
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} has no `{old}`");
        self.write(name, &text.replace(old, new));
    }

    /// The line starts with the model, whose name picks the binary.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(match line.contains(".pml") {
            true => env!("CARGO_BIN_EXE_lasso-pml"),
            false => env!("CARGO_BIN_EXE_lasso-tla"),
        });
        command
            .current_dir(self.0.path())
            .args(line.split_whitespace());
        command.env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, line: &str) -> Run {
        finish(&mut self.command(line))
    }

    pub fn json(&self, line: &str) -> Value {
        let run = self.run(&format!("{line} --json"));
        let document: Value =
            serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{run:?}"));
        assert_eq!(document["exit"], run.exit);
        document
    }
}

pub fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    Run {
        exit: output.status.code().expect("no signal ends it"),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// One text field of each item of a list.
pub fn column<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item[field].as_str().unwrap()).collect()
}

pub const WEAK_ELECTION: &str = "LeaseElection --config LeaseElectionWeak";
