//! Removes the nodes that lie on no accepted cycle, from a graph that is spread over a cluster.
//!
//! This is OWCTY (Černá and Pelánek, SPIN 2003), with two additions. Marks flow forwards, so each
//! node learns those of all edges that lead to it; the condition then rejects the node, or names
//! marks that its edges must avoid, which settles strong fairness. And a colour flows with them,
//! the deepest level of any ancestor. No cycle has two colours, so marks flow only within one, and
//! a long chain of components falls apart at once.
//!
//! That flow is dear, so two cheaper steps come first, and often leave nothing: the condition
//! judges the marks of all edges together, and the nodes that no edge leads to are trimmed.
//!
//! Invariant: the nodes and edges of an accepted cycle are never removed.

use std::collections::BTreeMap;

use smallvec::{SmallVec, smallvec};

use super::condition::{Condition, Verdict};
use super::fair_cycle::Judge;
use super::marks::{MarkedGraph, Rows, add_marks, share_a_mark};
use super::roster::Roster;
use super::spread::{Flood, Outbox, Spread, flood};
use crate::cluster::Trouble;
use crate::model::Word;

const REMOVED: u32 = 0;
const FIRST_COLOUR: u32 = 1;

pub struct Elimination<'a, G> {
    spread: Spread<'a, G>,
    judge: Judge<'a>,
    /// The marks that the condition is about.
    relevant: Vec<u64>,
    /// The marks of edges that are removed everywhere.
    forbidden: Vec<u64>,
    /// In ascending order.
    pub alive: Vec<u32>,
    /// Has the live nodes of all processes, and perhaps some that have been removed since.
    roster: Roster,
    colours: Vec<u32>,
    /// For each node, those that have reached it, and those of its edges that are removed.
    marks: Rows,
    avoided: Rows,
}

impl<'a, G: MarkedGraph> Elimination<'a, G> {
    pub fn among(
        spread: Spread<'a, G>,
        nodes: Vec<u32>,
        condition: &'a Condition,
    ) -> Result<Self, Trouble> {
        let (count, width) = (spread.graph.node_count(), spread.graph.width());
        let relevant = condition.mentioned(width);
        let forbidden = match condition.judge(&relevant, &[]) {
            Verdict::Avoid(marks) => marks,
            _ => vec![0; width],
        };
        let mut colours = vec![REMOVED; count];
        for &node in &nodes {
            colours[node as usize] = FIRST_COLOUR;
        }
        Ok(Self {
            spread,
            judge: Judge::new(condition, width),
            relevant,
            forbidden,
            roster: Roster::call(spread, nodes.iter().copied())?,
            alive: nodes,
            colours,
            marks: Rows::new(count, width * 64),
            avoided: Rows::new(count, width * 64),
        })
    }

    /// The cheap steps alone. Says whether any process has a node left.
    pub fn narrow(&mut self) -> Result<bool, Trouble> {
        loop {
            self.remove_dead_ends()?;
            let marks = self.all_marks()?;
            match self.judge.verdict(&marks, &[]) {
                Verdict::Reject => {
                    self.alive.clear();
                    return Ok(false);
                }
                Verdict::Avoid(marks) => add_marks(&mut self.forbidden, marks),
                Verdict::Accept | Verdict::Choose(_) => return self.trim(),
            }
        }
    }

    /// Those with no edge left to a live node. It may leave new ones.
    fn remove_dead_ends(&mut self) -> Result<(), Trouble> {
        for &node in &self.alive {
            if self.edges(node).next().is_none() {
                self.colours[node as usize] = REMOVED;
            }
        }
        self.forget_removed()
    }

    /// The relevant ones on the edges that are left, in all processes.
    fn all_marks(&self) -> Result<Vec<u64>, Trouble> {
        let mut all = vec![0; self.relevant.len()];
        for &node in &self.alive {
            self.edges(node)
                .for_each(|edge| add_marks(&mut all, edge.marks));
        }
        for marks in self.spread.cluster.share(&all)? {
            add_marks(&mut all, &marks);
        }
        self.keep_relevant(&mut all);
        Ok(all)
    }

    #[inline(always)]
    fn keep_relevant(&self, marks: &mut [u64]) {
        let words = marks.iter_mut().zip(&self.relevant);
        words.for_each(|(word, relevant)| *word &= relevant);
    }

    /// Goes on until nothing changes, and says whether any process has a node left. If so, some
    /// component meets the condition, unless that leaves a choice between regions.
    pub fn finish(&mut self) -> Result<bool, Trouble> {
        let cluster = self.spread.cluster;
        let mut has_any = self.narrow()?;
        while has_any {
            let before = self.alive.len();
            let has_removed_edges = self.sift()?;
            has_any = self.trim()?;
            if !cluster.anywhere(has_removed_edges || self.alive.len() < before)? {
                break;
            }
        }
        Ok(has_any)
    }

    /// Judges each node by the marks that reach it. Says whether that removed edges.
    fn sift(&mut self) -> Result<bool, Trouble> {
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
        self.forget_removed()?;
        Ok(has_removed_edges)
    }

    /// Removes, over and over, the nodes that no other of their colour leads to. Says whether
    /// any process has a node left.
    fn trim(&mut self) -> Result<bool, Trouble> {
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
        self.forget_removed()?;
        cluster.anywhere(!self.alive.is_empty())
    }

    fn forget_removed(&mut self) -> Result<(), Trouble> {
        self.alive
            .retain(|&node| self.colours[node as usize] != REMOVED);
        self.roster = Roster::call(self.spread, self.alive.iter().copied())?;
        Ok(())
    }

    /// Those that are left.
    #[inline(always)]
    fn edges(&self, node: u32) -> impl Iterator<Item = LiveEdge<'a>> {
        let (spread, avoided) = (self.spread, self.avoided.get(node));
        let own = (spread.cluster.rank as u8, node);
        spread.graph.edges(node).filter_map(
            #[inline(always)]
            move |edge| {
                let (target, marks) = (spread.target(edge), spread.graph.marks(node, edge));
                let is_left = self.roster.has(target)
                    && !share_a_mark(marks, avoided)
                    && !share_a_mark(marks, &self.forbidden);
                is_left.then_some(LiveEdge {
                    target,
                    marks,
                    is_loop: target == own,
                })
            },
        )
    }

    /// Whether the node's loops by themselves might meet the condition.
    fn may_stay_at(&mut self, node: u32) -> bool {
        let loops = self.edges(node).filter(|edge| edge.is_loop);
        let mut loops: SmallVec<[_; 4]> = loops.map(|edge| edge.marks).collect();
        while !loops.is_empty() {
            let mut marks: SmallVec<[u64; 2]> = smallvec![0; self.relevant.len()];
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

struct LiveEdge<'a> {
    target: (u8, u32),
    marks: &'a [u64],
    is_loop: bool,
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
            let loops = graph.edges(node).filter(|edge| edge.is_loop);
            loops.for_each(|edge| add_marks(&mut own, edge.marks));
            graph.keep_relevant(&mut own);
            graph.marks.get_mut(node as usize).copy_from_slice(&own);
            let colour = graph.colours[node as usize];
            for edge in graph.edges(node).filter(|edge| !edge.is_loop) {
                let (home, target) = edge.target;
                let words = outbox.to(home);
                words.push(address(target, colour));
                let parts = own.iter().zip(edge.marks).zip(&graph.relevant);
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
            for edge in self.graph.edges(node).filter(|edge| !edge.is_loop) {
                let (home, target) = edge.target;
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
