//! A hash table from a state's tag to its number. The states live elsewhere.
//!
//! A tag is 32 bits of the state's hash. It also fixes the home bucket, so the table grows without
//! looking at a state. A bucket is one cache line, and is searched without a branch.

use wide::u32x8;

use super::memory::prefetch;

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
        emptiest: 48,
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

#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
struct Bucket {
    tags: [u32; LANES],
    numbers: [u32; LANES],
}

impl Bucket {
    /// A bit for each lane with this tag.
    #[inline(always)]
    fn lanes_with(&self, tag: u32) -> u32 {
        u32x8::from_array(self.tags)
            .simd_eq(u32x8::splat(tag))
            .to_bitmask()
    }
}

#[derive(Debug)]
pub struct Table {
    buckets: Vec<Bucket>,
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
            buckets: vec![Bucket::default()],
            len: 0,
        }
    }
}

impl Table {
    #[inline(always)]
    fn home(&self, tag: u32) -> usize {
        ((u64::from(tag) * self.buckets.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    pub fn prefetch(&self, tag: u32) {
        prefetch(&self.buckets, self.home(tag));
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
        let larger = vec![Bucket::default(); bytes / size_of::<Bucket>()];
        self.len = 0;
        for bucket in std::mem::replace(&mut self.buckets, larger) {
            let entries = bucket.tags.into_iter().zip(bucket.numbers);
            for (tag, number) in entries.take_while(|&(tag, _)| tag != EMPTY) {
                if let Probe::Vacant(position) = self.probe(tag, |_| false) {
                    self.insert(position, tag, number);
                }
            }
        }
    }
}
