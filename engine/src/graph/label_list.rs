//! A list of labels, each in as few bytes as the largest needs. Most graphs have few labels.

use std::sync::Arc;

use super::LabelId;
use crate::base::budget::{Scratch, SpillVec};

#[derive(Clone, Debug)]
pub struct LabelList {
    bytes: SpillVec<u8>,
    /// 1, 2 or 4.
    width: usize,
}

impl Default for LabelList {
    fn default() -> Self {
        let bytes = SpillVec::default();
        Self { bytes, width: 1 }
    }
}

/// Consecutive labels of a list, to be read (`&[u8]`) or written (`&mut [u8]`).
#[derive(Clone, Copy)]
pub struct LabelRun<B> {
    bytes: B,
    width: usize,
}

impl<B: AsRef<[u8]>> LabelRun<B> {
    #[inline(always)]
    pub fn get(&self, index: usize) -> LabelId {
        let bytes = self.bytes.as_ref();
        LabelId(match self.width {
            1 => bytes[index].into(),
            2 => u16::from_le_bytes(bytes.as_chunks().0[index]).into(),
            _ => u32::from_le_bytes(bytes.as_chunks().0[index]),
        })
    }
}

impl LabelRun<&mut [u8]> {
    /// The list must have been made to fit the label.
    #[inline(always)]
    pub fn set(&mut self, index: usize, LabelId(label): LabelId) {
        debug_assert!(width_for(label) <= self.width);
        match self.width {
            1 => self.bytes[index] = label as u8,
            2 => self.bytes.as_chunks_mut().0[index] = (label as u16).to_le_bytes(),
            _ => self.bytes.as_chunks_mut().0[index] = label.to_le_bytes(),
        }
    }

    /// Takes the first labels away.
    pub fn split_off(&mut self, count: usize) -> Option<Self> {
        let bytes = self.bytes.split_off_mut(..count * self.width)?;
        Some(Self { bytes, ..*self })
    }
}

fn width_for(label: u32) -> usize {
    match label {
        ..0x100 => 1,
        0x100..0x1_0000 => 2,
        _ => 4,
    }
}

impl LabelList {
    #[inline(always)]
    pub fn all(&self) -> LabelRun<&[u8]> {
        let (bytes, width) = (&self.bytes[..], self.width);
        LabelRun { bytes, width }
    }

    pub fn push(&mut self, label: LabelId) {
        self.grow(1, label).set(0, label);
    }

    /// Adds labels that are yet to be set, to none above `largest`.
    pub fn grow(&mut self, count: usize, largest: LabelId) -> LabelRun<&mut [u8]> {
        if width_for(largest.0) > self.width {
            self.widen(width_for(largest.0));
        }
        let (start, width) = (self.bytes.len(), self.width);
        self.bytes.resize(start + count * width, 0);
        let bytes = &mut self.bytes[start..];
        LabelRun { bytes, width }
    }

    #[cold]
    fn widen(&mut self, width: usize) {
        let (count, old_width) = (self.bytes.len() / self.width, self.width);
        self.bytes.resize(count * width, 0);
        let bytes = &mut self.bytes[..];
        for index in (0..count).rev() {
            let label = LabelRun {
                bytes: &*bytes,
                width: old_width,
            }
            .get(index);
            LabelRun {
                bytes: &mut *bytes,
                width,
            }
            .set(index, label);
        }
        self.width = width;
    }

    pub fn move_to(&mut self, scratch: &Arc<Scratch>) {
        self.bytes.move_to(scratch);
    }

    pub fn prepare_growth(&self, gained: usize) {
        self.bytes.prepare_growth(gained * self.width);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_larger_label_leaves_the_earlier_ones_as_they_are() {
        let labels = [7, 255, 256, 3, 65_535, 65_536, 1, u32::MAX].map(LabelId);
        let mut list = LabelList::default();
        for (count, &label) in (1..).zip(&labels) {
            list.push(label);
            let held = Vec::from_iter((0..count).map(|index| list.all().get(index)));
            assert_eq!(held, labels[..count]);
        }
    }
}
