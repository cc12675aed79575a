//! A vector that can move to disk.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::scratch::{MappedFile, Scratch};
use crate::base::memory::prepare_growth;

/// If the disk fails, the items stay in memory or come back to it, and the scratch says why.
#[derive(Debug)]
pub enum SpillVec<T> {
    Memory(Vec<T>),
    Disk { file: Box<MappedFile>, len: usize },
}

impl<T> Default for SpillVec<T> {
    fn default() -> Self {
        Self::Memory(Vec::new())
    }
}

impl<T: Pod> Clone for SpillVec<T> {
    fn clone(&self) -> Self {
        Self::Memory(self.to_vec())
    }
}

impl<T: Pod> SpillVec<T> {
    pub fn move_to(&mut self, scratch: &Arc<Scratch>) {
        let Self::Memory(items) = self else {
            return;
        };
        match MappedFile::holding(cast_slice(items), scratch.clone()) {
            Ok(file) => {
                *self = Self::Disk {
                    file: Box::new(file),
                    len: items.len(),
                }
            }
            Err(error) => scratch.note_failure(&error),
        }
    }

    pub fn prepare_growth(&self, gained: usize) {
        if let Self::Memory(items) = self {
            prepare_growth(items, gained);
        }
    }

    #[inline]
    pub fn push(&mut self, item: T) {
        match self {
            Self::Memory(items) => items.push(item),
            Self::Disk { len, .. } => {
                let longer = *len + 1;
                self.resize_on_disk(longer, item);
            }
        }
    }

    #[inline]
    pub fn extend(&mut self, more: impl IntoIterator<Item = T>) {
        match self {
            Self::Memory(items) => items.extend(more),
            Self::Disk { .. } => more.into_iter().for_each(|item| self.push(item)),
        }
    }

    #[inline]
    pub fn resize(&mut self, len: usize, item: T) {
        match self {
            Self::Memory(items) => items.resize(len, item),
            Self::Disk { .. } => self.resize_on_disk(len, item),
        }
    }

    fn resize_on_disk(&mut self, new_len: usize, item: T) {
        let Self::Disk { file, len } = self else {
            return;
        };
        let needed = new_len * size_of::<T>();
        if needed > file.bytes.len()
            && let Err(error) = file.grow_to(needed)
        {
            file.scratch.note_failure(&error);
            *self = self.clone();
            return self.resize(new_len, item);
        }
        let old_len = std::mem::replace(len, new_len);
        self[old_len.min(new_len)..].fill(item);
    }
}

impl<T: Pod> Deref for SpillVec<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Self::Memory(items) => items,
            Self::Disk { file, len } => cast_slice(&file.bytes[..len * size_of::<T>()]),
        }
    }
}

impl<T: Pod> DerefMut for SpillVec<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Memory(items) => items,
            Self::Disk { file, len } => cast_slice_mut(&mut file.bytes[..*len * size_of::<T>()]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shelf_on_disk_grows_and_keeps_its_items_through_a_release() {
        let scratch = Arc::new(Scratch::new(std::env::temp_dir()));
        let mut vector = SpillVec::Memory(vec![1_u64, 2]);
        vector.move_to(&scratch);
        vector.extend([3, 4]);
        vector.resize(5_000_000, 7);
        vector[1] = 9;
        scratch.release_pages();
        assert!(matches!(vector, SpillVec::Disk { .. }));
        assert_eq!(
            (&vector[..5], vector.last()),
            (&[1, 9, 3, 4, 7][..], Some(&7))
        );
    }
}
