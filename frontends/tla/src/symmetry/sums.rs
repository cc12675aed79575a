//! A sum of rows of words, one row for each fact that is true of a state.
//!
//! The sum is kept from one state to the next, so only the facts that differ cost anything.

use lasso_engine::base::words::{Word, copy_padded};
use rustc_hash::FxHashMap;

use crate::eval::{Eval, Evaluator};
use crate::state::{Form, Part, Reader, Slot, changed_nibbles, nibble_at, ones, word_at};
use crate::value::Permanent;

#[derive(Clone, Copy)]
pub enum Fact {
    /// The slot holds this value whole.
    Value(Slot, Permanent),
    /// The slot's bit for this element is on.
    Member(Slot, Permanent),
}

/// `None` spoils the sum of any state that has the fact.
pub type Row = Option<Vec<Word>>;

/// A slot's code, or a nibble of its members as a [`digit`].
type Entry = (Part, u32);

const UNKNOWN: u32 = u32::MAX;

#[derive(Default)]
pub struct Sums {
    state: Vec<Word>,
    /// How many spoiling facts are true, and then the sum. Empty at first.
    total: Vec<Word>,
    /// The numbers of the rows.
    rows: FxHashMap<Entry, u32>,
    /// The same for each value of a nibble that makes an entry by itself, until the packing grows.
    digits: Vec<u32>,
    /// The rows, each laid out like `total`.
    words: Vec<Word>,
}

/// A nibble's place and its value, in one number.
#[inline]
fn digit(nibble: u32, state: &[Word]) -> u32 {
    nibble << 4 | nibble_at(state, nibble)
}

type RowOf<'r> = dyn FnMut(&mut Evaluator, Fact) -> Eval<Row> + 'r;

impl Sums {
    /// `row_of` must always be the same function. What is stored is added to `bytes`.
    pub fn of(
        &mut self,
        state: &[Word],
        evaluator: &mut Evaluator,
        bytes: &mut usize,
        row_of: &mut RowOf<'_>,
    ) -> Eval<Option<&[Word]>> {
        let before = self.bytes();
        if self.total.is_empty() {
            self.start(evaluator, row_of)?;
        }
        let digits = evaluator.reader().packing.owners.len() << 4;
        if self.digits.len() != digits {
            self.digits = vec![UNKNOWN; digits];
        }
        self.state.resize(self.state.len().max(state.len()), 0);
        for word in 0..self.state.len() {
            let (old, new) = (self.state[word], word_at(state, word));
            for shift in ones(changed_nibbles(old, new)) {
                let nibble = 16 * word + shift / 4;
                let row = |bits: Word| self.digits[nibble << 4 | (bits >> shift & 0xf) as usize];
                match [old, new].map(row) {
                    [UNKNOWN, _] | [_, UNKNOWN] => {
                        self.change(nibble as u32, state, evaluator, row_of)?
                    }
                    rows => self.replace(rows),
                }
            }
        }
        copy_padded(&mut self.state, state);
        *bytes += self.bytes() - before;
        Ok((self.total[0] == 0).then(|| &self.total[1..]))
    }

    fn bytes(&self) -> usize {
        self.rows.len() * 32 + size_of_val(&self.words[..]) + size_of_val(&self.digits[..])
    }

    /// The first row is zero, and the first total that of the state which is all zero.
    #[cold]
    fn start(&mut self, evaluator: &mut Evaluator, row_of: &mut RowOf<'_>) -> Eval<()> {
        (self.total, self.words) = (vec![0], vec![0]);
        for slot in 0..evaluator.reader().layout.shape.len() as Slot {
            let row = self.row((Part::Code(slot), 0), evaluator, row_of)?;
            self.replace([0, row]);
        }
        Ok(())
    }

    #[inline(always)]
    fn replace(&mut self, rows: [u32; 2]) {
        let width = self.total.len();
        let [old, new] = rows.map(|row| &self.words[row as usize * width..][..width]);
        for (sum, (old, new)) in self.total.iter_mut().zip(old.iter().zip(new)) {
            *sum = sum.wrapping_sub(*old).wrapping_add(*new);
        }
    }

    /// Takes in a nibble that has changed. A longer code is taken in whole, at its first such.
    #[inline(never)]
    fn change(
        &mut self,
        nibble: u32,
        state: &[Word],
        evaluator: &mut Evaluator,
        row_of: &mut RowOf<'_>,
    ) -> Eval<()> {
        let (packing, states) = (&evaluator.reader().packing, [&self.state[..], state]);
        let (part, digits) = (
            packing.owners[nibble as usize],
            states.map(|it| digit(nibble, it)),
        );
        let (values, is_alone) = match part {
            Part::Members(_) => (digits, true),
            Part::Code(slot) => {
                let nibbles = &packing.slot(slot).code;
                let differs = |&&it: &&u32| nibble_at(states[0], it) != nibble_at(state, it);
                if nibbles.iter().find(differs) != Some(&nibble) {
                    return Ok(());
                }
                (states.map(|it| packing.code(slot, it)), nibbles.len() == 1)
            }
        };
        let old = self.row((part, values[0]), evaluator, row_of)?;
        let new = self.row((part, values[1]), evaluator, row_of)?;
        if is_alone {
            (
                self.digits[digits[0] as usize],
                self.digits[digits[1] as usize],
            ) = (old, new);
        }
        self.replace([old, new]);
        Ok(())
    }

    #[inline]
    fn row(
        &mut self,
        entry: Entry,
        evaluator: &mut Evaluator,
        row_of: &mut RowOf<'_>,
    ) -> Eval<u32> {
        match self.rows.get(&entry) {
            Some(&row) => Ok(row),
            None => self.store_row(entry, evaluator, row_of),
        }
    }

    #[cold]
    fn store_row(
        &mut self,
        entry: Entry,
        evaluator: &mut Evaluator,
        row_of: &mut RowOf<'_>,
    ) -> Eval<u32> {
        let mut row: Vec<Word> = vec![0; self.total.len()];
        for (fact, is_added) in facts_of(entry, evaluator.reader()) {
            let own = row_of(evaluator, fact)?.map_or(vec![1], |words| [&[0], &words[..]].concat());
            row.resize(row.len().max(own.len()), 0);
            for (sum, word) in row.iter_mut().zip(own) {
                let change = if is_added { word } else { word.wrapping_neg() };
                *sum = sum.wrapping_add(change);
            }
        }
        if row.len() > self.total.len() {
            let padded = |old: &[Word]| Vec::from_iter((0..row.len()).map(|it| word_at(old, it)));
            self.words = self
                .words
                .chunks(self.total.len())
                .flat_map(padded)
                .collect();
            self.total = padded(&self.total);
        }
        let number = (self.words.len() / row.len()) as u32;
        self.words.extend(row);
        self.rows.insert(entry, number);
        Ok(number)
    }
}

/// The facts that an entry makes true, and those that it takes back: below a function that is
/// stored whole, the zero codes stand for nothing.
fn facts_of((part, code): Entry, reader: &Reader) -> Vec<(Fact, bool)> {
    let layout = reader.layout;
    let first_value = |slot| match layout.shape.form(slot) {
        &Form::Plain(first) => Some(Fact::Value(slot, first)),
        _ => None,
    };
    match (part, code) {
        (Part::Members(slot), digit) => {
            let bits = ones((digit & 0xf).into()).map(|offset| (digit >> 4) * 4 + offset as u32);
            let members = bits.map(|bit| reader.packing.member_at(slot, bit));
            members.map(|it| (Fact::Member(slot, it), true)).collect()
        }
        (Part::Code(slot), 0) => Vec::from_iter(first_value(slot).map(|fact| (fact, true))),
        (Part::Code(slot), code) => {
            let mut facts = vec![(Fact::Value(slot, layout.value(slot, code)), true)];
            let mut below = Vec::from_iter(layout.shape.children(slot));
            while let Some(child) = below.pop() {
                facts.extend(first_value(child).map(|fact| (fact, false)));
                below.extend(layout.shape.children(child));
            }
            facts
        }
    }
}
