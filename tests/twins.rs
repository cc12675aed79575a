//! Each protocol in `specs/` is written in TLA+ and in Promela, and the two must agree.

use std::process::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    /// With this many distinct states.
    Holds(u64),
    /// A finite run shows the error.
    Unsafe,
    /// Only an endless run does.
    Starves,
}

fn verdict(binary: &str, arguments: &str) -> Verdict {
    let output = Command::new(binary)
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/specs"))
        .args(arguments.split(' '))
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    let is_endless = text.contains("Back to state") || text.contains("Stuttering");
    match output.status.code() {
        Some(0) => {
            let (before, _) = text.split_once(" distinct states found").unwrap();
            Verdict::Holds(before.rsplit(' ').next().unwrap().parse().unwrap())
        }
        Some(13) if is_endless => Verdict::Starves,
        Some(12..=14) => Verdict::Unsafe,
        _ => panic!("no verdict on {arguments}:\n{text}"),
    }
}

/// The verdict of both, which for a right protocol includes the number of states.
fn shared_verdict(tla: &str, promela: &str) -> Verdict {
    let expected = verdict(env!("CARGO_BIN_EXE_lasso-tla"), tla);
    let pml = env!("CARGO_BIN_EXE_lasso-pml");
    assert_eq!(verdict(pml, &format!("{promela} --no-reduce")), expected);
    match (verdict(pml, promela), expected) {
        (Verdict::Holds(reduced), Verdict::Holds(all)) => assert!(reduced <= all),
        (reduced, _) => assert_eq!(reduced, expected),
    }
    expected
}

#[test]
fn every_candidate_is_elected_under_strong_fairness() {
    let verdict = shared_verdict("LeaseElection.tla", "LeaseElection.pml --fair strong");
    assert!(matches!(verdict, Verdict::Holds(_)));
}

#[test]
fn a_candidate_starves_under_weak_fairness() {
    let verdict = shared_verdict(
        "LeaseElection.tla --config LeaseElectionWeak.cfg",
        "LeaseElection.pml --fair weak -DNODES=2 -DTERM=1",
    );
    assert_eq!(verdict, Verdict::Starves);
}

#[test]
fn retransmission_delivers_everything_in_order() {
    let verdict = shared_verdict("Retransmit.tla", "Retransmit.pml --fair strong");
    assert!(matches!(verdict, Verdict::Holds(_)));
}

#[test]
fn a_naive_receiver_delivers_a_message_twice() {
    let verdict = shared_verdict(
        "Retransmit.tla --config RetransmitNaive.cfg",
        "Retransmit.pml --fair strong -DNAIVE",
    );
    assert_eq!(verdict, Verdict::Unsafe);
}

#[test]
fn every_shard_applies_the_one_decision() {
    let verdict = shared_verdict("Commit.tla", "Commit.pml --fair weak");
    assert!(matches!(verdict, Verdict::Holds(_)));
}

#[test]
fn an_impatient_shard_applies_no_decision() {
    let verdict = shared_verdict(
        "Commit.tla --config CommitImpatient.cfg",
        "Commit.pml --fair weak -DIMPATIENT",
    );
    assert_eq!(verdict, Verdict::Unsafe);
}
