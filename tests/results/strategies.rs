//! Depth-first search, deep probes and hunts.

use crate::support::{Folder, MAIL_CHECKS, Run, WEAK_ELECTION, column, mail};

/// Only one of the eight counters matters, and the error is 60 steps deep.
const WIDE: &str = "VARIABLE n
    Init == n = [i \\in 1..8 |-> 0]
    Add(i) == n' = [n EXCEPT ![i] = @ + 1]
    Never == n[1] < 0 /\\ UNCHANGED n
    Next == Never \\/ \\E i \\in 1..8 : Add(i)
    Low == n[8] < 60";
const WIDE_CONFIG: &str = "INIT Init NEXT Next INVARIANT Low";
const CAVEAT: &str = "perhaps not the shortest";

fn trace_length(folder: &Folder, line: &str) -> usize {
    let found = &folder.json(line)["counterexamples"][0];
    assert_eq!(found["perhapsNotShortest"], true, "{found}");
    found["trace"]["states"].as_array().unwrap().len()
}

#[test]
fn a_deep_error_is_found_depth_first_and_by_a_probe_and_is_shortened() {
    let folder = Folder::with_module(WIDE, WIDE_CONFIG);
    for flags in [
        "--search depth --max-states 100",
        "-Dtlc2.tool.queue.IStateQueue=StateDeque -metadir states --max-states 100",
        "--max-states 70000",
        "--hunt --seed 3",
    ] {
        assert_eq!(trace_length(&folder, &format!("M {flags}")), 61, "{flags}");
    }
    assert!(folder.run("M --search depth").stdout.contains(CAVEAT));
    let breadth = folder.run("M --search breadth --max-states 70000");
    breadth.assert_refused(152, "breadth first");
}

#[test]
fn probes_leave_a_search_that_finds_nothing_or_ends_soon_as_it_is() {
    let bounded = WIDE.replace("Add(i) ==", "Add(i) == n[i] < 4 /\\");
    for invariant in ["Low", "\\E i \\in 1..8 : n[i] < 3"] {
        let units = format!("{bounded}\nInv == {invariant}");
        let folder = Folder::with_module(&units, "INIT Init NEXT Next INVARIANT Inv");
        let line = "M --no-deadlock --coverage --workers 1";
        let [probed, plain] =
            ["", "--search breadth"].map(|it| folder.run(&format!("{line} {it}")));
        let timeless = |run: &Run| {
            Vec::from_iter(run.stdout.lines().filter(|it| !it.contains(" at 2"))).join("\n")
        };
        assert_eq!(
            (probed.exit, timeless(&probed)),
            (plain.exit, timeless(&plain))
        );
    }
}

#[test]
fn depth_first_search_has_the_verdicts_of_breadth_first() {
    for checks in MAIL_CHECKS {
        let folder = mail(checks);
        let [wide, deep] = ["", "--search depth"].map(|it| folder.json(&format!("Mail {it}")));
        assert_eq!(wide["verdicts"], deep["verdicts"], "{checks}");
        assert_eq!(wide["warnings"], deep["warnings"], "{checks}");
    }
    let folder = Folder::new();
    for model in [WEAK_ELECTION, "LeaseElection.pml --fair weak", "Commit.pml"] {
        let [wide, deep] = ["", "--search depth"].map(|it| folder.json(&format!("{model} {it}")));
        assert_eq!(wide["verdicts"], deep["verdicts"], "{model}");
    }
    let shared = folder.run("Commit --search depth --resume saved");
    assert!(shared.exit != 0 && !shared.stdout.contains("No error"));
    let stopped = folder.run("Commit --search depth --max-states 5");
    stopped.assert_refused(152, "nothing is known");
}

#[test]
fn a_hunt_is_repeated_by_its_seed_with_any_number_of_workers() {
    let folder = Folder::new();
    for model in [
        WEAK_ELECTION,
        "Commit --config CommitImpatient",
        "Relay.pml --fair weak",
    ] {
        let first = folder.json(&format!("{model} --hunt --workers 2 --seed 7"));
        assert_ne!(first["exit"], 0, "{model}");
        let notes = first["notes"].to_string();
        let seed = notes
            .split("--seed ")
            .nth(1)
            .unwrap()
            .split('`')
            .next()
            .unwrap();
        let again = folder.json(&format!("{model} --hunt --workers 1 --seed {seed}"));
        assert_eq!(
            first["counterexamples"], again["counterexamples"],
            "{model}"
        );
    }
}

#[test]
fn a_hunt_that_finds_nothing_decides_nothing() {
    let folder = Folder::with_module(WIDE, "INIT Init NEXT Next");
    let run = folder.run("M --hunt --max-states 5000");
    assert!(run.stdout.starts_with("Hunting with seed "), "{run:?}");
    assert!(
        run.text_from("5,000 states")
            .contains("1 of 2 actions.\nIt never took Never.")
    );
    for model in ["M", "Commit.pml"] {
        let line = format!("{model} --hunt --max-states 5000");
        let run = folder.run(&line);
        assert!(
            run.exit == 0 && !run.stdout.to_lowercase().contains("no error"),
            "{run:?}"
        );
        let document = folder.json(&line);
        let verdicts = column(&document["verdicts"], "verdict");
        assert!(!verdicts.is_empty() && verdicts.iter().all(|it| *it == "undecided"));
    }
}

/// Each state has a large value that no other has, which the process would keep for ever.
#[cfg(unix)]
#[test]
fn a_hunt_stays_within_its_memory() {
    let units = "VARIABLE s
        Init == s = <<0>>
        Next == \\E d \\in 1..2 : s' = [i \\in 1..400 |-> (3 * s[1] + d) % 1000000007]";
    let folder = Folder::with_module(units, "INIT Init NEXT Next");
    let run = folder.run("M --hunt --seed 1 --workers 1 --max-memory 100M --max-states 150000");
    assert_eq!(run.exit, 0, "{run:?}");
    assert_eq!(run.stdout.matches("Hunting with seed 1.").count(), 1);
}
