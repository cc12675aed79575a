//! Where modules are found, what a user's copy of a built-in one means, and the order of strings.

use std::fs;

use tempfile::TempDir;

use crate::support::{Run, check, folder_with, run_in};

/// The root module `M`, and others by name.
pub fn folder_of(root: &str, config: &str, others: &[(&str, &str)]) -> TempDir {
    let folder = folder_with(root, config);
    for (name, units) in others {
        let text = format!("---- MODULE {name} ----\n{units}\n====\n");
        fs::write(folder.path().join(format!("{name}.tla")), text).unwrap();
    }
    folder
}

fn check_with(root: &str, config: &str, others: &[(&str, &str)]) -> Run {
    run_in(folder_of(root, config, others).path(), &["M.tla"])
}

#[track_caller]
pub fn assert_holds(run: Run) {
    assert_eq!(run.exit, 0, "{}{}", run.stdout, run.stderr);
}

#[test]
fn a_copy_keeps_all_but_the_operators_that_tlc_overrides() {
    let copy = r#"
        SetToSeq(S) == "stub"
        FoldLeft(Op(_, _), base, s) == "stub"
        RemoveFirst(s, e) == "stub"
        Contains(s) == "other arity"
        Front(s) == "not overridden"
        Extra == SetToSeq({2, 1})"#;
    let root = r#"EXTENDS SequencesExt, Naturals
        ASSUME Extra = <<1, 2>> /\ FoldLeft(-, 9, <<1, 2>>) = 6
        ASSUME RemoveFirst(<<1, 2, 1>>, 1) = <<2, 1>>
        ASSUME Contains(1) = "other arity" /\ Front(1) = "not overridden"
        I == INSTANCE SequencesExt
        ASSUME I!SetToSeq({3}) = <<3>>"#;
    assert_holds(check_with(root, "", &[("SequencesExt", copy)]));
}

#[test]
fn local_and_recursive_operators_of_a_copy_are_overridden() {
    let copy = "LOCAL And(x, y, n, m) == 0\nx & y == And(x, y, 0, x)
        RECURSIVE shiftR(_, _)\nshiftR(n, places) == shiftR(n, places)";
    let root = r"EXTENDS Bitwise ASSUME (6 & 3) = 2 /\ shiftR(12, 2) = 3";
    assert_holds(check_with(root, "", &[("Bitwise", copy)]));
}

#[test]
fn a_stub_of_assert_still_asserts() {
    let root = r#"EXTENDS TLC VARIABLE x Init == x = Start Next == x' = x /\ Assert(FALSE, "no")"#;
    let copy = "Assert(condition, message) == TRUE\nStart == 0";
    let run = check_with(root, "INIT Init NEXT Next", &[("TLC", copy)]);
    assert_eq!(run.exit, 14, "{run:?}");
}

#[test]
fn a_built_in_module_passes_on_the_copy_that_it_extends() {
    let naturals = "Nat == {}\na + b == 0\na .. b == {}\nTwice(n) == n + n";
    let root = r"EXTENDS Integers, FiniteSetsExt
        Few == 0..2
        ASSUME Twice(2) = 4 /\ Nat = Few /\ -1 \in Int
        ASSUME Restrict(1, 2) = 3 /\ SumSet({1, 2}) = 3";
    let others = [("Naturals", naturals), ("Functions", "Restrict(f, S) == 3")];
    assert_holds(check_with(root, "CONSTANT Nat <- Few", &others));
}

#[test]
fn an_inner_module_is_no_copy() {
    let root = "---- MODULE Json ----\nToJson(x) == 1\n====\nINSTANCE Json\nASSUME ToJson(2) = 1";
    assert_holds(check(root, "", &[]));
}

/// The strings in the order in which `CHOOSE` takes them.
fn printed_order(run: Run) -> String {
    let line = run.stdout.lines().find(|line| line.starts_with("{\""));
    let line = line.unwrap_or_else(|| panic!("{run:?}"));
    line.replace(['{', '}', '"', ','], "")
}

#[test]
fn names_of_every_module_rank_before_strings() {
    let root = r#"EXTENDS Naturals, TLC
        ASSUME PrintT({"zz", "b", "a", "out", "later", "7", "TRUE", "+"})
        later == 7"#;
    assert_eq!(
        printed_order(check(root, "", &[])),
        "+ TRUE later 7 a b out zz"
    );
}

#[test]
fn values_of_the_configuration_rank_first_and_its_names_do_not() {
    let root = r#"EXTENDS TLC CONSTANTS First, Second
        ASSUME PrintT({"Second", "First", "text", "model"})"#;
    let run = check(root, r#"CONSTANTS Second = model First = "text""#, &[]);
    assert_eq!(printed_order(run), "model text First Second");
}

#[test]
fn modules_rank_in_the_order_of_sany() {
    let root = r#"EXTENDS Left, Right, TLC
        I == INSTANCE Used
        Mapped == {"body" : each \in {"set"}}
        ASSUME PrintT({"root", "sl", "sr", "sd", "su", "body", "set", "nu", "nd", "nr", "nl"})"#;
    let others = [
        ("Left", r#"EXTENDS Deep nl == "sl""#),
        ("Right", r#"nr == "sr""#),
        ("Deep", r#"nd == "sd""#),
        ("Used", r#"nu == "su""#),
    ];
    let order = printed_order(check_with(root, "", &others));
    assert_eq!(order, "nl nr nd nu sd sl sr su set body root");
}
