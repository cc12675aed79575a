//! Whole automata and satisfiability, against the plain semantics and the naive check.

use std::collections::BTreeSet;

use lasso_engine::automata::{Automaton, satisfying_word, translate, translate_to_buchi};
use lasso_engine::base::limits::Limit;
use lasso_engine::ltl::{Formula, holds_on};
use lasso_engine::model::atoms::AtomSet;

use crate::naive::{has_fair_path, temporal_subformulas};
use crate::random::{Random, in_the_end, often};
use crate::routes::seeds;
use crate::systems::{atom, graph, leads_to, not};

/// A state of the automaton, and a position in the word.
type Place = (usize, usize);

fn accepts(automaton: &Automaton, letters: &[AtomSet], loop_start: usize) -> bool {
    let steps = |(state, at): Place| {
        let next = if at + 1 == letters.len() {
            loop_start
        } else {
            at + 1
        };
        let is_true = move |&(atom, value): &(_, bool)| letters[at].contains(atom) == value;
        let transitions = automaton.states[state].iter();
        transitions
            .filter(move |transition| transition.label.iter().any(|cube| cube.iter().all(is_true)))
            .map(move |transition| ((transition.target, next), &transition.marks))
    };
    let reachable = |start: Place| {
        let (mut reached, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(place) = pending.pop() {
            if reached.insert(place) {
                pending.extend(steps(place).map(|(target, _)| target));
            }
        }
        reached
    };
    reachable((0, 0))
        .into_iter()
        .filter(|&(_, at)| at == loop_start)
        .any(|place| {
            let onward = reachable(place).into_iter().flat_map(steps);
            let cyclic: Vec<_> = onward
                .filter(|&(target, _)| reachable(target).contains(&place))
                .collect();
            let occurs = |mark| cyclic.iter().any(|(_, marks)| marks.contains(&mark));
            !cyclic.is_empty() && (0..automaton.mark_count).all(occurs)
        })
}

#[test]
fn automata_accept_the_words_of_their_formulas() {
    for seed in seeds(1_000) {
        let mut random = Random::new(seed);
        let size = 2 + random.below(5);
        let formula = random.formula(size);
        let (general, buchi) = (
            translate(&formula).unwrap(),
            translate_to_buchi(&formula).unwrap(),
        );
        for transitions in &buchi.states {
            assert!(
                transitions
                    .iter()
                    .all(|other| other.marks == transitions[0].marks)
            );
        }
        for _ in 0..10 {
            let letters: Vec<_> = (0..=random.below(4)).map(|_| random.letter()).collect();
            let loop_start = random.below(letters.len() as u32) as usize;
            let holds = holds_on(&formula, &letters, loop_start);
            assert_eq!(
                accepts(&general, &letters, loop_start),
                holds,
                "seed {seed}"
            );
            assert_eq!(accepts(&buchi, &letters, loop_start), holds, "seed {seed}");
        }
    }
}

#[test]
fn satisfiability_agrees_with_the_naive_check_over_all_letters() {
    let letter = |bits: u32| (0..4).filter(|bit| bits >> bit & 1 == 1).collect();
    let anything = graph([(vec![], (0..16).map(|bits| (0, letter(bits))).collect())]);
    let mut verdicts = [0; 2];
    for seed in seeds(1_000) {
        let mut random = Random::new(seed);
        let formula = Formula::and((0..5).map(|index| random.formula(1 + index / 4)));
        if temporal_subformulas(&formula).len() <= 6 {
            let expected = has_fair_path(&anything, &[], &formula);
            assert_eq!(
                satisfying_word(&formula).unwrap().is_some(),
                expected,
                "seed {seed}"
            );
            verdicts[usize::from(expected)] += 1;
        }
    }
    assert!(verdicts.iter().all(|&count| count > 100), "{verdicts:?}");
}

#[test]
fn a_formula_is_equivalent_to_itself_written_otherwise() {
    for seed in seeds(300) {
        let mut random = Random::new(seed);
        let (a, b) = (random.formula(2), random.formula(2));
        let written_out = Formula::and([
            Formula::implies(a.clone(), b.clone()),
            Formula::implies(b.clone(), a.clone()),
        ]);
        let differ = not(Formula::iff(Formula::iff(a, b), written_out));
        assert_eq!(satisfying_word(&differ), Ok(None), "seed {seed}");
    }
}

#[test]
fn an_arbiter_with_too_large_an_automaton_is_still_decided() {
    let (request, grant) = (|i: u32| atom(2 * i), |i: u32| atom(2 * i + 1));
    let served = (0..12).map(|i| Formula::and([often(request(i)), leads_to(request(i), grant(i))]));
    let pairs = (0..12).flat_map(|i| (0..i).map(move |j| Formula::and([grant(i), grant(j)])));
    let arbiter = Formula::and(served.chain([Formula::always(not(Formula::or(pairs)))]));
    let has_word = |claim| {
        satisfying_word(&Formula::and([arbiter.clone(), claim]))
            .unwrap()
            .is_some()
    };
    assert!(has_word(Formula::eventually(not(request(3)))));
    assert!(!has_word(in_the_end(grant(5))));
}

#[test]
fn familiar_formulas_get_their_smallest_automata() {
    let (a, b) = (|| atom(0), || atom(1));
    for (formula, states, marks) in [
        (leads_to(a(), b()), 2, 1),
        (Formula::and((0..5).map(|i| often(atom(i)))), 1, 5),
        (Formula::and([in_the_end(a()), in_the_end(b())]), 2, 1),
        (
            Formula::or([Formula::eventually(a()), Formula::eventually(b())]),
            2,
            1,
        ),
        (often(Formula::next(Formula::until(b(), a()))), 1, 1),
        (Formula::weak_until(a(), b()), 2, 0),
        (Formula::and([often(a()), in_the_end(not(a()))]), 1, 0),
    ] {
        let automaton = translate(&formula).unwrap();
        assert_eq!(
            (automaton.states.len(), automaton.mark_count),
            (states, marks),
            "{formula:?}"
        );
    }
}

#[test]
fn many_recurrences_are_satisfied_without_an_automaton_but_too_large_to_translate() {
    let recurrences = Formula::and((0..100).map(|i| often(atom(i))));
    assert!(satisfying_word(&recurrences).unwrap().is_some());
    assert_eq!(translate(&recurrences).unwrap_err().limit, Limit::Effort);
}
