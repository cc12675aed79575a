//! Writes and reads the checkpoint of a single process. Its states go through a lexicon, since a
//! model's own words may depend on which worker met a value first.

use std::io;

use super::Search;
use super::sinks::{Discoveries, Level};
use crate::budget::Shelf;
use crate::checkpoint::contents::{Position, StateBlock, blocks, read_graph, write_graph};
use crate::checkpoint::{Flaw, Reader, Savable, Writer};
use crate::cluster::Cluster;
use crate::graph::StateId;
use crate::model::Word;
use crate::portable::{Lexicon, Misfit, Portable, Translator, imported};
use crate::replay::{Replay, Visited};

impl<M: Portable> Savable for Search<'_, M> {
    fn cluster(&self) -> Option<&Cluster> {
        None
    }

    fn write(&mut self, writer: &mut Writer) -> io::Result<()> {
        writer.put(&self.workers.copy_notes(self.level.number))?;
        let lexicon = self.model.lexicon();
        let mut translation = lexicon.as_deref().map(|it| (it, it.translator()));
        for states in blocks(self.store.len()) {
            let mut block = StateBlock::default();
            for state in states.map(StateId) {
                let (words, parent) = (self.store.state(state), self.store.parent(state));
                match &mut translation {
                    None => block.push(words, parent),
                    Some((lexicon, translator)) => {
                        push_exported(&mut block, (words, parent), *lexicon, &mut **translator)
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

    fn read(&mut self, reader: &mut Reader, position: Position) -> Result<(), Flaw> {
        let notes: Vec<u8> = reader.get()?;
        self.read_states(reader)?;
        if let Some(graph) = &mut self.graph {
            read_graph(reader, graph, &self.progress.budget, &mut Shelf::default())?;
        }
        if u64::from(self.store.len()) != position.distinct {
            return Err(Misfit::Garbled.into());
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
                .map_err(|_| Misfit::Garbled)?;
        }
        self.generated = position.generated;
        self.initial = position.initial as u32;
        self.expanded = position.expanded as u32;
        self.level = Level {
            number: position.level,
            end: position.level_end as u32,
        };
        self.publish_counts();
        self.workers.dismiss();
        self.model.take_notes();
        Ok(self.model.add_notes(&notes, position.level)?)
    }
}

fn push_exported(
    block: &mut StateBlock,
    (words, parent): (&[Word], Option<StateId>),
    lexicon: &dyn Lexicon,
    translator: &mut dyn Translator,
) -> Result<(), Misfit> {
    loop {
        if let Some(exported) = translator.export(words) {
            block.push(exported, parent);
            return Ok(());
        }
        let lesson = translator.take_lesson();
        lexicon.learn(&lesson)?;
        block.lessons.push(lesson);
    }
}

impl<M: Portable> Search<'_, M> {
    fn read_states(&mut self, reader: &mut Reader) -> Result<(), Flaw> {
        let lexicon = self.model.lexicon();
        let mut translator = lexicon.as_ref().map(|lexicon| lexicon.translator());
        let mut worker = self.model.has_keys().then(|| self.model.plain_worker());
        let (mut number, mut level, mut level_start) = (0, 1, 0);
        while let Some(mut block) = StateBlock::next(reader)? {
            for lesson in &block.lessons {
                lexicon.as_ref().ok_or(Misfit::Garbled)?.learn(lesson)?;
            }
            let mut discoveries = Discoveries::default();
            for (state, parent) in block.states.iter_mut().zip(&block.parents) {
                if translator.is_some() {
                    *state = imported(&mut translator, state).to_vec();
                }
                // A level starts with the first state whose parent is in the level before.
                if parent.is_some_and(|parent| parent >= level_start) {
                    (level, level_start) = (level + 1, number);
                }
                if let Some(worker) = &mut worker {
                    let key = self.model.key_of(worker, state, level);
                    let key = key.ok_or(Misfit::Garbled)?;
                    // The writer's keys may have told apart states that ours do not. Each keeps
                    // its number, but steps find only the first.
                    block.keys.push(match discoveries.add(&key, &self.store) {
                        true => key,
                        false => vec![Word::MAX, number.into(), Word::MAX],
                    });
                }
                number += 1;
            }
            self.store.mind_memory();
            self.store.restore(&block)?;
        }
        Ok(())
    }
}
