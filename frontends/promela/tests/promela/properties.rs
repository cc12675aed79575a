//! What a property sees of a model, and that checking it leaves the model's runs as they are.

use lasso_promela::{Goal, Input};

use crate::{ASSERTIONS, Answer, COUNT, answer, ask, claim, decide, load, load_with};

#[test]
fn a_claim_is_no_process_unless_it_is_counted() {
    let model = "bool done;
        proctype child() { skip }
        init { run child(); _nr_pr == 1; done = true; do :: skip od }
        ltl { [] !done }
        never { do :: !done :: done -> break od }";
    for (counts_claim, expected) in [(false, Answer::Property), (true, Answer::Holds)] {
        let input = Input {
            counts_claim,
            ..Input::default()
        };
        let (program, _) = load_with(model, &input).unwrap();
        for goal in [Goal::Formula(0), claim(&program), Goal::NonProgress] {
            assert_eq!(decide(&program, goal), expected, "{goal:?}");
        }
        assert_eq!(decide(&program, Goal::Safety), Answer::Holds);
    }
}

#[test]
fn timeout_is_true_to_a_property_exactly_where_nothing_else_can_move() {
    let model = "byte x; chan c = [0] of { bit };
        active proctype p() { byte own; own++; c!0; x = 1; timeout; x = 2; do :: own++ od }
        active proctype q() { c?0 }";
    for (formula, expected) in [
        ("[] !timeout", Answer::Property),
        ("<> timeout", Answer::Holds),
        ("[] (timeout -> x == 1 && _nr_pr == 1)", Answer::Holds),
        ("[] <> timeout", Answer::Property),
    ] {
        let model = format!("{model} ltl {{ {formula} }}");
        assert_eq!(answer(&model, Goal::Formula(0)), expected, "{formula}");
    }
    for (test, expected) in [("x == 1", Answer::Property), ("x != 1", Answer::Holds)] {
        let never = format!("never {{ do :: timeout && {test} -> break :: else od }}");
        let program = load(&format!("{model} {never}")).unwrap();
        assert_eq!(decide(&program, claim(&program)), expected, "{test}");
    }
    let ended = "init { skip } ltl { <> [] timeout }";
    assert_eq!(answer(ended, Goal::Formula(0)), Answer::Holds);
}

const EITHER: &str = "if :: h = 1 :: h = 2 fi";

#[test]
fn a_hidden_variable_that_outlives_a_step_is_part_of_the_state() {
    for body in [
        format!("{EITHER}; assert(h == 1)"),
        format!("{EITHER}; d_step {{ other = h; assert(other == 1) }}"),
        format!("atomic {{ {EITHER}; go; assert(h == 1) }}"),
        format!("{EITHER}; run check()"),
    ] {
        let check = match body.contains("check") {
            true => "proctype check() { byte copy = h; assert(copy == 1) }",
            false => "",
        };
        let model = format!(
            "hidden byte h, other; bit go;
            {check}
            active proctype p() {{ {body} }}
            active proctype q() {{ timeout; go = 1 }}"
        );
        assert_eq!(answer(&model, Goal::Safety), Answer::Assertion, "{body}");
        let input = Input {
            trusts_hidden: true,
            ..Input::default()
        };
        let (program, warnings) = load_with(&model, &input).unwrap();
        assert_eq!(ask(&program, ASSERTIONS).0, Answer::Holds, "{body}");
        assert_eq!(warnings.len(), 1, "{body}");
    }
    let model = format!("hidden byte h; init {{ {EITHER} }} ltl {{ [] h != 2 }}");
    assert_eq!(answer(&model, Goal::Formula(0)), Answer::Property);
}

#[test]
fn hidden_scratch_space_and_statistics_cost_no_states() {
    for step in [
        format!("atomic {{ {EITHER}; if :: h > 5 :: else fi; assert(h > 0) }}"),
        "d_step { count++; h = 1; assert(h) }".to_owned(),
        r#"atomic { counts[_pid]++; printf("%d", counts[0] + count) }"#.to_owned(),
    ] {
        let model = format!("hidden int h, count, counts[2]; init {{ do :: {step} od }}");
        assert_eq!(ask(&load(&model).unwrap(), COUNT).1, 1, "{step}");
    }
}
