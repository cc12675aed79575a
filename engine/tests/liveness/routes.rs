//! Every route gives the verdict of the naive check, or of the plain semantics on a single word.

use lasso_engine::base::limits::TooLarge;
use lasso_engine::graph::Graph;
use lasso_engine::liveness::Route;
use lasso_engine::ltl::{Formula, holds_on};

use crate::naive::{has_fair_path, temporal_subformulas};
use crate::random::{Fairness, Random, in_the_end, often};
use crate::systems::{decide, graph, leads_to, not};

/// `LASSO_TEST_ROUNDS=100` runs a hundred times as many.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("LASSO_TEST_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap())
}

fn violated(
    graph: &Graph,
    assumption: &Formula,
    properties: &[Formula],
    route: Route,
) -> Result<Option<usize>, TooLarge> {
    Ok(decide(graph, assumption, properties, route)?
        .violation
        .map(|(index, _)| index))
}

#[test]
fn every_route_agrees_with_the_naive_check() {
    let mut verdicts = [0; 2];
    for seed in seeds(3_000) {
        let mut random = Random::new(seed);
        let graph = random.graph(6);
        let fairness: Vec<Fairness> = (0..random.below(4)).map(|_| random.fairness()).collect();
        let size = random.below(6).saturating_sub(3);
        let other = if size == 0 {
            Formula::constant(true)
        } else {
            random.formula(size)
        };
        let properties: Vec<Formula> = (0..=random.below(3))
            .map(|index| random.formula(4 - index))
            .collect();
        let violations = properties
            .iter()
            .map(|f| Formula::and([other.clone(), not(f.clone())]));
        let violations: Vec<Formula> = violations.collect();
        if violations
            .iter()
            .any(|formula| temporal_subformulas(formula).len() > 7)
        {
            continue;
        }
        let expected = violations
            .iter()
            .position(|f| has_fair_path(&graph, &fairness, f));
        verdicts[usize::from(expected.is_some())] += 1;
        let assumption = Formula::and(fairness.iter().map(Fairness::formula).chain([other]));
        for route in Route::ALL {
            let found = violated(&graph, &assumption, &properties, route);
            assert_eq!(found, Ok(expected), "seed {seed}, {route:?}");
        }
    }
    assert!(verdicts.iter().all(|&count| count > 500), "{verdicts:?}");
}

/// On a graph with one path the plain semantics is the oracle, so formulas can be large.
pub fn check_on_a_word(random: &mut Random, formula: Formula, routes: &[Route]) {
    let letters: Vec<_> = (0..=random.below(6)).map(|_| random.letter()).collect();
    let loop_start = random.below(letters.len() as u32);
    let path = graph(letters.iter().zip(1..).map(|(letter, next)| {
        let next = if next as usize == letters.len() {
            loop_start
        } else {
            next
        };
        (
            letter.iter().map(|atom| atom.0).collect(),
            vec![(next, vec![])],
        )
    }));
    let holds = holds_on(&formula, &letters, loop_start as usize);
    let properties = [formula.clone(), not(formula.clone())];
    for &route in routes {
        let found = violated(&path, &Formula::constant(true), &properties, route);
        assert_eq!(
            found,
            Ok(Some(usize::from(holds))),
            "{route:?}, {formula:?}, {letters:?}"
        );
    }
}

#[test]
fn every_route_agrees_with_the_semantics_on_a_word() {
    for seed in seeds(3_000) {
        let mut random = Random::new(seed);
        let size = 3 + random.below(7);
        let formula = random.formula(size);
        check_on_a_word(&mut random, formula, &Route::ALL);
    }
}

/// Conjuncts that make the default route branch, ride, share cores or remove guesses.
pub fn awkward_conjunct(random: &mut Random, kind: u32) -> Formula {
    let (p, q) = (random.proposition(), random.proposition());
    match kind {
        0 => not(leads_to(p, Formula::and([q, random.proposition()]))),
        1 => Formula::or([in_the_end(p), in_the_end(q)]),
        2 => Formula::or([random.formula(2), random.fairness().formula()]),
        3 => Formula::always(Formula::implies(
            p,
            Formula::or([often(q), random.formula(1)]),
        )),
        _ => random.fairness().formula(),
    }
}

#[test]
fn the_routes_agree_on_larger_graphs_and_awkward_formulas() {
    let mut verdicts = [0; 2];
    for seed in seeds(1_000) {
        let mut random = Random::new(seed);
        let graph = random.graph(30);
        let usual_kind = random.below(5);
        let conjuncts = (0..=random.below(5)).map(|_| {
            let kind = if random.below(4) == 0 {
                random.below(5)
            } else {
                usual_kind
            };
            awkward_conjunct(&mut random, kind)
        });
        let assumption = Formula::and(conjuncts.collect::<Vec<_>>());
        let property = Formula::and((0..=random.below(4)).map(|_| match random.below(2) {
            0 => leads_to(random.proposition(), random.proposition()),
            _ => random.formula(1),
        }));
        let properties = [property];
        let expected = violated(&graph, &assumption, &properties, Route::Fair).unwrap();
        verdicts[usize::from(expected.is_some())] += 1;
        for route in Route::ALL {
            if let Ok(found) = violated(&graph, &assumption, &properties, route) {
                assert_eq!(found, expected, "seed {seed}, {route:?}");
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
}

#[test]
fn the_result_does_not_depend_on_the_number_of_threads() {
    let pool = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
    };
    let pools = [pool(1), pool(4)];
    for seed in seeds(100) {
        let mut random = Random::new(seed);
        let graph = random.graph(30);
        let fairness = random.fairness().formula();
        let properties: Vec<Formula> = (0..8).map(|_| random.formula(2)).collect();
        let run = || decide(&graph, &fairness, &properties, Route::Fair);
        assert_eq!(pools[0].install(run), pools[1].install(run), "seed {seed}");
    }
}
