//! Deduplicates the share of a batch whose hashes fall to one owner, so it needs no lock.

use std::hint::select_unpredictable;

use super::chunk::{Candidate, ShardBatch};
use super::records::Records;
use super::table::{Position, Probe, Table};
use crate::base::memory::prefetch;
use crate::base::words::{Word, check_bits, same_state, with_width};

/// Candidates are taken this many at a time. Their buckets are fetched two runs ahead, and the
/// states that they may equal one run ahead.
const RUN: usize = 16;

/// What tells apart the states that have one tag.
#[derive(Clone, Copy)]
pub enum Discriminator<'a> {
    Keys,
    /// The check bits of each state's key.
    Checks(&'a [u32]),
    /// The same, but held by the table in place of the states' numbers, which nobody needs.
    ChecksInTable,
}

/// A state seen for the first time in this batch.
#[derive(Clone, Copy)]
pub struct Fresh {
    pub chunk: u32,
    pub ordinal: u32,
    position: Position,
}

/// Until the batch is numbered, the n-th fresh state goes by the store's length plus n.
#[derive(Default)]
#[repr(align(128))]
pub struct Shard {
    pub table: Table,
    pub fresh: Vec<Fresh>,
    /// Their keys, as wide as the store's.
    fresh_keys: Vec<Word>,
    /// The number of every candidate of the batch, if edges are kept.
    numbers: Vec<u32>,
    /// For each chunk and for the end, the lengths of `fresh` and `numbers` before it.
    starts: Vec<(usize, usize)>,
    final_numbers: Vec<u32>,
}

impl Shard {
    /// The state's number, if the table holds numbers, and otherwise just something.
    pub fn find(
        &self,
        candidate: Candidate<'_>,
        keys: &Records,
        evidence: Discriminator<'_>,
    ) -> Option<u32> {
        let is_match = |number| match evidence {
            Discriminator::Keys => same_state(keys.get(number as usize), candidate.key),
            Discriminator::Checks(checks) => checks[number as usize] == check_bits(candidate.key),
            Discriminator::ChecksInTable => number == check_bits(candidate.key),
        };
        match self.table.view().probe(candidate.tag, is_match) {
            Probe::Found(number) => Some(number),
            Probe::Vacant(_) => None,
        }
    }

    /// The batches' keys must be as wide as the store's, and the table must have room for them.
    pub fn deduplicate<'a>(
        &mut self,
        batches: impl Iterator<Item = &'a ShardBatch>,
        keys: &Records,
        evidence: Discriminator<'_>,
        keeps_numbers: bool,
    ) {
        self.fresh.clear();
        self.fresh_keys.clear();
        self.numbers.clear();
        self.starts.clear();
        self.starts.push((0, 0));
        for batch in (0..).zip(batches) {
            match evidence {
                Discriminator::Keys => with_width(
                    keys.stride(),
                    #[inline(always)]
                    |width| self.take_in(batch, (keys, width), keeps_numbers),
                ),
                Discriminator::Checks(checks) => {
                    self.take_in_fingerprints(batch, Some(checks), keeps_numbers)
                }
                Discriminator::ChecksInTable => self.take_in_fingerprints(batch, None, false),
            }
            self.starts.push((self.fresh.len(), self.numbers.len()));
        }
    }

    /// The fresh states that a chunk found, with their keys.
    #[inline]
    pub fn fresh_in(&self, chunk: usize, width: usize) -> impl Iterator<Item = (&Fresh, &[Word])> {
        let range = self.starts[chunk].0..self.starts[chunk + 1].0;
        range.map(move |nth| (&self.fresh[nth], &self.fresh_keys[nth * width..][..width]))
    }

    /// The numbers of the candidates from a chunk on.
    pub fn numbers_from(&self, chunk: usize) -> &[u32] {
        &self.numbers[self.starts[chunk].1..]
    }

    #[inline(always)]
    fn take_in<'a>(
        &mut self,
        (chunk, batch): (u32, &'a ShardBatch),
        (keys, width): (&Records, usize),
        keeps_numbers: bool,
    ) {
        let (known, stored) = (keys.len(), keys.words());
        let runs = batch.words.chunks(RUN * (1 + width));
        let candidates = |run: &'a [Word]| run.chunks_exact(1 + width).map(Candidate::of);
        let (mut fetched, mut guessed): (&[Word], &[Word]) = (&[], &[]);
        let mut guesses = [0; RUN];
        for run in runs.chain([&[][..]; 2]) {
            let (table, mut numbers) = (self.table.view(), guesses);
            for (guess, candidate) in guesses.iter_mut().zip(candidates(fetched)) {
                *guess = table.guess(candidate.tag);
                prefetch(stored, *guess as usize * width);
            }
            candidates(run).for_each(|candidate| table.prefetch(candidate.tag));
            let has_key = |fresh_keys: &[Word], number: u32, key: &[Word]| {
                let number = number as usize;
                let among_fresh = (fresh_keys, number.wrapping_sub(known));
                let (words, nth) =
                    select_unpredictable(number < known, (stored, number), among_fresh);
                let own = words.get(nth * width..(nth + 1) * width);
                own.is_some_and(|own| same_state(&own[..width], &key[..width]))
            };
            // Most guesses are right, but the processor cannot foresee which.
            let mut wrong = 0_u32;
            for (nth, (&number, candidate)) in numbers.iter().zip(candidates(guessed)).enumerate() {
                wrong |= u32::from(!has_key(&self.fresh_keys, number, candidate.key)) << nth;
            }
            while wrong != 0 {
                let nth = wrong.trailing_zeros() as usize;
                wrong &= wrong - 1;
                let candidate = Candidate::of(&guessed[nth * (1 + width)..][..1 + width]);
                let is_match = |number| has_key(&self.fresh_keys, number, candidate.key);
                numbers[nth] = match self.table.view().probe(candidate.tag, is_match) {
                    Probe::Found(number) => number,
                    Probe::Vacant(position) => {
                        let number = (known + self.fresh.len()) as u32;
                        self.add_fresh(chunk, candidate, position, number)
                    }
                };
            }
            if keeps_numbers {
                (self.numbers).extend_from_slice(&numbers[..candidates(guessed).len()]);
            }
            (fetched, guessed) = (run, fetched);
        }
    }

    fn take_in_fingerprints(
        &mut self,
        (chunk, batch): (u32, &ShardBatch),
        checks: Option<&[u32]>,
        keeps_numbers: bool,
    ) {
        let (width, mut later) = (batch.key_width, batch.iter().skip(2 * RUN));
        for candidate @ Candidate { tag, key, .. } in batch.iter() {
            if let Some(later) = later.next() {
                self.table.view().prefetch(later.tag);
            }
            let check = check_bits(key);
            let check_of = |lane: u32| {
                let Some(checks) = checks else {
                    return lane;
                };
                let of_fresh = |nth: usize| check_bits(&self.fresh_keys[nth * width..][..width]);
                let nth_fresh = (lane as usize).checked_sub(checks.len());
                nth_fresh.map_or_else(|| checks[lane as usize], of_fresh)
            };
            let lane = match self.table.view().probe(tag, |lane| check_of(lane) == check) {
                Probe::Found(lane) => lane,
                Probe::Vacant(position) => {
                    let lane =
                        checks.map_or(check, |known| (known.len() + self.fresh.len()) as u32);
                    self.add_fresh(chunk, candidate, position, lane)
                }
            };
            self.numbers.extend(keeps_numbers.then_some(lane));
        }
    }

    /// Returns `lane`, which is what the table now holds for the state.
    #[inline(always)]
    fn add_fresh(
        &mut self,
        chunk: u32,
        candidate: Candidate,
        position: Position,
        lane: u32,
    ) -> u32 {
        self.table.insert(position, candidate.tag, lane);
        self.fresh.push(Fresh {
            chunk,
            ordinal: candidate.ordinal,
            position,
        });
        self.fresh_keys.extend_from_slice(candidate.key);
        lane
    }

    /// Replaces the provisional numbers, which start at `known`.
    pub fn renumber(&mut self, known: u32, number_of: impl Fn(&Fresh) -> u32) {
        self.final_numbers.clear();
        for fresh in &self.fresh {
            let number = number_of(fresh);
            self.table.renumber(fresh.position, number);
            self.final_numbers.push(number);
        }
        for number in &mut self.numbers {
            let replacement = self.final_numbers.get(number.wrapping_sub(known) as usize);
            *number = *replacement.unwrap_or(number);
        }
    }
}
