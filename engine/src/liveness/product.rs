//! The reachable product of a state graph and an automaton, built breadth first.
//!
//! Every node remembers where it was first reached from, which gives shortest stems. Edges are
//! stored only where an accepting cycle is possible.

use std::ops::Range;

use super::conditions::Conjunction;
use super::letters::LetteredGraph;
use super::steps::Steps;
use super::table::Table;
use crate::automata::OnDemand;
use crate::base::limits::{Limit, TooLarge};
use crate::graph::marks::{MarkedEdge, MarkedGraph, Rows, StoredGraph};
use crate::graph::paths::Hop;

const FREE_EDGES_PER_MODEL_EDGE: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub state: u32,
    pub automaton_state: u32,
    /// An initial node is its own parent.
    parent: u32,
}

/// How many edges a product may follow before they count towards [`Limit::ProductEdges`].
pub fn free_edges(model: &LetteredGraph<'_>) -> usize {
    // Each node but the initial ones is reached by an edge, and needs a 32-bit number.
    (FREE_EDGES_PER_MODEL_EDGE * model.graph.edge_count()).min(1 << 31)
}

pub struct Product<'a> {
    model: &'a LetteredGraph<'a>,
    pub steps: Steps<'a>,
    pub pairs: Vec<Pair>,
    pub graph: StoredGraph,
    /// How many edges were followed, stored or not.
    pub edge_count: usize,
    in_core: Option<Vec<bool>>,
    /// For each state of the automaton.
    node_of_state: Vec<Table>,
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
            steps: Steps::new(model, automaton),
            pairs: Vec::new(),
            graph: StoredGraph {
                first_edge: vec![0],
                edges: Vec::new(),
                rows: Rows::new(0, 0),
            },
            edge_count: 0,
            in_core,
            node_of_state: Vec::new(),
        };
        product.explore()?;
        Ok(product)
    }

    fn explore(&mut self) -> Result<(), TooLarge> {
        for state in self.model.starts() {
            self.node(Pair {
                state,
                automaton_state: 0,
                parent: self.pairs.len() as u32,
            });
        }
        let free_edges = free_edges(self.model);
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
            let rows = self
                .steps
                .on(source.automaton_state, model.letter(source.state, edge))?;
            self.edge_count += rows.len();
            for row in rows {
                let automaton_state = self.steps.target(row);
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
        let may_accept = self.steps.may_accept(pair.automaton_state);
        self.in_core
            .as_ref()
            .is_none_or(|in_core| may_accept && in_core[pair.state as usize])
    }

    #[inline]
    fn node(&mut self, pair: Pair) -> u32 {
        while self.node_of_state.len() <= pair.automaton_state as usize {
            self.node_of_state.push(Table::new(self.model.node_count()));
        }
        let nodes = &mut self.node_of_state[pair.automaton_state as usize];
        nodes.get(pair.state).unwrap_or_else(|| {
            let node = self.pairs.len() as u32;
            nodes.insert(pair.state, node);
            self.pairs.push(pair);
            node
        })
    }

    /// See [`Steps::marks`].
    pub fn mark_edges(&mut self, condition: &mut Conjunction<'_>) -> Range<usize> {
        let marks;
        (self.graph.rows, marks) = self.steps.marks(condition);
        marks
    }

    pub fn starts(&self) -> Vec<u32> {
        (0..self.pairs.len() as u32)
            .take_while(|&node| self.parent(node).is_none())
            .collect()
    }

    pub fn nodes_with_edges(&self) -> Vec<u32> {
        self.graph.nodes_with_edges()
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

    /// The model's side of each stored edge in turn. Unlike [`Product::project`], this tells
    /// parallel edges apart.
    pub fn model_hops(&self) -> impl Iterator<Item = Hop> {
        let sources = self.pairs.iter().filter(|&&it| self.may_lie_on_cycle(it));
        sources.flat_map(move |&pair| {
            let source = pair.state;
            self.model.edges(source).flat_map(move |edge| {
                let stored = self.stored_copies(pair, edge);
                std::iter::repeat_n(Hop { source, edge }, stored)
            })
        })
    }

    /// How many edges [`Product::expand`] has stored for one of the model's.
    fn stored_copies(&self, source: Pair, edge: usize) -> usize {
        let state = self.model.target(edge);
        if state as usize >= self.model.node_count() {
            return 0;
        }
        let letter = self.model.letter(source.state, edge);
        let rows = self.steps.known(source.automaton_state, letter);
        let targets = rows.unwrap_or_default().map(|row| Pair {
            state,
            automaton_state: self.steps.target(row),
            ..source
        });
        targets.filter(|&it| self.may_lie_on_cycle(it)).count()
    }

    fn model_hop(&self, source: u32, target: u32, fits: impl Fn(u32) -> bool) -> Hop {
        let (source, target) = (self.pairs[source as usize], self.pairs[target as usize]);
        let mut edges = self.model.edges(source.state);
        let edge = edges.find(|&edge| {
            let letter = self.model.letter(source.state, edge);
            let mut rows = self
                .steps
                .known(source.automaton_state, letter)
                .unwrap_or_default();
            self.model.target(edge) == target.state
                && rows.any(|row| fits(row) && self.steps.target(row) == target.automaton_state)
        });
        Hop {
            source: source.state,
            edge: edge.expect("the product has only the model's edges"),
        }
    }
}
