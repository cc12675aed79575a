//! Steps on their way between processes, and their merging into the order of one worker.

use std::hint::select_unpredictable;

use super::source::Source;
use crate::base::words::{Word, hash_state};
use crate::model::atoms::AtomSet;
use crate::model::{ActionId, Step};
use crate::search::bfs::Chunk;

const OFFSET_BITS: u32 = 20;
const ORDINAL_BITS: u32 = 24;
pub const MAX_ROUND_STATES: u64 = 1 << OFFSET_BITS;
pub const MAX_STEPS_OF_A_STATE: usize = 1 << ORDINAL_BITS;

/// The process that has the state with this key. Checkpoints depend on it.
#[inline(always)]
pub fn owner_of(key: &[Word], processes: usize) -> usize {
    // The store has taken the lowest byte of the hash, and its upper half.
    ((u64::from(hash_state(key) as u32 >> 8) * processes as u64) >> 24) as usize
}

/// Which step of which source. The order of headers is the order in which one worker meets steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Header(pub Word);

impl Header {
    /// Comes after all others.
    const NONE: Self = Self(Word::MAX);

    #[inline(always)]
    pub fn new(source: &Source, ordinal: u32) -> Self {
        let step = Word::from(source.offset) << ORDINAL_BITS | Word::from(ordinal);
        Self(step << OFFSET_BITS | Word::from(source.own_offset))
    }

    #[inline(always)]
    pub fn offset(self) -> u32 {
        (self.0 >> (ORDINAL_BITS + OFFSET_BITS)) as u32
    }

    pub fn ordinal(self) -> u32 {
        (self.0 >> OFFSET_BITS) as u32 % (1 << ORDINAL_BITS)
    }

    pub fn own_offset(self) -> u32 {
        self.0 as u32 % (1 << OFFSET_BITS)
    }
}

/// Reads a packet: the widths of a key and of a target, and then a header, a key and a target for
/// each step. A target of no width is its key.
pub struct Packet<'a> {
    key_width: usize,
    step_width: usize,
    rest: &'a [Word],
}

impl<'a> Packet<'a> {
    pub fn start([key_width, target_width]: [usize; 2], steps: usize) -> Vec<Word> {
        let mut words = Vec::with_capacity(2 + steps * (1 + key_width + target_width));
        words.extend([key_width as Word, target_width as Word]);
        words
    }

    pub fn open(words: &'a [Word]) -> Self {
        Self {
            key_width: words[0] as usize,
            step_width: 1 + (words[0] + words[1]) as usize,
            rest: &words[2..],
        }
    }

    #[inline(always)]
    fn next_header(&self) -> Header {
        self.rest.first().map_or(Header::NONE, |&word| Header(word))
    }
}

impl<'a> Iterator for Packet<'a> {
    /// A header, a key, and a target if that is another thing.
    type Item = (Header, &'a [Word], &'a [Word]);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let step;
        (step, self.rest) = self.rest.split_at_checked(self.step_width)?;
        let (key, target) = step[1..].split_at(self.key_width);
        Some((Header(step[0]), key, target))
    }
}

/// Where each step of a chunk came from.
#[derive(Default)]
#[repr(align(128))]
pub struct StepOrigins {
    pub headers: Vec<Header>,
    pub senders: Vec<u8>,
}

impl StepOrigins {
    /// Fills an empty chunk from one packet of each process, with the steps from before `end`.
    pub fn merge(&mut self, mut packets: Vec<Packet<'_>>, end: u32, chunk: &mut Chunk) {
        self.headers.clear();
        self.senders.clear();
        let atoms = AtomSet::new();
        // Whose step is next cannot be foreseen, so it is chosen without a branch.
        let mut heads = Vec::from_iter(packets.iter().map(Packet::next_header));
        loop {
            let earlier = |best: (Header, usize), other: (Header, usize)| {
                select_unpredictable(other.0 < best.0, other, best)
            };
            let (header, sender) = heads
                .iter()
                .copied()
                .zip(0..)
                .fold((Header::NONE, 0), earlier);
            let packet = &mut packets[sender];
            let Some((_, key, target)) = packet.next().filter(|_| header.offset() < end) else {
                return;
            };
            heads[sender] = packet.next_header();
            self.headers.push(header);
            self.senders.push(sender as u8);
            chunk.push(Step {
                target: if target.is_empty() { key } else { target },
                key: (!target.is_empty()).then_some(key),
                action: ActionId::default(),
                atoms: &atoms,
            });
        }
    }
}
