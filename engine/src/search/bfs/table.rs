//! A hash table from a state's tag to its number. The states live elsewhere.
//!
//! A tag is 32 bits of the state's hash. It also fixes the home bucket, so the table grows without
//! looking at a state. A bucket is one cache line, and is searched without a branch.

use bytemuck::{Pod, Zeroable};
use wide::{CmpEq, i32x8};

use crate::base::memory::prefetch;
use crate::base::pages::Pages;

const LANES: usize = 8;
const EMPTY: u32 = 0;

/// A table grows when it is `fullest`, in percent, until it is `emptiest`.
#[derive(Clone, Copy)]
pub struct Load {
    fullest: usize,
    emptiest: usize,
}

impl Load {
    pub const FAST: Self = Self {
        fullest: 80,
        emptiest: 52,
    };
    pub const FRUGAL: Self = Self {
        fullest: 90,
        emptiest: 75,
    };
}

#[inline]
pub fn tag_of(hash: u64) -> u32 {
    (hash >> 32) as u32 | 1
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
struct Bucket {
    tags: [u32; LANES],
    numbers: [u32; LANES],
}

impl Bucket {
    /// A bit for each lane with this tag.
    #[inline(always)]
    fn lanes_with(&self, tag: u32) -> u32 {
        let tags: i32x8 = bytemuck::cast(self.tags);
        let equal = tags.cmp_eq(i32x8::splat(tag.cast_signed()));
        equal.move_mask().cast_unsigned()
    }
}

#[derive(Debug)]
pub struct Table {
    buckets: Pages<Bucket>,
    len: usize,
}

/// A bucket's index times [`LANES`], plus a lane.
pub type Position = usize;

pub enum Probe {
    Found(u32),
    Vacant(Position),
}

impl Default for Table {
    fn default() -> Self {
        Self {
            buckets: Pages::zeroed(1),
            len: 0,
        }
    }
}

/// A table that is only read, with its buckets at hand.
#[derive(Clone, Copy)]
pub struct View<'a> {
    buckets: &'a [Bucket],
}

impl View<'_> {
    #[inline(always)]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, tag: u32) {
        prefetch(self.buckets, self.home(tag));
    }

    /// The number that a probe will most likely find, or zero.
    #[inline(always)]
    pub fn guess(&self, tag: u32) -> u32 {
        let bucket = &self.buckets[self.home(tag)];
        let lanes = bucket.lanes_with(tag);
        let number = bucket.numbers[lanes.trailing_zeros() as usize % LANES];
        std::hint::select_unpredictable(lanes == 0, 0, number)
    }

    /// Finds the first number with this tag that `is_match` accepts.
    #[inline(always)]
    pub fn probe(&self, tag: u32, mut is_match: impl FnMut(u32) -> bool) -> Probe {
        let mut index = self.home(tag);
        loop {
            let bucket = &self.buckets[index];
            let mut lanes = bucket.lanes_with(tag);
            while lanes != 0 {
                let number = bucket.numbers[lanes.trailing_zeros() as usize % LANES];
                if is_match(number) {
                    return Probe::Found(number);
                }
                lanes &= lanes - 1;
            }
            if let vacant @ 1.. = bucket.lanes_with(EMPTY) {
                return Probe::Vacant(index * LANES + vacant.trailing_zeros() as usize);
            }
            index += 1;
            if index == self.buckets.len() {
                index = 0;
            }
        }
    }
}

impl Table {
    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let buckets = &self.buckets[..];
        View { buckets }
    }

    /// Fills a vacant position. Room must have been made by [`Table::reserve`].
    #[inline(always)]
    pub fn insert(&mut self, position: Position, tag: u32, number: u32) {
        self.buckets[position / LANES].tags[position % LANES] = tag;
        self.renumber(position, number);
        self.len += 1;
    }

    #[inline(always)]
    pub fn renumber(&mut self, position: Position, number: u32) {
        self.buckets[position / LANES].numbers[position % LANES] = number;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The size of the table that [`Table::reserve`] would replace this one with.
    pub fn bytes_to_reserve(&self, entries: usize, load: Load) -> Option<usize> {
        let needed = entries * 100;
        let buckets = needed.div_ceil(LANES * load.emptiest);
        (needed > self.buckets.len() * LANES * load.fullest)
            .then_some(buckets * size_of::<Bucket>())
    }

    /// Makes room for this many entries in all. Positions stay valid until the next call.
    pub fn reserve(&mut self, entries: usize, load: Load) {
        let Some(bytes) = self.bytes_to_reserve(entries, load) else {
            return;
        };
        let larger = Pages::zeroed(bytes / size_of::<Bucket>());
        let smaller = std::mem::replace(&mut self.buckets, larger);
        // Both tables are roughly in the order of the tags, so one fills as the other is freed.
        let (total, mut moved, mut populated) = (smaller.len(), 0, 0);
        smaller.drain(|piece| {
            moved += piece.len();
            let reached = moved * self.buckets.len() / total;
            self.buckets.populate(populated..reached);
            populated = reached;
            take_over(&mut self.buckets, piece);
        });
    }
}

fn take_over(buckets: &mut [Bucket], others: &[Bucket]) {
    for other in others {
        let entries = other.tags.into_iter().zip(other.numbers);
        for (tag, number) in entries.take(other.lanes_with(EMPTY).trailing_zeros() as usize) {
            if let Probe::Vacant(position) = (View { buckets }).probe(tag, |_| false) {
                let bucket = &mut buckets[position / LANES];
                bucket.tags[position % LANES] = tag;
                bucket.numbers[position % LANES] = number;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::words::hash_state;

    #[test]
    fn a_table_of_many_huge_pages_keeps_its_entries_as_it_grows() {
        let tag = |number: u32| tag_of(hash_state(&[number.into()]));
        let mut table = Table::default();
        for number in 0..1_500_000 {
            table.reserve(table.len() + 1, Load::FAST);
            if let Probe::Vacant(position) = table.view().probe(tag(number), |_| false) {
                table.insert(position, tag(number), number);
            }
        }
        assert_eq!(table.len(), 1_500_000);
        for number in 0..1_500_000 {
            let probe = table.view().probe(tag(number), |found| found == number);
            assert!(matches!(probe, Probe::Found(_)), "{number} is lost");
        }
    }
}
