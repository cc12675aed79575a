//! The files that this process reads, so that it can refuse to write over them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static INPUTS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn lock() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For a file that is read later, or not through `read_text`.
pub fn note_input(path: &Path) {
    lock().insert(path.to_owned());
}

pub fn inputs() -> Vec<PathBuf> {
    lock().iter().cloned().collect()
}
