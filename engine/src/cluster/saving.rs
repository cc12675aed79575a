//! Writes and reads this process's part of a checkpoint. Its states stay in the shared words.

use std::io;

use super::Cluster;
use super::search::SharedSearch;
use crate::checkpoint::contents::{Position, StateBlock, blocks, read_graph, write_graph};
use crate::checkpoint::{Flaw, Reader, Savable, Writer};
use crate::graph::StateId;
use crate::model::trimmed;
use crate::portable::{Misfit, Portable};
use crate::replay::Visited;

impl<M: Portable> Savable for SharedSearch<'_, M> {
    fn cluster(&self) -> Option<&Cluster> {
        Some(self.cluster)
    }

    fn write(&mut self, writer: &mut Writer) -> io::Result<()> {
        writer.put(&self.workers.copy_notes(self.position.level))?;
        writer.put(&self.lexicon.as_ref().map(|lexicon| lexicon.summary()))?;
        for states in blocks(self.settled()) {
            let mut block = StateBlock::default();
            for state in states.map(StateId) {
                block.push(self.store.state(state), self.store.parent(state));
                block.parent_homes.push(self.parent_homes[state.0 as usize]);
                let key = self
                    .model
                    .has_keys()
                    .then(|| trimmed(self.store.key(state)).to_vec());
                block.keys.extend(key);
            }
            writer.put(&block)?;
        }
        writer.put(&StateBlock::default())?;
        if let Some(graph) = &self.graph {
            write_graph(writer, graph, &self.edge_homes)?;
        }
        writer.put(&(&self.queue, &self.level_starts))
    }

    fn read(&mut self, reader: &mut Reader, position: Position) -> Result<(), Flaw> {
        let notes: Vec<u8> = reader.get()?;
        if let Some(summary) = reader.get::<Option<Vec<u8>>>()? {
            self.lexicon
                .as_ref()
                .ok_or(Misfit::Garbled)?
                .learn(&summary)?;
        }
        while let Some(block) = StateBlock::next(reader)? {
            self.mind_memory();
            self.store.restore(&block)?;
            self.parent_homes.extend(block.parent_homes);
        }
        if let Some(graph) = &mut self.graph {
            read_graph(reader, graph, &self.progress.budget, &mut self.edge_homes)?;
        }
        (self.queue, self.level_starts) = reader.get()?;
        self.expanded = self.store.len() - self.queue.len() as u32;
        self.position = position;
        self.model.take_notes();
        Ok(self.model.add_notes(&notes, position.level)?)
    }
}
