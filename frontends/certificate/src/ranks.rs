//! Ranks the product of a graph and an automaton, so that no fair path can stay in it for ever.
//!
//! A strongly connected component gets its height among the components, and a condition whose
//! response it lacks. A fair path that stays there stops making that condition's request, so those
//! edges are dropped, and what is left is ranked in turn. The components are found as by Couvreur,
//! "On-the-fly Verification of Temporal Logic", FM 1999, and nested as by Emerson and Lei,
//! "Modalities for Model Checking: Branching Time Logic Strikes Back", 1987.

use indexmap::IndexSet;
use lasso_engine::base::budget::Budget;
use lasso_engine::graph::StateId;
use rustc_hash::FxBuildHasher;

use crate::automaton::{Automaton, Move};
use crate::bytes::Bytes;
use crate::cases::Case;
use crate::letters::LetteredGraph;
use crate::limits::{DEPTH, PRODUCT_NODES, Unwritten, heed};
use crate::terms::{FALSE, Terms};

/// A node's mark is this, its place on the stack from 1, or `RANKED` and its component's height.
const UNSEEN: u32 = 0;
const RANKED: u32 = 1 << 31;

/// The budget is consulted once for this many nodes.
const NODES_PER_POLL: usize = 1 << 16;

pub struct Ranks {
    /// Each is an earlier chain, with one more rank and condition. Chain 0 is the empty one.
    chains: IndexSet<[u32; 3], FxBuildHasher>,
    /// By state of the automaton, and then of the graph.
    chain_of_node: Vec<u32>,
    state_count: usize,
    /// False if some component is fair. The formula is then false, and the ranks show nothing.
    pub are_complete: bool,
}

impl Ranks {
    pub fn write(&self, out: &mut Bytes) {
        out.list(&self.chains, |out, chain| {
            chain.iter().for_each(|&number| out.wide(number.into()));
        });
        let rows = self.chain_of_node.chunks(self.state_count.max(1));
        out.list(rows, |out, row| {
            let reached = row.iter().rposition(|&chain| chain != 0);
            out.numbers(&row[..reached.map_or(0, |last| last + 1)]);
        });
    }
}

/// For each letter, two sets of conditions, of `width` words each: those to which it responds, and
/// those that it requests.
struct Conditions {
    width: usize,
    of_letters: Vec<u64>,
    /// The conditions that stand for goals. A move responds to each that it does not put off.
    goals: Vec<u64>,
    /// Those that every edge requests, so that a component which lacks the response needs no more.
    unconditional: Vec<u64>,
}

fn flip(set: &mut [u64], member: usize) {
    set[member / 64] ^= 1 << (member % 64);
}

impl Conditions {
    fn new(terms: &Terms, case: &Case, automaton: &Automaton, graph: &LetteredGraph) -> Self {
        let count = case.pairs.len() + automaton.goals.len();
        let width = count.div_ceil(64).max(1);
        let mut goals = vec![0; width];
        (case.pairs.len()..count).for_each(|goal| flip(&mut goals, goal));
        let mut unconditional = goals.clone();
        let mut of_letters = [vec![0; width], goals.clone()]
            .concat()
            .repeat(graph.letters.len());
        for (condition, pair) in case.pairs.iter().enumerate() {
            if pair.stable == FALSE {
                flip(&mut unconditional, condition);
            }
            for (letter, sets) in graph.letters.iter().zip(of_letters.chunks_mut(2 * width)) {
                if terms.holds(pair.recurrent, letter) {
                    flip(sets, condition);
                }
                if !terms.holds(pair.stable, letter) {
                    flip(&mut sets[width..], condition);
                }
            }
        }
        Self {
            width,
            of_letters,
            goals,
            unconditional,
        }
    }

    #[inline]
    fn of(&self, letter: u32) -> &[u64] {
        &self.of_letters[letter as usize * 2 * self.width..][..2 * self.width]
    }

    #[inline]
    fn requests_any(&self, letter: u32, conditions: &[u64]) -> bool {
        let requests = &self.of(letter)[self.width..];
        requests.iter().zip(conditions).any(|(a, b)| a & b != 0)
    }

    #[inline]
    fn add_edge(&self, (letter, taken): Label, sets: &mut [u64]) {
        for (known, new) in sets.iter_mut().zip(self.of(letter)) {
            *known |= new;
        }
        for (word, (known, &goals)) in sets.iter_mut().zip(&self.goals).enumerate() {
            let in_word = taken
                .postponed
                .iter()
                .filter(|&&it| it as usize / 64 == word);
            *known |= in_word.fold(goals, |met, goal| met & !(1 << (goal % 64)));
        }
    }

    /// One that is requested and has no response, and whether every edge requests it.
    fn unmet(&self, sets: &[u64]) -> Option<(usize, bool)> {
        let (responses, requests) = sets.split_at(self.width);
        let first_among = |wanted: &[u64]| {
            (0..self.width).find_map(|word| {
                let unmet = requests[word] & !responses[word] & wanted[word];
                (unmet != 0).then(|| word * 64 + unmet.trailing_zeros() as usize)
            })
        };
        let unconditional = first_among(&self.unconditional).map(|it| (it, true));
        unconditional.or_else(|| first_among(requests).map(|it| (it, false)))
    }
}

/// An edge of the product: its letter, and the automaton's move.
type Label<'a> = (u32, &'a Move);

/// Nodes to rank among themselves, with the chain that they share.
struct Region {
    roots: Vec<u32>,
    chain: u32,
    depth: usize,
    /// The conditions of that chain. Edges that request one are dropped.
    settled: Vec<u64>,
}

/// A node on the path of the search, and the next of its edges.
struct Frame {
    place: u32,
    automaton_state: u32,
    edges: std::ops::Range<usize>,
    next_move: usize,
}

/// The first node of a component that is not finished.
struct Root<'a> {
    place: u32,
    height: u32,
    has_cycle: bool,
    entered_by: Option<Label<'a>>,
}

struct Ranker<'a> {
    graph: &'a LetteredGraph<'a>,
    automaton: &'a Automaton,
    conditions: Conditions,
    budget: &'a Budget,
    marks: Vec<u32>,
    stack: Vec<u32>,
    path: Vec<Frame>,
    roots: Vec<Root<'a>>,
    /// For each root, the responses and the requests of the edges within its component.
    sets: Vec<u64>,
    regions: Vec<Region>,
    visits: usize,
    ranks: Ranks,
}

pub fn rank(
    terms: &Terms,
    case: &Case,
    automaton: &Automaton,
    graph: &LetteredGraph,
    budget: &Budget,
) -> Result<Ranks, Unwritten> {
    let state_count = graph.graph.state_count();
    let node_count = state_count.saturating_mul(automaton.states.len());
    PRODUCT_NODES.admit(node_count)?;
    let conditions = Conditions::new(terms, case, automaton, graph);
    let whole = Region {
        roots: graph.graph.initial.iter().map(|state| state.0).collect(),
        chain: 0,
        depth: 0,
        settled: Vec::new(),
    };
    let mut ranker = Ranker {
        graph,
        automaton,
        conditions,
        budget,
        marks: vec![UNSEEN; node_count],
        stack: Vec::new(),
        path: Vec::new(),
        roots: Vec::new(),
        sets: Vec::new(),
        regions: vec![whole],
        visits: 0,
        ranks: Ranks {
            chains: IndexSet::default(),
            chain_of_node: vec![0; node_count],
            state_count,
            are_complete: true,
        },
    };
    while let Some(region) = ranker.regions.pop() {
        ranker.rank_region(&region)?;
    }
    Ok(ranker.ranks)
}

impl<'a> Ranker<'a> {
    /// Every node outside an inner region is ranked, which keeps the search within it.
    fn rank_region(&mut self, region: &Region) -> Result<(), Unwritten> {
        DEPTH.admit(region.depth + 1)?;
        (region.roots.iter()).for_each(|&node| self.marks[node as usize] = UNSEEN);
        for &node in &region.roots {
            if self.marks[node as usize] == UNSEEN {
                self.enter(node, None)?;
                while !self.path.is_empty() {
                    self.advance(region)?;
                }
            }
        }
        // Heights that are forgotten cannot raise those of other regions, so more chains are equal.
        match region.depth {
            0 => self.marks.fill(RANKED),
            _ => (region.roots.iter()).for_each(|&node| self.marks[node as usize] = RANKED),
        }
        Ok(())
    }

    fn enter(&mut self, node: u32, entered_by: Option<Label<'a>>) -> Result<(), Unwritten> {
        self.visits += 1;
        if self.visits.is_multiple_of(NODES_PER_POLL) {
            heed(self.budget)?;
        }
        self.stack.push(node);
        let (place, state_count) = (self.stack.len() as u32, self.ranks.state_count as u32);
        self.marks[node as usize] = place;
        self.path.push(Frame {
            place,
            automaton_state: node / state_count,
            edges: self.graph.graph.edge_range(StateId(node % state_count)),
            next_move: 0,
        });
        self.roots.push(Root {
            place,
            height: 0,
            has_cycle: false,
            entered_by,
        });
        (self.sets).resize(self.roots.len() * 2 * self.conditions.width, 0);
        Ok(())
    }

    /// Follows the last node's edges as far as one that leads to a new node, or else leaves it.
    fn advance(&mut self, region: &Region) -> Result<(), Unwritten> {
        let mut frame = self.path.pop().expect("the path is not empty");
        let (graph, state_count) = (self.graph.graph, self.ranks.state_count as u32);
        while frame.edges.start < frame.edges.end {
            let edge = frame.edges.start;
            let letter = self.graph.letter_of_edge[edge];
            let moves = match self.conditions.requests_any(letter, &region.settled) {
                true => &[],
                false => self.automaton.moves(frame.automaton_state, letter),
            };
            while let Some(taken) = moves.get(frame.next_move) {
                frame.next_move += 1;
                let target = taken.target * state_count + graph.edge(edge).target.0;
                match self.marks[target as usize] {
                    UNSEEN => {
                        self.path.push(frame);
                        return self.enter(target, Some((letter, taken)));
                    }
                    mark @ RANKED.. => self.rise_above(mark - RANKED),
                    place => self.close_cycle(place, (letter, taken)),
                }
            }
            (frame.edges.start, frame.next_move) = (edge + 1, 0);
        }
        if let Some(root) = self.roots.pop_if(|root| root.place == frame.place) {
            self.finish_component(&root, region);
            self.rise_above(root.height);
        }
        Ok(())
    }

    #[inline]
    fn rise_above(&mut self, height: u32) {
        if let Some(root) = self.roots.last_mut() {
            root.height = root.height.max(height + 1);
        }
    }

    #[inline]
    fn close_cycle(&mut self, place: u32, label: Label<'a>) {
        let size = 2 * self.conditions.width;
        let mut height = 0;
        while let Some(merged) = self.roots.pop_if(|root| root.place > place) {
            let (outer, inner) = self.sets.split_at_mut(self.roots.len() * size);
            let outer = &mut outer[(self.roots.len() - 1) * size..];
            outer
                .iter_mut()
                .zip(inner)
                .for_each(|(own, new)| *own |= *new);
            (merged.entered_by.iter()).for_each(|&edge| self.conditions.add_edge(edge, outer));
            self.sets.truncate(self.roots.len() * size);
            height = height.max(merged.height);
        }
        let start = self.sets.len() - size;
        self.conditions.add_edge(label, &mut self.sets[start..]);
        let root = self.roots.last_mut().expect("the first root stays");
        (root.height, root.has_cycle) = (root.height.max(height), true);
    }

    fn finish_component(&mut self, root: &Root, region: &Region) {
        let start = self.roots.len() * 2 * self.conditions.width;
        let unmet = self.conditions.unmet(&self.sets[start..]);
        self.sets.truncate(start);
        self.ranks.are_complete &= unmet.is_some() || !root.has_cycle;
        let (condition, is_last) = unmet.unwrap_or((0, true));
        let level = [region.chain, root.height, condition as u32];
        let chain = self.ranks.chains.insert_full(level).0 as u32 + 1;
        let members = &self.stack[root.place as usize - 1..];
        for &node in members {
            self.marks[node as usize] = RANKED + root.height;
            self.ranks.chain_of_node[node as usize] = chain;
        }
        if !is_last {
            let mut settled = region.settled.clone();
            settled.resize(self.conditions.width, 0);
            flip(&mut settled, condition);
            self.regions.push(Region {
                roots: members.to_vec(),
                chain,
                depth: region.depth + 1,
                settled,
            });
        }
        self.stack.truncate(root.place as usize - 1);
    }
}
