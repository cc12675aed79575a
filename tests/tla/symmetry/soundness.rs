//! What tells symmetric values apart is found, and what only seems to keeps the reduction.

use super::nodes;
use crate::support::{COMPILED, PLAIN, Run, check};

/// One node at a time moves, so the search meets only `n1` as the first to have done so.
const COUNTERS: &str = r"
EXTENDS Integers, Sequences, FiniteSets, FiniteSetsExt, SequencesExt, BagsExt, Bags, TLC, TLCExt
CONSTANTS Nodes, None
VARIABLE count
Swaps == Permutations(Nodes)
First == CHOOSE n \in Nodes : TRUE
Second == CHOOSE n \in Nodes \ {First} : TRUE
Pick(S) == CHOOSE n \in S : TRUE
Moved == {n \in Nodes : count[n] > 0}
Whole == Nodes \cup Moved
RECURSIVE Sum(_, _), Most(_), Digits(_), Alternating(_)
Sum(f, S) == IF S = {} THEN 0 ELSE LET n == CHOOSE n \in S : TRUE IN Sum(f, S \ {n}) + f[n]
Most(S) == IF S = {} THEN 0 ELSE Max({Most(S \ {Pick(S)}), count[Pick(S)]})
Digits(S) == IF S = {} THEN 0 ELSE LET n == CHOOSE n \in S : TRUE IN count[n] + 2 * Digits(S \ {n})
Alternating(S) ==
    IF S = {} THEN 0 ELSE LET n == CHOOSE n \in S : TRUE IN count[n] - Alternating(S \ {n})
Total[S \in SUBSET Nodes] ==
    IF S = {} THEN 0 ELSE LET n == CHOOSE n \in S : TRUE IN count[n] + Total[S \ {n}]
Init == count = [n \in Nodes |-> 0]
Next == \E n \in Nodes : count' = [count EXCEPT ![n] = 1]
";

fn run(units: &str, node_count: usize, checks: &str) -> Run {
    let module = format!("{COUNTERS}{units}");
    let config = format!("{} SYMMETRY Swaps {checks}", nodes(node_count));
    let [cached, plain] = [COMPILED, PLAIN].map(|it| check(&module, &config, it));
    assert_eq!(cached.stdout, plain.stdout, "{units}");
    cached
}

fn with_invariant(invariant: &str, node_count: usize) -> Run {
    let checks = "INIT Init NEXT Next INVARIANT Inv";
    run(&format!("Inv == {invariant}"), node_count, checks)
}

fn warns(run: &Run) -> bool {
    run.stderr.contains("lasso::tla::symmetry")
}

/// Each holds if only `n1` has moved, but not if only `n2` has.
#[test]
fn whatever_singles_out_a_value_is_found() {
    for claim in [
        "count[First] = 1",
        "Moved # {Second}",
        r#"TLCModelValue("n" \o ToString(Cardinality(Moved))) \in Moved"#,
        r"count[CHOOSE n \in Whole : TRUE] = 1",
        r"LET n == Pick(Whole) IN Cardinality({n}) = 1 /\ count[n] = 1",
        r"\A m \in Nodes : \A n \in {Pick(Nodes \ {m})} : count[m] + count[n] = 1",
        "count[SetToSeq(Whole)[1]] = 1",
        "count[Head(SetToSortSeq(Whole, LAMBDA m, n : FALSE))] = 1",
        "FoldSet(LAMBDA n, all : Append(all, count[n]), <<>>, Nodes)[1] = 1",
        "FoldSet(LAMBDA n, sum : count[n] - sum, 0, Nodes) = 1",
        "FoldFunction(LAMBDA one, all : Append(all, one), <<>>, count)[1] = 1",
        "FoldFunctionOnSet(LAMBDA one, all : Append(all, one), <<>>, count, Nodes)[1] = 1",
        "FoldLeft(Append, <<>>, count)[1] = 1",
        "FoldRight(LAMBDA one, last : one, count, 0) = 1",
        "MapThenFoldSet(LAMBDA one, rest : one, 0, LAMBDA n : count[n], Pick, Nodes) = 1",
        "Digits(Nodes) = 1",
        "Alternating(Nodes) = 1",
        r#"ToString(Moved) = "{n1}""#,
        "count[TLCCache(Pick(Nodes \\ {}), 0)] = 1",
        r"[k \in Nat |-> First][Cardinality(Moved)] \in Moved",
        r"ENABLED (count[Pick(Whole)] = 1 /\ UNCHANGED count)",
    ] {
        let run = with_invariant(&format!("Cardinality(Moved) = 1 => {claim}"), 3);
        let found = (run.exit, run.trace_length(), warns(&run));
        assert_eq!(found, (12, 2, true), "{claim}\n{run:#?}");
    }
}

#[test]
fn an_error_behind_the_first_witness_is_found() {
    for claim in [
        r"(CHOOSE n \in Nodes : 1 \div count[n] = 1) \in Nodes",
        r"\E n \in Nodes : 1 \div count[n] = 1",
        r"~\A n \in Whole : 1 \div count[n] = 0",
    ] {
        let run = with_invariant(&format!("Moved # {{}} => {claim}"), 3);
        assert_eq!((run.exit, run.trace_length()), (76, 2), "{run:#?}");
    }
}

const HARMLESS_AT_ANY_SIZE: &[&str] = &[
    r"\A n \in Nodes : n = CHOOSE m \in Whole : m = n",
    r"Moved = {} \/ count[Pick(Moved)] = 1",
    r"Moved = {} \/ (CHOOSE r \in {[node |-> n, is |-> count[n]] : n \in Moved} : TRUE).is = 1",
    "Sum(count, Nodes) = Cardinality(Moved)",
    "Total[Nodes] = Cardinality(Moved)",
    "FoldSet(LAMBDA n, sum : IF count[n] = 0 THEN sum ELSE sum + 1, 0, Nodes) = Cardinality(Moved)",
    r"FoldSet(LAMBDA n, all : {n} \cup all, {}, Moved) = Moved",
    "MapThenSumSet(LAMBDA n : count[n], Nodes) = SumFunction(count)",
    "FoldFunction(LAMBDA one, most : Max({one, most}), 0, count) <= 1",
    "MapThenFoldSet(LAMBDA x, y : Max({x, y}), 0, LAMBDA n : count[n], Pick, Nodes) <= 1",
    "FoldBag(BagAdd, EmptyBag, SetToBag({None})) = SetToBag({None})",
    r"IF Cardinality(Nodes) = 1 THEN count[First] < 2 ELSE Moved \subseteq Nodes",
];

/// With 20 nodes, neither an orbit nor the subsets of the nodes can be gone through.
#[test]
fn harmless_idioms_keep_the_reduction() {
    let by_subsets = [
        "Most(Nodes) <= 1",
        "FoldSet(LAMBDA n, most : Max({count[n], most}), 0, Nodes) <= 1",
    ];
    let by_orders = [
        "Len(SetToSeq(Moved)) = Cardinality(Moved)",
        r#"ToString(Moved) # """#,
        r"count[Pick(Whole)] \in {0, 1}",
    ];
    for (claims, node_count) in [
        (HARMLESS_AT_ANY_SIZE, 20),
        (&by_subsets, 9),
        (&by_orders, 4),
    ] {
        let run = with_invariant(&format!("({})", claims.join(r") /\ (")), node_count);
        let found = (run.exit, run.distinct(), warns(&run));
        assert_eq!(found, (0, Some(node_count as u64 + 1), false), "{run:#?}");
    }
}

#[test]
fn a_choice_among_unused_values_keeps_the_reduction() {
    let fresh = r"Fresh == Moved # Nodes /\ count' = [count EXCEPT ![Pick(Nodes \ Moved)] = 1]";
    let units = format!(
        r"{fresh}
Either == Fresh \/ \E n \in Moved : count' = [count EXCEPT ![n] = 0]"
    );
    let run = run(&units, 4, "INIT Init NEXT Either");
    assert_eq!((run.distinct(), warns(&run)), (Some(5), false), "{run:#?}");
}

#[test]
fn the_search_goes_on_with_the_permutations_that_are_respected() {
    let run = with_invariant("count[First] < 2", 4);
    assert_eq!((run.exit, run.distinct()), (0, Some(2 * 4)), "{run:#?}");
    assert!(run.complaint().contains("the symmetry of {n2, n3, n4}"));

    let ring = r"LET s == SetToSeq(Nodes) IN {<<s[i], s[(i % 4) + 1]>> : i \in 1..4}";
    let run = with_invariant(&format!(r"\A e \in ({ring}) : count[e[1]] < 2"), 4);
    assert_eq!((run.exit, run.distinct()), (0, Some(6)), "{run:#?}");
    assert!(
        run.complaint()
            .contains("4 permutations of {n1, n2, n3, n4}")
    );
}

#[test]
fn a_choice_in_one_set_leaves_the_other_symmetric() {
    let units = r"CONSTANT Names
Both == Swaps \cup Permutations(Names)
Start == count = [n \in Nodes \cup Names |-> 0]
Step == \E n \in Nodes \cup Names : /\ n \in Names => count[Pick(DOMAIN count \ Names)] = 0
                                    /\ count' = [count EXCEPT ![n] = 1]";
    let config = format!(
        "{} Names = {{x, y}} INIT Start NEXT Step SYMMETRY Both",
        nodes(2)
    );
    let run = check(&format!("{COUNTERS}{units}"), &config, &[]);
    assert_eq!((run.exit, run.distinct()), (0, Some(4 * 3)), "{run:#?}");
    assert!(run.complaint().contains("the symmetry of {x, y}"));
}

#[test]
fn the_start_need_not_be_symmetric_but_each_initial_state_is_checked() {
    let units = r"One(m) == count = [n \in Nodes |-> IF n = m THEN 1 ELSE 0]
AtFirst == One(First)
AtAny == \E n \in Nodes : One(n)";
    let fixed = run(units, 3, "INIT AtFirst NEXT Next PROPERTY AtFirst");
    assert_eq!((fixed.exit, fixed.distinct()), (0, Some(3)));
    assert!(!warns(&fixed));
    assert_eq!(
        run(units, 3, "INIT AtAny NEXT Next PROPERTY AtFirst").exit,
        13
    );
}

#[test]
fn a_property_of_some_values_is_checked_for_those() {
    let units = r"Few == \A n \in Nodes \ {First} : [](Moved # {n})
Calm == \A n \in Nodes \ {First} : [][Moved' # {n}]_count";
    assert_eq!(run(units, 3, "INIT Init NEXT Next PROPERTY Few").exit, 12);
    assert_eq!(run(units, 3, "INIT Init NEXT Next PROPERTY Calm").exit, 13);
}

#[test]
fn a_value_in_a_register_is_not_taken_for_symmetric() {
    let units = r"ASSUME TLCSet(1, First)
Inv == Cardinality(Moved) = 1 => TLCGet(1) \in Moved";
    let run = run(units, 3, "INIT Init NEXT Next INVARIANT Inv");
    assert_eq!((run.exit, warns(&run)), (12, true), "{run:#?}");
}
