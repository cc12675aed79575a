//! Limits on states, time and memory. An unfinished search never passes.

use crate::support::{check, run_spec};

const ENDLESS: &str = r"EXTENDS Naturals
VARIABLES x, y
Init == x = 0 /\ y = 0
Next == x' = x + 1 /\ y' = y
Spec == Init /\ [][Next]_<<x, y>> /\ WF_x(Next)
Pausing == Init /\ [][Next]_<<x, y>> /\ WF_x(x # 5 /\ Next)
Grows == <>(x > 9)";
/// 2.6 million states, and three times as many edges.
const CUBE: &str = r"EXTENDS Naturals
CONSTANT Top
VARIABLE at
Move(axis) == at[axis] < Top /\ at' = [at EXCEPT ![axis] = @ + 1]
Spec == /\ at = <<0, 0, 0>> /\ [][\E axis \in 1..3 : Move(axis)]_at
        /\ \A axis \in 1..3 : WF_at(Move(axis))
Arrives == <>(at = <<Top, Top, Top>>)";

fn cube(checks: &str, flags: &str) -> crate::support::Run {
    let config = format!("CONSTANT Top = 137 SPECIFICATION Spec CHECK_DEADLOCK FALSE {checks}");
    check(CUBE, &config, &Vec::from_iter(flags.split(' ')))
}

#[test]
fn a_limit_on_states_says_what_is_known() {
    let run = check(
        ENDLESS,
        "SPECIFICATION Spec PROPERTY Grows",
        &["--max-states", "100"],
    );
    assert_eq!(run.exit, 152);
    assert!(
        run.complaint().contains("the first 100 states"),
        "{}",
        run.stderr
    );
    assert!(run.stdout.contains("not decided") && !run.stdout.contains("No error"));
}

#[test]
fn a_search_that_just_fits_its_limit_passes() {
    let with = |limit| run_spec("Commit", "Commit", &["--max-states", limit]).exit;
    assert_eq!((with("756"), with("755")), (0, 152));
}

#[test]
fn liveness_is_checked_on_what_was_explored() {
    let run = check(
        ENDLESS,
        "SPECIFICATION Pausing PROPERTY Grows",
        &["--max-states", "100"],
    );
    assert_eq!((run.exit, run.trace_length()), (13, 6), "{run:?}");
}

#[test]
fn a_timeout_ends_a_search_and_a_simulation() {
    for flags in [
        &["--timeout", "200ms"][..],
        &[
            "--timeout",
            "200ms",
            "--simulate",
            "--behaviors",
            "1000000000",
        ],
    ] {
        let run = check(ENDLESS, "SPECIFICATION Spec", flags);
        assert_eq!(run.exit, 152);
        assert!(
            run.complaint().contains("the time ran out"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_timeout_ends_an_evaluation_that_cannot_be_stopped() {
    let slow = "EXTENDS Naturals\nASSUME \\A a, b \\in 1..10^9 : a + b > 0";
    assert_eq!(check(slow, "", &["--timeout", "100ms"]).exit, 152);
}

#[test]
fn memory_that_runs_out_is_a_limit() {
    let run = cube("", "--workers 2 --max-memory 32MiB");
    assert_eq!(run.exit, 152);
    assert!(
        run.complaint().contains("the memory ran out"),
        "{}",
        run.stderr
    );
}

#[test]
fn edges_go_to_the_scratch_folder() {
    let run = cube(
        "PROPERTY Arrives",
        "--workers 2 --max-memory 160MiB --scratch .",
    );
    assert_eq!(
        (run.exit, run.distinct()),
        (0, Some(138 * 138 * 138)),
        "{run:?}"
    );
}

#[test]
fn fingerprints_give_the_same_results_and_their_risk() {
    let run = cube("", "--store fingerprint --scratch .");
    assert_eq!(
        (run.exit, run.distinct()),
        (0, Some(138 * 138 * 138)),
        "{run:?}"
    );
    assert!(
        run.stdout.contains("a missed one is 3.7e-7"),
        "{}",
        run.stdout
    );
    for (module, config) in [
        ("LeaseElection", "LeaseElectionWeak"),
        ("Retransmit", "RetransmitNaive"),
    ] {
        let hashed = run_spec(module, config, &["--store", "fingerprint"]);
        assert!(
            hashed
                .stdout
                .starts_with(&run_spec(module, config, &[]).stdout)
        );
    }
}
