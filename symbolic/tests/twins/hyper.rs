//! Each method for one alternation against inclusion by Ramsey's theorem.
//!
//! The twin has the engine translate the body to a Büchi automaton, and lists the effect of every
//! finite outer path on the product of that and the inner graph.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use lasso_engine::automata::{Automaton, Cube, translate};
use lasso_engine::ltl::Formula;
use lasso_engine::model::atoms::AtomSet;
use lasso_symbolic::hyper::{Answer, Inclusion, Method};
use lasso_symbolic::{Circuit, Run, State, System};
use rand::Rng;

use crate::explicit::{Graph, fair_nodes};
use crate::random::Generator;
use crate::{limits, seeds};

/// The inner paths beside one outer path: a source, a target, and the marks of any of them.
type Effect = BTreeSet<(usize, usize, u32)>;

/// An outer path from one state to just before another, with its own marks.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Segment {
    ends: (usize, usize),
    marks: u32,
    effect: Effect,
}

struct Twin<'a> {
    circuit: &'a Circuit,
    inner: Graph,
    automaton: Automaton,
}

fn composed(first: &Effect, second: &Effect) -> Effect {
    let mut merged = BTreeMap::<_, u32>::new();
    for &(from, middle, marks) in first {
        for &(_, to, more) in second.range((middle, 0, 0)..(middle + 1, 0, 0)) {
            *merged.entry((from, to)).or_default() |= marks | more;
        }
    }
    merged
        .into_iter()
        .map(|((from, to), marks)| (from, to, marks))
        .collect()
}

impl Twin<'_> {
    fn node(&self, state: usize, automaton: usize) -> usize {
        state * self.automaton.states.len() + automaton
    }

    fn effect_of(&self, outer: &State) -> Effect {
        let mut effect = Effect::new();
        for (state, bits) in self.inner.states.iter().enumerate() {
            let both = outer.iter().zip(bits).map(|(one, other)| one | other);
            let letter = &Run::finite(vec![both.collect()]).letters(self.circuit)[0];
            for (source, target, marks) in self.moves(letter) {
                let marks = self.inner.marks[state] | (marks * (self.inner.all_marks + 1));
                let step =
                    |&next: &usize| (self.node(state, source), self.node(next, target), marks);
                effect.extend(self.inner.successors[state].iter().map(step));
            }
        }
        effect
    }

    /// The automaton's transitions that read the letter.
    fn moves(&self, letter: &AtomSet) -> Vec<(usize, usize, u32)> {
        let mut moves = Vec::new();
        for (source, transitions) in self.automaton.states.iter().enumerate() {
            let fits = |cube: &Cube| {
                cube.iter()
                    .all(|&(atom, truth)| letter.contains(atom) == truth)
            };
            for transition in transitions.iter().filter(|it| it.label.iter().any(fits)) {
                let marks = transition.marks.iter().map(|it| 1 << it).sum();
                moves.push((source, transition.target, marks));
            }
        }
        moves
    }

    /// Whether an inner run matches a stem that leads to these nodes, and then the loop for ever.
    fn matches(&self, reached: &BTreeSet<usize>, cycle: &Effect) -> bool {
        let all_marks = ((self.inner.all_marks + 1) << self.automaton.mark_count) - 1;
        let count = self.node(self.inner.states.len(), 0);
        let fair = fair_nodes(count, &Vec::from_iter(cycle.iter().copied()), all_marks);
        reached.iter().any(|&it| fair[it])
    }

    fn start(&self) -> BTreeSet<usize> {
        let initial = (0..self.inner.states.len()).filter(|&it| self.inner.is_initial[it]);
        initial.map(|it| self.node(it, 0)).collect()
    }

    fn matches_run(&self, run: &Run) -> bool {
        let mut effects = run.states.iter().map(|it| self.effect_of(it));
        let stem = effects.by_ref().take(run.loop_start.unwrap());
        let reached = stem.fold(self.start(), |reached, it| image(&reached, &it));
        self.matches(
            &reached,
            &effects.reduce(|all, it| composed(&all, &it)).unwrap(),
        )
    }

    fn holds(&self, outer: &Graph) -> bool {
        let effects = Vec::from_iter(outer.states.iter().map(|it| self.effect_of(it)));
        let initial = (0..effects.len()).filter(|&it| outer.is_initial[it]);
        let stems = closure(initial.map(|it| (it, self.start())), |(state, reached)| {
            let reached = image(reached, &effects[*state]);
            outer.successors[*state]
                .iter()
                .map(|&it| (it, reached.clone()))
                .collect()
        });
        let single = |from: usize| {
            let segment = |&to: &usize| Segment {
                ends: (from, to),
                marks: outer.marks[from],
                effect: effects[from].clone(),
            };
            Vec::from_iter(outer.successors[from].iter().map(segment))
        };
        let segments = closure((0..effects.len()).flat_map(single), |first| {
            let joined = |last: Segment| Segment {
                ends: (first.ends.0, last.ends.1),
                marks: first.marks | last.marks,
                effect: composed(&first.effect, &last.effect),
            };
            single(first.ends.1).into_iter().map(joined).collect()
        });
        let mut cycles = segments
            .iter()
            .filter(|it| it.ends.0 == it.ends.1 && it.marks == outer.all_marks);
        cycles.all(|cycle| {
            let mut stems = stems.iter().filter(|it| it.0 == cycle.ends.0);
            stems.all(|(_, reached)| self.matches(reached, &cycle.effect))
        })
    }
}

fn image(nodes: &BTreeSet<usize>, effect: &Effect) -> BTreeSet<usize> {
    effect
        .iter()
        .filter(|it| nodes.contains(&it.0))
        .map(|it| it.1)
        .collect()
}

fn closure<T: Clone + Eq + std::hash::Hash>(
    start: impl Iterator<Item = T>,
    next: impl Fn(&T) -> Vec<T>,
) -> HashSet<T> {
    let (mut pending, mut all) = (Vec::from_iter(start), HashSet::new());
    while let Some(item) = pending.pop() {
        if all.insert(item.clone()) {
            pending.extend(next(&item));
        }
    }
    all
}

/// Outer and inner models of which each inner one has a fair run, and a body.
fn question(generator: &mut Generator) -> (Vec<System>, Vec<System>, Formula) {
    let mut block = |widths: &[&[usize]]| {
        let widths = widths[generator.random.random_range(0..widths.len())];
        Vec::from_iter(widths.iter().map(|&it| generator.system(it)))
    };
    let outer = block(&[&[2], &[2], &[1, 1], &[1]]);
    let mut inner = block(&[&[2], &[2], &[2], &[1], &[1], &[1, 1], &[]]);
    inner.retain(|it| {
        let graph = Graph::new(&generator.circuit, it);
        let fair = graph.fair_within(&vec![true; graph.states.len()]);
        fair.iter()
            .zip(&graph.is_initial)
            .any(|(&is_fair, &is_initial)| is_fair && is_initial)
    });
    let own = System::product(&outer).bits;
    let all = [&own[..], &System::product(&inner).bits].concat();
    let body = match generator.random.random_range(0..6) {
        0 => Formula::implies(generator.formula(&own, 2), generator.formula(&all, 2)),
        1 => Formula::and([generator.formula(&all, 2), generator.formula(&all, 1)]),
        // The inner traces must foretell something, which often no strategy can.
        2 | 3 if all.len() > own.len() => {
            let guess = generator.formula(&all[own.len()..], 0);
            let mixed = [&own[..], &own, &own, &all].concat();
            Formula::always(Formula::iff(guess, generator.formula(&mixed, 2)))
        }
        _ => generator.formula(&all, 3),
    };
    (outer, inner, body)
}

#[test]
fn each_method_agrees_with_the_twin_and_determinisation_always_answers() {
    use Method::*;
    let methods = [Determinisation, Game, EachSideAlone, Candidates(3)];
    // For each method, its proofs and its refutations.
    let mut answers = [[0; 2]; 4];
    for seed in seeds() {
        let mut generator = Generator::new(seed);
        let (outer, inner, body) = question(&mut generator);
        let inclusion = Inclusion::new(generator.circuit, [&outer, &inner], &body);
        let (circuit, outer) = (&inclusion.circuit, System::product(&outer));
        let twin = Twin {
            circuit,
            inner: Graph::new(circuit, &System::product(&inner)),
            automaton: translate(&body).unwrap(),
        };
        let holds = twin.holds(&Graph::new(circuit, &outer));
        for (method, tally) in methods.into_iter().zip(&mut answers) {
            match method.answer(&inclusion, &limits()).unwrap() {
                None => assert_ne!(method, Determinisation, "seed {seed}"),
                Some(Answer::Holds) => {
                    assert!(holds, "seed {seed}, {method:?}");
                    tally[0] += 1;
                }
                Some(Answer::Fails(run)) => {
                    let mut run = inclusion.confirm(run, &limits()).unwrap().run;
                    for state in &mut run.states {
                        (0..state.len()).for_each(|bit| state[bit] &= outer.bits.contains(&bit));
                    }
                    let is_right =
                        !holds && outer.accepts(circuit, &run) && !twin.matches_run(&run);
                    assert!(is_right, "seed {seed}, {method:?}");
                    tally[1] += 1;
                }
            }
        }
    }
    println!("{methods:?} gave these proofs and refutations: {answers:?}");
    assert!(answers.iter().all(|it| it[0] > 0) && answers[0][1] > seeds().count() / 5);
    assert!(
        answers[1][0] < answers[0][0],
        "some proofs need more than the game"
    );
}
