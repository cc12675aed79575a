//! The labelled state graph on which temporal properties are decided.
//!
//! States are added in the order of their numbers, each with all its edges. While a search is
//! under way an edge may lead to a state that has not been added yet; such a state has no edges.

pub(crate) mod condition;
pub(crate) mod fair_cycle;
pub(crate) mod label_list;
pub(crate) mod marks;
pub(crate) mod ndfs;
pub(crate) mod paths;
pub(crate) mod scc;
pub(crate) mod shorten;

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use self::label_list::{LabelList, LabelRun};
use crate::base::budget::{Scratch, SpillVec};
use crate::model::atoms::AtomSet;
use crate::model::symmetry::Symmetry;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct StateId(pub u32);

/// An interned [`AtomSet`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LabelId(pub u32);

impl LabelId {
    pub const EMPTY: Self = Self(0);
}

/// The letter that an edge shows is its source's state atoms together with its own edge atoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: StateId,
    pub label: LabelId,
}

/// Interns atom sets. The empty set is always [`LabelId::EMPTY`].
#[derive(Clone, Debug)]
pub struct Labels(IndexSet<AtomSet, FxBuildHasher>);

impl Default for Labels {
    fn default() -> Self {
        Self(IndexSet::from_iter([AtomSet::new()]))
    }
}

impl Labels {
    #[inline]
    pub fn intern(&mut self, atoms: &AtomSet) -> LabelId {
        let known = self.0.get_index_of(atoms);
        LabelId(known.unwrap_or_else(|| self.0.insert_full(atoms.clone()).0) as u32)
    }

    pub fn get(&self, label: LabelId) -> &AtomSet {
        &self.0[label.0 as usize]
    }

    fn last(&self) -> LabelId {
        LabelId(self.0.len() as u32 - 1)
    }

    /// Every label's atoms, in the order of their ids.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &AtomSet> {
        self.0.iter()
    }
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub initial: Vec<StateId>,
    /// Set by a search, which saves finding that out again.
    pub is_all_reachable: bool,
    /// Set if each state stands for its orbit. Only `liveness::quotient` can then follow a path.
    pub symmetry: Option<Arc<Symmetry>>,
    pub state_labels: Labels,
    pub edge_labels: Labels,
    pub(crate) label_of_state: LabelList,
    /// One entry for each state, and one more for the end.
    pub(crate) first_edge: SpillVec<usize>,
    pub(crate) targets: SpillVec<StateId>,
    pub(crate) label_of_edge: LabelList,
}

impl Default for Graph {
    fn default() -> Self {
        Self {
            initial: Vec::new(),
            is_all_reachable: false,
            symmetry: None,
            state_labels: Labels::default(),
            edge_labels: Labels::default(),
            label_of_state: LabelList::default(),
            first_edge: SpillVec::Memory(vec![0]),
            targets: SpillVec::default(),
            label_of_edge: LabelList::default(),
        }
    }
}

impl Graph {
    pub(crate) fn of_a_search(symmetry: Option<Arc<Symmetry>>) -> Self {
        Self {
            is_all_reachable: true,
            symmetry,
            ..Self::default()
        }
    }

    /// Adds the next state. Stuttering is an ordinary loop with the empty label.
    #[inline]
    pub fn push_state(&mut self, label: LabelId, edges: impl IntoIterator<Item = Edge>) -> StateId {
        self.label_of_state.push(label);
        for edge in edges {
            self.targets.push(edge.target);
            self.label_of_edge.push(edge.label);
        }
        self.first_edge.push(self.targets.len());
        StateId(self.state_count() as u32 - 1)
    }

    /// Adds runs with these numbers of states and edges, which can then be filled side by side.
    /// Their labels must have been interned.
    pub(crate) fn extend(
        &mut self,
        sizes: impl Iterator<Item = (usize, usize)> + Clone,
    ) -> impl Iterator<Item = Extension<'_>> {
        let (first_state, mut next_edge) = (self.state_count(), self.edge_count());
        let states = sizes.clone().map(|size| size.0).sum::<usize>();
        let edges = sizes.clone().map(|size| size.1).sum::<usize>();
        self.first_edge.resize(first_state + states + 1, 0);
        self.targets.resize(next_edge + edges, StateId(0));
        let mut state_labels = self.label_of_state.grow(states, self.state_labels.last());
        let mut edge_labels = self.label_of_edge.grow(edges, self.edge_labels.last());
        let mut ends = &mut self.first_edge[first_state + 1..];
        let mut targets = &mut self.targets[next_edge..];
        sizes.map_while(move |(state_count, edge_count)| {
            next_edge += edge_count;
            Some(Extension {
                state_labels: state_labels.split_off(state_count)?,
                ends: ends.split_off_mut(..state_count)?,
                targets: targets.split_off_mut(..edge_count)?,
                edge_labels: edge_labels.split_off(edge_count)?,
                first_edge: next_edge - edge_count,
                state_count: 0,
                edge_count: 0,
            })
        })
    }

    pub(crate) fn move_to(&mut self, scratch: &Arc<Scratch>) {
        self.targets.move_to(scratch);
        self.label_of_edge.move_to(scratch);
        self.first_edge.move_to(scratch);
        self.label_of_state.move_to(scratch);
    }

    /// Says that the graph has just gained this many states, and will go on growing.
    pub(crate) fn prepare_growth(&self, gained: usize) {
        let edges = self.edge_count() - self.first_edge[self.state_count() - gained];
        self.targets.prepare_growth(edges);
        self.label_of_edge.prepare_growth(edges);
        self.first_edge.prepare_growth(gained);
        self.label_of_state.prepare_growth(gained);
    }

    /// How many states have been added.
    #[inline]
    pub fn state_count(&self) -> usize {
        self.first_edge.len() - 1
    }

    #[inline]
    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    #[inline]
    pub fn contains(&self, state: StateId) -> bool {
        (state.0 as usize) < self.state_count()
    }

    #[inline]
    pub fn label(&self, state: StateId) -> LabelId {
        self.label_of_state.all().get(state.0 as usize)
    }

    /// Where an added state's edges are in [`Graph::all_edges`].
    #[inline]
    pub fn edge_range(&self, state: StateId) -> Range<usize> {
        self.first_edge[state.0 as usize]..self.first_edge[state.0 as usize + 1]
    }

    #[inline(always)]
    pub fn edges(&self, state: StateId) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.edges_in(self.edge_range(state))
    }

    pub fn all_edges(&self) -> impl ExactSizeIterator<Item = Edge> + Clone {
        self.edges_in(0..self.edge_count())
    }

    #[inline(always)]
    fn edges_in(&self, range: Range<usize>) -> impl ExactSizeIterator<Item = Edge> + Clone {
        let (targets, labels) = (&self.targets[range.clone()], self.label_of_edge.all());
        range.zip(targets).map(move |(index, &target)| {
            let label = labels.get(index);
            Edge { target, label }
        })
    }

    #[inline]
    pub fn edge(&self, index: usize) -> Edge {
        let (target, label) = (self.targets[index], self.label_of_edge.all().get(index));
        Edge { target, label }
    }

    pub fn has_a_state_without_atoms(&self) -> bool {
        let labels = self.label_of_state.all();
        (0..self.state_count()).any(|state| labels.get(state) == LabelId::EMPTY)
    }

    /// The given states, which are in ascending order, renumbered from 0 with the edges among them.
    pub fn restricted_to(&self, states: &[StateId]) -> Graph {
        let mut numbers = vec![0; states.last().map_or(0, |last| last.0 as usize + 1)];
        for (state, number) in states.iter().zip(1_u32..) {
            numbers[state.0 as usize] = number;
        }
        let renumber = |state: StateId| numbers.get(state.0 as usize)?.checked_sub(1).map(StateId);
        let mut part = Graph {
            initial: self.initial.iter().filter_map(|&it| renumber(it)).collect(),
            symmetry: self.symmetry.clone(),
            state_labels: self.state_labels.clone(),
            edge_labels: self.edge_labels.clone(),
            ..Graph::default()
        };
        for &state in states {
            let edges = self.edges(state).filter_map(|edge| {
                let target = renumber(edge.target)?;
                Some(Edge { target, ..edge })
            });
            part.push_state(self.label(state), edges);
        }
        part
    }

    pub fn letter(&self, source: StateId, edge: Edge) -> AtomSet {
        let state_atoms = self.state_labels.get(self.label(source));
        state_atoms.union(self.edge_labels.get(edge.label))
    }
}

/// Consecutive states of a graph, to be filled in order.
pub(crate) struct Extension<'a> {
    state_labels: LabelRun<&'a mut [u8]>,
    /// Where each state's edges end among those of the whole graph.
    ends: &'a mut [usize],
    targets: &'a mut [StateId],
    edge_labels: LabelRun<&'a mut [u8]>,
    first_edge: usize,
    state_count: usize,
    edge_count: usize,
}

impl Extension<'_> {
    #[inline]
    pub fn push_edge(&mut self, edge: Edge) {
        self.targets[self.edge_count] = edge.target;
        self.edge_labels.set(self.edge_count, edge.label);
        self.edge_count += 1;
    }

    #[inline]
    pub fn finish_state(&mut self, label: LabelId) {
        self.state_labels.set(self.state_count, label);
        self.ends[self.state_count] = self.first_edge + self.edge_count;
        self.state_count += 1;
    }
}

/// An infinite path: from `start` along `stem`, then round `cycle` for ever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lasso {
    pub start: StateId,
    pub stem: Vec<Edge>,
    /// Never empty. It ends in the state where the stem ends.
    pub cycle: Vec<Edge>,
}
