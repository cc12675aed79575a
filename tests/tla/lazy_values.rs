//! Sets and functions that are not listed mean the same as those that are.

use crate::support::{check, outcome};

fn assuming(formula: &str) -> i32 {
    let head = "EXTENDS Integers, Sequences, FiniteSets, FiniteSetsExt";
    check(&format!("{head}\nASSUME {formula}"), "", &[]).exit
}

#[test]
fn large_and_infinite_sets_answer_what_can_be_decided() {
    for formula in [
        r"Nat # Int /\ Cardinality({Nat, Int, Nat}) = 2",
        r#""a" \in Nat \cup STRING"#,
        r"{3, 70} \in kSubset(2, 1..100) /\ {3} \notin kSubset(2, 1..100)",
        r"\E s \in SUBSET (1..60) : s = {2}",
    ] {
        assert_eq!(assuming(formula), 0, "{formula}");
    }
}

#[test]
fn a_function_on_the_naturals_is_no_sequence() {
    assert_eq!(assuming(r"[n \in Nat |-> 0] \in Seq({0})"), 10);
    assert_eq!(assuming(r"[n \in 1..2 |-> 0] \in Seq({0})"), 0);
}

#[test]
fn an_infinite_set_is_an_error_in_the_first_state_too() {
    let units = "EXTENDS Naturals\nVARIABLE x\nInit == x = [a |-> Nat]\nNext == UNCHANGED x";
    assert_eq!(outcome(units, "INIT Init NEXT Next"), (75, 0));
}

#[test]
fn a_set_keeps_the_state_in_which_it_was_made() {
    let units = r"EXTENDS Naturals
VARIABLE x
Init == x = 0
Next == \E above \in {{n \in Nat : n > x}} :
    (x' = 1) \cdot (x' = IF 1 \in above THEN 2 ELSE 0)
NeverTwo == x # 2";
    let found = outcome(units, "INIT Init NEXT Next INVARIANT NeverTwo");
    assert_eq!(found, (12, 2));
}
