//! Large groups, views, and where the group comes from.

use super::nodes;
use crate::support::{check, outcome, run_spec};

const POINTERS: &str = r"
EXTENDS Naturals, FiniteSets, TLC
CONSTANTS Nodes, None
VARIABLES to, last
Swaps == Permutations(Nodes)
Init == to = [n \in Nodes |-> None] /\ last = None
Point(m, n) == to' = [to EXCEPT ![m] = n]
Anywhere == \E m, n \in Nodes : Point(m, n) /\ UNCHANGED last
Single == {n \in Nodes : to[n] = None}
Pair(m, n) == m # n /\ to' = [to EXCEPT ![m] = n, ![n] = m]
Pairing == \E m, n \in Single : Pair(m, n) /\ UNCHANGED last
Noting == \E m, n \in Single : Pair(m, n) /\ last' = m
Seen == <<to>>
";

fn states(node_count: usize, checks: &str) -> (i32, u64) {
    let start = "INIT Init CHECK_DEADLOCK FALSE";
    outcome(POINTERS, &format!("{} {start} {checks}", nodes(node_count)))
}

/// These are the numbers of partial functions on an unlabelled set. The first group is listed,
/// and the second is not.
#[test]
fn canonical_forms_are_exact() {
    assert_eq!(states(4, "NEXT Anywhere SYMMETRY Swaps"), (0, 45));
    assert_eq!(states(7, "NEXT Anywhere SYMMETRY Swaps"), (0, 929));
}

#[test]
fn a_view_of_a_large_group_hides_what_it_leaves_out() {
    assert_eq!(states(10, "NEXT Pairing SYMMETRY Swaps"), (0, 6));
    assert_eq!(states(10, "NEXT Noting SYMMETRY Swaps VIEW Seen"), (0, 6));
}

#[test]
fn unions_of_large_groups_are_not_listed() {
    let units = r"EXTENDS Naturals, FiniteSets, TLC
CONSTANTS Nodes, None, Others
VARIABLE up
Init == up = {}
Next == \E n \in Nodes \cup Others : up' = up \cup {n}
If(S) == IF Cardinality(S) > 1 THEN Permutations(S) ELSE {}
Joined == If(Nodes) \cup If(Others) \cup If({None})
Mapped == UNION {Permutations(S) : S \in {Nodes, Others}}
Overlapping == Joined \cup Permutations({CHOOSE n \in S : TRUE : S \in {Nodes, Others}})";
    for (group, count) in [("Joined", 16 * 4), ("Mapped", 16 * 4), ("Overlapping", 19)] {
        let config = format!(
            "{} Others = {{x, y, z}} INIT Init NEXT Next SYMMETRY {group}",
            nodes(15)
        );
        assert_eq!(outcome(units, &config), (0, count), "{group}");
    }
}

#[test]
fn the_flag_finds_a_symmetry_or_ignores_one() {
    let run = |checks: &str, flag| {
        let config = format!("{} INIT Init NEXT Anywhere {checks}", nodes(3));
        check(POINTERS, &config, &["--symmetry", flag])
    };
    assert_eq!(run("SYMMETRY Swaps", "off").distinct(), Some(64));
    let found = run("", "auto");
    assert_eq!(found.distinct(), Some(16));
    assert_eq!(
        found.stderr,
        "Searching with the symmetry of {n1, n2, n3}.\n"
    );
}

#[test]
fn a_symmetry_that_is_found_changes_no_verdict_of_the_project_models() {
    for (module, config) in [
        ("Commit", "Commit"),
        ("Commit", "CommitImpatient"),
        ("LeaseElection", "LeaseElection"),
        ("LeaseElection", "LeaseElectionWeak"),
    ] {
        let whole = run_spec(module, config, &[]);
        let reduced = run_spec(module, config, &["--symmetry", "auto"]);
        assert_eq!(reduced.exit, whole.exit, "{config}");
        assert!(reduced.distinct() < whole.distinct(), "{reduced:#?}");
    }
}
