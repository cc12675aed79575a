//! A list that is as long as a trace, and so has to keep to the budget.

use std::marker::PhantomData;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Budget, SpillVec};
use crate::base::encoding::{from_bytes, to_bytes};

/// Holds its items serialised, and moves them to a scratch file when memory gets short.
#[derive(Clone, Debug)]
pub struct SpillList<T> {
    budget: Arc<Budget>,
    bytes: SpillVec<u8>,
    /// Where each item starts among the bytes.
    starts: Vec<usize>,
    item: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> SpillList<T> {
    pub fn new(budget: Arc<Budget>) -> Self {
        Self {
            budget,
            bytes: SpillVec::default(),
            starts: Vec::new(),
            item: PhantomData,
        }
    }

    pub fn push(&mut self, item: &T) {
        let scratch = &self.budget.scratch;
        if self.budget.is_tight() && scratch.failure().is_none() {
            self.bytes.move_to(scratch);
        }
        let (start, bytes) = (self.bytes.len(), to_bytes(item));
        self.starts.push(start);
        self.bytes.resize(start + bytes.len(), 0);
        self.bytes[start..].copy_from_slice(&bytes);
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// Panics if there is no such item.
    pub fn get(&self, index: usize) -> T {
        let end = self.starts.get(index + 1).copied();
        let bytes = &self.bytes[self.starts[index]..end.unwrap_or(self.bytes.len())];
        from_bytes(bytes).expect("`push` wrote these bytes")
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}
