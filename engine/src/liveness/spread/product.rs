//! The reachable product of a spread graph and an automaton. A node is at the home of its state.

use std::collections::BTreeSet;

use super::{Link, Model};
use crate::atoms::{Atom, AtomSet};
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
        mut automaton: OnDemand<'a>,
        cores: &[u32],
        condition: &mut Conjunction<'_>,
    ) -> Result<Self, Undecided> {
        agree_on_states(model, &mut automaton)?;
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
        while cluster.anywhere(self.graph.node_count() < self.nodes.len())? {
            self.level_starts.push(self.graph.node_count() as u32);
            let level_end = self.nodes.len();
            while self.run_round(level_end)? {}
        }
        Ok(())
    }

    /// Says whether any process had something to send.
    fn run_round(&mut self, level_end: usize) -> Result<bool, Undecided> {
        let cluster = self.model.cluster;
        let (mut outbox, mut asked) = (Outbox::new(cluster), Vec::new());
        let mut end = self.graph.node_count();
        while outbox.has_room() && end < level_end {
            self.expand(end as u32, &mut outbox, &mut asked)?;
            end += 1;
        }
        let Some(questions) = outbox.post(cluster)? else {
            self.graph
                .first_edge
                .resize(end + 1, self.graph.edges.len());
            return Ok(false);
        };
        let answers = questions
            .iter()
            .zip(0..)
            .map(|(words, sender): (_, usize)| {
                let questions = words.chunks_exact(2);
                questions
                    .map(|question| self.answer(sender as u8, question))
                    .collect()
            });
        let answers = answers.collect();
        let excess = self.followed.saturating_sub(free_edges(self.model.graph));
        let (excesses, answers) = cluster.swap(&excess, answers)?;
        Limit::ProductEdges
            .admit(excesses.into_iter().max().unwrap_or(0))
            .map_err(limit)?;
        self.store_edges(asked, &answers, end);
        Ok(true)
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

/// Builds the automaton for the letters of all processes, in one order, so that all number it alike.
fn agree_on_states(model: Model<'_>, automaton: &mut OnDemand<'_>) -> Result<(), Undecided> {
    let seen = |letter| {
        let atoms = automaton
            .atoms()
            .iter()
            .filter(|&&atom| model.graph.has_atom(letter, atom));
        Vec::from_iter(atoms.map(|atom| atom.0))
    };
    let own = BTreeSet::from_iter((0..model.graph.letter_count() as u32).map(seen));
    let all = BTreeSet::from_iter(model.cluster.share(&own)?.into_iter().flatten());
    let letters = Vec::from_iter(
        all.into_iter()
            .map(|it| AtomSet::from_iter(it.into_iter().map(Atom))),
    );
    let mut state = 0;
    while state < automaton.state_count() {
        for letter in &letters {
            automaton
                .transitions(state as u32, |atom| letter.contains(atom))
                .map_err(limit)?;
        }
        state += 1;
    }
    Ok(())
}
