//! A sum of rows of words, one row for each fact that is true of a state.
//!
//! The sum is kept from one state to the next, so only the facts that differ cost anything.

use std::ops::Range;

use lasso_engine::base::words::Word;
use rustc_hash::FxHashMap;

use crate::eval::{Eval, Machine};
use crate::state::{Form, Part, Slot, word_at};
use crate::value::Value;

#[derive(Clone, Copy)]
pub enum Fact {
    /// The slot holds this value whole.
    Value(Slot, Value),
    /// The slot's bit for this element is on.
    Member(Slot, Value),
}

/// `None` spoils the sum of any state that has the fact.
pub type Row = Option<Vec<Word>>;

/// A part of a slot, with its code or the number of a member's bit.
type Entry = (Part, u32);

#[derive(Default)]
pub struct Sums {
    state: Vec<Word>,
    /// How many spoiling facts are true, and then the sum. Empty at first.
    total: Vec<Word>,
    rows: FxHashMap<Entry, Range<u32>>,
    /// The rows, each laid out like `total`.
    words: Vec<Word>,
}

fn add_row(total: &mut Vec<Word>, row: &[Word], is_added: bool) {
    if total.len() < row.len() {
        total.resize(row.len(), 0);
    }
    let pairs = total.iter_mut().zip(row);
    match is_added {
        true => pairs.for_each(|(sum, word)| *sum = sum.wrapping_add(*word)),
        false => pairs.for_each(|(sum, word)| *sum = sum.wrapping_sub(*word)),
    }
}

impl Sums {
    /// `row_of` must always be the same function. What is stored is added to `bytes`.
    pub fn of(
        &mut self,
        state: &[Word],
        machine: &mut Machine,
        bytes: &mut usize,
        mut row_of: impl FnMut(&mut Machine, Fact) -> Eval<Row>,
    ) -> Eval<Option<&[Word]>> {
        let (rows, words) = (self.rows.len(), self.words.len());
        if self.total.is_empty() {
            self.total.push(0);
            for slot in 0..machine.state.layout.shape.len() as Slot {
                self.add((Part::Code(slot), 0), true, machine, &mut row_of)?;
            }
        }
        self.state.resize(self.state.len().max(state.len()), 0);
        for word in 0..self.state.len() {
            while let difference @ 1.. = self.state[word] ^ word_at(state, word) {
                let offset = difference.trailing_zeros();
                let bit = word as u32 * 64 + offset;
                let packing = &machine.state.packing;
                let part = packing.owners[bit as usize / 4];
                let Part::Code(slot) = part else {
                    self.state[word] ^= 1 << offset;
                    let is_member = self.state[word] >> offset & 1 == 1;
                    self.add((part, bit), is_member, machine, &mut row_of)?;
                    continue;
                };
                let (old, new) = (packing.code(slot, &self.state), packing.code(slot, state));
                packing.copy_code(slot, state, &mut self.state);
                self.add((part, old), false, machine, &mut row_of)?;
                self.add((part, new), true, machine, &mut row_of)?;
            }
        }
        *bytes += (self.rows.len() - rows) * 32 + (self.words.len() - words) * size_of::<Word>();
        Ok((self.total[0] == 0).then(|| &self.total[1..]))
    }

    #[inline]
    fn add(
        &mut self,
        entry: Entry,
        is_added: bool,
        machine: &mut Machine,
        row_of: &mut impl FnMut(&mut Machine, Fact) -> Eval<Row>,
    ) -> Eval<()> {
        let range = match self.rows.get(&entry) {
            Some(range) => range.clone(),
            None => self.store_row(entry, machine, row_of)?,
        };
        add_row(
            &mut self.total,
            &self.words[range.start as usize..range.end as usize],
            is_added,
        );
        Ok(())
    }

    #[cold]
    fn store_row(
        &mut self,
        entry: Entry,
        machine: &mut Machine,
        row_of: &mut impl FnMut(&mut Machine, Fact) -> Eval<Row>,
    ) -> Eval<Range<u32>> {
        let mut row = Vec::new();
        for (fact, is_added) in facts_of(entry, machine) {
            let own = row_of(machine, fact)?.map_or(vec![1], |words| [&[0], &words[..]].concat());
            add_row(&mut row, &own, is_added);
        }
        let range = self.words.len() as u32..(self.words.len() + row.len()) as u32;
        self.words.extend(row);
        self.rows.insert(entry, range.clone());
        Ok(range)
    }
}

/// The facts that an entry makes true, and those that it takes back: below a function that is
/// stored whole, the zero codes stand for nothing.
fn facts_of((part, code): Entry, machine: &Machine) -> Vec<(Fact, bool)> {
    let layout = machine.state.layout;
    let first_value = |slot| match layout.shape.form(slot) {
        &Form::Plain(first) => Some(Fact::Value(slot, first)),
        _ => None,
    };
    match (part, code) {
        (Part::Members(slot), bit) => {
            vec![(
                Fact::Member(slot, machine.state.packing.member_at(slot, bit)),
                true,
            )]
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
