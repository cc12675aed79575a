//! The models in `specs/`.

use crate::support::run_spec;

#[test]
fn the_sound_models_pass() {
    for (name, states) in [
        ("LeaseElection", 104),
        ("Retransmit", 190),
        ("Commit", 756),
        ("Lock", 46),
    ] {
        let run = run_spec(name, name, &[]);
        assert_eq!((run.exit, run.distinct()), (0, Some(states)), "{run:?}");
    }
}

#[test]
fn a_candidate_starves_under_weak_fairness() {
    let run = run_spec("LeaseElection", "LeaseElectionWeak", &[]);
    assert_eq!(run.exit, 13);
    assert!(
        run.stdout
            .contains("Temporal property Elected was violated")
    );
    assert!(run.stdout.contains("Back to state"));
}

#[test]
fn a_naive_receiver_delivers_twice() {
    let run = run_spec("Retransmit", "RetransmitNaive", &[]);
    assert_eq!((run.exit, run.trace_length()), (12, 4), "{run:?}");
    assert!(run.stdout.contains("delivered = <<1, 1>>"));
}

#[test]
fn an_impatient_shard_breaks_the_refinement() {
    let run = run_spec("Commit", "CommitImpatient", &[]);
    assert_eq!((run.exit, run.trace_length()), (13, 3), "{run:?}");
    assert!(run.stdout.contains("State 3: <GiveUp(x) line"));
}
