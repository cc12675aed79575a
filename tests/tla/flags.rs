//! The command line, in our spelling and in TLC's.

use std::fs;

use crate::support::{check, folder_with, run_in, run_spec};

const COUNTER: &str = r"EXTENDS Naturals
CONSTANT Max
VARIABLES x, y
Init == x = 0 /\ y = 0
Up == x < Max /\ x' = x + 1 /\ UNCHANGED y
Never == x > Max /\ UNCHANGED <<x, y>>
Next == Up \/ Never
Below1 == x < 1
Below2 == x < 2";
const CONFIG: &str = "INIT Init NEXT Next CONSTANT Max = 2";

#[test]
fn a_tlc_command_line_works_unchanged() {
    let line = "-Xmx4g -XX:+UseParallelGC tlc2.TLC -workers auto -deadlock -lncheck final \
                -cleanup -fp 3 -config M M";
    let arguments = Vec::from_iter(line.split_whitespace());
    let run = run_in(folder_with(COUNTER, CONFIG).path(), &arguments);
    assert_eq!((run.exit, run.distinct()), (0, Some(3)), "{run:?}");
    assert_eq!(check(COUNTER, CONFIG, &[]).exit, 11);
}

#[test]
fn flags_that_would_change_the_meaning_are_not_ignored() {
    for flags in [&["-dfid", "3"][..], &["-lncheck", "off"], &["--deadlocks"]] {
        assert_eq!(check(COUNTER, CONFIG, flags).exit, 255, "{flags:?}");
    }
}

#[test]
fn constants_and_formulas_can_be_given() {
    let with = |flags: &[&str]| check(COUNTER, CONFIG, &[&["--no-deadlock"], flags].concat());
    assert_eq!(with(&["--const", "Max=5"]).distinct(), Some(6));
    assert_eq!(with(&["--const", "Mux=5"]).exit, 151);
    assert_eq!(with(&["--invariant", "x + y <= 2"]).exit, 0);
    assert_eq!(with(&["--invariant", "x + y <= 1"]).exit, 12);
    assert_eq!(with(&["--property", "<>(x = 2)"]).exit, 13);
    assert_eq!(with(&["--property", "WF_x(Up) => <>(x = 2)"]).exit, 0);
}

#[test]
fn continuing_reports_each_violation_and_still_fails() {
    let config = format!("{CONFIG} INVARIANTS Below1 Below2");
    let run = check(COUNTER, &config, &["-continue", "-deadlock"]);
    assert_eq!(run.exit, 12);
    assert!(run.stdout.contains("Invariant Below1 is violated"));
    assert!(run.stdout.contains("Invariant Below2 is violated"));
}

#[test]
fn coverage_names_the_actions_never_taken() {
    let run = check(COUNTER, CONFIG, &["-coverage", "1", "-deadlock"]);
    assert!(
        run.stdout
            .contains("<Up line 6, col 1 to line 6, col 2 of module M>: 2:2")
    );
    assert!(run.stdout.contains("Never taken: Never."), "{}", run.stdout);
}

#[test]
fn a_diff_trace_shows_only_changes() {
    let run = check(COUNTER, CONFIG, &["-difftrace"]);
    assert_eq!(
        (run.trace_length(), run.stdout.matches("y = 0").count()),
        (3, 1)
    );
}

#[test]
fn states_and_traces_are_dumped() {
    let folder = folder_with(COUNTER, CONFIG);
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    run_in(
        folder.path(),
        &["M", "-dump", "all", "-dumpTrace", "json", "trace.json"],
    );
    run_in(
        folder.path(),
        &["M", "-deadlock", "-dump", "dot,actionlabels", "graph"],
    );
    assert!(read("all.dump").contains("State 3:\n/\\ x = 2\n/\\ y = 0"));
    assert!(read("trace.json").contains(r#"[3,{"x":2,"y":0}]"#));
    assert!(read("graph.dot").contains(r#"2 -> 3 [label="Up"]"#));
}

#[test]
fn a_library_folder_is_searched_and_beats_a_community_module() {
    let folder = folder_with("EXTENDS Folds\nASSUME Mine", "");
    fs::create_dir(folder.path().join("lib")).unwrap();
    let own = "---- MODULE Folds ----\nMine == TRUE\n====";
    fs::write(folder.path().join("lib/Folds.tla"), own).unwrap();
    assert_eq!(run_in(folder.path(), &["M"]).exit, 150);
    assert_eq!(run_in(folder.path(), &["M", "--library", "lib"]).exit, 0);
}

#[test]
fn parsing_alone_looks_at_no_name() {
    assert_eq!(check("A == Unknown", "", &["--parse-only"]).exit, 0);
    assert_eq!(check("A == ", "", &["--parse-only"]).exit, 150);
}

#[test]
fn a_simulation_finds_the_same_lasso_on_any_number_of_workers() {
    let simulate = |workers| {
        let flags = ["-simulate", "num=2000", "-seed", "7", "-workers", workers];
        run_spec("LeaseElection", "LeaseElectionWeak", &flags)
    };
    let (one, three) = (simulate("1"), simulate("3"));
    assert_eq!(one.exit, 13, "{one:?}");
    assert_eq!(one.stdout, three.stdout);
}

#[test]
fn a_simulation_that_finds_nothing_claims_nothing() {
    let run = run_spec("LeaseElection", "LeaseElection", &["-simulate", "num=50"]);
    assert_eq!(run.exit, 0, "{run:?}");
    assert!(!run.stdout.contains("No error"));
}
