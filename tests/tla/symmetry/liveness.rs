//! Temporal properties on the quotient, and what is said about them.

use super::nodes;
use crate::support::{Run, check};

const TOKEN: &str = r"
EXTENDS Naturals, TLC
CONSTANTS Nodes, None
VARIABLE holder
Swaps == Permutations(Nodes)
First == CHOOSE n \in Nodes : TRUE
Take(n) == holder # n /\ holder' = n
Next == \E n \in Nodes : Take(n)
Base == holder \in Nodes /\ [][Next]_holder
Moving == Base /\ WF_holder(Next)
Fair == Base /\ \A n \in Nodes : SF_holder(Take(n))
FairToFirst == Base /\ SF_holder(Take(First))
Impossible == Base /\ \A n \in Nodes : SF_holder(holder = n /\ holder' = None)
Settles == <>[][FALSE]_holder
Served == \A n \in Nodes : []<>(holder = n)
Follows == \A m, n \in Nodes : holder = m ~> holder = n
FirstServed == []<>(holder = First)
OneServed == \E n \in Nodes : []<>(holder = n)
Idle == \A n \in Nodes : holder = None ~> holder = n
";

fn run(node_count: usize, specification: &str, property: &str, flags: &[&str]) -> Run {
    let checks = format!("SPECIFICATION {specification} PROPERTY {property} SYMMETRY Swaps");
    check(TOKEN, &format!("{} {checks}", nodes(node_count)), flags)
}

fn on_quotient(specification: &str, property: &str, flags: &[&str]) -> Run {
    let run = run(20, specification, property, flags);
    assert_eq!(run.distinct(), Some(1), "{run:#?}");
    assert!(!run.stdout.contains("Temporal properties were checked"));
    run
}

/// The quotient has one state, so all that tells these apart is on its loops.
#[test]
fn a_loop_is_unfolded_until_it_is_fair_to_all() {
    let run = on_quotient("Fair", "Settles", &[]);
    assert_eq!(run.exit, 13);
    let has_turn = |node| run.stdout.contains(&format!("holder = n{node}\n"));
    assert!((1..=20).all(has_turn), "{run:#?}");
}

#[test]
fn a_loop_that_looks_fair_may_starve_one_process() {
    let run = on_quotient("Moving", "Served", &[]);
    assert_eq!(run.exit, 13);
    assert!(run.trace_length() <= 3, "{run:#?}");
    assert_eq!(on_quotient("Moving", "Follows", &[]).exit, 13);
    for route in ["fair", "prune", "direct"] {
        assert_eq!(on_quotient("Fair", "Served", &["--route", route]).exit, 0);
    }
    assert_eq!(on_quotient("Fair", "Follows", &[]).exit, 0);
}

#[test]
fn what_does_not_fit_gets_a_second_search_and_a_reason() {
    for (specification, property, exit, note) in [
        (
            "Fair",
            "FirstServed",
            0,
            "only the symmetry of {n2, n3, n4}",
        ),
        ("Moving", "FirstServed", 13, "is n1, which a permutation"),
        ("FairToFirst", "Served", 13, "on 2 distinct states"),
        ("Moving", "OneServed", 0, "too many of the symmetric values"),
    ] {
        let run = run(4, specification, property, &[]);
        assert_eq!((run.exit, run.distinct()), (exit, Some(1)), "{run:#?}");
        assert!(run.stdout.contains(note), "{run:#?}");
        assert_eq!(run.stderr, "");
    }
}

#[test]
fn vacuity_is_found_on_the_quotient() {
    let unfair = on_quotient("Impossible", "Served", &[]);
    assert!(unfair.stderr.contains("no_fair_behavior"), "{unfair:#?}");
    let idle = on_quotient("Fair", "Idle", &[]);
    assert!(idle.stderr.contains("vacuous::premise"), "{idle:#?}");
}

#[test]
fn advice_on_fairness_is_that_of_the_whole_search() {
    for (specification, property) in [("Moving", "Served"), ("Fair", "Served")] {
        let advice = |run: Run| {
            let lines = run
                .stdout
                .lines()
                .skip_while(|it| !it.contains("Served holds"));
            Vec::from_iter(lines.take(2).map(String::from))
        };
        let flags = ["--suggest-fairness", "--symmetry", "off"];
        let whole = advice(run(20, specification, property, &flags));
        assert!(whole[1].contains("WF"), "{whole:?}");
        assert_eq!(
            advice(on_quotient(specification, property, &flags[..1])),
            whole
        );
    }
}
