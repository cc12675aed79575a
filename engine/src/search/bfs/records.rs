//! Word slices stored side by side, each padded with zeros to the length of the longest.

use std::ops::Range;
use std::sync::Arc;

use crate::base::budget::{Scratch, SpillVec};
use crate::base::words::{Word, copy_padded, trimmed};
use crate::model::batch::States;

const SPARE_RECORDS: usize = 32;

#[derive(Debug)]
pub struct Records {
    /// May go on past the last record.
    words: SpillVec<Word>,
    stride: usize,
    len: usize,
}

impl Default for Records {
    fn default() -> Self {
        Self {
            words: SpillVec::default(),
            stride: 1,
            len: 0,
        }
    }
}

impl Records {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline]
    pub fn words(&self) -> &[Word] {
        &self.words[..self.len * self.stride]
    }

    #[inline]
    pub fn states(&self, range: Range<usize>) -> States<'_> {
        let width = self.stride;
        let words = &self.words[range.start * width..range.end * width];
        States { words, width }
    }

    pub fn move_to(&mut self, scratch: &Arc<Scratch>) {
        self.words.move_to(scratch);
    }

    pub fn prepare_growth(&self, gained: usize) {
        self.words.prepare_growth(gained * self.stride);
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[Word] {
        &self.words[index * self.stride..(index + 1) * self.stride]
    }

    #[inline(always)]
    pub fn push(&mut self, record: &[Word]) {
        self.fit_record(record);
        let start = self.len * self.stride;
        if self.words.len() < start + self.stride {
            self.words.resize(start + SPARE_RECORDS * self.stride, 0);
        }
        copy_padded(&mut self.words[start..][..self.stride], record);
        self.len += 1;
    }

    pub fn set(&mut self, index: usize, record: &[Word]) {
        self.fit_record(record);
        copy_padded(
            &mut self.words[index * self.stride..][..self.stride],
            record,
        );
    }

    /// Appends records, and returns their words to be filled.
    pub fn grow(&mut self, count: usize) -> &mut [Word] {
        let start = self.len * self.stride;
        self.len += count;
        self.words.resize(self.len * self.stride, 0);
        &mut self.words[start..]
    }

    #[inline(always)]
    fn fit_record(&mut self, record: &[Word]) {
        if record.len() > self.stride {
            self.fit(trimmed(record).len());
        }
    }

    #[inline]
    pub fn fit(&mut self, length: usize) {
        if length > self.stride {
            self.widen(length);
        }
    }

    #[cold]
    fn widen(&mut self, stride: usize) {
        let old = self.stride;
        self.words.resize(self.len * stride, 0);
        for index in (0..self.len).rev() {
            self.words
                .copy_within(index * old..(index + 1) * old, index * stride);
            self.words[index * stride + old..(index + 1) * stride].fill(0);
        }
        self.stride = stride;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_record_pads_the_earlier_ones() {
        let mut records = Records::default();
        records.push(&[1]);
        records.push(&[2, 3, 0, 0]);
        records.grow(1).copy_from_slice(&[4, 5]);
        records.fit(3);
        let all: Vec<_> = (0..records.len()).map(|index| records.get(index)).collect();
        assert_eq!(all, [[1, 0, 0], [2, 3, 0], [4, 5, 0]]);
    }
}
