//! Writes and reads the checkpoint of a single process. Its states go through a codebook, since a
//! model's own words may depend on which worker met a value first.

use std::io;

use super::Search;
use super::sinks::{Discoveries, Level};
use crate::base::budget::SpillVec;
use crate::base::encoding::DecodeError;
use crate::base::words::Word;
use crate::checkpoint::contents::{Position, StateBlock, blocks, read_graph, write_graph};
use crate::checkpoint::{FileError, Reader, Writer};
use crate::graph::StateId;
use crate::model::portable::{Codebook, Codec, Portable, imported};
use crate::search::checkpointer::Peers;
use crate::search::checkpointer::Savable;
use crate::verdict::replay::{Replay, Visited};

impl<M: Portable> Savable for Search<'_, M> {
    fn peers(&self) -> &impl Peers {
        &()
    }

    fn write(&mut self, writer: &mut Writer) -> io::Result<()> {
        writer.put(&self.workers.copy_metadata(self.level.number))?;
        let codebook = self.model.codebook();
        let mut translation = codebook.as_deref().map(|it| (it, it.codec()));
        for states in blocks(self.store.len()) {
            let mut block = StateBlock::default();
            for state in states.map(StateId) {
                let (words, parent) = (self.store.state(state), self.store.parent(state));
                match &mut translation {
                    None => block.push(words, parent),
                    Some((codebook, codec)) => {
                        push_exported(&mut block, (words, parent), *codebook, &mut **codec)
                            .map_err(io::Error::other)?;
                    }
                }
            }
            writer.put(&block)?;
        }
        writer.put(&StateBlock::default())?;
        self.graph
            .iter()
            .try_for_each(|graph| write_graph(writer, graph, &[]))
    }

    fn read(&mut self, reader: &mut Reader, position: Position) -> Result<(), FileError> {
        let metadata: Vec<u8> = reader.get()?;
        self.read_states(reader)?;
        if let Some(graph) = &mut self.graph {
            read_graph(
                reader,
                graph,
                &self.progress.budget,
                &mut SpillVec::default(),
            )?;
        }
        if u64::from(self.store.len()) != position.distinct {
            return Err(DecodeError::Malformed.into());
        }
        let store = &self.store;
        let with_parent = |state| {
            (
                store.state(state),
                store.parent(state).map(|it| store.state(it)),
            )
        };
        self.model
            .recall_parents(&mut (0..store.len()).map(StateId).map(with_parent));
        // This would catch a Lasso whose words mean something else than those of the writer.
        if let Some(last) = store
            .len()
            .checked_sub(1)
            .filter(|_| self.model.is_repeatable())
        {
            Replay::new(self.model, store)
                .path_to(StateId(last))
                .map_err(|_| DecodeError::Malformed)?;
        }
        self.generated = position.generated;
        self.initial = position.initial as u32;
        self.expanded = position.expanded as u32;
        self.level = Level {
            number: position.level,
            end: position.level_end as u32,
        };
        self.publish_counts();
        self.workers.flush();
        self.model.take_metadata();
        Ok(self.model.add_metadata(&metadata, position.level)?)
    }
}

fn push_exported(
    block: &mut StateBlock,
    (words, parent): (&[Word], Option<StateId>),
    codebook: &dyn Codebook,
    codec: &mut dyn Codec,
) -> Result<(), DecodeError> {
    loop {
        if let Some(exported) = codec.export(words) {
            block.push(exported, parent);
            return Ok(());
        }
        let delta = codec.take_delta();
        codebook.apply(&delta)?;
        block.deltas.push(delta);
    }
}

impl<M: Portable> Search<'_, M> {
    fn read_states(&mut self, reader: &mut Reader) -> Result<(), FileError> {
        let codebook = self.model.codebook();
        let mut codec = codebook.as_ref().map(|codebook| codebook.codec());
        let mut worker = self.model.has_keys().then(|| self.model.plain_worker());
        let (mut number, mut level, mut level_start) = (0, 1, 0);
        while let Some(mut block) = StateBlock::next(reader)? {
            for delta in &block.deltas {
                codebook
                    .as_ref()
                    .ok_or(DecodeError::Malformed)?
                    .apply(delta)?;
            }
            let mut discoveries = Discoveries::default();
            for (state, parent) in block.states.iter_mut().zip(&block.parents) {
                if codec.is_some() {
                    *state = imported(&mut codec, state).to_vec();
                }
                // A level starts with the first state whose parent is in the level before.
                if parent.is_some_and(|parent| parent >= level_start) {
                    (level, level_start) = (level + 1, number);
                }
                if let Some(worker) = &mut worker {
                    let key = self.model.key_of(worker, state, level);
                    let key = key.ok_or(DecodeError::Malformed)?;
                    // The writer's keys may have told apart states that ours do not. Each keeps
                    // its number, but steps find only the first.
                    block.keys.push(match discoveries.add(&key, &self.store) {
                        true => key,
                        false => vec![Word::MAX, number.into(), Word::MAX],
                    });
                }
                number += 1;
            }
            self.store.spill_if_tight();
            self.store.restore(&block)?;
        }
        Ok(())
    }
}
