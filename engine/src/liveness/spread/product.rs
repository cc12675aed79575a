//! The reachable product of a spread graph and an automaton. A node is at the home of its state.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Link, Model};
use crate::atoms::Atom;
use crate::automata::OnDemand;
use crate::check::{Undecided, limit};
use crate::cluster::{Place, Trouble};
use crate::emptiness::{MarkedEdge, MarkedGraph, Outbox, Rows, Spread, StoredGraph};
use crate::liveness::Limit;
use crate::liveness::conditions::Conjunction;
use crate::liveness::product::free_edges;
use crate::liveness::steps::Steps;
use crate::liveness::table::Table;
use crate::model::Word;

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
    home: u8,
}

/// Goes with a process's answers.
#[derive(Serialize, Deserialize)]
struct Tidings {
    excess_edges: usize,
    has_finished_level: bool,
    has_nodes_left: bool,
    /// States of the automaton, each with the atoms of a letter that a new node will have it read.
    readings: BTreeSet<(u32, Vec<u32>)>,
}

pub struct SharedProduct<'a> {
    model: Model<'a>,
    steps: Steps<'a>,
    in_core: Vec<bool>,
    nodes: Vec<Node>,
    /// For each state of the automaton.
    node_of_state: Vec<Table>,
    level_starts: Vec<u32>,
    /// Edges are stored only where an accepted cycle is possible.
    graph: StoredGraph,
    homes: Vec<u8>,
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

impl<'a> SharedProduct<'a> {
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
            homes: Vec::new(),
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
        let mut tidings = cluster.share(&self.tidings(0, 0))?;
        let mut level_end = 0;
        while tidings.iter().any(|it| it.has_nodes_left) {
            self.build_automaton(&tidings)?;
            if tidings.iter().all(|it| it.has_finished_level) {
                self.level_starts.push(level_end as u32);
                level_end = self.nodes.len();
            }
            tidings = self.run_round(level_end)?;
        }
        Ok(())
    }

    fn tidings(&mut self, expanded: usize, level_end: usize) -> Tidings {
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
        Tidings {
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
    fn build_automaton(&mut self, tidings: &[Tidings]) -> Result<(), Undecided> {
        for (state, atoms) in tidings.iter().flat_map(|it| &it.readings) {
            let is_true = |atom: Atom| atoms.contains(&atom.0);
            self.steps.foresee(*state, is_true).map_err(limit)?;
        }
        let states = self.in_core.len();
        self.node_of_state
            .resize_with(self.steps.state_count(), || Table::new(states));
        Ok(())
    }

    fn run_round(&mut self, level_end: usize) -> Result<Vec<Tidings>, Undecided> {
        let cluster = self.model.cluster;
        let (mut outbox, mut asked) = (Outbox::new(cluster), Vec::new());
        let mut end = self.graph.node_count();
        while outbox.has_room() && end < level_end {
            self.expand(end as u32, &mut outbox, &mut asked)?;
            end += 1;
        }
        let (_, questions) = cluster.swap(&(), outbox.runs)?;
        let mut answers = Vec::new();
        for (sender, words) in questions.iter().enumerate() {
            let questions = words.chunks_exact(2);
            answers.push(questions.map(|it| self.answer(sender as u8, it)).collect());
        }
        let (tidings, answers) = cluster.swap(&self.tidings(end, level_end), answers)?;
        let excess = tidings.iter().map(|it| it.excess_edges).max();
        Limit::ProductEdges
            .admit(excess.unwrap_or(0))
            .map_err(limit)?;
        self.store_edges(asked, &answers, end);
        Ok(tidings)
    }

    fn expand(
        &mut self,
        source: u32,
        outbox: &mut Outbox,
        asked: &mut Vec<Asked>,
    ) -> Result<(), Undecided> {
        let (model, node) = (self.model, self.nodes[source as usize]);
        for (edge, nth) in model.graph.edges(node.state).zip(0..) {
            let (home, state) = model.target(edge);
            let letter = model.graph.letter(node.state, edge);
            for row in self.steps.on(node.automaton_state, letter).map_err(limit)? {
                outbox
                    .to(home)
                    .extend([joined(state, self.steps.target(row)), joined(source, nth)]);
                asked.push(Asked {
                    source,
                    nth,
                    row,
                    home,
                });
            }
        }
        Ok(())
    }

    fn answer(&mut self, home: u8, question: &[Word]) -> Word {
        let ((state, automaton_state), (index, nth)) = (halves(question[0]), halves(question[1]));
        if state as usize >= self.in_core.len() {
            return OF_NO_INTEREST;
        }
        self.followed += 1;
        let source = Place { home, index };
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
            home,
        } in asked
        {
            let answer = answers[usize::from(home)]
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
                self.homes.push(home);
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

    pub fn spread(&self) -> Spread<'_, StoredGraph> {
        Spread {
            cluster: self.model.cluster,
            graph: &self.graph,
            homes: &self.homes,
            level_starts: &self.level_starts,
        }
    }

    pub fn nodes_with_edges(&self) -> Vec<u32> {
        self.graph.nodes_with_edges()
    }

    /// The model's side of a shortest path to a node.
    pub fn stem_to(&self, node: Place) -> Result<Vec<Link>, Trouble> {
        let cluster = self.model.cluster;
        let parent =
            |node: Place| cluster.hear(node.home.into(), || self.nodes[node.index as usize].parent);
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
    pub fn project(&self, links: &[Link]) -> Result<Vec<Link>, Trouble> {
        self.model.cluster.collect(
            links,
            |link| link.source,
            |link| {
                let edge = self.graph.edges(link.source.index).start + link.nth as usize;
                self.model_link(link.source, self.model_edges[edge])
            },
        )
    }

    fn model_link(&self, node: Place, nth: u32) -> Link {
        let index = self.nodes[node.index as usize].state;
        let source = Place { index, ..node };
        Link { source, nth }
    }
}
