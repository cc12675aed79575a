//! Brings the nodes that survived elimination to the leader, which finds a cycle among them.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use super::Link;
use super::partitioned::PartitionedGraph;
use crate::base::limits::TooLarge;
use crate::base::words::Word;
use crate::cluster::net::GlobalId;
use crate::graph::condition::Condition;
use crate::graph::fair_cycle::find_accepting;
use crate::graph::marks::{MarkedEdge, MarkedGraph, Rows, StoredGraph};
use crate::graph::paths::accepted_cycle;
use crate::verdict::Undecided;

/// A node as it was sent.
struct Survivor<'a> {
    level: Word,
    place: GlobalId,
    /// For each edge: its owner, its target and its marks.
    edges: &'a [Word],
}

#[derive(Serialize, Deserialize)]
enum Finding {
    Nothing,
    Cycle(Vec<Link>),
    TooLarge(String),
}

/// An accepted cycle that starts at its node nearest to the start.
pub fn accepted_cycle_among(
    partitioned: PartitionedGraph<'_, StoredGraph>,
    nodes: &[u32],
    condition: &Condition,
) -> Result<Option<Vec<Link>>, Undecided> {
    let cluster = partitioned.cluster;
    let mut runs = vec![Vec::new(); cluster.size];
    nodes
        .iter()
        .for_each(|&node| write(partitioned, node, &mut runs[0]));
    let (_, runs) = cluster.all_to_all(&(), runs)?;
    let finding = cluster.broadcast(0, || {
        match search(&runs, partitioned.graph.width(), condition) {
            Ok(cycle) => cycle.map_or(Finding::Nothing, Finding::Cycle),
            Err(error) => Finding::TooLarge(error.to_string()),
        }
    })?;
    match finding {
        Finding::Nothing => Ok(None),
        Finding::Cycle(cycle) => Ok(Some(cycle)),
        Finding::TooLarge(message) => Err(Undecided::Limit(message)),
    }
}

fn write(partitioned: PartitionedGraph<'_, StoredGraph>, node: u32, words: &mut Vec<Word>) {
    let level = partitioned
        .level_starts
        .partition_point(|&start| start <= node);
    let edges = partitioned.graph.edges(node);
    words.extend([level as Word, node.into(), edges.len() as Word]);
    for edge in edges {
        let (owner, target) = partitioned.target(edge);
        words.extend([Word::from(owner), target.into()]);
        words.extend(partitioned.graph.marks(node, edge));
    }
}

fn read(runs: &[Vec<Word>], edge_words: usize) -> Vec<Survivor<'_>> {
    let mut survivors = Vec::new();
    for (owner, run) in runs.iter().enumerate() {
        let mut rest = &run[..];
        while let [level, index, count, more @ ..] = rest {
            let edges;
            (edges, rest) = more.split_at(*count as usize * edge_words);
            let (level, place) = (*level, place(owner as Word, *index));
            survivors.push(Survivor {
                level,
                place,
                edges,
            });
        }
    }
    survivors
}

fn place(owner: Word, index: Word) -> GlobalId {
    GlobalId {
        owner: owner as u8,
        index: index as u32,
    }
}

fn search(
    runs: &[Vec<Word>],
    width: usize,
    condition: &Condition,
) -> Result<Option<Vec<Link>>, TooLarge> {
    let mut survivors = read(runs, 2 + width);
    survivors.sort_by_key(|survivor| survivor.level);
    let places =
        IndexSet::<GlobalId, FxBuildHasher>::from_iter(survivors.iter().map(|it| it.place));
    let mut marks = IndexSet::<&[Word], FxBuildHasher>::default();
    let (mut first_edge, mut edges) = (vec![0], Vec::new());
    for survivor in survivors {
        edges.extend(survivor.edges.chunks_exact(2 + width).map(|edge| {
            MarkedEdge {
                // An edge to a node that is not here leads out of the graph, and so does not count.
                target: places
                    .get_index_of(&place(edge[0], edge[1]))
                    .unwrap_or(places.len()) as u32,
                row: marks.insert_full(&edge[2..]).0 as u32,
            }
        }));
        first_edge.push(edges.len());
    }
    let mut rows = Rows::new(marks.len(), width * 64);
    for (row, marks) in marks.into_iter().enumerate() {
        rows.get_mut(row).copy_from_slice(marks);
    }
    let graph = StoredGraph {
        first_edge,
        edges,
        rows,
    };
    let component = find_accepting(&graph, &graph.nodes_with_edges(), condition)?;
    Ok(component.map(|component| {
        let entry = component.entry();
        let hops = accepted_cycle(&graph, &component, condition, entry).into_iter();
        Vec::from_iter(hops.map(|hop| Link {
            source: places[hop.source as usize],
            nth: (hop.edge - graph.edges(hop.source).start) as u32,
        }))
    }))
}
