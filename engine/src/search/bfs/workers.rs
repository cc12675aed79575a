//! A model's workers: one for each thread of the pool, made when it is first needed.

use std::sync::{Mutex, PoisonError};

use crate::model::Model;
use crate::model::portable::Portable;

pub(crate) struct Workers<'a, M: Model> {
    model: &'a M,
    by_thread: Vec<Mutex<Option<M::Worker>>>,
}

impl<'a, M: Model> Workers<'a, M> {
    pub fn new(model: &'a M) -> Self {
        let threads = 0..rayon::current_num_threads();
        let by_thread = threads.map(|_| Mutex::new(None)).collect();
        Self { model, by_thread }
    }

    pub fn len(&self) -> usize {
        self.by_thread.len()
    }

    pub fn with_own<T>(&self, work: impl FnOnce(&mut M::Worker) -> T) -> T {
        let own = &self.by_thread[rayon::current_thread_index().unwrap_or(0)];
        let mut worker = own.lock().unwrap_or_else(PoisonError::into_inner);
        work(worker.get_or_insert_with(|| self.model.worker()))
    }

    /// Makes them hand in what they have counted.
    pub fn flush(&mut self) {
        self.by_thread.fill_with(|| Mutex::new(None));
    }
}

impl<M: Portable> Workers<'_, M> {
    /// The model's metadata, which it also keeps.
    pub fn copy_metadata(&mut self, level: u32) -> Vec<u8> {
        self.flush();
        let metadata = self.model.take_metadata();
        let kept = self.model.add_metadata(&metadata, level);
        kept.expect("a model can read its own metadata");
        metadata
    }
}
