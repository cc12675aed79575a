//! A second layout, which grows only by lessons, so that all who learn them encode states alike.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use lasso_engine::base::encoding::{DecodeError, from_bytes, to_bytes};
use lasso_engine::base::words::Word;
use lasso_engine::model::portable::{Codebook, Codec};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::Model;
use crate::eval::Runtime;
use crate::state::{Layout, Need, Slot, Transcoder};
use crate::value::{Listing, Value, ValueTable};

/// What a value is needed as.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Role {
    Whole(Slot),
    Member(Slot),
    /// A component of a `VIEW`.
    Viewed,
}

type Facts = IndexSet<(Role, Value), FxBuildHasher>;
type Lesson = (ValueTable, Vec<(Role, u32)>);

#[derive(Clone)]
pub struct SharedWords {
    runtime: &'static Runtime,
    own: Arc<Layout>,
    shared: Arc<Layout>,
    /// All that has been learnt, in order.
    journal: Arc<Mutex<Facts>>,
    /// Otherwise keys are packed like states.
    has_handles_in_keys: bool,
}

impl SharedWords {
    pub fn new(model: &Model, has_handles_in_keys: bool) -> Self {
        Self {
            runtime: model.runtime,
            own: model.layout.clone(),
            shared: Arc::new(Layout::new(model.layout.shape.clone())),
            journal: Arc::default(),
            has_handles_in_keys,
        }
    }

    fn journal(&self) -> MutexGuard<'_, Facts> {
        self.journal.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn lesson(&self, facts: impl Iterator<Item = (Role, Value)>) -> Vec<u8> {
        let mut listing = Listing::new(&self.runtime.symbols);
        let facts = facts
            .map(|(role, value)| (role, listing.add(value)))
            .collect();
        let lesson: Lesson = (listing.finish(), facts);
        to_bytes(&lesson)
    }
}

impl Codebook for SharedWords {
    fn codec(&self) -> Box<dyn Codec> {
        let transcoder = |from: &Arc<Layout>, to: &Arc<Layout>| {
            Transcoder::new(from.clone(), to.clone(), self.runtime.pool)
        };
        Box::new(Interpreter {
            lexicon: self.clone(),
            outward: transcoder(&self.own, &self.shared),
            inward: transcoder(&self.shared, &self.own),
            own_base: Vec::new(),
            shared_base: Vec::new(),
            viewed: FxHashMap::default(),
            unknown_viewed: IndexSet::default(),
            key: Vec::new(),
        })
    }

    fn apply(&self, lesson: &[u8]) -> Result<(), DecodeError> {
        let (table, facts): Lesson = from_bytes(lesson)?;
        let values = table.values(&self.runtime.symbols, self.runtime.pool);
        let (values, mut journal) = (values.ok_or(DecodeError::Malformed)?, self.journal());
        for (role, index) in facts {
            let value = *values.get(index as usize).ok_or(DecodeError::Malformed)?;
            match role {
                _ if !journal.insert((role, value)) => {}
                Role::Whole(slot) | Role::Member(slot) if slot as usize >= self.own.shape.len() => {
                    return Err(DecodeError::Malformed);
                }
                Role::Whole(slot) => self.shared.provide_for(Need::Whole(slot, value)),
                Role::Member(slot) => self.shared.provide_for(Need::Member(slot, value)),
                Role::Viewed => {}
            }
        }
        Ok(())
    }

    fn summary(&self) -> Vec<u8> {
        self.lesson(self.journal().iter().copied())
    }
}

struct Interpreter {
    lexicon: SharedWords,
    outward: Transcoder,
    inward: Transcoder,
    /// The state that was imported last, in both encodings.
    own_base: Vec<Word>,
    shared_base: Vec<Word>,
    /// The shared word for each handle in a key.
    viewed: FxHashMap<Word, Word>,
    unknown_viewed: IndexSet<Value, FxBuildHasher>,
    key: Vec<Word>,
}

impl Interpreter {
    /// Odd for a small integer, and otherwise even but not zero.
    fn viewed_word(&mut self, handle: Word) -> Option<Word> {
        let value = Value::from_bits(handle);
        let known = value.as_small().map(|_| handle);
        known
            .or_else(|| self.viewed.get(&handle).copied())
            .or_else(|| {
                let Some(index) = self.lexicon.journal().get_index_of(&(Role::Viewed, value))
                else {
                    self.unknown_viewed.insert(value);
                    return None;
                };
                Some(*self.viewed.entry(handle).or_insert((index as Word + 1) * 2))
            })
    }
}

impl Codec for Interpreter {
    fn export(&mut self, state: &[Word]) -> Option<&[Word]> {
        let is_done = self
            .outward
            .rewrite(state, &self.own_base, &self.shared_base);
        is_done.then_some(&self.outward.image)
    }

    fn export_key(&mut self, key: &[Word]) -> Option<&[Word]> {
        if !self.lexicon.has_handles_in_keys {
            return self.export(key);
        }
        let (is_split, handles) = key.split_first()?;
        self.key.clear();
        self.key.push(*is_split);
        for &handle in handles {
            let word = self.viewed_word(handle);
            self.key.extend(word);
        }
        (self.key.len() == key.len()).then_some(&self.key)
    }

    fn import(&mut self, state: &[Word]) -> &[Word] {
        while !self
            .inward
            .rewrite(state, &self.shared_base, &self.own_base)
        {
            let needs = self.inward.needs.drain(..);
            needs.for_each(|need| self.lexicon.own.provide_for(need));
        }
        state.clone_into(&mut self.shared_base);
        std::mem::swap(&mut self.own_base, &mut self.inward.image);
        &self.own_base
    }

    fn take_delta(&mut self) -> Vec<u8> {
        let needs = self.outward.needs.drain(..).map(|need| match need {
            Need::Whole(slot, value) => (Role::Whole(slot), value),
            Need::Member(slot, element) => (Role::Member(slot), element),
        });
        let viewed = self
            .unknown_viewed
            .drain(..)
            .map(|value| (Role::Viewed, value));
        self.lexicon.lesson(needs.chain(viewed))
    }
}
