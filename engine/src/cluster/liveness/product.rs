//! The reachable product of a partitioned graph and an automaton. A node's owner is its state's.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::partitioned::{Outbox, PartitionedGraph};
use super::{Link, Model};
use crate::automata::OnDemand;
use crate::base::limits::Limit;
use crate::base::words::Word;
use crate::cluster::net::GlobalId;
use crate::graph::marks::{MarkedEdge, MarkedGraph, Rows, StoredGraph};
use crate::liveness::conditions::Conjunction;
use crate::liveness::product::free_edges;
use crate::liveness::steps::Steps;
use crate::liveness::table::Table;
use crate::model::atoms::Atom;
use crate::verdict::{ClusterError, Undecided, limit};

/// The answer about a node to which no edge need be stored.
const OF_NO_INTEREST: Word = Word::MAX;

#[derive(Clone, Copy)]
struct Node {
    state: u32,
    automaton_state: u32,
    /// The node that it was first reached from, and by which edge of that node's state.
    parent: Option<Link>,
}

/// An edge of the product whose target has been asked for.
struct Asked {
    source: u32,
    nth: u32,
    row: u32,
    owner: u8,
}

/// Goes with a process's answers.
#[derive(Serialize, Deserialize)]
struct RoundStatus {
    excess_edges: usize,
    has_finished_level: bool,
    has_nodes_left: bool,
    /// States of the automaton, each with the atoms of a letter that a new node will have it read.
    readings: BTreeSet<(u32, Vec<u32>)>,
}

pub struct DistributedProduct<'a> {
    model: Model<'a>,
    steps: Steps<'a>,
    in_core: Vec<bool>,
    nodes: Vec<Node>,
    /// For each state of the automaton.
    node_of_state: Vec<Table>,
    level_starts: Vec<u32>,
    /// Edges are stored only where an accepted cycle is possible.
    graph: StoredGraph,
    owners: Vec<u8>,
    /// For each stored edge, which of its state's it is.
    model_edges: Vec<u32>,
    followed: usize,
    /// How many nodes the automaton has been built for.
    foreseen: usize,
}

fn joined(low: u32, high: u32) -> Word {
    Word::from(high) << 32 | Word::from(low)
}

fn halves(word: Word) -> (u32, u32) {
    (word as u32, (word >> 32) as u32)
}

impl<'a> DistributedProduct<'a> {
    /// Adds what the automaton demands to the `condition`.
    pub fn new(
        model: Model<'a>,
        automaton: OnDemand<'a>,
        cores: &[u32],
        condition: &mut Conjunction<'_>,
    ) -> Result<Self, Undecided> {
        let (steps, states) = (Steps::new(model.graph, automaton), model.graph.node_count());
        let mut product = Self {
            model,
            in_core: vec![false; states],
            nodes: Vec::new(),
            node_of_state: (0..steps.state_count())
                .map(|_| Table::new(states))
                .collect(),
            steps,
            level_starts: Vec::new(),
            graph: StoredGraph {
                first_edge: vec![0],
                edges: Vec::new(),
                rows: Rows::new(0, 0),
            },
            owners: Vec::new(),
            model_edges: Vec::new(),
            followed: 0,
            foreseen: 0,
        };
        cores
            .iter()
            .for_each(|&state| product.in_core[state as usize] = true);
        product.explore()?;
        (product.graph.rows, _) = product.steps.marks(condition);
        Ok(product)
    }

    fn explore(&mut self) -> Result<(), Undecided> {
        let cluster = self.model.cluster;
        for state in self.model.graph.starts() {
            self.node(Node {
                state,
                automaton_state: 0,
                parent: None,
            });
        }
        let mut statuses = cluster.all_gather(&self.statuses(0, 0))?;
        let mut level_end = 0;
        while statuses.iter().any(|it| it.has_nodes_left) {
            self.build_automaton(&statuses)?;
            if statuses.iter().all(|it| it.has_finished_level) {
                self.level_starts.push(level_end as u32);
                level_end = self.nodes.len();
            }
            statuses = self.run_round(level_end)?;
        }
        Ok(())
    }

    fn statuses(&mut self, expanded: usize, level_end: usize) -> RoundStatus {
        let (graph, mut unknown) = (self.model.graph, BTreeSet::new());
        for node in &self.nodes[self.foreseen..] {
            let letters = graph
                .edges(node.state)
                .map(|edge| graph.letter(node.state, edge));
            let new = letters.filter(|&it| self.steps.known(node.automaton_state, it).is_none());
            unknown.extend(new.map(|letter| (node.automaton_state, letter)));
        }
        self.foreseen = self.nodes.len();
        let atoms = |letter| {
            let all = self.steps.automaton.atoms().iter();
            Vec::from_iter(
                all.filter(|&&atom| graph.has_atom(letter, atom))
                    .map(|atom| atom.0),
            )
        };
        RoundStatus {
            excess_edges: self.followed.saturating_sub(free_edges(graph)),
            has_finished_level: expanded == level_end,
            has_nodes_left: expanded < self.nodes.len(),
            readings: unknown
                .into_iter()
                .map(|(state, letter)| (state, atoms(letter)))
                .collect(),
        }
    }

    /// Every process builds what any of them needs, in one order, so that all number it alike.
    fn build_automaton(&mut self, statuses: &[RoundStatus]) -> Result<(), Undecided> {
        for (state, atoms) in statuses.iter().flat_map(|it| &it.readings) {
            let is_true = |atom: Atom| atoms.contains(&atom.0);
            self.steps.prepare_letter(*state, is_true).map_err(limit)?;
        }
        let states = self.in_core.len();
        self.node_of_state
            .resize_with(self.steps.state_count(), || Table::new(states));
        Ok(())
    }

    fn run_round(&mut self, level_end: usize) -> Result<Vec<RoundStatus>, Undecided> {
        let cluster = self.model.cluster;
        let (mut outbox, mut asked) = (Outbox::new(cluster), Vec::new());
        let mut end = self.graph.node_count();
        while outbox.has_room() && end < level_end {
            self.expand(end as u32, &mut outbox, &mut asked)?;
            end += 1;
        }
        let (_, questions) = cluster.all_to_all(&(), outbox.runs)?;
        let mut answers = Vec::new();
        for (sender, words) in questions.iter().enumerate() {
            let questions = words.chunks_exact(2);
            answers.push(questions.map(|it| self.answer(sender as u8, it)).collect());
        }
        let (statuses, answers) = cluster.all_to_all(&self.statuses(end, level_end), answers)?;
        let excess = statuses.iter().map(|it| it.excess_edges).max();
        Limit::ProductEdges
            .admit(excess.unwrap_or(0))
            .map_err(limit)?;
        self.store_edges(asked, &answers, end);
        Ok(statuses)
    }

    fn expand(
        &mut self,
        source: u32,
        outbox: &mut Outbox,
        asked: &mut Vec<Asked>,
    ) -> Result<(), Undecided> {
        let (model, node) = (self.model, self.nodes[source as usize]);
        for (edge, nth) in model.graph.edges(node.state).zip(0..) {
            let (owner, state) = model.target(edge);
            let letter = model.graph.letter(node.state, edge);
            for row in self.steps.on(node.automaton_state, letter).map_err(limit)? {
                outbox
                    .to(owner)
                    .extend([joined(state, self.steps.target(row)), joined(source, nth)]);
                asked.push(Asked {
                    source,
                    nth,
                    row,
                    owner,
                });
            }
        }
        Ok(())
    }

    fn answer(&mut self, owner: u8, question: &[Word]) -> Word {
        let ((state, automaton_state), (index, nth)) = (halves(question[0]), halves(question[1]));
        if state as usize >= self.in_core.len() {
            return OF_NO_INTEREST;
        }
        self.followed += 1;
        let source = GlobalId { owner, index };
        let node = self.node(Node {
            state,
            automaton_state,
            parent: Some(Link { source, nth }),
        });
        if self.may_lie_on_cycle(state, automaton_state) {
            node.into()
        } else {
            OF_NO_INTEREST
        }
    }

    fn store_edges(&mut self, asked: Vec<Asked>, answers: &[Vec<Word>], end: usize) {
        let mut answers = Vec::from_iter(answers.iter().map(|words| words.iter().copied()));
        for Asked {
            source,
            nth,
            row,
            owner,
        } in asked
        {
            let answer = answers[usize::from(owner)]
                .next()
                .filter(|&it| it != OF_NO_INTEREST);
            let node = self.nodes[source as usize];
            if let Some(target) = answer.map(|word| word as u32)
                && self.may_lie_on_cycle(node.state, node.automaton_state)
            {
                self.graph
                    .first_edge
                    .resize(source as usize + 1, self.graph.edges.len());
                self.graph.edges.push(MarkedEdge { target, row });
                self.owners.push(owner);
                self.model_edges.push(nth);
            }
        }
        self.graph
            .first_edge
            .resize(end + 1, self.graph.edges.len());
    }

    fn may_lie_on_cycle(&self, state: u32, automaton_state: u32) -> bool {
        self.in_core[state as usize] && self.steps.may_accept(automaton_state)
    }

    fn node(&mut self, node: Node) -> u32 {
        let known = &mut self.node_of_state[node.automaton_state as usize];
        known.get(node.state).unwrap_or_else(|| {
            let number = self.nodes.len() as u32;
            known.insert(node.state, number);
            self.nodes.push(node);
            number
        })
    }

    pub fn partitioned(&self) -> PartitionedGraph<'_, StoredGraph> {
        PartitionedGraph {
            cluster: self.model.cluster,
            graph: &self.graph,
            owners: &self.owners,
            level_starts: &self.level_starts,
        }
    }

    pub fn nodes_with_edges(&self) -> Vec<u32> {
        self.graph.nodes_with_edges()
    }

    /// The model's side of a shortest path to a node.
    pub fn stem_to(&self, node: GlobalId) -> Result<Vec<Link>, ClusterError> {
        let cluster = self.model.cluster;
        let parent = |node: GlobalId| {
            cluster.broadcast(node.owner.into(), || self.nodes[node.index as usize].parent)
        };
        let (mut stem, mut next) = (Vec::new(), parent(node)?);
        while let Some(link) = next {
            stem.push(link);
            next = parent(link.source)?;
        }
        stem.reverse();
        cluster.collect(
            &stem,
            |link| link.source,
            |link| self.model_link(link.source, link.nth),
        )
    }

    /// The model's side of stored edges.
    pub fn project(&self, links: &[Link]) -> Result<Vec<Link>, ClusterError> {
        self.model.cluster.collect(
            links,
            |link| link.source,
            |link| {
                let edge = self.graph.edges(link.source.index).start + link.nth as usize;
                self.model_link(link.source, self.model_edges[edge])
            },
        )
    }

    fn model_link(&self, node: GlobalId, nth: u32) -> Link {
        let index = self.nodes[node.index as usize].state;
        let source = GlobalId { index, ..node };
        Link { source, nth }
    }
}
