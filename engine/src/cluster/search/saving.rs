//! Writes and reads this process's part of a checkpoint. Its states stay in the shared words.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::DistributedSearch;
use crate::base::encoding::DecodeError;
use crate::base::words::trimmed;
use crate::checkpoint::CheckpointError;
use crate::checkpoint::contents::{Position, StateBlock, blocks, read_graph, write_graph};
use crate::checkpoint::{FileError, Reader, Writer};
use crate::cluster::net::Cluster;
use crate::graph::StateId;
use crate::model::portable::Portable;
use crate::search::checkpointer::Peers;
use crate::search::checkpointer::Savable;
use crate::verdict::replay::Visited;
use crate::verdict::{ClusterError, Undecided};

impl Peers for Cluster {
    fn all_gather<T: Serialize + DeserializeOwned>(&self, own: T) -> Result<Vec<T>, ClusterError> {
        Cluster::all_gather(self, &own)
    }

    fn all_resume<T>(&self, own: Result<T, CheckpointError>) -> Result<T, Undecided> {
        Ok(self.all_succeed(own)?)
    }
}

impl<M: Portable> Savable for DistributedSearch<'_, M> {
    fn peers(&self) -> &impl Peers {
        self.cluster
    }

    fn write(&mut self, writer: &mut Writer) -> io::Result<()> {
        writer.put(&self.workers.copy_metadata(self.position.level))?;
        writer.put(&self.codebook.as_ref().map(|codebook| codebook.summary()))?;
        for states in blocks(self.settled()) {
            let mut block = StateBlock::default();
            for state in states.map(StateId) {
                block.push(self.store.state(state), self.store.parent(state));
                block
                    .parent_owners
                    .push(self.parent_owners[state.0 as usize]);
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
            write_graph(writer, graph, &self.edge_owners)?;
        }
        writer.put(&(&self.queue, &self.level_starts))
    }

    fn read(&mut self, reader: &mut Reader, position: Position) -> Result<(), FileError> {
        let metadata: Vec<u8> = reader.get()?;
        if let Some(summary) = reader.get::<Option<Vec<u8>>>()? {
            self.codebook
                .as_ref()
                .ok_or(DecodeError::Malformed)?
                .apply(&summary)?;
        }
        while let Some(block) = StateBlock::next(reader)? {
            self.spill_if_tight();
            self.store.restore(&block)?;
            self.parent_owners.extend(block.parent_owners);
        }
        if let Some(graph) = &mut self.graph {
            read_graph(reader, graph, &self.progress.budget, &mut self.edge_owners)?;
        }
        (self.queue, self.level_starts) = reader.get()?;
        self.expanded = self.store.len() - self.queue.len() as u32;
        self.position = position;
        self.model.take_metadata();
        Ok(self.model.add_metadata(&metadata, position.level)?)
    }
}
