//! A bump allocator for objects, which can be rewound.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::{Brand, Kind, Value};

const FIRST_BLOCK_WORDS: usize = 1 << 10;
const SMALL_BLOCKS: usize = 3;
const LARGEST_BLOCK_WORDS: usize = 1 << 20;

pub struct Arena<'a> {
    /// Never resized once made, so objects do not move.
    blocks: Vec<Vec<MaybeUninit<u64>>>,
    block: usize,
    start: *mut u64,
    used: usize,
    capacity: usize,
    /// The position of the oldest thing that has been made to point at newer objects.
    oldest_write: usize,
    brand: Brand<'a>,
}

// SAFETY: `start` points into `blocks`, which the arena owns. Handles stay on their thread, and
// the arena does not touch a live object.
unsafe impl Send for Arena<'_> {}

/// A position to rewind to.
pub struct Mark<'a> {
    position: usize,
    outer_oldest_write: usize,
    brand: Brand<'a>,
}

impl<'a> Arena<'a> {
    /// # Safety
    ///
    /// Nothing that it makes may be used after it is dropped.
    pub unsafe fn new() -> Self {
        let mut blocks: Vec<Vec<MaybeUninit<u64>>> = vec![Vec::with_capacity(FIRST_BLOCK_WORDS)];
        Self {
            start: blocks[0].as_mut_ptr().cast(),
            blocks,
            block: 0,
            used: 0,
            capacity: FIRST_BLOCK_WORDS,
            oldest_write: usize::MAX,
            brand: PhantomData,
        }
    }

    #[cfg(test)]
    pub fn scoped<T>(work: impl for<'b> FnOnce(&mut Arena<'b>) -> T) -> T {
        // SAFETY: `work` must do for every lifetime, so no value can leave it.
        work(&mut unsafe { Self::new() })
    }

    #[inline]
    pub fn object(&mut self, kind: Kind, items: &[Value<'a>]) -> Value<'a> {
        self.joined(kind, [], items)
    }

    /// An object whose items are those of `head` and then those of `rest`.
    #[inline]
    pub fn joined<const N: usize>(
        &mut self,
        kind: Kind,
        head: [Value<'a>; N],
        rest: &[Value<'a>],
    ) -> Value<'a> {
        assert!(!kind.has_typed_items());
        // SAFETY: nothing relies on the items of this kind.
        unsafe { self.typed_object(kind, head, rest, 0) }
    }

    /// The same for any kind. The last `mutable` words are not counted among the items.
    ///
    /// # Safety
    ///
    /// The words must be what the kind's typed handle expects, and at least `mutable` many.
    #[inline]
    pub unsafe fn typed_object<const N: usize>(
        &mut self,
        kind: Kind,
        head: [Value<'a>; N],
        rest: &[Value<'a>],
        mutable: usize,
    ) -> Value<'a> {
        let header = Value::header_of(kind, N + rest.len() - mutable);
        // SAFETY: the object has just been written, and the arena keeps it for `'a`.
        unsafe { Value::pointer(kind, self.write(header, head, rest)) }
    }

    /// # Safety
    ///
    /// The arena must never be cleared, rewound or dropped. The items must be permanent, and what
    /// the kind's typed handle expects, if it has one.
    pub(super) unsafe fn permanent_object(&mut self, kind: Kind, items: &[Value<'a>]) -> Value<'a> {
        let header = Value::permanent_header_of(kind, items);
        // SAFETY: the object has just been written, and is never freed.
        unsafe { Value::pointer(kind, self.write(header, [], items)) }
    }

    #[inline]
    fn write<const N: usize>(
        &mut self,
        word: u64,
        head: [Value<'a>; N],
        rest: &[Value<'a>],
    ) -> *mut u64 {
        let len = N + rest.len();
        if self.capacity - self.used <= len {
            self.open_block(len + 1);
        }
        // SAFETY: the block has room for the header and the items, and `rest` lies elsewhere.
        let header = unsafe {
            let header = self.start.add(self.used);
            header.write(word);
            let items = header.add(1).cast::<Value<'a>>();
            items.cast::<[Value<'a>; N]>().write(head);
            items
                .add(N)
                .copy_from_nonoverlapping(rest.as_ptr(), rest.len());
            header
        };
        self.used += len + 1;
        header
    }

    #[inline]
    pub fn integer(&mut self, number: i64) -> Value<'a> {
        Value::small(number).unwrap_or_else(|| self.object(Kind::Integer, &Value::halves(number)))
    }

    #[inline]
    pub fn tuple(&mut self, entries: &[Value<'a>]) -> Value<'a> {
        self.joined(Kind::Function, [Value::TUPLE], entries)
    }

    /// A settled value with all its parts that are not permanent copied here, and their size.
    pub fn copy(&mut self, value: Value<'a>, bytes: &mut usize) -> Value<'a> {
        if value.is_permanent() {
            return value;
        }
        let items: Vec<_> = value
            .items()
            .iter()
            .map(|&item| self.copy(item, bytes))
            .collect();
        *bytes += (items.len() + 1) * size_of::<Value>();
        self.object(value.kind(), &items)
    }

    #[cold]
    fn open_block(&mut self, words: usize) {
        let next = self.block + 1;
        if self
            .blocks
            .get(next)
            .is_none_or(|block| block.capacity() < words)
        {
            let size = (self.capacity * 2).min(LARGEST_BLOCK_WORDS).max(words);
            self.blocks.truncate(next);
            self.blocks.push(Vec::with_capacity(size));
        }
        self.move_to(next << 32);
    }

    /// Later objects have greater positions.
    #[inline]
    pub fn position(&self) -> usize {
        self.block << 32 | self.used
    }

    /// Whether all that it holds fits in the processor's nearer caches.
    #[inline]
    pub fn is_small(&self) -> bool {
        self.block < SMALL_BLOCKS && self.capacity <= FIRST_BLOCK_WORDS << SMALL_BLOCKS
    }

    #[inline]
    fn move_to(&mut self, position: usize) {
        if position >> 32 != self.block {
            self.block = position >> 32;
            self.start = self.blocks[self.block].as_mut_ptr().cast();
            self.capacity = self.blocks[self.block].capacity();
        }
        self.used = position & 0xffff_ffff;
    }

    /// The position of an address in one of the blocks.
    pub(super) fn position_of(&self, address: usize) -> Option<usize> {
        let mut blocks = self.blocks.iter().enumerate().rev();
        blocks.find_map(|(index, block)| {
            let word = address.checked_sub(block.as_ptr().addr())? / size_of::<u64>();
            (word < block.capacity()).then_some(index << 32 | word)
        })
    }

    /// # Safety
    ///
    /// Nothing that the arena has made so far may be used afterwards.
    pub unsafe fn clear(&mut self) {
        // SAFETY: the caller's promise covers everything.
        unsafe { self.free_from(0) };
        self.oldest_write = usize::MAX;
    }

    /// # Safety
    ///
    /// The arena must have been at this position, and nothing made since may be used afterwards.
    #[inline]
    unsafe fn free_from(&mut self, position: usize) {
        // A debug build wipes what it frees, so that a test notices a handle that was kept.
        #[cfg(debug_assertions)]
        for index in position >> 32..=self.block {
            let block = &mut self.blocks[index];
            let first = position.saturating_sub(index << 32);
            let end = if index == self.block {
                self.used
            } else {
                block.capacity()
            };
            for word in first..end {
                let wiped = MaybeUninit::new(Value::header_of(Kind::Marker, 0));
                // SAFETY: the word is within the block, and no longer in use.
                unsafe { block.as_mut_ptr().add(word).write(wiped) };
            }
        }
        self.move_to(position);
    }

    /// Says that the thing at `position` now points at newer objects, which must outlive it.
    #[inline]
    pub fn note_write(&mut self, position: usize) {
        self.oldest_write = self.oldest_write.min(position);
    }

    /// Says that something outside the arena now points into it.
    #[inline]
    pub fn pin(&mut self) {
        self.oldest_write = 0;
    }

    #[inline]
    pub fn mark(&mut self) -> Mark<'a> {
        let outer_oldest_write = std::mem::replace(&mut self.oldest_write, usize::MAX);
        Mark {
            position: self.position(),
            outer_oldest_write,
            brand: PhantomData,
        }
    }

    /// Ends a mark, and frees what was made since unless something older points at it.
    ///
    /// # Safety
    ///
    /// The mark must be this arena's, and every later one must have been ended or followed by a
    /// [`Arena::pin`]. What was made since may be used afterwards only if the place that holds it
    /// has been reported to [`Arena::note_write`] or [`Arena::pin`].
    #[inline]
    pub unsafe fn rewind(&mut self, mark: Mark<'a>) {
        if self.oldest_write > mark.position {
            // SAFETY: nothing older has been reported, so by the caller's promise all is unused.
            unsafe { self.free_from(mark.position) };
        }
        self.keep(mark);
    }

    /// Ends a mark and frees nothing.
    #[inline]
    pub fn keep(&mut self, mark: Mark<'a>) {
        self.note_write(mark.outer_oldest_write);
    }
}
