//! A folder of models, and runs of the binaries in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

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

    #[track_caller]
    pub fn assert_refused(&self, exit: i32, complaint: &str) {
        assert!(
            self.exit == exit && self.complaint().contains(complaint),
            "{self:?}"
        );
        assert!(!self.stdout.contains("No error"), "{self:?}");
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
        for source in [
            "specs",
            "frontends/report/page/tests",
            "tests/results/saved",
        ] {
            folder.copy_in(source);
        }
        folder
    }

    /// Adds the files of one of the project's folders.
    pub fn copy_in(&self, source: &str) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
        for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
            if entry.path().is_file() {
                fs::copy(entry.path(), self.0.path().join(entry.file_name())).unwrap();
            }
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The whole ones in the folder `saved`.
    pub fn checkpoints(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.path("saved")).into_iter().flatten();
        let paths = entries.map(|entry| entry.unwrap().path());
        paths
            .filter(|path| path.extension().is_some_and(|it| it == "ckpt"))
            .collect()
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
        let mut command = Command::new(match line {
            _ if line.contains(".pml") => env!("CARGO_BIN_EXE_lasso-pml"),
            _ if line.contains(".smv") => env!("CARGO_BIN_EXE_lasso-smv"),
            _ => env!("CARGO_BIN_EXE_lasso-tla"),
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

    pub fn start(&self, line: &str) -> Child {
        let mut command = self.command(line);
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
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
    outcome(command.output().unwrap())
}

pub fn outcome(output: Output) -> Run {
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

/// A folder with `Mail`, whose states have sets, records, sequences, strings and model values.
pub fn mail(checks: &str) -> Folder {
    let folder = Folder::new();
    folder.write("Mail.tla", include_str!("saved/checkpoints.v1/Mail.tla"));
    folder.write(
        "Mail.cfg",
        &format!("CONSTANT Nodes = {{a, b, c}} SPECIFICATION Spec {checks}"),
    );
    folder
}

pub const MAIL_CHECKS: [&str; 8] = [
    "INVARIANT Few",
    "PROPERTY Drains",
    "PROPERTY Settles",
    "SYMMETRY Alike",
    "SYMMETRY Alike PROPERTY Drains",
    "SYMMETRY Alike PROPERTY Settles",
    "VIEW Seen",
    "SYMMETRY Alike VIEW Seen INVARIANT Few",
];
