//! The complete method: determinises the inner system along the outer one's runs.
//!
//! The automaton's states are Safra trees whose sets are BDDs. They are listed as the outer system
//! comes to them, and each transition is taken for a whole class of outer states at once. If the
//! inner system has no justice, a tree is one set, and this is the subset construction.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use lasso_engine::automata::SafraTree;
use lasso_engine::base::budget::Stop;
use rustc_hash::FxHashMap;

use super::inclusion::{Answer, Inclusion};
use crate::circuit::Leaf;
use crate::limits::{Halt, Work};
use crate::machine::{Machine, Parts};
use crate::relation::Cluster;
use crate::space::{Bdd, Space, current, number_in};
use crate::system::State;

/// A tree with the priority of the step into it. `None` is the state before the first letter.
type Node = Option<(SafraTree<Bdd>, u32)>;

struct Determiniser<'a> {
    inclusion: &'a Inclusion,
    space: &'a Space<'a>,
    inner: Machine<'a>,
    inner_bits: Bdd,
    counter_bits: Bdd,
    accepting: Vec<Bdd>,
    /// Inner states that have a fair run whatever the outer traces do.
    universal: Bdd,
    nodes: IndexSet<Node>,
    /// For a set of inner states, its successors under each letter.
    images: FxHashMap<Bdd, Bdd>,
    /// The pairs of a node and an outer state whose transition is known.
    known: Bdd,
    /// Those pairs with the next node, unless the inner system is then sure to accept.
    transitions: Bdd,
}

pub fn decide(inclusion: &Inclusion, space: &Space<'_>) -> Work<Answer> {
    let outer = Machine::new(space, &inclusion.lean_outer)?;
    let live = outer.fair_within(&outer.reachable()?)?;
    let mut automaton = Determiniser::new(inclusion, space)?;
    let first = space.number(&inclusion.counter, 0)?;
    let start = automaton.read(&first.and(outer.init())?.and(&live)?)?;
    let (mut reached, mut frontier) = (start.clone(), start.clone());
    let mut checked_at = 0;
    loop {
        frontier = automaton.read(&outer.successors(&frontier)?.and(&live)?)?;
        frontier = frontier.without(&reached)?;
        reached = reached.or(&frontier)?;
        if frontier.is_false() || automaton.nodes.len() >= 4 * checked_at {
            checked_at = automaton.nodes.len();
            let answer = automaton.find_rejected(&outer, &start, &reached)?;
            if frontier.is_false() || matches!(answer, Answer::Fails(_)) {
                return Ok(answer);
            }
        }
    }
}

impl<'a> Determiniser<'a> {
    fn new(inclusion: &'a Inclusion, space: &'a Space<'a>) -> Work<Self> {
        let inner = Machine::new(space, &inclusion.lean_inner)?;
        let mut accepting = inner.parts.justice.clone();
        if accepting.is_empty() {
            accepting.push(space.everything.clone());
        }
        Ok(Self {
            inner_bits: space.variables(&inclusion.lean_inner.bits)?,
            counter_bits: space.variables(&inclusion.counter)?,
            universal: universal_states(inclusion, &inner)?,
            nodes: IndexSet::from_iter([None]),
            images: FxHashMap::default(),
            known: space.nothing.clone(),
            transitions: space.nothing.clone(),
            inclusion,
            space,
            inner,
            accepting,
        })
    }

    /// From pairs of a node and the outer state that it reads, to those with the next node.
    fn read(&mut self, pairs: &Bdd) -> Work<Bdd> {
        let (space, counter) = (self.space, &self.inclusion.counter);
        let mut unknown = pairs.without(&self.known)?;
        while !unknown.is_false() {
            let index = number_in(&space.pick(&unknown, None)?, counter);
            let here = space.number(counter, index)?;
            let (known, transitions) = self.expand(index, unknown.given(&here)?)?;
            self.known = self.known.or(&here.and(&known)?)?;
            self.transitions = self.transitions.or(&here.and(&transitions)?)?;
            unknown = unknown.without(&here)?;
        }
        // The outer bits of the transitions are current ones, so only the node is renamed.
        space.current(&pairs.and_exists(&self.transitions, &self.counter_bits)?)
    }

    /// Finds a node's transitions for at least these outer states.
    fn expand(&mut self, index: usize, mut letters: Bdd) -> Work<(Bdd, Bdd)> {
        let space = self.space;
        let tree = self.nodes[index].as_ref().map(|it| it.0.clone());
        let images = self.images_of(tree.as_ref())?;
        let root = images.first().unwrap_or(&space.nothing);
        let mut known = root.and_exists(&self.universal, &self.inner_bits)?;
        let mut transitions = space.nothing.clone();
        // All that a transition depends on.
        let mut tests = images.clone();
        for awaited in tree.iter().flat_map(SafraTree::awaited) {
            tests.push(root.and(&self.accepting[awaited])?);
        }
        loop {
            space.pause()?;
            letters = letters.without(&known)?;
            if letters.is_false() {
                return Ok((known, transitions));
            }
            let letter = space.pick(&letters, None)?;
            let values = space.like(&letter, &self.inclusion.observed)?;
            let mut class = known.negation()?;
            for test in &tests {
                class = class.and(&test.agrees_with(&test.given(&values)?, &self.inner_bits)?)?;
            }
            let target = self.step(tree.as_ref(), &images, &letter)?;
            transitions = transitions.or(&class.and(&space.next(&target)?)?)?;
            known = known.or(&class)?;
        }
    }

    fn images_of(&mut self, tree: Option<&SafraTree<Bdd>>) -> Work<Vec<Bdd>> {
        let Some(tree) = tree else {
            return Ok(vec![self.inner.init().clone()]);
        };
        let mut image = |set: &Bdd| {
            if !self.images.contains_key(set) {
                self.images.insert(set.clone(), self.inner.successors(set)?);
            }
            Ok(self.images[set].clone())
        };
        tree.sets().map(&mut image).collect()
    }

    fn step(&mut self, tree: Option<&SafraTree<Bdd>>, images: &[Bdd], letter: &State) -> Work<Bdd> {
        let values = self.space.like(letter, &self.inclusion.observed)?;
        let given =
            |sets: &[Bdd]| -> Work<Vec<Bdd>> { sets.iter().map(|it| it.given(&values)).collect() };
        let mut sets = given(images)?;
        let node = match tree {
            Some(tree) => tree.step(sets, &given(&self.accepting)?)?,
            None => (SafraTree::new(sets.remove(0)), 0),
        };
        let (index, _) = self.nodes.insert_full(Some(node));
        if index >> self.inclusion.counter.len() > 0 {
            return Err(Halt::Stopped(Stop::Memory));
        }
        self.space.number(&self.inclusion.counter, index)
    }

    /// Looks for a fair outer run on which the least recurring priority is odd.
    fn find_rejected(&self, outer: &Machine<'_>, start: &Bdd, reached: &Bdd) -> Work<Answer> {
        let (space, counter) = (self.space, &self.inclusion.counter);
        let priorities =
            Vec::from_iter(self.nodes.iter().map(|it| it.as_ref().map_or(0, |it| it.1)));
        let nodes_with = |is_wanted: &dyn Fn(u32) -> bool| {
            let indices = (0..priorities.len()).filter(|&it| is_wanted(priorities[it]));
            let nodes = indices.map(|index| space.number(counter, index));
            space.any(&nodes.collect::<Work<Vec<_>>>()?)
        };
        let mut product = outer.parts.clone();
        product.bits.extend(counter);
        product.clusters.push(self.as_cluster()?);
        for odd in BTreeSet::from_iter(priorities.iter().copied().filter(|it| it % 2 == 1)) {
            let mut parts = product.clone();
            parts.justice.push(nodes_with(&|it| it == odd)?);
            let product = Machine::of(space, parts)?;
            let fair = product.fair_within(&reached.and(&nodes_with(&|it| it >= odd)?)?)?;
            if !fair.is_false() {
                let run = product.lasso(start, reached, &fair)?;
                return self.inclusion.failure(space, run);
            }
        }
        Ok(Answer::Holds)
    }

    /// The transitions, reading the next outer state.
    fn as_cluster(&self) -> Work<Cluster> {
        let Inclusion {
            observed, counter, ..
        } = self.inclusion;
        let both = |&bit| [false, true].map(|is_next| Leaf { bit, is_next });
        let read = observed.iter().map(|&bit| Leaf {
            bit,
            is_next: !self.space.circuit.is_frozen(bit),
        });
        Ok(Cluster {
            bdd: self.space.next_of(&self.transitions, observed)?,
            support: counter.iter().flat_map(both).chain(read).collect(),
        })
    }
}

fn universal_states(inclusion: &Inclusion, inner: &Machine<'_>) -> Work<Bdd> {
    let (space, parts) = (inner.space, &inner.parts);
    let leaves = inclusion.observed.iter().flat_map(|&bit| {
        let next = Leaf { bit, is_next: true };
        [(current(bit), true), (next, true)]
    });
    let letters = space.cube(leaves)?;
    let always = |bdd: &Bdd| bdd.forall(&letters);
    let cluster = |it: &Cluster| {
        Ok(Cluster {
            bdd: always(&it.bdd)?,
            support: it.support.clone(),
        })
    };
    let blind = Parts {
        invar: always(&parts.invar)?,
        clusters: parts.clusters.iter().map(cluster).collect::<Work<_>>()?,
        justice: parts.justice.iter().map(always).collect::<Work<_>>()?,
        ..parts.clone()
    };
    Machine::of(space, blind)?.fair_within(&space.everything)
}
