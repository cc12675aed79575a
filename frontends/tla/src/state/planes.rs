//! Up to 64 states, or pairs of states, with a word for each bit: the items in which it is on.

use lasso_engine::base::words::{Word, transpose};

use super::answers::LINE;
use super::{Packing, Part, Question, Shape, Topic, word_at};

/// A set of items.
pub type Items = u64;

pub const MAX_ITEMS: usize = Items::BITS as usize;

#[derive(Default)]
pub struct Planes {
    /// For each question, those of the four bits of its answer.
    nibbles: Vec<[Items; 4]>,
    /// For each word of the state and of the primed state, the bits in which some items differ.
    varying: Vec<[Word; 2]>,
}

/// The items that agree with the one in `chosen` on a bit, and whether it is on there.
#[inline(always)]
fn agreeing(plane: Items, chosen: Items) -> (Items, bool) {
    let is_on = plane & chosen != 0;
    (plane ^ Items::from(is_on).wrapping_sub(1), is_on)
}

#[inline(always)]
fn lowest(items: Items) -> Items {
    items & items.wrapping_neg()
}

impl Planes {
    pub fn load<'a>(
        &mut self,
        topic: Topic,
        states: impl Iterator<Item = &'a [Word]> + Clone,
        packing: &Packing,
    ) {
        let lines = packing.word_count().max(packing.flag_words());
        self.nibbles.resize(lines * LINE, [0; 4]);
        self.varying.resize(lines, [0; 2]);
        for word in 0..packing.word_count() {
            let (mut bits, mut in_all, mut in_some) = ([0; MAX_ITEMS], Word::MAX, 0);
            for (place, state) in bits.iter_mut().zip(states.clone()) {
                *place = word_at(state, word);
                (in_all, in_some) = (in_all & *place, in_some | *place);
            }
            self.varying[word][topic as usize] = in_some & !in_all;
            transpose(&mut bits);
            for (&planes, nibble) in bits.as_chunks().0.iter().zip(16 * word as u32..) {
                *self.of(nibble, topic) = planes;
            }
        }
    }

    /// Both states must have been loaded.
    pub fn load_changes(&mut self, packing: &Packing, shape: &Shape) {
        for nibble in 0..shape.len().div_ceil(4) as u32 {
            *self.of(nibble, Topic::Changes) = [0; 4];
        }
        for (&(Part::Code(slot) | Part::Members(slot)), nibble) in packing.owners.iter().zip(0..) {
            let [old, new] = [Topic::State, Topic::Primed].map(|topic| *self.of(nibble, topic));
            let changed = (0..4).fold(0, |items, bit| items | old[bit] ^ new[bit]);
            for whole in shape.lineage(slot).take_while(|_| changed != 0) {
                self.of(whole / 4, Topic::Changes)[whole as usize % 4] |= changed;
            }
        }
    }

    #[inline]
    fn of(&mut self, nibble: u32, topic: Topic) -> &mut [Items; 4] {
        &mut self.nibbles[Question::nibble(nibble, topic).0 as usize]
    }

    /// The first item's answer, and the items that give the same in these `bits`.
    #[inline(always)]
    pub fn like_first(&self, items: Items, question: Question, bits: u8) -> (usize, Items) {
        let (mut answer, mut alike) = (0, items);
        for (bit, &plane) in self.nibbles[question.0 as usize].iter().enumerate() {
            let (same, is_on) = agreeing(plane, lowest(items));
            answer |= usize::from(is_on) << bit;
            alike &= same | Items::from(bits >> bit & 1).wrapping_sub(1);
        }
        (answer, alike)
    }

    /// The items whose answer is one of those with a bit in `answers`.
    #[inline(always)]
    pub fn answering(&self, question: Question, answers: u16) -> Items {
        let [first, second, third, fourth] = self.nibbles[question.0 as usize];
        let by_first = [0, !first, first, Items::MAX];
        let choose = |plane: Items, [off, on]: [Items; 2]| off & !plane | on & plane;
        let of_pair = |low: u32| by_first[usize::from(answers >> low & 3)];
        let of_four = |low| choose(second, [low, low + 2].map(of_pair));
        let of_eight = |low| choose(third, [low, low + 4].map(of_four));
        choose(fourth, [0, 8].map(of_eight))
    }

    /// The items that agree with the first in the masked bits of one word.
    #[inline(always)]
    pub fn like_first_in(&self, mut items: Items, topic: Topic, word: usize, mask: Word) -> Items {
        let (first, mut bits) = (lowest(items), mask & self.varying[word][topic as usize]);
        while bits != 0 && items != first {
            let bit = word as u32 * Word::BITS + bits.trailing_zeros();
            let planes = &self.nibbles[Question::nibble(bit / 4, topic).0 as usize];
            items &= agreeing(planes[bit as usize % 4], first).0;
            bits &= bits - 1;
        }
        items
    }
}
