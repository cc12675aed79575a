//! Random graphs and formulas, on which the engine, the writer and the checker must agree.

use std::fs;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::process::Command;

use lasso_certificate::{Certificate, Claim, Part};
use lasso_engine::base::budget::Budget;
use lasso_engine::graph::{Edge, Graph, StateId};
use lasso_engine::liveness::{Plan, Route};
use lasso_engine::ltl::Formula;
use lasso_engine::model::atoms::{Atom, AtomSet};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::support::{checker, rounds};

const CASES_PER_ROUND: u64 = 1_000;
const STATE_ATOMS: Range<u32> = 0..3;
const EDGE_ATOMS: Range<u32> = 3..5;

#[derive(Clone)]
struct Case {
    /// Each state's atoms, and its edges' targets and atoms.
    states: Vec<(AtomSet, Vec<(u32, AtomSet)>)>,
    fairness: Formula,
    property: Formula,
}

fn random_formula(random: &mut SmallRng, depth: u32) -> Formula {
    if depth == 0 {
        return Formula::atom(Atom(random.random_range(0..EDGE_ATOMS.end)));
    }
    let [a, b, c] = [(); 3].map(|()| {
        let depth = random.random_range(0..depth);
        random_formula(random, depth)
    });
    match random.random_range(0..17) {
        0 => Formula::negation(a),
        1 => Formula::and([a, b, c]),
        2 => Formula::or([a, b, c]),
        3 => Formula::implies(a, b),
        4 => Formula::iff(a, b),
        5 => Formula::next(a),
        6 => Formula::always(a),
        7 => Formula::eventually(a),
        8 => Formula::until(a, b),
        9 => Formula::release(a, b),
        10 => Formula::weak_until(a, b),
        11 => Formula::strong_release(a, b),
        12 => Formula::weak_fairness(a, b),
        13 => Formula::strong_fairness(a, b),
        14 => Formula::always(Formula::eventually(a)),
        15 => Formula::eventually(Formula::always(a)),
        _ => Formula::or([a, Formula::constant(random.random())]),
    }
}

impl Case {
    fn random(random: &mut SmallRng) -> Self {
        let atoms = |random: &mut SmallRng, all: Range<u32>| {
            AtomSet::from_iter(all.filter(|_| random.random_bool(0.4)).map(Atom))
        };
        let (count, mut states) = (random.random_range(1..=8), Vec::new());
        for _ in 0..count {
            let degree = random.random_range(1..=3);
            let edges =
                (0..degree).map(|_| (random.random_range(0..count), atoms(random, EDGE_ATOMS)));
            let edges = Vec::from_iter(edges);
            states.push((atoms(random, STATE_ATOMS), edges));
        }
        let conditions = (0..random.random_range(0..=4)).map(|_| {
            let [enabled, taken] = [(); 2].map(|()| random_formula(random, 0));
            match random.random_range(0..8) {
                0 => random_formula(random, 2),
                1..=3 => Formula::weak_fairness(enabled, taken),
                _ => Formula::strong_fairness(enabled, taken),
            }
        });
        Self {
            states,
            fairness: Formula::and(Vec::from_iter(conditions)),
            property: random_formula(random, 3),
        }
    }

    /// Its letters stay the same, so that old evidence still looks right.
    fn with_one_edge_moved(&self, random: &mut SmallRng) -> Self {
        let (mut moved, count) = (self.clone(), self.states.len());
        let edges = &mut moved.states[random.random_range(0..count)].1;
        let edge = random.random_range(0..edges.len());
        edges[edge].0 = random.random_range(0..count as u32);
        moved
    }

    fn graph(&self) -> Graph {
        let mut graph = Graph::default();
        graph.initial = vec![StateId(0)];
        for (atoms, edges) in &self.states {
            let edges = Vec::from_iter(edges.iter().map(|(target, atoms)| Edge {
                target: StateId(*target),
                label: graph.edge_labels.intern(atoms),
            }));
            let label = graph.state_labels.intern(atoms);
            graph.push_state(label, edges);
        }
        graph
    }

    fn holds(&self) -> bool {
        let properties = std::slice::from_ref(&self.property);
        let plan = Plan::new(&self.fairness, properties, Route::default()).unwrap();
        plan.decide(&self.graph()).unwrap().violation.is_none()
    }

    fn certificate(&self) -> Certificate {
        let part = Part {
            graph: &self.graph(),
            notes: Vec::new(),
            safety: Vec::new(),
            is_safe: vec![true; self.states.len()],
            claims: vec![Claim {
                name: "claim".to_owned(),
                formula: Formula::implies(self.fairness.clone(), self.property.clone()),
            }],
            specification: None,
        };
        let mut certificate = Certificate::default();
        (certificate.add(part, NonZeroUsize::MIN, &Budget::default())).unwrap();
        certificate
    }

    /// The file, with its evidence changed.
    fn file(&self, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
        let (mut certificate, mut file) = (self.certificate(), Vec::new());
        let range = certificate.evidence[0].clone();
        let part = certificate.last_part_mut().unwrap();
        let mut evidence = part[range.clone()].to_vec();
        change(&mut evidence);
        part.splice(range, evidence);
        certificate.write(&mut file).unwrap();
        file
    }
}

#[test]
fn ranks_exist_just_for_what_the_engine_finds_to_hold() {
    let mut holding = 0;
    for seed in 0..CASES_PER_ROUND * rounds() {
        let case = Case::random(&mut SmallRng::seed_from_u64(seed));
        let has_ranks = case.certificate().unfounded.is_empty();
        assert_eq!(has_ranks, case.holds(), "seed {seed}");
        holding += u64::from(has_ranks);
    }
    assert!((300..700).contains(&(holding / rounds())), "{holding} hold");
}

/// Each with whether its claim is true, and how it was made.
fn files(seed: u64) -> Vec<(Vec<u8>, bool, &'static str)> {
    let random = &mut SmallRng::seed_from_u64(seed);
    let case = Case::random(random);
    let mut evidence = Vec::new();
    let made = case.file(|own| evidence.clone_from(own));
    if case.holds() {
        let neighbours = (0..8).map(|_| case.with_one_edge_moved(random));
        let forged = neighbours.filter(|it| !it.holds());
        let forged = forged.map(|it| (it.file(|own| own.clone_from(&evidence)), false, "borrowed"));
        return forged.chain([(made, true, "made")]).collect();
    }
    let damage = |own: &mut Vec<u8>, random: &mut SmallRng| {
        // The ranks come last.
        let start = if random.random() {
            0
        } else {
            own.len() * 2 / 3
        };
        for _ in 0..random.random_range(1..=3) {
            let place = random.random_range(start..own.len());
            own[place] = random.random_range(0..4);
        }
    };
    let damaged = (0..4).map(|_| (case.file(|own| damage(own, random)), false, "damaged"));
    damaged.chain([(made, false, "made")]).collect()
}

#[test]
#[ignore = "needs Lean"]
fn lean_accepts_what_holds_and_no_evidence_for_what_does_not() {
    let (folder, mut tally) = (
        tempfile::tempdir().unwrap(),
        std::collections::BTreeMap::new(),
    );
    for batch in 0..rounds() * CASES_PER_ROUND / 100 {
        let mut expected = Vec::new();
        for seed in batch * 100..(batch + 1) * 100 {
            for (bytes, holds, kind) in files(seed) {
                fs::write(folder.path().join(expected.len().to_string()), bytes).unwrap();
                *tally.entry((holds, kind)).or_insert(0) += 1;
                expected.push((seed, holds, kind));
            }
        }
        let mut command = Command::new(checker());
        command.args((0..expected.len()).map(|number| number.to_string()));
        let output = command.current_dir(folder.path()).output().unwrap();
        let text = String::from_utf8(output.stdout).unwrap();
        let is_verdict =
            |line: &&str| line.starts_with("Certified") || line.starts_with("Rejected");
        let verdicts = Vec::from_iter(text.lines().filter(is_verdict));
        assert_eq!(verdicts.len(), expected.len(), "batch {batch}");
        for (verdict, (seed, holds, kind)) in verdicts.into_iter().zip(expected) {
            assert_eq!(
                verdict.starts_with("Certified"),
                holds,
                "seed {seed}, {kind}: {verdict}"
            );
        }
    }
    println!("{tally:?}");
    assert_eq!(tally.len(), 4);
}
