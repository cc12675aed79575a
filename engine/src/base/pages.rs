//! A zeroed array with pages of its own, which cost nothing until they are touched.

use std::alloc::{Layout, handle_alloc_error};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use memmap2::MmapMut;

use super::memory::{HUGE_PAGE, advised, discard, populate};

#[derive(Debug)]
pub struct Pages<T> {
    map: MmapMut,
    len: usize,
    item: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    pub fn zeroed(len: usize) -> Self {
        let layout = Layout::array::<T>(len).expect("the array fits the address space");
        // Linux aligns a mapping for huge pages if it is a whole number of them.
        let bytes = match layout.size() {
            small @ ..HUGE_PAGE => small,
            large => large.next_multiple_of(HUGE_PAGE),
        };
        let mut map = MmapMut::map_anon(bytes).unwrap_or_else(|_| handle_alloc_error(layout));
        advised(map.as_mut_ptr(), layout.size());
        Self {
            map,
            len,
            item: PhantomData,
        }
    }

    /// Fetches the pages of these items, which would else fault twice if they are read first.
    pub fn populate(&self, items: Range<usize>) {
        let addresses = self[items].as_ptr_range();
        populate(addresses.start.addr()..addresses.end.addr());
    }

    /// Shows the items piece by piece, and frees each piece once it has been seen.
    pub fn drain(mut self, mut visit: impl FnMut(&[T])) {
        let bytes = self.len * size_of::<T>();
        for piece in self.map[..bytes].chunks_mut(HUGE_PAGE) {
            visit(cast_slice(piece));
            discard(piece);
        }
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        cast_slice(&self.map[..self.len * size_of::<T>()])
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        cast_slice_mut(&mut self.map[..self.len * size_of::<T>()])
    }
}
