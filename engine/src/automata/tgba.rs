//! A transition-based generalised Büchi automaton: as it is worked on, and as it is handed out.

use biodivine_lib_bdd::Bdd;
use bit_set::BitSet;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::letter_sets::{AllLetters, Cube};
use super::moves::Guard;
use crate::base::limits::TooLarge;
use crate::graph::marks::{MarkedEdge, Rows, StoredGraph};

/// State 0 is the initial one. A run is accepting if it sees every mark infinitely often.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Automaton {
    pub mark_count: usize,
    /// Each state's outgoing transitions.
    pub states: Vec<Vec<Transition>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transition {
    /// The transition reads the letters of any of these cubes. There is at least one.
    pub label: Vec<Cube>,
    pub target: usize,
    pub marks: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Arrow {
    pub target: usize,
    pub marks: BitSet,
    pub guard: Bdd,
}

/// An [`Automaton`] with decision diagrams as labels.
#[derive(Clone, Debug)]
pub struct Tgba {
    pub mark_count: usize,
    pub states: Vec<Vec<Arrow>>,
}

impl Tgba {
    /// States, then transitions, then marks: the order in which they are worth saving.
    pub fn size(&self) -> (usize, usize, usize) {
        (
            self.states.len(),
            self.states.iter().map(Vec::len).sum(),
            self.mark_count,
        )
    }

    /// Replaces each state by its representative, drops what can then not be reached, and
    /// joins parallel transitions that have the same marks.
    pub fn quotient(&self, representative: &[usize]) -> Result<Self, TooLarge> {
        let mut reached: IndexSet<usize, FxBuildHasher> = IndexSet::from_iter([representative[0]]);
        let mut states = Vec::new();
        while let Some(&state) = reached.get_index(states.len()) {
            let renumber = |target: usize| reached.insert_full(representative[target]).0;
            states.push(joined(&self.states[state], renumber)?);
        }
        Ok(Self {
            mark_count: self.mark_count,
            states,
        })
    }

    pub fn normalised(&self) -> Result<Self, TooLarge> {
        self.quotient(&Vec::from_iter(0..self.states.len()))
    }

    /// The graph without its labels. Edges are numbered in the order of the transitions.
    pub fn marked_graph(&self) -> StoredGraph {
        let rows = Rows::new(self.size().1, self.mark_count);
        let mut graph = StoredGraph {
            first_edge: vec![0],
            edges: Vec::new(),
            rows,
        };
        for arrows in &self.states {
            for arrow in arrows {
                let row = graph.edges.len();
                arrow
                    .marks
                    .iter()
                    .for_each(|mark| graph.rows.set(row, mark));
                graph.edges.push(MarkedEdge {
                    target: arrow.target as u32,
                    row: row as u32,
                });
            }
            graph.first_edge.push(graph.edges.len());
        }
        graph
    }

    pub fn with_cubes(&self, letters: &AllLetters) -> Result<Automaton, TooLarge> {
        let mut labels: FxHashMap<&Bdd, Vec<Cube>> = FxHashMap::default();
        for arrow in self.states.iter().flatten() {
            if !labels.contains_key(&arrow.guard) {
                labels.insert(&arrow.guard, letters.cubes(&arrow.guard)?);
            }
        }
        let transition = |arrow: &Arrow| Transition {
            label: labels[&arrow.guard].clone(),
            target: arrow.target,
            marks: arrow.marks.iter().collect(),
        };
        let states = self
            .states
            .iter()
            .map(|arrows| arrows.iter().map(transition).collect());
        Ok(Automaton {
            mark_count: self.mark_count,
            states: states.collect(),
        })
    }
}

/// One arrow for each renamed target and set of marks, in a canonical order.
pub fn joined(
    arrows: &[Arrow],
    mut rename: impl FnMut(usize) -> usize,
) -> Result<Vec<Arrow>, TooLarge> {
    let mut guards: IndexMap<(usize, &BitSet), Bdd, FxBuildHasher> = IndexMap::default();
    for arrow in arrows.iter().filter(|arrow| !arrow.guard.is_false()) {
        let key = (rename(arrow.target), &arrow.marks);
        let guard = match guards.get(&key) {
            Some(other) => other.either(&arrow.guard)?,
            None => arrow.guard.clone(),
        };
        guards.insert(key, guard);
    }
    guards.sort_unstable_keys();
    let arrow = |((target, marks), guard)| Arrow {
        target,
        marks: BitSet::clone(marks),
        guard,
    };
    Ok(guards.into_iter().map(arrow).collect())
}
