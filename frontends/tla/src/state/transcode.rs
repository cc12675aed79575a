//! Rewrites states from one layout into another of the same shape.

use std::sync::Arc;

use indexmap::IndexSet;
use lasso_engine::base::words::{Word, copy_padded};
use rustc_hash::FxBuildHasher;

use super::content::Content;
use super::packing::Admission;
use super::{Form, Layout, Need, Packing, Part, Slot, word_at};
use crate::value::{Kind, Permanent, Pool};

const UNKNOWN: u32 = u32::MAX;

/// A layout with a snapshot of its packing.
struct Side {
    layout: Arc<Layout>,
    packing: Arc<Packing>,
}

impl Side {
    fn new(layout: Arc<Layout>) -> Self {
        Self {
            packing: layout.packing(),
            layout,
        }
    }

    #[inline]
    fn catch_up(&mut self) -> bool {
        let has_grown = self.layout.version() != self.packing.version;
        if has_grown {
            self.packing = self.layout.packing();
        }
        has_grown
    }
}

pub struct Transcoder {
    from: Side,
    to: Side,
    pool: &'static Pool,
    /// The images of each slot's codes, and of the members' bits, as far as they are known.
    codes: Vec<Vec<u32>>,
    bits: Vec<u32>,
    /// For each value of a nibble that is a slot's whole code, the like in the image. Both are
    /// given as [`digit`]s, and hold only until a packing grows.
    digits: Vec<u32>,
    pub image: Vec<Word>,
    /// Why states could not be rewritten.
    pub needs: IndexSet<Need, FxBuildHasher>,
}

/// A nibble's place and its value, in one number.
#[inline(always)]
fn digit(nibble: u32, value: u32) -> u32 {
    nibble << 4 | value
}

fn store_image(images: &mut Vec<u32>, index: u32, image: u32) {
    images.resize(images.len().max(index as usize + 1), UNKNOWN);
    images[index as usize] = image;
}

#[inline]
fn known_image(images: &[u32], index: u32) -> Option<u32> {
    images
        .get(index as usize)
        .copied()
        .filter(|&image| image != UNKNOWN)
}

impl Transcoder {
    pub fn new(from: Arc<Layout>, to: Arc<Layout>, pool: &'static Pool) -> Self {
        Self {
            codes: vec![vec![0]; from.shape.len()],
            from: Side::new(from),
            to: Side::new(to),
            pool,
            bits: Vec::new(),
            digits: Vec::new(),
            image: Vec::new(),
            needs: IndexSet::default(),
        }
    }

    /// Leaves the state's image in `image`, or fails and adds to `needs`. Only what differs from
    /// `base`, whose image is given, costs anything.
    #[inline]
    pub fn rewrite(&mut self, state: &[Word], base: &[Word], base_image: &[Word]) -> bool {
        if self.from.catch_up() | self.to.catch_up() {
            self.digits.clear();
        }
        self.image.resize(self.to.packing.word_count().max(1), 0);
        copy_padded(&mut self.image, base_image);
        let mut is_done = true;
        for word in 0..state.len().max(base.len()) {
            let mut difference = word_at(state, word) ^ word_at(base, word);
            while difference != 0 {
                let offset = difference.trailing_zeros();
                let bit = word as u32 * 64 + offset;
                let value = word_at(state, word) >> (offset & !3) & 0xf;
                if let Some(image) = known_image(&self.digits, digit(bit / 4, value as u32)) {
                    self.write_digit(image);
                    difference &= !(0xf << (offset & !3));
                    continue;
                }
                let (is_written, covered) = match self.from.packing.owners[bit as usize / 4] {
                    Part::Code(slot) => (self.write_code(slot, state), 0xf << (offset & !3)),
                    Part::Members(slot) => (self.write_member(slot, bit, state), 1 << offset),
                };
                is_done &= is_written.is_some();
                difference &= !covered;
            }
        }
        is_done
    }

    #[inline(always)]
    fn write_digit(&mut self, digit: u32) {
        let (nibble, value) = (digit >> 4, Word::from(digit & 0xf));
        let (word, shift) = (&mut self.image[nibble as usize / 16], nibble % 16 * 4);
        *word = *word & !(0xf << shift) | value << shift;
    }

    #[inline]
    fn write_code(&mut self, slot: Slot, state: &[Word]) -> Option<()> {
        if let Form::Set = self.from.layout.shape.form(slot) {
            return self.write_set(slot, state);
        }
        let code = self.from.packing.code(slot, state);
        let image =
            known_image(&self.codes[slot as usize], code).or_else(|| self.find_code(slot, code))?;
        self.to.packing.set_code(slot, image, &mut self.image);
        let [from, to] = [&self.from, &self.to].map(|side| &side.packing.slot(slot).code[..]);
        if let (&[from], &[to]) = (from, to) {
            store_image(&mut self.digits, digit(from, code), digit(to, image));
        }
        Some(())
    }

    #[cold]
    fn find_code(&mut self, slot: Slot, code: u32) -> Option<u32> {
        let image = self.code_for(slot, self.from.layout.value(slot, code))?;
        store_image(&mut self.codes[slot as usize], code, image);
        Some(image)
    }

    fn code_for(&mut self, slot: Slot, value: Permanent) -> Option<u32> {
        let code = self.to.layout.known_code(slot, value);
        let code = code.filter(|&code| self.to.packing.holds(slot, code));
        self.needs
            .extend(code.is_none().then_some(Need::Whole(slot, value)));
        code
    }

    #[inline]
    fn write_member(&mut self, slot: Slot, bit: u32, state: &[Word]) -> Option<()> {
        let has_only_bits = self.to.packing.code(slot, &self.image) == 0
            && self.from.packing.code(slot, state) == 0;
        let Some(image) = known_image(&self.bits, bit).filter(|_| has_only_bits) else {
            return self.write_set(slot, state);
        };
        let is_on = word_at(state, bit as usize / 64) >> (bit % 64) & 1;
        let word = &mut self.image[image as usize / 64];
        *word = *word & !(1 << (image % 64)) | is_on << (image % 64);
        Some(())
    }

    /// A set may have bits in one layout and be stored whole in the other.
    fn write_set(&mut self, slot: Slot, state: &[Word]) -> Option<()> {
        let to = self.to.packing.clone();
        for (word, mask) in self.image.iter_mut().zip(&to.slot(slot).mask) {
            *word &= !mask;
        }
        let elements = match Content::of(&self.from.layout, &self.from.packing, slot, state) {
            Content::Elements(elements) => elements,
            Content::Whole(value) => return self.write_whole(slot, value),
            Content::Usual => return Some(()),
        };
        let is_refused =
            |&element: &Permanent| matches!(to.admission(slot, element.get()), Admission::Refused);
        if elements.iter().any(is_refused) {
            return self.write_whole(slot, self.pool.object(Kind::Set, &elements));
        }
        let mut is_done = true;
        for &element in &elements {
            let Some(image) = to.known_bit(slot, element) else {
                self.needs.insert(Need::Member(slot, element));
                is_done = false;
                continue;
            };
            self.image[image as usize / 64] |= 1 << (image % 64);
            if let Some(bit) = self.from.packing.known_bit(slot, element) {
                store_image(&mut self.bits, bit, image);
            }
        }
        is_done.then_some(())
    }

    fn write_whole(&mut self, slot: Slot, value: Permanent) -> Option<()> {
        let code = self.code_for(slot, value)?;
        self.to.packing.set_code(slot, code, &mut self.image);
        Some(())
    }
}
