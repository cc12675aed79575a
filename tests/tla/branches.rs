//! Every branch of an action that TLC evaluates is evaluated, and no other one can fail the run.

use crate::support::{folder_with, outcome, run_in};

const HEAD: &str = r#"EXTENDS Naturals, Sequences, TLC
VARIABLE x
Boom == Assert(x < 2, "too far")
Init == x = 0
Step == x' = (x + 1) % 4"#;
const FAILS_IN_THE_THIRD_STATE: (i32, u64) = (14, 3);

fn with_next(next: &str) -> (i32, u64) {
    outcome(&format!("{HEAD}\nNext == {next}"), "INIT Init NEXT Next")
}

#[test]
fn an_assertion_behind_a_true_branch_fails() {
    for guard in [
        r"TRUE \/ Boom",
        r"x >= 0 \/ (x > 0 /\ Boom)",
        r"\E i \in {1, 2} : i = 1 \/ Boom",
        r"\E i \in {1, 2} : IF i = 1 THEN TRUE ELSE Boom",
        r"\A i \in {1, 2} : TRUE \/ Boom",
        r"x >= 0 => (TRUE \/ Boom)",
        r"CASE x > 9 -> TRUE [] OTHER -> (TRUE \/ Boom)",
        r"LET Either(a, b) == a \/ b IN Either(TRUE, Boom)",
    ] {
        let found = with_next(&format!(r"({guard}) /\ Step"));
        assert_eq!(found, FAILS_IN_THE_THIRD_STATE, "{guard}");
    }
}

#[test]
fn an_error_behind_a_true_witness_is_reported() {
    let guard = r"\E i \in {1, 2} : <<TRUE>>[i]";
    assert_eq!(with_next(&format!(r"({guard}) /\ Step")), (75, 1));
}

#[test]
fn what_comes_before_an_empty_quantifier_is_evaluated() {
    let next = r"Step \/ (Boom /\ \E i \in {} : x' = i)";
    assert_eq!(with_next(next), FAILS_IN_THE_THIRD_STATE);
    let next = r"Step \/ \E i \in {}, j \in Head(<<>>) : x' = i";
    assert_eq!(with_next(next), (75, 1));
}

#[test]
fn a_condition_and_what_follows_the_last_assignment_stop_at_a_true_branch() {
    for next in [
        r"Step /\ (TRUE \/ Boom)",
        r"(IF TRUE \/ Boom THEN TRUE ELSE FALSE) /\ Step",
        r"~~(TRUE \/ Boom) /\ Step",
    ] {
        assert_eq!(with_next(next), (0, 4), "{next}");
    }
}

#[test]
fn a_universal_guard_goes_on_from_its_last_instance() {
    let guard = r"\A i \in 1..3 : CASE i = 1 -> TRUE [] i = 2 -> x < 2 [] i = 3 -> Boom";
    let found = with_next(&format!(r"({guard}) /\ Step"));
    assert_eq!(found, FAILS_IN_THE_THIRD_STATE);
}

#[test]
fn a_step_that_changes_nothing_is_checked_too() {
    let units = format!(
        "{HEAD}\nNext == UNCHANGED x\nMoves == Assert(x' # x, \"idle\")\n\
         Partial == [][Head(<<>>)]_x"
    );
    for entry in ["ACTION_CONSTRAINT Moves", "PROPERTY Partial"] {
        let (exit, _) = outcome(&units, &format!("INIT Init NEXT Next {entry}"));
        assert!([14, 75, 77].contains(&exit), "{entry}: {exit}");
    }
}

#[test]
fn a_primed_tuple_or_record_assigns_its_parts() {
    for next in [
        r"<<x, y>>' = <<y, 1 - x>>",
        r"<<x', y'>> = <<y, 1 - x>>",
        r"[a |-> x, b |-> y]' = [a |-> y, b |-> 1 - x]",
        r"<<x, y>>' \in {0, 1} \X {0, 1}",
    ] {
        let units =
            format!("EXTENDS Naturals\nVARIABLES x, y\nInit == x = 0 /\\ y = 0\nNext == {next}");
        assert_eq!(outcome(&units, "INIT Init NEXT Next"), (0, 4), "{next}");
    }
}

#[test]
fn an_assertion_in_a_fair_action_is_an_assertion() {
    let units =
        format!("{HEAD}\nSpec == Init /\\ [][Step]_x /\\ WF_x(Boom /\\ x' = 0)\nLive == <>(x = 3)");
    assert_eq!(outcome(&units, "SPECIFICATION Spec PROPERTY Live").0, 14);
}

#[test]
fn a_constant_definition_branches_only_if_its_module_is_instantiated() {
    let base = "---- MODULE Base ----\nEXTENDS TLC\nVARIABLE x\nInit == x = 0\n\
                Fixed == TRUE \\/ Assert(FALSE, \"behind\")\nNext == Fixed /\\ x' = 1\n====";
    for (units, exit) in [
        ("EXTENDS Base", 0),
        ("EXTENDS Base\nI == INSTANCE Base", 14),
    ] {
        let folder = folder_with(units, "INIT Init NEXT Next");
        std::fs::write(folder.path().join("Base.tla"), base).unwrap();
        for flags in ["--evaluator=compiled", "--no-cache"] {
            assert_eq!(run_in(folder.path(), &["M", flags]).exit, exit, "{units}");
        }
    }
}

#[test]
fn the_message_of_an_assertion_that_holds_is_evaluated() {
    let config = "INIT Init NEXT Next CHECK_DEADLOCK FALSE";
    for (message, expected) in [
        (r"1 \div (300 - x)", (75, 301)),
        (r"1 \div 0", (75, 1)),
        (r#"<<"at", x>>"#, (0, 401)),
    ] {
        let units = format!(
            r"EXTENDS Naturals, TLC
VARIABLE x
Init == x = 0
Next == x < 400 /\ Assert(x >= 0, {message}) /\ x' = x + 1"
        );
        assert_eq!(outcome(&units, config), expected, "{message}");
    }
}
