//! The fair normal form means what the formula did, and leaves nothing that it could take.

use lasso_engine::liveness::{Plan, Route};
use lasso_engine::ltl::Formula;

use crate::random::{Random, in_the_end, often};
use crate::routes::{check_on_a_word, seeds};
use crate::systems::atom;

fn needs_an_automaton(assumption: &Formula) -> bool {
    let plan = Plan::new(assumption, &[Formula::constant(false)], Route::Fair).unwrap();
    plan.explain(&|atom| atom.0.to_string())
        .contains("temporal operator")
}

#[test]
fn any_formula_keeps_its_meaning_under_infinitely_often() {
    for seed in seeds(4_000) {
        let mut random = Random::new(seed);
        let operators = [
            Formula::until,
            Formula::release,
            Formula::weak_until,
            Formula::implies,
        ];
        let sizes = [random.below(3), random.below(3)];
        let [left, right] = sizes.map(|size| random.formula(size));
        let formula = often(operators[seed as usize % operators.len()](left, right));
        check_on_a_word(&mut random, formula, &[Route::Fair]);
    }
}

#[test]
fn every_fairness_over_always_and_eventually_is_hoisted_whole() {
    for seed in seeds(1_000) {
        let fairness = often(Random::new(seed).formula_of_always_and_eventually(6));
        assert!(!needs_an_automaton(&fairness), "seed {seed}: {fairness:?}");
    }
}

#[test]
fn until_release_and_next_vanish_under_infinitely_often() {
    for operator in [Formula::until, Formula::release, |_, b| Formula::next(b)] {
        let formula = Formula::or([atom(2), operator(atom(0), atom(1))]);
        assert!(!needs_an_automaton(&often(formula.clone())), "{formula:?}");
        assert!(
            !needs_an_automaton(&in_the_end(operator(atom(0), atom(1)))),
            "{formula:?}"
        );
    }
    assert!(needs_an_automaton(&often(Formula::and([
        atom(0),
        Formula::next(atom(1))
    ]))));
}

#[test]
fn a_normal_form_with_too_many_cases_is_left_to_the_automaton() {
    let mixed = |i| Formula::or([atom(i), Formula::always(atom(100 + i))]);
    assert!(!needs_an_automaton(&often(Formula::and((0..8).map(mixed)))));
    assert!(needs_an_automaton(&often(Formula::and((0..9).map(mixed)))));
}
