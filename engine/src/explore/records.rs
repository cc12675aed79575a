//! Word slices stored side by side, each padded with zeros to the length of the longest.

use crate::model::Word;

#[derive(Debug)]
pub struct Records {
    words: Vec<Word>,
    stride: usize,
    len: usize,
}

impl Default for Records {
    fn default() -> Self {
        Self {
            words: Vec::new(),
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

    pub fn clear(&mut self) {
        self.words.clear();
        self.len = 0;
    }

    #[inline]
    pub fn get(&self, index: usize) -> &[Word] {
        &self.words[index * self.stride..(index + 1) * self.stride]
    }

    /// Appends one record: the words of `head`, then those of `rest`.
    #[inline]
    pub fn push<const N: usize>(&mut self, head: [Word; N], rest: &[Word]) {
        self.fit(N + rest.len());
        self.words.extend(head);
        // Records are a few words long, so a loop beats a call to memcpy.
        let padded = (0..self.stride - N).map(|index| rest.get(index).copied().unwrap_or(0));
        self.words.extend(padded);
        self.len += 1;
    }

    /// Appends records of zeros, to be filled by [`Records::set`].
    pub fn grow(&mut self, count: usize) {
        self.len += count;
        self.words.resize(self.len * self.stride, 0);
    }

    #[inline]
    pub fn set(&mut self, index: usize, record: &[Word]) {
        self.fit(record.len());
        self.words[index * self.stride..][..record.len()].copy_from_slice(record);
    }

    #[inline]
    fn fit(&mut self, length: usize) {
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

/// Whether two slices are the same state, which they can be at different lengths.
#[inline]
pub fn same_state(left: &[Word], right: &[Word]) -> bool {
    let common = left.len().min(right.len());
    let difference = left
        .iter()
        .zip(right)
        .fold(0, |bits, (a, b)| bits | (a ^ b));
    difference == 0
        && left[common..]
            .iter()
            .chain(&right[common..])
            .all(|&word| word == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_longer_record_pads_the_earlier_ones() {
        let mut records = Records::default();
        records.push([], &[1]);
        records.push([2], &[3]);
        records.grow(1);
        records.set(2, &[4, 5, 6]);
        let all: Vec<_> = (0..records.len()).map(|index| records.get(index)).collect();
        assert_eq!(all, [[1, 0, 0], [2, 3, 0], [4, 5, 6]]);
    }

    #[test]
    fn only_trailing_zeros_are_ignored() {
        assert!(same_state(&[7, 0, 0], &[7]));
        assert!(!same_state(&[7], &[7, 0, 1]));
        assert!(!same_state(&[0, 7], &[7]));
    }
}
