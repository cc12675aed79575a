//! `--certificate` and `--certify`, as a user meets them.

use std::fs;

use crate::support::{command, finish, folder_with, project, run, run_without_lean};

const OF_THE_SPECIFICATION: &str = "Of every behavior of the specification";

const COUNTER: &str = "EXTENDS Naturals, TLC
VARIABLE x
Init == x = 0
Next == x' = (x + 1) % 4
Spec == Init /\\ [][Next]_x /\\ WF_x(Next)
Returns == []<>(x = 0)
Small == x < 3";

fn counter(more: &str, config: &str) -> tempfile::TempDir {
    folder_with(&format!("{COUNTER}\n{more}"), config)
}

#[test]
fn writing_needs_no_lean_and_does_not_depend_on_the_workers() {
    let folder = tempfile::tempdir().unwrap();
    let written = ["1", "3"].map(|workers| {
        let mut command = command(folder.path(), "lasso-tla --certificate c --workers");
        command.args([workers.as_ref(), project("specs/LeaseElection").as_os_str()]);
        finish(command.env_remove("LASSO_CHECK").env("PATH", "")).expect(0, &["No error"]);
        fs::read(folder.path().join("c")).unwrap()
    });
    assert!(written[0].starts_with(b"Lasso certificate\n\x01"));
    assert_eq!(written[0], written[1]);
}

#[test]
fn without_lean_each_binary_says_how_to_get_it() {
    let folder = folder_with(COUNTER, "SPECIFICATION Spec");
    fs::write(folder.path().join("m.pml"), "init { skip }").unwrap();
    for line in [
        "lasso-tla M --certify",
        "lasso-pml m.pml --certify",
        "lasso-ltl certify M.cfg",
    ] {
        let run = run_without_lean(folder.path(), line).expect(153, &["conda-forge lean4=4.33"]);
        assert!(!run.text.contains("No error"), "{line}");
    }
}

#[test]
fn a_run_that_does_not_pass_writes_nothing() {
    let folder = counter("", "SPECIFICATION Spec INVARIANT Small PROPERTY Returns");
    for (flags, exit) in [("", 12), ("--continue", 12), ("--max-states 2", 152)] {
        let line = format!("lasso-tla M --certificate c {flags}");
        run(folder.path(), &line).expect(exit, &["there is no certificate"]);
        assert!(!folder.path().join("c").exists());
    }
}

#[test]
fn what_gives_no_exact_graph_is_refused() {
    let folder = counter("", "SPECIFICATION Spec");
    for flags in [
        "--simulate",
        "--processes 2",
        "--resume r",
        "--store fingerprint",
    ] {
        let line = format!("lasso-tla M --certificate c {flags}");
        run(folder.path(), &line).expect(255, &[flags.split(' ').next().unwrap()]);
    }
    run(folder.path(), "lasso-tla M --certificate M.tla").expect(255, &["is the input"]);
    for (more, config, place) in [
        (
            "Lucky == RandomElement({x, 1}) < 9",
            "INVARIANT Lucky",
            "M.tla:9:10",
        ),
        (
            "Timed == <<x, TLCGet(\"level\") > 2>>",
            "VIEW Timed",
            "M.tla:9:10",
        ),
    ] {
        let folder = counter(more, &format!("SPECIFICATION Spec {config}"));
        run(folder.path(), "lasso-tla M --certificate c").expect(150, &["unsupported", place]);
    }
}

#[test]
fn the_second_look_at_each_state_prints_and_counts_nothing() {
    let more = r#"Loud == x = 2 => PrintT("two")
        One == x = 1
        Once == TLCGet("all:named")["s:_possible"][1]["One"] = 1"#;
    let config = "SPECIFICATION Spec INVARIANT Loud _POSSIBLE One POSTCONDITION Once";
    let run = run(
        counter(more, config).path(),
        "lasso-tla M --certificate c --no-warnings",
    );
    assert_eq!(run.expect(0, &[]).stdout.matches("two").count(), 1);
}

#[test]
fn no_symmetry_is_used() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(folder.path(), "lasso-tla --symmetry auto --certificate c");
    let run = finish(command.arg(project("specs/LeaseElection")));
    run.expect(0, &["are ignored", "104 distinct states"]);
}

#[test]
fn a_view_that_hides_a_violation_is_ignored() {
    let folder = counter(
        "Parity == x % 2",
        "SPECIFICATION Spec INVARIANT Small VIEW Parity",
    );
    run(folder.path(), "lasso-tla M").expect(0, &[]);
    run(folder.path(), "lasso-tla M --certificate c").expect(12, &["VIEW are ignored"]);
}

#[test]
#[ignore = "needs Lean"]
fn the_passing_examples_are_certified() {
    let specs = project("specs");
    for name in ["LeaseElection", "Commit", "Retransmit"] {
        run(&specs, &format!("lasso-tla {name} --certify")).expect(0, &[OF_THE_SPECIFICATION]);
        let line = format!("lasso-pml {name}.pml --fair strong --certify");
        run(&specs, &line).expect(0, &["Certified: assertions, end states", "Certified: ltl"]);
    }
    for name in [
        "Majority",
        "Peterson",
        "StopAndWait",
        "TokenRing",
        "Transfers",
        "TwoPhase",
    ] {
        let line = format!("lasso-tla proofs/{name} --certify");
        run(&specs, &line).expect(0, &[OF_THE_SPECIFICATION]);
    }
}

#[test]
#[ignore = "needs Lean"]
fn only_the_formulas_that_hold_of_a_transition_system_are_certified() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("system"),
        "2 2\n0\ngo\np\n0 0 1\n1 0 1\n-1\n0\n",
    )
    .unwrap();
    fs::write(folder.path().join("formulas"), "2 1\nF G p\nG p\n1 G p\n").unwrap();
    let line = "lasso-ltl check system formulas --certify --certificate c";
    let verdicts = [
        "Certified: F G p Of a graph of 2 states. From the states {s0}.",
        "{s1}",
    ];
    assert!(
        run(folder.path(), line)
            .expect(0, &verdicts)
            .stdout
            .starts_with("1\n0\n1\n")
    );
    run(folder.path(), "lasso-ltl certify c").expect(0, &verdicts);
}

#[test]
#[ignore = "needs Lean"]
fn the_verdict_says_what_it_does_not_cover() {
    let named = "Named == ToString(x) # \"\"";
    for (config, flags, phrase) in [
        ("INVARIANT Named", "", "lacks `ToString`, at M.tla:9:10"),
        ("", "--evaluate-states 3", "`--evaluate-states` is 3"),
    ] {
        let folder = counter(
            named,
            &format!("SPECIFICATION Spec PROPERTY Returns {config}"),
        );
        let run = run(folder.path(), &format!("lasso-tla M --certify {flags}"));
        let run = run.expect(0, &["Of a graph of 4 states", phrase]);
        assert!(!run.text.contains(OF_THE_SPECIFICATION));
    }
    let folder = counter("", "SPECIFICATION Spec CONSTRAINT Small");
    let run = run(folder.path(), "lasso-tla M --certify --json");
    let run = run.expect(
        0,
        &["Only within the constraints: Small", OF_THE_SPECIFICATION],
    );
    let document: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(document["certified"][0], "Certified: no deadlock");
}

#[test]
#[ignore = "needs Lean"]
fn enabled_is_decided_through_a_refinement_mapping() {
    let folder = folder_with(
        "EXTENDS Naturals
        VARIABLE x
        ---- MODULE Bit ----
        VARIABLE b
        Flip(Other(_)) == b' = Other(b)
        Spec == b = 0 /\\ [][Flip(LAMBDA v : 1 - v)]_b /\\ WF_b(Flip(LAMBDA v : 1 - v))
        ====
        Spec == x = 0 /\\ [][x' = (x + 1) % 4]_x /\\ SF_x(x' = (x + 1) % 4)
        Half == INSTANCE Bit WITH b <- x \\div 2
        Refines == Half!Spec",
        "SPECIFICATION Spec PROPERTY Refines",
    );
    run(folder.path(), "lasso-tla M --certify").expect(0, &[OF_THE_SPECIFICATION]);
}

#[test]
#[ignore = "needs Lean"]
fn a_graph_that_is_not_the_specifications_is_rejected() {
    let folder = counter("", "SPECIFICATION Spec PROPERTY Returns");
    run(folder.path(), "lasso-tla M --certificate c").expect(0, &[]);
    let whole = fs::read(folder.path().join("c")).unwrap();
    for (old, new, reason) in [
        ("\x04plus", "\x05minus", "lacks a step"),
        ("\x04plus", "\x05power", "wrong atoms"),
        ("\x06modulo", "\x05times", "a state that the graph lacks"),
        ("certificate\n\x01", "certificate\n\x02", "it has version 2"),
    ] {
        let start = whole
            .windows(old.len())
            .position(|it| it == old.as_bytes())
            .unwrap();
        let changed = [&whole[..start], new.as_bytes(), &whole[start + old.len()..]].concat();
        fs::write(folder.path().join("c"), changed).unwrap();
        run(folder.path(), "lasso-ltl certify c").expect(255, &[reason]);
    }
    for length in (0..whole.len()).step_by(17) {
        fs::write(folder.path().join("c"), &whole[..length]).unwrap();
        run(folder.path(), "lasso-ltl certify c").expect(255, &["is rejected"]);
    }
}

/// These files never change: what users have stored must be accepted by every later release.
#[test]
#[ignore = "needs Lean"]
fn certificates_of_version_1_are_accepted() {
    let saved = project("tests/certificates/saved");
    let verdict = "Certified: no deadlock, TypeOK, OneLeader, Elected";
    run(&saved, "lasso-ltl certify LeaseElection.tla.1")
        .expect(0, &[verdict, OF_THE_SPECIFICATION]);
    run(&saved, "lasso-ltl certify Retransmit.pml.1").expect(0, &["Certified: ltl all_delivered"]);
}
