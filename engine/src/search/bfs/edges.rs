//! Adds the states and edges of an absorbed batch to the graph, each chunk in a place of its own.

use super::chunk::Chunk;
use super::shard::Shard;
use crate::base::parallel::for_each_if;
use crate::graph::{Edge, Extension, Graph, LabelId, StateId};

pub fn record(chunks: &mut [Chunk], shards: &[Shard], graph: &mut Graph, is_wide: bool) {
    for chunk in &mut *chunks {
        chunk.state_labels.publish(&mut graph.state_labels);
        chunk.edge_labels.publish(&mut graph.edge_labels);
    }
    let known = graph.state_count();
    let sizes = chunks.iter().map(|chunk| {
        let edges = chunk.step_count() + chunk.stutter_count;
        (chunk.expansions.len(), edges)
    });
    let extensions = chunks.iter().zip(graph.extend(sizes));
    for_each_if(is_wide, extensions, |index, (chunk, extension)| {
        let numbers = shards.iter().map(|shard| shard.numbers_from(index).iter());
        fill(extension, chunk, &mut Vec::from_iter(numbers));
    });
    graph.prepare_growth(graph.state_count() - known);
}

/// `numbers` has the targets of the chunk's steps, shard by shard.
fn fill(mut extension: Extension<'_>, chunk: &Chunk, numbers: &mut [std::slice::Iter<'_, u32>]) {
    let mut start = 0;
    for (source, expansion) in chunk.sources.clone().zip(&chunk.expansions) {
        let steps = start..expansion.end as usize;
        start = steps.end;
        let shards = &chunk.shard_of_step[steps.clone()];
        for (&shard, label) in shards.iter().zip(&chunk.label_of_step[steps]) {
            let number = numbers[shard as usize].next();
            extension.push_edge(Edge {
                target: StateId(*number.expect("every step was given a number")),
                label: chunk.edge_labels.global[label.0 as usize],
            });
        }
        if expansion.stutters {
            extension.push_edge(Edge {
                target: StateId(source),
                label: LabelId::EMPTY,
            });
        }
        extension.finish_state(chunk.state_labels.global[expansion.label.0 as usize]);
    }
}
