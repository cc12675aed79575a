//! Families that cost 2ᵏ if handled plainly. The tests bound what is built, not the time.

use lasso_engine::base::limits::Limit;
use lasso_engine::graph::Graph;
use lasso_engine::liveness::{Decision, Route};
use lasso_engine::ltl::Formula;

use crate::random::{in_the_end, often};
use crate::systems::{atom, decide, graph, leads_to, not};

const TAKEN: u32 = 1_000;

fn by_default(graph: &Graph, assumption: Formula, property: Formula) -> Decision {
    decide(graph, &assumption, &[property], Route::Fair).unwrap()
}

fn unassumed(graph: &Graph, property: Formula) -> Decision {
    by_default(graph, Formula::constant(true), property)
}

/// On rung `i`, atom `i` holds. One can stay, fall to the ground, or climb with `TAKEN + i`.
fn ladder(rungs: u32) -> Graph {
    let edges = |i| vec![(i, vec![]), (0, vec![]), ((i + 1) % rungs, vec![TAKEN + i])];
    graph((0..rungs).map(|i| (vec![i], edges(i))))
}

fn climbing(rungs: impl Iterator<Item = u32>) -> Formula {
    Formula::and(rungs.map(|i| Formula::strong_fairness(atom(i), atom(TAKEN + i))))
}

/// The only path visits the states in turn. In state `i`, atom `i` holds.
fn wheel(states: u32) -> Graph {
    graph((0..states).map(|i| (vec![i], vec![((i + 1) % states, vec![])])))
}

#[test]
fn hundreds_of_strong_conditions_need_no_product() {
    let (ladder, top) = (ladder(200), often(atom(199)));
    let all = by_default(&ladder, climbing(0..200), top.clone());
    assert_eq!((all.violation, all.sizes.product_states), (None, 0));

    let but_one = by_default(&ladder, climbing((0..200).filter(|&i| i != 150)), top);
    assert_eq!(but_one.violation.unwrap().1.cycle.len(), 151);
}

#[test]
fn marks_of_the_automaton_follow_several_words_of_fairness_marks() {
    let (ladder, top) = (ladder(100), leads_to(atom(3), Formula::next(atom(99))));
    assert_eq!(
        by_default(&ladder, climbing(0..100), top.clone()).violation,
        None
    );
    assert!(
        by_default(&ladder, climbing(0..98), top)
            .violation
            .is_some()
    );
}

#[test]
fn a_leads_to_that_holds_needs_no_product_though_idling_is_fair() {
    let idle = (vec![], vec![(0, vec![]), (1, vec![])]);
    let asking = (vec![0], vec![(1, vec![]), (2, vec![TAKEN])]);
    let served = (vec![1], vec![(0, vec![])]);
    let fairness = Formula::weak_fairness(atom(0), atom(TAKEN));
    let decision = by_default(
        &graph([idle, asking, served]),
        fairness,
        leads_to(atom(0), atom(1)),
    );
    assert_eq!(
        (decision.violation, decision.sizes.product_states),
        (None, 0)
    );
}

#[test]
fn other_routes_give_up_and_name_the_default() {
    for route in [Route::Cross, Route::Dijkstra, Route::Ndfs] {
        let error = decide(&ladder(60), &climbing(0..60), &[often(atom(59))], route).unwrap_err();
        assert!(
            error.to_string().ends_with("try the default route, `fair`"),
            "{error}"
        );
    }
}

#[test]
fn disjoined_leads_to_properties_that_start_together_stay_small() {
    let none_answered = Formula::or((1..=30).map(|i| leads_to(atom(0), atom(100 + i))));
    let decision = unassumed(&wheel(31), none_answered);
    assert!(decision.violation.is_some());
    assert!(decision.sizes.product_states <= 100, "{:?}", decision.sizes);

    let all_answered = Formula::or((1..=30).map(|i| leads_to(atom(0), atom(i))));
    assert_eq!(unassumed(&wheel(31), all_answered).violation, None);
}

#[test]
fn many_responses_as_assumptions_stay_small() {
    let responses = Formula::and((0..80).map(|i| leads_to(atom(i), atom((i + 40) % 80))));
    let decision = by_default(&wheel(80), responses, Formula::constant(false));
    assert!(decision.violation.is_some());
    assert!(decision.sizes.product_states <= 160, "{:?}", decision.sizes);
}

#[test]
fn each_side_of_many_mixed_disjunctions_is_decided_without_choosing() {
    let mixed = |i| Formula::or([Formula::always(not(atom(i))), often(atom(TAKEN + i))]);
    let assumption = Formula::and((0..40).map(mixed));
    let holds = by_default(&ladder(40), assumption.clone(), often(atom(39)));
    assert_eq!(holds.violation, None);
    let fails = by_default(&ladder(40), assumption, in_the_end(atom(39)));
    assert!(fails.violation.is_some());
    assert!(fails.sizes.automaton_states <= 50, "{:?}", fails.sizes);
}

#[test]
fn an_impossible_choice_is_found_behind_many_irrelevant_ones() {
    let loops = (0..82).map(|i| (0, vec![i, 100 + i % 2]));
    let flower = graph([(vec![], loops.collect())]);
    let avoid_one = |a, b| Formula::or([in_the_end(not(atom(a))), in_the_end(not(atom(b)))]);
    for position in [0, 20, 40] {
        let mut conjuncts: Vec<Formula> = (0..40).map(|i| avoid_one(2 * i, 2 * i + 1)).collect();
        conjuncts.insert(position, avoid_one(100, 101));
        let one_parity = Formula::or([in_the_end(not(atom(80))), in_the_end(not(atom(101)))]);
        assert_eq!(
            by_default(&flower, Formula::and(conjuncts), one_parity).violation,
            None
        );
    }
}

#[test]
fn shared_subformulas_are_not_unfolded() {
    for operator in [often, Formula::next] {
        let parity = (1..61).fold(operator(atom(0)), |f, i| Formula::iff(f, operator(atom(i))));
        let result = decide(&wheel(61), &Formula::constant(true), &[parity], Route::Fair);
        assert_eq!(result.unwrap().violation, None);
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| (0..depth).fold(atom(0), |formula, _| Formula::next(formula));
    assert_eq!(unassumed(&wheel(4), nested(2_000)).violation, None);
    assert!(unassumed(&wheel(4), nested(1_999)).violation.is_some());
    let result = decide(
        &wheel(4),
        &Formula::constant(true),
        &[nested(2_001)],
        Route::Fair,
    );
    assert_eq!(result.unwrap_err().limit, Limit::Nesting);
}

#[test]
fn a_long_path_needs_no_deep_stack_and_few_letters() {
    const LENGTH: u32 = 200_000;
    let edge_atoms = |i: u32| if i == 7 { vec![1] } else { vec![] };
    let state_atoms = |i: u32| if i == LENGTH - 1 { vec![0] } else { vec![] };
    let edges = |i| vec![(i, vec![]), ((i + 1) % LENGTH, edge_atoms(i))];
    let ring = graph((0..LENGTH).map(|i| (state_atoms(i), edges(i))));
    let moving = often(atom(1));
    assert_eq!(
        by_default(&ring, moving.clone(), leads_to(atom(1), atom(0))).violation,
        None
    );
    let (_, lasso) = by_default(&ring, moving, not(often(atom(0))))
        .violation
        .unwrap();
    assert_eq!((lasso.stem.len(), lasso.cycle.len()), (0, LENGTH as usize));
}
