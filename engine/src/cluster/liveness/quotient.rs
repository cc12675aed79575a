//! Brings a quotient by a symmetry to the leader, which decides the properties on it alone.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Partition;
use crate::base::budget::Budget;
use crate::base::encoding::{from_bytes, to_bytes};
use crate::base::words::Word;
use crate::cluster::net::GlobalId;
use crate::graph::{Edge, Graph, LabelId, Labels, StateId};
use crate::liveness::quotient::{Quotient, QuotientLasso};
use crate::model::atoms::{Atom, AtomSet};
use crate::model::symmetry::Symmetry;
use crate::verdict::{ClusterError, Task, Undecided, limit};

type Violation = Option<(usize, QuotientLasso<GlobalId>)>;

/// One process's part of the graph.
#[derive(Serialize, Deserialize)]
struct Part {
    initial: usize,
    state_labels: Vec<Vec<u32>>,
    edge_labels: Vec<Vec<u32>>,
    states: Vec<State>,
}

#[derive(Serialize, Deserialize)]
struct State {
    level: usize,
    label: u32,
    /// The target and the label of each.
    edges: Vec<(GlobalId, u32)>,
}

/// The lowest index of a violated property, with a lasso.
pub(crate) fn find_on_quotient(
    partition: Partition<'_>,
    symmetry: Arc<Symmetry>,
    task: &Task,
    budget: &Budget,
) -> Result<Violation, Undecided> {
    let cluster = partition.cluster;
    let mut runs = vec![Vec::new(); cluster.size];
    runs[0] = as_words(&to_bytes(&Part::of(&partition)));
    let (_, runs) = cluster.all_to_all(&(), runs)?;
    let decide = || -> Result<Violation, Undecided> {
        let parts = runs.into_iter().map(|run| from_bytes(as_bytes(&run)));
        let parts: Result<Vec<Part>, _> = parts.collect();
        let (graph, places) = whole(&parts.map_err(ClusterError::from)?, symmetry, budget);
        let quotient = Quotient::of(&graph).expect("the graph has a symmetry");
        let found =
            quotient.first_violation(&task.assumption, &task.properties, task.route, budget);
        let placed = |lasso: QuotientLasso| QuotientLasso {
            states: Vec::from_iter(lasso.states.iter().map(|it| places[it.0 as usize])),
            permutations: lasso.permutations,
            stem_length: lasso.stem_length,
        };
        let found = found.map_err(limit)?;
        Ok(found.map(|(property, lasso)| (property, placed(lasso))))
    };
    let decided = cluster.broadcast(0, || decide().map_err(|error| error.to_string()))?;
    decided.map_err(Undecided::Limit)
}

/// The number of bytes, and then the bytes.
fn as_words(bytes: &[u8]) -> Vec<Word> {
    let mut words = vec![0; 1 + bytes.len().div_ceil(size_of::<Word>())];
    words[0] = bytes.len() as Word;
    bytemuck::cast_slice_mut(&mut words[1..])[..bytes.len()].copy_from_slice(bytes);
    words
}

fn as_bytes(words: &[Word]) -> &[u8] {
    let parts = words.split_first();
    let bytes = parts.and_then(|(&count, rest)| bytemuck::cast_slice(rest).get(..count as usize));
    bytes.unwrap_or_default()
}

impl Part {
    fn of(partition: &Partition<'_>) -> Self {
        let graph = partition.graph;
        let numbers = |atoms: &AtomSet| atoms.iter().map(|atom| atom.0).collect();
        let state = |state: StateId| {
            let owners = &partition.owners[graph.edge_range(state)];
            let edges = graph.edges(state).zip(owners).map(|(edge, &owner)| {
                let index = edge.target.0;
                (GlobalId { owner, index }, edge.label.0)
            });
            let level = partition.level_starts.partition_point(|&it| it <= state.0);
            State {
                level,
                label: graph.label(state).0,
                edges: edges.collect(),
            }
        };
        let states = (0..graph.state_count() as u32).map(StateId);
        Self {
            initial: graph.initial.len(),
            state_labels: graph.state_labels.iter().map(numbers).collect(),
            edge_labels: graph.edge_labels.iter().map(numbers).collect(),
            states: states.map(state).collect(),
        }
    }
}

/// Numbered level by level, with the place of each state.
fn whole(parts: &[Part], symmetry: Arc<Symmetry>, budget: &Budget) -> (Graph, Vec<GlobalId>) {
    let at = |place: GlobalId| &parts[place.owner as usize].states[place.index as usize];
    let mut places = Vec::new();
    for (part, owner) in parts.iter().zip(0..=u8::MAX) {
        places.extend((0..part.states.len() as u32).map(|index| GlobalId { owner, index }));
    }
    places.sort_by_key(|&place| at(place).level);
    let mut numbers = Vec::from_iter(parts.iter().map(|it| vec![0; it.states.len()]));
    for (place, number) in places.iter().zip(0..) {
        numbers[place.owner as usize][place.index as usize] = number;
    }
    let mut graph = Graph::of_a_search(Some(symmetry));
    let intern = |labels: &mut Labels, all: &[Vec<u32>]| -> Vec<LabelId> {
        let sets = all.iter().map(|it| it.iter().copied().map(Atom).collect());
        sets.map(|atoms| labels.intern(&atoms)).collect()
    };
    let labels = Vec::from_iter(parts.iter().map(|part| {
        let of_states = intern(&mut graph.state_labels, &part.state_labels);
        (of_states, intern(&mut graph.edge_labels, &part.edge_labels))
    }));
    for &place in &places {
        if budget.is_tight() {
            graph.move_to(&budget.scratch);
        }
        let (State { label, edges, .. }, owner) = (at(place), place.owner as usize);
        let edges = edges.iter().filter_map(|&(target, label)| {
            Some(Edge {
                target: StateId(*numbers[target.owner as usize].get(target.index as usize)?),
                label: labels[owner].1[label as usize],
            })
        });
        let state = graph.push_state(labels[owner].0[*label as usize], edges);
        let is_initial = (place.index as usize) < parts[owner].initial;
        graph.initial.extend(is_initial.then_some(state));
    }
    (graph, places)
}
