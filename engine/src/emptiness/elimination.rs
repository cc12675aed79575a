//! Removes the nodes that lie on no accepted cycle, from a graph that is spread over a cluster.
//!
//! This is OWCTY (Černá and Pelánek, SPIN 2003), with two additions. Marks flow forwards, so each
//! node learns those of all edges that lead to it; the condition then rejects the node, or names
//! marks that its edges must avoid, which settles strong fairness. And a colour flows with them,
//! the deepest level of any ancestor. No cycle has two colours, so marks flow only within one, and
//! a long chain of components falls apart at once.
//!
//! Invariant: the nodes and edges of an accepted cycle are never removed.

use std::collections::BTreeMap;

use super::condition::{Condition, Verdict};
use super::fair_cycle::Judge;
use super::marks::{MarkedGraph, Rows, add_marks, share_a_mark};
use super::spread::{Flood, Outbox, Spread, flood};
use crate::cluster::Trouble;
use crate::model::Word;

const REMOVED: u32 = 0;

pub struct Elimination<'a, G> {
    spread: Spread<'a, G>,
    judge: Judge<'a>,
    /// The marks that the condition is about.
    relevant: Vec<u64>,
    /// The marks of edges that are removed everywhere.
    forbidden: Vec<u64>,
    /// In ascending order.
    pub alive: Vec<u32>,
    colours: Vec<u32>,
    /// For each node, those that have reached it, and those of its edges that are removed.
    marks: Rows,
    avoided: Rows,
}

impl<'a, G: MarkedGraph> Elimination<'a, G> {
    pub fn among(spread: Spread<'a, G>, nodes: Vec<u32>, condition: &'a Condition) -> Self {
        let (count, width) = (spread.graph.node_count(), spread.graph.width());
        let relevant = condition.mentioned(width);
        let forbidden = match condition.judge(&relevant, &[]) {
            Verdict::Avoid(marks) => marks,
            _ => vec![0; width],
        };
        Self {
            spread,
            judge: Judge::new(condition, width),
            relevant,
            forbidden,
            alive: nodes,
            colours: vec![REMOVED; count],
            marks: Rows::new(count, width * 64),
            avoided: Rows::new(count, width * 64),
        }
    }

    /// Goes on until nothing changes, and says whether any process has a node left. If so, some
    /// component meets the condition, unless that leaves a choice between regions.
    pub fn finish(&mut self) -> Result<bool, Trouble> {
        let cluster = self.spread.cluster;
        while cluster.anywhere(!self.alive.is_empty())? {
            let before = self.alive.len();
            let has_removed_edges = self.sift()?;
            self.trim()?;
            if !cluster.anywhere(has_removed_edges || self.alive.len() < before)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Judges each node by the marks that reach it. Says whether that removed edges.
    pub fn sift(&mut self) -> Result<bool, Trouble> {
        let mut levels = self.spread.level_starts.iter().zip(0..).peekable();
        for &node in &self.alive {
            while levels.next_if(|&(&start, _)| start <= node).is_some() {}
            let level = levels
                .peek()
                .map_or(self.spread.level_starts.len() as u32, |it| it.1);
            self.colours[node as usize] = level;
            self.marks.get_mut(node as usize).fill(0);
        }
        let mut colouring = Colouring {
            seeds: self.alive.len(),
            is_met: vec![false; self.colours.len()],
            waiting: BTreeMap::new(),
            graph: self,
        };
        flood(colouring.graph.spread.cluster, &mut colouring)?;
        let mut has_removed_edges = false;
        for &node in &self.alive {
            match self.judge.verdict(self.marks.get(node), &[]) {
                Verdict::Reject => self.colours[node as usize] = REMOVED,
                Verdict::Avoid(marks) => {
                    let avoided = self.avoided.get_mut(node as usize);
                    has_removed_edges |= marks
                        .iter()
                        .zip(&*avoided)
                        .any(|(new, old)| new & !old != 0);
                    add_marks(avoided, marks);
                }
                Verdict::Accept | Verdict::Choose(_) => {}
            }
        }
        self.forget_removed();
        Ok(has_removed_edges)
    }

    /// Removes, over and over, the nodes that no other of their colour leads to.
    fn trim(&mut self) -> Result<(), Trouble> {
        let cluster = self.spread.cluster;
        let mut trimming = Trimming {
            in_degrees: vec![0; self.colours.len()],
            pending: self.alive.clone(),
            is_removing: false,
            graph: self,
        };
        flood(cluster, &mut trimming)?;
        let is_source = |node: &u32| trimming.in_degrees[*node as usize] == 0;
        trimming.pending = trimming
            .graph
            .alive
            .iter()
            .copied()
            .filter(is_source)
            .collect();
        trimming.is_removing = true;
        flood(cluster, &mut trimming)?;
        self.forget_removed();
        Ok(())
    }

    fn forget_removed(&mut self) {
        self.alive
            .retain(|&node| self.colours[node as usize] != REMOVED);
    }

    /// The edges that are left, each with its marks: the loops, or all the others.
    #[inline(always)]
    fn edges(&self, node: u32, loops: bool) -> impl Iterator<Item = (usize, &'a [u64])> {
        let (spread, avoided) = (self.spread, self.avoided.get(node));
        let edges = spread
            .graph
            .edges(node)
            .filter(move |&edge| spread.is_loop(node, edge) == loops);
        let marked = edges.map(move |edge| (edge, spread.graph.marks(node, edge)));
        marked.filter(|(_, marks)| {
            !share_a_mark(marks, avoided) && !share_a_mark(marks, &self.forbidden)
        })
    }

    /// Whether the node's loops by themselves might meet the condition.
    fn may_stay_at(&mut self, node: u32) -> bool {
        let mut loops = Vec::from_iter(self.edges(node, true).map(|(_, marks)| marks));
        while !loops.is_empty() {
            let mut marks = vec![0; self.relevant.len()];
            loops.iter().for_each(|more| add_marks(&mut marks, more));
            match self.judge.verdict(&marks, &[]) {
                Verdict::Reject => break,
                Verdict::Avoid(avoided) => loops.retain(|marks| !share_a_mark(marks, avoided)),
                Verdict::Accept | Verdict::Choose(_) => return true,
            }
        }
        false
    }
}

fn address(target: u32, colour: u32) -> Word {
    Word::from(colour) << 32 | Word::from(target)
}

fn addressee(word: Word) -> (u32, u32) {
    (word as u32, (word >> 32) as u32)
}

/// Any order gives the same result. Passing on the deepest colours and the most marks first means
/// that few nodes have to be passed twice.
struct Colouring<'e, 'a, G> {
    graph: &'e mut Elimination<'a, G>,
    /// How many of the nodes, from the first, have yet to be looked at as a source of colour.
    seeds: usize,
    is_met: Vec<bool>,
    waiting: BTreeMap<Urgency, Vec<u32>>,
}

/// A colour, and a number of marks.
type Urgency = (u32, u32);

impl<G: MarkedGraph> Colouring<'_, '_, G> {
    fn urgency(&self, node: u32) -> Urgency {
        let marks = self
            .graph
            .marks
            .get(node)
            .iter()
            .map(|word| word.count_ones());
        (self.graph.colours[node as usize], marks.sum())
    }

    fn next_node(&mut self) -> Option<u32> {
        loop {
            let seed = self
                .seeds
                .checked_sub(1)
                .map(|index| self.graph.alive[index]);
            if seed.is_some_and(|seed| self.is_met[seed as usize]) {
                self.seeds -= 1;
                continue;
            }
            let seed_colour = seed.map_or(REMOVED, |seed| self.graph.colours[seed as usize]);
            let Some(mut nodes) = self
                .waiting
                .last_entry()
                .filter(|it| it.key().0 >= seed_colour)
            else {
                return seed.inspect(|&seed| self.is_met[seed as usize] = true);
            };
            let (urgency, node) = (*nodes.key(), nodes.get_mut().pop());
            match node {
                None => drop(nodes.remove()),
                // Otherwise it has gained more since, and waits elsewhere too.
                Some(node) if self.urgency(node) == urgency => return Some(node),
                Some(_) => {}
            }
        }
    }
}

impl<G: MarkedGraph> Flood for Colouring<'_, '_, G> {
    fn send(&mut self, outbox: &mut Outbox) {
        let mut own = vec![0; self.graph.relevant.len()];
        while outbox.has_room()
            && let Some(node) = self.next_node()
        {
            let graph = &mut *self.graph;
            own.copy_from_slice(graph.marks.get(node));
            graph
                .edges(node, true)
                .for_each(|(_, marks)| add_marks(&mut own, marks));
            own.iter_mut()
                .zip(&graph.relevant)
                .for_each(|(own, relevant)| *own &= relevant);
            graph.marks.get_mut(node as usize).copy_from_slice(&own);
            let colour = graph.colours[node as usize];
            for (edge, marks) in graph.edges(node, false) {
                let (home, target) = graph.spread.target(edge);
                let words = outbox.to(home);
                words.push(address(target, colour));
                let parts = own.iter().zip(marks).zip(&graph.relevant);
                words.extend(parts.map(|((own, marks), relevant)| own | marks & relevant));
            }
        }
    }

    fn receive(&mut self, words: &[Word]) {
        for message in words.chunks_exact(1 + self.graph.relevant.len()) {
            let ((node, colour), marks) = (addressee(message[0]), &message[1..]);
            let known = self.graph.colours.get_mut(node as usize);
            let Some(known) = known.filter(|known| (REMOVED + 1..=colour).contains(*known)) else {
                continue;
            };
            let own = self.graph.marks.get_mut(node as usize);
            if std::mem::replace(known, colour) < colour {
                own.fill(0);
            } else if marks.iter().zip(&*own).all(|(new, old)| new & !old == 0) {
                continue;
            }
            add_marks(own, marks);
            self.is_met[node as usize] = true;
            self.waiting
                .entry(self.urgency(node))
                .or_default()
                .push(node);
        }
    }
}

/// First counts the edges into each node, and then counts them down.
struct Trimming<'e, 'a, G> {
    graph: &'e mut Elimination<'a, G>,
    in_degrees: Vec<u32>,
    pending: Vec<u32>,
    is_removing: bool,
}

impl<G: MarkedGraph> Flood for Trimming<'_, '_, G> {
    fn send(&mut self, outbox: &mut Outbox) {
        while outbox.has_room()
            && let Some(node) = self.pending.pop()
        {
            let colour = self.graph.colours[node as usize];
            if self.is_removing {
                if self.graph.may_stay_at(node) {
                    continue;
                }
                self.graph.colours[node as usize] = REMOVED;
            }
            for (edge, _) in self.graph.edges(node, false) {
                let (home, target) = self.graph.spread.target(edge);
                outbox.to(home).push(address(target, colour));
            }
        }
    }

    fn receive(&mut self, words: &[Word]) {
        for (node, colour) in words.iter().copied().map(addressee) {
            if self.graph.colours.get(node as usize) != Some(&colour) {
                continue;
            }
            let in_degree = &mut self.in_degrees[node as usize];
            if self.is_removing {
                *in_degree -= 1;
                self.pending.extend((*in_degree == 0).then_some(node));
            } else {
                *in_degree += 1;
            }
        }
    }
}
