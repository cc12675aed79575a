//! Signals, the scratch folder, and the memory that a report takes.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStdout, Command, Stdio};

use crate::support::{Folder, Run, finish, outcome};

/// It never ends, and prints at every ten thousandth state.
fn endless() -> Folder {
    let units = r"VARIABLE n
Init == n = 1
Next == n' = n + 1 /\ (n % 10000 = 0 => PrintT(n))";
    Folder::with_module(units, "INIT Init NEXT Next")
}

struct Running(Child, Lines<BufReader<ChildStdout>>);

impl Running {
    /// Returns once the search is under way.
    fn start(command: &mut Command) -> Self {
        let command = command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut running = Self(child, lines);
        assert!(running.prints("10000"));
        running
    }

    fn prints(&mut self, wanted: &str) -> bool {
        self.1.any(|line| line.unwrap() == wanted)
    }

    fn signal(&self, name: &str) {
        let line = format!("kill -s {name} {}", self.0.id());
        Command::new("sh").args(["-c", &line]).status().unwrap();
    }

    fn finish(self) -> Run {
        self.1.for_each(drop);
        outcome(self.0.wait_with_output().unwrap())
    }
}

#[test]
fn a_signal_to_stop_saves_a_checkpoint() {
    // `timeout` sends its signal twice, and systemd follows one with another.
    for signals in [&["INT"][..], &["TERM"], &["TERM", "TERM", "HUP"]] {
        let folder = endless();
        let running = Running::start(&mut folder.command("M --checkpoint-dir saved"));
        signals.iter().for_each(|name| running.signal(name));
        running.finish().assert_refused(152, "Saved a checkpoint");
        let resumed = folder.run("M --resume saved --max-states 1");
        resumed.assert_refused(152, "Resumed from a checkpoint");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_hangup_stops_a_search_unless_it_is_ignored() {
    for (handling, complaint) in [("default", "interrupted"), ("ignore", "limit on states")] {
        let folder = endless();
        let mut command = Command::new("env");
        command.current_dir(folder.path(""));
        command.arg(format!("--{handling}-signal=HUP"));
        command.args([env!("CARGO_BIN_EXE_lasso-tla"), "M"]);
        if handling == "ignore" {
            command.arg("--max-states=500000");
        }
        let running = Running::start(&mut command);
        running.signal("HUP");
        running.finish().assert_refused(152, complaint);
    }
}

#[test]
fn an_unfit_scratch_folder_is_found_at_the_start() {
    let folder = Folder::new();
    for model in ["Commit", "Commit.pml --safety"] {
        for scratch in ["nowhere", "Commit.tla"] {
            let run = folder.run(&format!("{model} --scratch {scratch}"));
            run.assert_refused(153, &format!("cannot be written: `{scratch}`"));
            assert_eq!(run.stdout, "");
        }
    }
}

#[test]
fn tmpdir_is_the_scratch_folder_unless_a_flag_names_one() {
    let folder = endless();
    let with = |line| finish(folder.command(line).env("TMPDIR", "nowhere"));
    with("Commit --store fingerprint").assert_refused(153, "`nowhere`");
    assert_eq!(with("Commit --store fingerprint --scratch .").exit, 0);
    let small = with("Commit");
    assert!(small.exit == 0 && small.stderr.contains("`nowhere`"));
    with("M --max-memory 48MiB").assert_refused(152, "give `--scratch` a folder");
}

#[test]
fn a_long_trace_is_reported_within_the_budget() {
    let units = r"VARIABLES n, wide
Init == n = 0 /\ wide = [i \in 1..20 |-> 'a hundred bytes']
Next == n' = n + 1 /\ UNCHANGED wide
Short == n < 20000";
    let units = units.replace("'a hundred bytes'", &format!("{:?}", "x".repeat(100)));
    let folder = Folder::with_module(&units, "INIT Init NEXT Next INVARIANT Short");
    let outputs = "--json --html /dev/null --dump-trace /dev/null --trace-out t.json";
    let mut command = folder.command(&format!("M --max-memory 48MiB --scratch . {outputs}"));
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
    assert_eq!(status.unwrap().code(), Some(12));
    assert_eq!(folder.read("t.json").matches("\"index\"").count(), 20_001);
}
