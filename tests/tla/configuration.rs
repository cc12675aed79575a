//! All that a configuration and a specification say is honoured, or else refused.

use std::fs;

use crate::support::{check, folder_with, outcome, run_in};

const COUNTER: &str = r"---- MODULE Counter ----
EXTENDS Naturals
VARIABLE x
Step == x' = x + 1
Spec == x = 0 /\ [][Step]_x
====";

fn beside_counter(units: &str, config: &str) -> (i32, Option<u64>) {
    let folder = folder_with(units, config);
    fs::write(folder.path().join("Counter.tla"), COUNTER).unwrap();
    let run = run_in(folder.path(), &["M", "--no-deadlock"]);
    (run.exit, run.distinct())
}

#[test]
fn a_replacement_leaves_the_operator_of_a_named_instance() {
    let units = "EXTENDS Counter\nOld == INSTANCE Counter\nRefines == [][Old!Step]_x\n\
                 Leap == x < 6 /\\ x' = x + 2\nBounded == x < 3 /\\ Old!Step";
    let with = |entry| beside_counter(units, &format!("SPECIFICATION Spec {entry}"));
    assert_eq!(with("PROPERTY Refines CONSTANT Step <- Leap").0, 13);
    assert_eq!(with("CONSTANT Step <- Bounded"), (0, Some(4)));
}

#[test]
fn a_constant_can_be_replaced_by_a_word_of_the_language() {
    let units = "CONSTANTS Flag, Flags\nASSUME Flag /\\ Flags = {TRUE, FALSE}";
    let config = |flag| format!("CONSTANTS Flag <- {flag} Flags <- BOOLEAN");
    assert_eq!(check(units, &config("TRUE"), &[]).exit, 0);
    assert_eq!(check(units, &config("FALSE"), &[]).exit, 10);
}

#[test]
fn several_boxes_lose_no_step() {
    let units = r"EXTENDS Naturals
VARIABLES x, y
Init == x = 0 /\ y = 0
Both == x' \in 0..2 /\ y' \in 0..1
Filtered == Init /\ [][x' = x + 1]_x /\ [][Both]_<<x, y>>
Partial == Init /\ [][Both]_x /\ [][Both]_<<x>>
Interleaved == Init /\ [][x' = 1 - x /\ y' = y]_x /\ [][y' = 1 - y /\ x' = x]_y";
    assert_eq!(outcome(units, "SPECIFICATION Filtered"), (0, 6));
    assert_eq!(outcome(units, "SPECIFICATION Interleaved"), (0, 4));
    let run = check(units, "SPECIFICATION Partial", &[]);
    assert_eq!(run.exit, 151, "{run:?}");
    assert!(run.complaint().contains("a second `[][A]_v`"));
}

#[test]
fn invariants_need_a_behavior() {
    let run = check("VARIABLE x\nInv == x = 0", "INVARIANT Inv", &[]);
    assert_eq!(run.exit, 151);
    assert!(run.complaint().contains("needs a behaviour"), "{run:?}");
}

#[test]
fn the_block_with_the_files_name_is_read_to_its_end() {
    let module =
        "---- MODULE M ----\nVARIABLE x\nInit == x = 0\nNext == x' = 1\nZero == x = 0\n====";
    let with_blocks = |blocks: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("M.tla"), format!("{module}\n{blocks}")).unwrap();
        run_in(folder.path(), &["M.tla", "--config", "M.tla"]).exit
    };
    let other = "---- CONFIG Other ----\nINIT Init NEXT Next\n====\n";
    let own = "---- CONFIG M ----\nINIT Init NEXT Next\n\\* ====\n(* ==== *)\nINVARIANT Zero\n====";
    assert_eq!(with_blocks(&format!("{other}{own}")), 12);
    assert_eq!(with_blocks(other), 151);
}

#[test]
fn a_recursive_operator_can_take_an_operator() {
    let units = "EXTENDS Naturals\nRECURSIVE Repeat(_, _, _)\n\
                 Repeat(F(_), n, v) == IF n = 0 THEN v ELSE Repeat(F, n - 1, F(v))\n\
                 ASSUME Repeat(LAMBDA v : 2 * v, 5, 1) = 32";
    let run = check(units, "", &[]);
    assert_eq!(run.exit, 0, "{run:?}");
}

#[test]
fn use_and_hide_cite_only_facts_and_definitions() {
    let head = "CONSTANT C\nOne == 1\nTHEOREM Fact == TRUE";
    for (citation, exit) in [
        ("USE Fact DEF One", 0),
        ("HIDE Fact DEF One", 0),
        ("USE Missing", 150),
        ("USE DEF C", 150),
        ("HIDE One", 150),
        ("HIDE 1 = 1", 150),
    ] {
        let run = check(&format!("{head}\n{citation}"), "CONSTANT C = 1", &[]);
        assert_eq!(run.exit, exit, "{citation}");
    }
}
