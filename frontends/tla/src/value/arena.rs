//! A bump allocator for objects, which can be rewound.

use std::mem::MaybeUninit;

use super::{Kind, Value};

const FIRST_BLOCK_WORDS: usize = 1 << 10;
const LARGEST_BLOCK_WORDS: usize = 1 << 20;

pub struct Arena {
    /// Never resized once made, so objects do not move.
    blocks: Vec<Vec<MaybeUninit<Value>>>,
    block: usize,
    start: *mut Value,
    used: usize,
    capacity: usize,
    /// The position of the oldest thing that has been made to point at newer objects.
    oldest_write: usize,
}

// SAFETY: `start` points into `blocks`, which the arena owns.
unsafe impl Send for Arena {}

/// A position to rewind to.
#[derive(Clone, Copy)]
pub struct Mark {
    position: usize,
    outer_oldest_write: usize,
}

impl Arena {
    pub fn new() -> Self {
        let mut blocks = vec![Vec::with_capacity(FIRST_BLOCK_WORDS)];
        let (start, capacity) = (blocks[0].as_mut_ptr() as *mut Value, FIRST_BLOCK_WORDS);
        Self {
            blocks,
            block: 0,
            start,
            used: 0,
            capacity,
            oldest_write: usize::MAX,
        }
    }

    #[inline]
    pub fn object(&mut self, kind: Kind, items: &[Value]) -> Value {
        self.joined(kind, [], items)
    }

    /// An object whose items are those of `head` and then those of `rest`.
    #[inline]
    pub fn joined<const N: usize>(
        &mut self,
        kind: Kind,
        head: [Value; N],
        rest: &[Value],
    ) -> Value {
        let header = Value::header_of(kind, N + rest.len());
        Value::pointer(kind, self.write(header, head, rest))
    }

    /// Only for an arena that is never cleared, rewound or dropped.
    pub(super) fn permanent_object(&mut self, kind: Kind, items: &[Value]) -> Value {
        let header = Value::permanent_header_of(kind, items);
        Value::pointer(kind, self.write(header, [], items))
    }

    #[inline]
    fn write<const N: usize>(
        &mut self,
        word: Value,
        head: [Value; N],
        rest: &[Value],
    ) -> *mut Value {
        let len = N + rest.len();
        if self.capacity - self.used <= len {
            self.open_block(len + 1);
        }
        // SAFETY: the block has room for the header and the items, and `rest` lies elsewhere.
        let header = unsafe {
            let header = self.start.add(self.used);
            header.write(word);
            header.add(1).cast::<[Value; N]>().write(head);
            header
                .add(1 + N)
                .copy_from_nonoverlapping(rest.as_ptr(), rest.len());
            header
        };
        self.used += len + 1;
        header
    }

    #[inline]
    pub fn integer(&mut self, number: i64) -> Value {
        Value::small(number).unwrap_or_else(|| self.object(Kind::Integer, &Value::halves(number)))
    }

    #[inline]
    pub fn tuple(&mut self, entries: &[Value]) -> Value {
        self.joined(Kind::Function, [Value::TUPLE], entries)
    }

    /// A settled value with all its parts that are not permanent copied here, and their size.
    pub fn copy(&mut self, value: Value, bytes: &mut usize) -> Value {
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

    #[inline]
    fn move_to(&mut self, position: usize) {
        if position >> 32 != self.block {
            self.block = position >> 32;
            self.start = self.blocks[self.block].as_mut_ptr().cast();
            self.capacity = self.blocks[self.block].capacity();
        }
        self.used = position & 0xffff_ffff;
    }

    pub fn clear(&mut self) {
        self.move_to(0);
        self.oldest_write = usize::MAX;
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
    pub fn mark(&mut self) -> Mark {
        let outer_oldest_write = std::mem::replace(&mut self.oldest_write, usize::MAX);
        Mark {
            position: self.position(),
            outer_oldest_write,
        }
    }

    /// Ends a mark, and frees what was made since unless something older points at it.
    #[inline]
    pub fn rewind(&mut self, mark: Mark) {
        if self.oldest_write > mark.position {
            self.move_to(mark.position);
        }
        self.keep(mark);
    }

    /// Ends a mark and frees nothing.
    #[inline]
    pub fn keep(&mut self, mark: Mark) {
        self.note_write(mark.outer_oldest_write);
    }
}
