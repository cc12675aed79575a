//! The reachable product of a state graph and an automaton, built breadth first.
//!
//! Every node remembers where it was first reached from, which gives shortest stems. Edges are
//! stored only where an accepting cycle is possible.

use std::ops::Range;

use bit_set::BitSet;

use super::conditions::Conjunction;
use super::letters::LetteredGraph;
use super::table::Table;
use super::{Limit, TooLarge};
use crate::automata::OnDemand;
use crate::emptiness::{MarkedEdge, MarkedGraph, Rows, StoredGraph};
use crate::witness::Hop;

const FREE_EDGES_PER_MODEL_EDGE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub state: u32,
    pub automaton_state: u32,
    /// An initial node is its own parent.
    parent: u32,
}

/// A transition of the automaton on one of the model's letters. Its index is its row of marks.
#[derive(Clone, Copy)]
struct Step {
    letter: u32,
    target: u32,
    postponed: u32,
}

/// The part of the product that belongs to one state of the automaton.
struct Layer {
    may_accept: bool,
    node_of_state: Table,
    /// Indices into `step_ranges`.
    steps_on_letter: Table,
}

pub struct Product<'a> {
    model: &'a LetteredGraph<'a>,
    pub automaton: OnDemand<'a>,
    pub pairs: Vec<Pair>,
    pub graph: StoredGraph,
    /// How many edges were followed, stored or not.
    pub edge_count: usize,
    in_core: Option<Vec<bool>>,
    layers: Vec<Layer>,
    step_ranges: Vec<Range<u32>>,
    steps: Vec<Step>,
}

impl<'a> Product<'a> {
    /// `cores` are the model's states that may lie on an accepting cycle. Without them, every
    /// edge is stored.
    pub fn new(
        model: &'a LetteredGraph<'a>,
        automaton: OnDemand<'a>,
        cores: Option<&[u32]>,
    ) -> Result<Self, TooLarge> {
        let mut in_core = None;
        if let Some(cores) = cores {
            let flags = in_core.insert(vec![false; model.node_count()]);
            cores.iter().for_each(|&state| flags[state as usize] = true);
        }
        let mut product = Self {
            model,
            automaton,
            pairs: Vec::new(),
            graph: StoredGraph {
                first_edge: vec![0],
                edges: Vec::new(),
                rows: Rows::new(0, 0),
            },
            edge_count: 0,
            in_core,
            layers: Vec::new(),
            step_ranges: Vec::new(),
            steps: Vec::new(),
        };
        product.explore()?;
        Ok(product)
    }

    fn explore(&mut self) -> Result<(), TooLarge> {
        self.add_layers();
        for state in self.model.starts() {
            self.node(Pair {
                state,
                automaton_state: 0,
                parent: self.pairs.len() as u32,
            });
        }
        let free_edges = FREE_EDGES_PER_MODEL_EDGE * self.model.graph.all_edges().len();
        // Each node but the initial ones is reached by an edge, and needs a 32-bit number.
        let free_edges = free_edges.min(1 << 31);
        let mut node = 0;
        while node < self.pairs.len() {
            self.expand(node as u32)?;
            self.graph.first_edge.push(self.graph.edges.len());
            Limit::ProductEdges.admit(self.edge_count.saturating_sub(free_edges))?;
            node += 1;
        }
        Ok(())
    }

    #[inline]
    fn expand(&mut self, node: u32) -> Result<(), TooLarge> {
        let model = self.model;
        let source = self.pairs[node as usize];
        let stores_edges = self.may_lie_on_cycle(source);
        for edge in model.edges(source.state) {
            let state = model.target(edge);
            if state as usize >= model.node_count() {
                continue;
            }
            let rows = self.steps_on(source.automaton_state, model.letter(source.state, edge))?;
            self.edge_count += rows.len();
            for row in rows {
                let automaton_state = self.steps[row as usize].target;
                let pair = Pair {
                    state,
                    automaton_state,
                    parent: node,
                };
                let target = self.node(pair);
                if stores_edges && self.may_lie_on_cycle(pair) {
                    self.graph.edges.push(MarkedEdge { target, row });
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn may_lie_on_cycle(&self, pair: Pair) -> bool {
        let layer = &self.layers[pair.automaton_state as usize];
        self.in_core
            .as_ref()
            .is_none_or(|in_core| layer.may_accept && in_core[pair.state as usize])
    }

    #[inline]
    fn node(&mut self, pair: Pair) -> u32 {
        let nodes = &mut self.layers[pair.automaton_state as usize].node_of_state;
        nodes.get(pair.state).unwrap_or_else(|| {
            let node = self.pairs.len() as u32;
            nodes.insert(pair.state, node);
            self.pairs.push(pair);
            node
        })
    }

    #[inline]
    fn steps_on(&mut self, automaton_state: u32, letter: u32) -> Result<Range<u32>, TooLarge> {
        match self.known_steps(automaton_state, letter) {
            Some(steps) => Ok(steps),
            None => self.add_steps(automaton_state, letter),
        }
    }

    #[inline]
    fn known_steps(&self, automaton_state: u32, letter: u32) -> Option<Range<u32>> {
        let index = self.layers[automaton_state as usize]
            .steps_on_letter
            .get(letter)?;
        Some(self.step_ranges[index as usize].clone())
    }

    #[cold]
    fn add_steps(&mut self, automaton_state: u32, letter: u32) -> Result<Range<u32>, TooLarge> {
        let first = self.steps.len() as u32;
        let is_true = |atom| self.model.has_atom(letter, atom);
        for transition in self.automaton.transitions(automaton_state, is_true)? {
            let (target, postponed) = (transition.target, transition.postponed);
            self.steps.push(Step {
                letter,
                target,
                postponed,
            });
        }
        self.add_layers();
        let layer = &mut self.layers[automaton_state as usize];
        layer
            .steps_on_letter
            .insert(letter, self.step_ranges.len() as u32);
        let steps = first..self.steps.len() as u32;
        self.step_ranges.push(steps.clone());
        Ok(steps)
    }

    fn add_layers(&mut self) {
        for automaton_state in self.layers.len()..self.automaton.state_count() {
            self.layers.push(Layer {
                may_accept: self.automaton.may_accept(automaton_state as u32),
                node_of_state: Table::new(self.model.node_count()),
                steps_on_letter: Table::new(self.model.letter_count()),
            });
        }
    }

    /// Gives each edge its letter's marks, and one more for each obligation that it does not
    /// postpone. Returns the latter marks, having added a demand for each to `condition`.
    pub fn mark_edges(&mut self, condition: &mut Conjunction<'_>) -> Range<usize> {
        let postponed_sets: Vec<&BitSet> = self.automaton.postponed_sets().collect();
        let ever_postponed: BitSet = postponed_sets.iter().flat_map(|set| set.iter()).collect();
        let first = self.model.width() * 64;
        let marks = first..first + ever_postponed.count();
        let mut rows = Rows::new(self.steps.len(), marks.end);
        for (row, step) in self.steps.iter().enumerate() {
            rows.get_mut(row)[..first / 64].copy_from_slice(self.model.rows.get(step.letter));
            for (mark, obligation) in marks.clone().zip(&ever_postponed) {
                if !postponed_sets[step.postponed as usize].contains(obligation) {
                    rows.set(row, mark);
                }
            }
        }
        for (mark, obligation) in marks.clone().zip(&ever_postponed) {
            condition.demand(mark, self.automaton.excuses(obligation));
        }
        self.graph.rows = rows;
        marks
    }

    pub fn starts(&self) -> Vec<u32> {
        (0..self.pairs.len() as u32)
            .take_while(|&node| self.parent(node).is_none())
            .collect()
    }

    pub fn nodes_with_edges(&self) -> Vec<u32> {
        (0..self.pairs.len() as u32)
            .filter(|&node| !self.graph.edges(node).is_empty())
            .collect()
    }

    fn parent(&self, node: u32) -> Option<u32> {
        Some(self.pairs[node as usize].parent).filter(|&parent| parent != node)
    }

    /// The model's side of a shortest path to a node.
    pub fn stem_to(&self, mut node: u32) -> Vec<Hop> {
        let mut stem = Vec::new();
        while let Some(parent) = self.parent(node) {
            stem.push(self.model_hop(parent, node, |_| true));
            node = parent;
        }
        stem.reverse();
        stem
    }

    /// The model's side of a stored edge.
    pub fn project(&self, hop: Hop) -> Hop {
        let edge = self.graph.edges[hop.edge];
        self.model_hop(hop.source, edge.target, |row| row == edge.row)
    }

    fn model_hop(&self, source: u32, target: u32, fits: impl Fn(u32) -> bool) -> Hop {
        let (source, target) = (self.pairs[source as usize], self.pairs[target as usize]);
        let mut edges = self.model.edges(source.state);
        let edge = edges.find(|&edge| {
            let letter = self.model.letter(source.state, edge);
            let mut rows = self
                .known_steps(source.automaton_state, letter)
                .unwrap_or_default();
            self.model.target(edge) == target.state
                && rows.any(|row| {
                    fits(row) && self.steps[row as usize].target == target.automaton_state
                })
        });
        Hop {
            source: source.state,
            edge: edge.expect("the product has only the model's edges"),
        }
    }
}
