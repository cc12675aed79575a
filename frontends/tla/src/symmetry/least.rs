//! Finds the member of a state's orbit that is least in TLC's order, to which TLC applies a `VIEW`.
//!
//! The variable that is declared last counts most. Each variable in turn narrows the permutations
//! down, and few of its values occur with the same permutations left, so that step is remembered.

use indexmap::IndexSet;
use lasso_engine::base::words::Word;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Symmetry;
use super::listing::Listing;
use super::permute::{KnownImages, variables};
use crate::eval::{Eval, Evaluation};
use crate::state::Slot;
use crate::value::{Value, compare};

const MAX_BYTES: usize = 16 << 20;
/// What an entry of a table takes beside its contents.
const ENTRY_BYTES: usize = 64;

#[derive(Default)]
pub struct LeastImages {
    /// Sets of permutations, by their places in the listing. The first has all.
    candidates: IndexSet<Vec<u32>, FxBuildHasher>,
    /// From a set of candidates, a variable and the variable's bits, to the set that is left.
    narrowed: FxHashMap<Vec<Word>, usize>,
    question: Vec<Word>,
    known: KnownImages,
    bytes: usize,
}

impl LeastImages {
    /// The variables' values in the least image of the evaluation's state.
    pub fn values<'a>(
        &mut self,
        symmetry: &Symmetry,
        ev: &mut Evaluation<'a>,
    ) -> Eval<&'a [Value<'a>]> {
        let listing = symmetry.listing.as_ref().expect("the group is listed");
        if self.bytes > MAX_BYTES || self.candidates.is_empty() {
            *self = Self::default();
            (self.candidates).insert((0..listing.permutations.len() as u32).collect());
        }
        let (values, mut left) = (variables(ev)?, 0);
        for (variable, &value) in values.entries().iter().enumerate().rev() {
            if self.candidates[left].len() == 1 {
                break;
            }
            let mask = &ev.reader.packing.slot(variable as Slot).mask;
            let bits = ev.reader.states()[0].iter().zip(mask);
            self.question.clear();
            self.question.extend([left as Word, variable as Word]);
            self.question.extend(bits.map(|(word, mask)| word & mask));
            left = match self.narrowed.get(&self.question) {
                Some(&known) => known,
                None => self.narrow(symmetry, listing, ev, value, left)?,
            };
        }
        let least = self.candidates[left][0] as usize;
        let mut mapping = self
            .known
            .under(&symmetry.group, &listing.permutations, least);
        Ok(mapping.image(ev, values)?.entries())
    }

    fn narrow<'a>(
        &mut self,
        symmetry: &Symmetry,
        listing: &Listing,
        ev: &mut Evaluation<'a>,
        value: Value<'a>,
        left: usize,
    ) -> Eval<usize> {
        let (mut least, mut survivors) = (None, Vec::new());
        for &candidate in &self.candidates[left] {
            let (group, all) = (&symmetry.group, &listing.permutations);
            let image = self
                .known
                .under(group, all, candidate as usize)
                .image(ev, value)?;
            let order = compare(image, *least.get_or_insert(image));
            let order = order.map_err(|pair| ev.incomparable(pair))?;
            if order.is_lt() {
                least = Some(image);
                survivors.clear();
            }
            survivors.extend(order.is_le().then_some(candidate));
        }
        let size = size_of_val(&survivors[..]) + ENTRY_BYTES;
        let (narrowed, is_new) = self.candidates.insert_full(survivors);
        self.bytes += size * usize::from(is_new) + size_of_val(&self.question[..]) + ENTRY_BYTES;
        self.narrowed.insert(self.question.clone(), narrowed);
        Ok(narrowed)
    }
}
