//! The state graph with marks on its edges.
//!
//! An edge shows a letter: the pair of its source's label and its own. Predicates are evaluated
//! once for each letter, and 64 letters at a time.

use std::ops::Range;

use rayon::prelude::*;

use super::conditions::Predicates;
use crate::base::memory::prefetch;
use crate::base::words::transpose;
use crate::graph::label_list::LabelRun;
use crate::graph::marks::{MarkedGraph, Rows, has_mark};
use crate::graph::{Graph, LabelId, StateId};
use crate::ltl::{Node, Term, Terms};
use crate::model::atoms::Atom;

/// With this many edges for each pair of labels, numbering all pairs beats seeing which occur.
const EDGES_PER_PAIR: usize = 32;

const BLOCK: usize = u64::BITS as usize;
const BLOCKS_PER_TASK: usize = 32;

/// Whether the edges out of some states have a mark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Always,
    Never,
    Sometimes,
}

pub struct LetteredGraph<'a> {
    pub graph: &'a Graph,
    /// The graph's lists, at hand.
    first_edge: &'a [usize],
    targets: &'a [StateId],
    label_of_state: LabelRun<&'a [u8]>,
    label_of_edge: LabelRun<&'a [u8]>,
    edge_label_count: u32,
    /// Absent if every pair of labels has a number, which can then be computed.
    letter_of_edge: Option<Vec<u32>>,
    pairs: Vec<(LabelId, LabelId)>,
    pub rows: Rows,
}

impl<'a> LetteredGraph<'a> {
    pub fn new(graph: &'a Graph, terms: &Terms, predicates: &Predicates) -> Self {
        let state_labels = graph.state_labels.iter().len();
        let edge_labels = graph.edge_labels.iter().len();
        let few_pairs = state_labels * edge_labels <= graph.edge_count() / EDGES_PER_PAIR;
        let (letter_of_edge, pairs) = if few_pairs {
            let pair = |n| {
                (
                    LabelId((n / edge_labels) as u32),
                    LabelId((n % edge_labels) as u32),
                )
            };
            (None, (0..state_labels * edge_labels).map(pair).collect())
        } else {
            let (letter_of_edge, pairs) = occurring_pairs(graph);
            (Some(letter_of_edge), pairs)
        };
        let rows = evaluate(graph, &pairs, terms, predicates);
        Self {
            graph,
            first_edge: &graph.first_edge,
            targets: &graph.targets,
            label_of_state: graph.label_of_state.all(),
            label_of_edge: graph.label_of_edge.all(),
            edge_label_count: edge_labels as u32,
            letter_of_edge,
            pairs,
            rows,
        }
    }

    pub fn letter_count(&self) -> usize {
        self.pairs.len()
    }

    #[inline(always)]
    pub fn letter(&self, source: u32, edge: usize) -> u32 {
        match &self.letter_of_edge {
            Some(letters) => letters[edge],
            None => self.label(source).0 * self.edge_label_count + self.label_of_edge.get(edge).0,
        }
    }

    #[inline(always)]
    pub fn label(&self, state: u32) -> LabelId {
        self.label_of_state.get(state as usize)
    }

    /// For each state label.
    pub fn presence(&self, mark: usize) -> Vec<Presence> {
        let mut seen = vec![[false; 2]; self.graph.state_labels.iter().len()];
        for (&(label, _), letter) in self.pairs.iter().zip(0..) {
            seen[label.0 as usize][usize::from(has_mark(self.rows.get(letter), mark))] = true;
        }
        let presence = |seen: [bool; 2]| match seen {
            [_, false] => Presence::Never,
            [false, true] => Presence::Always,
            [true, true] => Presence::Sometimes,
        };
        seen.into_iter().map(presence).collect()
    }

    pub fn has_atom(&self, letter: u32, atom: Atom) -> bool {
        let (state_label, edge_label) = self.pairs[letter as usize];
        self.graph.state_labels.get(state_label).contains(atom)
            || self.graph.edge_labels.get(edge_label).contains(atom)
    }

    /// The initial states that have been added to the graph.
    pub fn starts(&self) -> Vec<u32> {
        let initial = self
            .graph
            .initial
            .iter()
            .filter(|&&state| self.graph.contains(state));
        initial.map(|state| state.0).collect()
    }
}

impl MarkedGraph for LetteredGraph<'_> {
    #[inline]
    fn node_count(&self) -> usize {
        self.first_edge.len() - 1
    }

    fn width(&self) -> usize {
        self.rows.width()
    }

    #[inline]
    fn edges(&self, node: u32) -> Range<usize> {
        self.first_edge[node as usize]..self.first_edge[node as usize + 1]
    }

    #[inline]
    fn target(&self, edge: usize) -> u32 {
        self.targets[edge].0
    }

    #[inline(always)]
    fn marks(&self, source: u32, edge: usize) -> &[u64] {
        self.rows.get(self.letter(source, edge))
    }

    #[inline(always)]
    fn prefetch(&self, node: u32) {
        let edges = self.edges(node);
        prefetch(self.targets, edges.start);
        if self.letter_of_edge.is_none() && !edges.is_empty() {
            let first = self.label(node).0 * self.edge_label_count;
            prefetch(self.rows.get(first), 0);
            prefetch(self.rows.get(first + self.edge_label_count - 1), 0);
        }
    }
}

/// Each edge's letter, and each letter's pair of labels.
fn occurring_pairs(graph: &Graph) -> (Vec<u32>, Vec<(LabelId, LabelId)>) {
    let mut states = Vec::from_iter((0..graph.state_count() as u32).map(StateId));
    states.par_sort_by_key(|&state| graph.label(state).0);
    let (mut letter_of_edge, mut pairs) = (vec![0; graph.edge_count()], Vec::new());
    // For each edge label, its latest letter. Those of one state label are made together.
    let mut latest = vec![(None, 0); graph.edge_labels.iter().len()];
    for state in states {
        let (state_label, letters) = (graph.label(state), graph.edge_range(state));
        for (letter, edge) in letter_of_edge[letters].iter_mut().zip(graph.edges(state)) {
            let latest = &mut latest[edge.label.0 as usize];
            if latest.0 != Some(state_label) {
                *latest = (Some(state_label), pairs.len() as u32);
                pairs.push((state_label, edge.label));
            }
            *letter = latest.1;
        }
    }
    (letter_of_edge, pairs)
}

fn evaluate(
    graph: &Graph,
    pairs: &[(LabelId, LabelId)],
    terms: &Terms,
    predicates: &Predicates,
) -> Rows {
    let circuit = Circuit::new(terms, predicates);
    let mut rows = Rows::new(pairs.len(), predicates.iter().len());
    let width = rows.width();
    let blocks = rows.words_mut().par_chunks_mut(BLOCK * width);
    let blocks = blocks
        .zip(pairs.par_chunks(BLOCK))
        .with_min_len(BLOCKS_PER_TASK);
    blocks.for_each(|(rows, pairs)| {
        let atoms = |index: usize| {
            let mut words = [0; BLOCK];
            for (word, &(state_label, edge_label)) in words.iter_mut().zip(pairs) {
                let of_state = graph.state_labels.get(state_label).word(index);
                *word = of_state | graph.edge_labels.get(edge_label).word(index);
            }
            transpose(&mut words);
            words
        };
        let inputs = Vec::from_iter((0..circuit.atom_count.div_ceil(BLOCK)).map(atoms));
        let values = circuit.values(inputs.as_flattened());
        for (index, outputs) in circuit.outputs.chunks(BLOCK).enumerate() {
            let mut words = [0; BLOCK];
            (words.iter_mut().zip(outputs)).for_each(|(word, &gate)| *word = values[gate]);
            transpose(&mut words);
            (rows.chunks_mut(width).zip(words)).for_each(|(row, word)| row[index] = word);
        }
    });
    rows
}

/// Operands are indices of earlier gates.
enum Gate {
    Literal(Atom, bool),
    All(Vec<usize>),
    Any(Vec<usize>),
}

/// The predicates, as gates on words whose nth bit is about the nth letter of a block.
struct Circuit {
    gates: Vec<Gate>,
    outputs: Vec<usize>,
    atom_count: usize,
}

impl Circuit {
    fn new(terms: &Terms, predicates: &Predicates) -> Self {
        let subterms = terms.subterms(predicates.iter());
        let index = |term: &Term| subterms.partition_point(|other| other < term);
        let mut atom_count = 0;
        let gates = subterms.iter().map(|&term| match terms.node(term) {
            &Node::Literal(atom, wanted) => {
                atom_count = atom_count.max(atom.0 as usize + 1);
                Gate::Literal(atom, wanted)
            }
            Node::And(operands) => Gate::All(operands.iter().map(index).collect()),
            Node::Or(operands) => Gate::Any(operands.iter().map(index).collect()),
            Node::Constant(true) => Gate::All(Vec::new()),
            Node::Constant(false) => Gate::Any(Vec::new()),
            _ => unreachable!("predicates are propositional"),
        });
        Self {
            gates: gates.collect(),
            outputs: predicates.iter().map(|term| index(&term)).collect(),
            atom_count,
        }
    }

    /// Of each gate, given that of each atom.
    fn values(&self, inputs: &[u64]) -> Vec<u64> {
        let mut values: Vec<u64> = Vec::with_capacity(self.gates.len());
        for gate in &self.gates {
            values.push(match gate {
                Gate::Literal(atom, true) => inputs[atom.0 as usize],
                Gate::Literal(atom, false) => !inputs[atom.0 as usize],
                Gate::All(operands) => operands.iter().fold(!0, |bits, &it| bits & values[it]),
                Gate::Any(operands) => operands.iter().fold(0, |bits, &it| bits | values[it]),
            });
        }
        values
    }
}
