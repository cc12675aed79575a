//! A second layout, which grows only by deltas, so that all who apply them encode states alike.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use lasso_engine::base::encoding::{DecodeError, from_bytes, to_bytes};
use lasso_engine::base::words::{Word, assign};
use lasso_engine::model::portable::{Codebook, Codec};
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::Model;
use crate::eval::Runtime;
use crate::state::{Layout, Need, Slot, Transcoder};
use crate::value::{Permanent, TableBuilder, Value, ValueTable};

/// What a value is needed as.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Role {
    Whole(Slot),
    Member(Slot),
    /// A component of a `VIEW`.
    Viewed,
}

type Entries = IndexSet<(Role, Permanent), FxBuildHasher>;
type Delta = (ValueTable, Vec<(Role, u32)>);

#[derive(Clone)]
pub struct SharedLayout {
    runtime: &'static Runtime,
    own: Arc<Layout>,
    shared: Arc<Layout>,
    /// The entries of all deltas so far, in order.
    applied: Arc<Mutex<Entries>>,
    /// Otherwise keys are packed like states.
    has_handles_in_keys: bool,
}

impl SharedLayout {
    pub fn new(model: &Model, has_handles_in_keys: bool) -> Self {
        Self {
            runtime: model.runtime,
            own: model.layout.clone(),
            shared: Arc::new(Layout::new(model.layout.shape.clone())),
            applied: Arc::default(),
            has_handles_in_keys,
        }
    }

    fn applied(&self) -> MutexGuard<'_, Entries> {
        self.applied.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn delta(&self, entries: impl Iterator<Item = (Role, Permanent)>) -> Vec<u8> {
        let mut builder = TableBuilder::new(&self.runtime.symbols);
        let entries = entries
            .map(|(role, value)| (role, builder.add(value)))
            .collect();
        let delta: Delta = (builder.finish(), entries);
        to_bytes(&delta)
    }
}

impl Codebook for SharedLayout {
    fn codec(&self) -> Box<dyn Codec> {
        let transcoder = |from: &Arc<Layout>, to: &Arc<Layout>| {
            Transcoder::new(from.clone(), to.clone(), self.runtime.pool)
        };
        Box::new(LayoutTranscoder {
            codebook: self.clone(),
            outward: transcoder(&self.own, &self.shared),
            inward: transcoder(&self.shared, &self.own),
            own_base: Vec::new(),
            shared_base: Vec::new(),
            viewed: FxHashMap::default(),
            unknown_viewed: IndexSet::default(),
            key: Vec::new(),
        })
    }

    fn apply(&self, delta: &[u8]) -> Result<(), DecodeError> {
        let (table, entries): Delta = from_bytes(delta)?;
        let values = table.values(&self.runtime.symbols, self.runtime.pool);
        let (values, mut applied) = (values.ok_or(DecodeError::Malformed)?, self.applied());
        for (role, index) in entries {
            let value = *values.get(index as usize).ok_or(DecodeError::Malformed)?;
            match role {
                _ if !applied.insert((role, value)) => {}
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
        self.delta(self.applied().iter().copied())
    }
}

struct LayoutTranscoder {
    codebook: SharedLayout,
    outward: Transcoder,
    inward: Transcoder,
    /// The state that was imported last, in both encodings.
    own_base: Vec<Word>,
    shared_base: Vec<Word>,
    /// The shared word for each handle in a key.
    viewed: FxHashMap<Word, Word>,
    unknown_viewed: IndexSet<Permanent, FxBuildHasher>,
    key: Vec<Word>,
}

impl LayoutTranscoder {
    /// Odd for a small integer, and otherwise even but not zero.
    fn viewed_word(&mut self, handle: Word) -> Option<Word> {
        if Value::from_inline_bits(handle)
            .and_then(Value::as_small)
            .is_some()
        {
            return Some(handle);
        }
        if let Some(&word) = self.viewed.get(&handle) {
            return Some(word);
        }
        let value = self.codebook.runtime.pool.decode(handle);
        let value = value.expect("a key holds the handles of permanent values");
        let Some(index) = self.codebook.applied().get_index_of(&(Role::Viewed, value)) else {
            self.unknown_viewed.insert(value);
            return None;
        };
        Some(*self.viewed.entry(handle).or_insert((index as Word + 1) * 2))
    }
}

impl Codec for LayoutTranscoder {
    fn export(&mut self, state: &[Word]) -> Option<&[Word]> {
        let is_done = self
            .outward
            .rewrite(state, &self.own_base, &self.shared_base);
        is_done.then_some(&self.outward.image)
    }

    fn export_key(&mut self, key: &[Word]) -> Option<&[Word]> {
        if !self.codebook.has_handles_in_keys {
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
            needs.for_each(|need| self.codebook.own.provide_for(need));
        }
        assign(&mut self.shared_base, state);
        std::mem::swap(&mut self.own_base, &mut self.inward.image);
        &self.own_base
    }

    fn rebase(&mut self, own: &[Word], shared: &[Word]) {
        assign(&mut self.own_base, own);
        assign(&mut self.shared_base, shared);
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
        self.codebook.delta(needs.chain(viewed))
    }
}
