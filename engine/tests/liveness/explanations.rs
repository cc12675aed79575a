//! Suggested fairness, dead ends, idle premises and blame, against the naive check.

use std::num::NonZeroUsize;

use lasso_engine::explain::{
    Actor, Family, Strength, Unfair, When, blame, idle_premises, unfair_part, weakest_fairness,
};
use lasso_engine::graph::{Graph, StateId};
use lasso_engine::liveness::Route;
use lasso_engine::ltl::{Formula, holds_on, truth_values};
use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::verdict::Task;

use crate::naive::{has_fair_path, temporal_subformulas};
use crate::random::{Fairness, Random, in_the_end, often};
use crate::routes::seeds;
use crate::systems::{atom, graph, leads_to, not};

const ACTORS: u32 = 4;

/// The atoms below these are the ones that random formulas mention.
fn actor(index: u32) -> Actor {
    Actor {
        enabled: Atom(4 + 2 * index),
        taken: Atom(5 + 2 * index),
    }
}

/// Every state is reachable and may stutter. With `has_cuts`, an enabled actor may have no step.
fn system(random: &mut Random, max_states: u32, has_cuts: bool) -> Graph {
    let count = 2 + random.below(max_states);
    graph((0..count).map(|state| {
        let mut atoms = Vec::from_iter((0..2).filter(|_| random.below(2) == 0));
        let mut edges = vec![(state, Vec::new())];
        for step in 0..=random.below(3) {
            let Actor { enabled, taken } = actor(random.below(ACTORS));
            atoms.push(enabled.0);
            if step == 0 && state + 1 < count {
                edges.push((state + 1, vec![taken.0]));
            } else if !has_cuts || random.below(4) > 0 {
                edges.push((random.below(count), vec![taken.0]));
            }
        }
        (atoms, edges)
    }))
}

fn conditions(families: &[Family], strengths: &[Option<Strength>]) -> Vec<Fairness> {
    let given = families.iter().zip(strengths);
    let given = given.filter_map(|(family, strength)| Some((family, (*strength)?)));
    let of_family = |(family, strength): (&Family, Strength)| {
        Vec::from_iter(family.iter().map(|actor| Fairness {
            strong: strength == Strength::Strong,
            enabled: Formula::atom(actor.enabled),
            taken: Formula::atom(actor.taken),
        }))
    };
    given.flat_map(of_family).collect()
}

fn task(assumption: Formula, property: Formula) -> Task {
    Task {
        assumption,
        properties: vec![property],
        route: Route::default(),
        workers: NonZeroUsize::MIN,
        state_limit: None,
    }
}

#[test]
fn suggested_fairness_suffices_and_none_of_it_can_be_dropped_or_weakened() {
    let families = [vec![actor(0)], vec![actor(1), actor(2)], vec![actor(3)]];
    let mut needed = [0; 2];
    for seed in seeds(1_000) {
        let mut random = Random::new(seed);
        let graph = system(&mut random, 6, false);
        let property = match random.below(4) {
            0 => leads_to(atom(0), atom(1)),
            1 => often(atom(0)),
            2 => in_the_end(atom(0)),
            _ => random.formula(2),
        };
        let holds = |strengths: &[Option<Strength>]| {
            let fairness = conditions(&families, strengths);
            !has_fair_path(&graph, &fairness, &not(property.clone()))
        };
        let strongest = vec![Some(Strength::Strong); families.len()];
        if temporal_subformulas(&property).len() > 3 || !holds(&strongest) {
            continue;
        }
        let anything = Formula::constant(true);
        let least = weakest_fairness(&graph, &anything, &property, &families, strongest).unwrap();
        assert!(holds(&least), "seed {seed}");
        for (index, strength) in least.iter().enumerate() {
            for weaker in [None, Some(Strength::Weak)]
                .iter()
                .filter(|&it| it < strength)
            {
                let mut trial = least.clone();
                trial[index] = *weaker;
                assert!(!holds(&trial), "seed {seed}: {trial:?} would do");
            }
            strength.inspect(|&it| needed[it as usize] += 1);
        }
    }
    assert!(needed.iter().all(|&count| count > 20), "{needed:?}");
}

#[test]
fn dead_ends_are_the_states_without_a_fair_path() {
    let families = Vec::from_iter((0..ACTORS).map(|index| vec![actor(index)]));
    let mut kinds = [0; 3];
    for seed in seeds(400) {
        let mut random = Random::new(seed);
        // Some graphs are large enough for their first states to be tried on their own.
        let mut graph = system(
            &mut random,
            if seed % 20 == 0 { 100 } else { 8 },
            seed % 8 > 0,
        );
        let choices = [None, Some(Strength::Weak), Some(Strength::Strong)];
        let strengths = [(); ACTORS as usize].map(|()| choices[random.below(3) as usize]);
        let fairness = conditions(&families, &strengths);
        let assumption = Formula::and(fairness.iter().map(Fairness::formula));
        let found = unfair_part(&graph, &task(assumption, atom(0))).unwrap();

        let mut doomed = Vec::from_iter((0..graph.state_count() as u32).map(StateId));
        doomed.retain(|&state| {
            graph.initial = vec![state];
            !has_fair_path(&graph, &fairness, &Formula::constant(true))
        });
        let (kind, dead_ends) = match found {
            None => (0, None),
            Some(Unfair::Some(dead_ends)) => (1, Some(dead_ends)),
            Some(Unfair::Everything(dead_ends)) => (2, dead_ends),
        };
        kinds[kind] += 1;
        assert_eq!(kind == 2, doomed.contains(&StateId(0)), "seed {seed}");
        let count = dead_ends.as_ref().map_or(0, |it| it.count);
        assert_eq!(count, doomed.len(), "seed {seed}");
        assert!(dead_ends.is_none_or(|it| it.unmet.is_some() && doomed.contains(&it.example)));
    }
    assert!(kinds.iter().all(|&count| count > 10), "{kinds:?}");
}

#[test]
fn an_assumption_beyond_fairness_can_leave_no_behaviour() {
    let graph = graph([(vec![0], vec![(1, vec![])]), (vec![], vec![(1, vec![])])]);
    let unfair = |assumption| unfair_part(&graph, &task(assumption, atom(0))).unwrap();
    assert!(unfair(Formula::eventually(atom(0))).is_none());
    assert!(matches!(
        unfair(Formula::eventually(atom(1))),
        Some(Unfair::Everything(_))
    ));
}

#[test]
fn a_premise_is_idle_exactly_if_no_behaviour_meets_it() {
    let mut verdicts = [0; 2];
    for seed in seeds(600) {
        let mut random = Random::new(seed);
        let graph = system(&mut random, 3, false);
        let size = random.below(3);
        let premise = random.formula(size);
        let implication = Formula::implies(premise.clone(), atom(0));
        let (property, meeting) = match random.below(2) {
            0 => (implication, premise),
            _ => (Formula::always(implication), Formula::eventually(premise)),
        };
        let task = task(Formula::constant(true), property);
        let idle = idle_premises(&graph, &task, 0, |it| Some(it.identity())).unwrap();
        assert_eq!(
            idle.is_empty(),
            has_fair_path(&graph, &[], &meeting),
            "seed {seed}"
        );
        verdicts[idle.len()] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 50), "{verdicts:?}");
}

#[test]
fn what_blame_says_is_true_of_the_word() {
    let mut kinds = [0; 3];
    for seed in seeds(3_000) {
        let mut random = Random::new(seed);
        let letters: Vec<AtomSet> = (0..=random.below(6)).map(|_| random.letter()).collect();
        let loop_start = random.below(letters.len() as u32) as usize;
        let property = random.formula(4);
        if holds_on(&property, &letters, loop_start) {
            continue;
        }
        let blame = blame(&property, &letters, loop_start);
        let values = |formula| truth_values(formula, &letters, loop_start);
        assert!(!values(&blame.conjunct)[0], "seed {seed}");
        assert!(
            blame.trigger.iter().all(|(it, at)| values(it)[*at]),
            "seed {seed}"
        );
        let (kind, positions) = match blame.when {
            When::At(at) => (0, at..at + 1),
            When::From(at) => (1, at.min(loop_start)..letters.len()),
            When::Recurring(at) => (2, at.max(loop_start)..at + 1),
        };
        let claimed = &values(&blame.culprit)[positions];
        assert!(
            !claimed.is_empty() && !claimed.contains(&!blame.truth),
            "seed {seed}"
        );
        kinds[kind] += 1;
    }
    assert!(kinds.iter().all(|&count| count > 30), "{kinds:?}");
}
