//! Picks one state from each orbit of a small group, without unpacking it.
//!
//! Each point has a signature: a hash of the part that it plays in the state, blind to the names of
//! the points. Only the permutations that put the signatures in their least order are tried, and
//! the least of their images is the pick. Ip and Dill, "Better Verification Through Symmetry",
//! FMSD 1996, sort scalarsets in a like manner; here the group may be any group.

use lasso_engine::base::words::{Word, trimmed};

use super::group::PermutationGroup;
use super::listing::Listing;
use super::permute::{KnownImages, Mapping, packed};
use super::signature;
use super::sums::{Fact, Row, Sums};
use crate::eval::{Eval, Evaluator, Mode};
use crate::state::{state_order, word_at};
use crate::value::Kind;

/// For all the rows of one worker.
const MAX_BYTES: usize = 32 << 20;

/// One worker's means of finding the picks.
#[derive(Default)]
pub struct Images {
    signatures: Sums,
    /// By permutation.
    images: Vec<Sums>,
    /// The first permutation of each run that may still give the least image.
    candidates: Vec<usize>,
    survivors: Vec<usize>,
    known: KnownImages,
    bytes: usize,
}

impl Images {
    /// Returns the place in the listing of a permutation that gives the pick.
    pub fn least(
        &mut self,
        group: &PermutationGroup,
        listing: &Listing,
        evaluator: &mut Evaluator,
        state: &[Word],
        key: &mut Vec<Word>,
    ) -> Eval<usize> {
        if self.bytes > MAX_BYTES || self.images.is_empty() {
            *self = Self::default();
            self.images
                .resize_with(listing.permutations.len(), Sums::default);
        }
        self.narrow(group, listing, evaluator, state)?;
        let mut least = 0;
        for (index, &permutation) in self.candidates.iter().enumerate() {
            let row = &mut |evaluator: &mut Evaluator, fact| {
                image_of(
                    (
                        self.known.under(group, &listing.permutations, permutation),
                        permutation,
                    ),
                    listing,
                    evaluator,
                    fact,
                )
            };
            let sum = match permutation {
                0 => Some(state),
                _ => self.images[permutation].of(state, evaluator, &mut self.bytes, row)?,
            };
            let whole;
            let image = trimmed(match sum {
                Some(sum) => sum,
                None => {
                    let permutation = &listing.permutations[permutation];
                    whole = group.image_of_state(permutation, evaluator, state)?;
                    &whole
                }
            });
            // The order of the words would differ from one process to the next.
            let (layout, packing) = (evaluator.reader().layout, &evaluator.reader().packing);
            if index == 0 || image != &key[..] && state_order(layout, packing, image, key).is_lt() {
                key.clear();
                key.extend_from_slice(image);
                least = permutation;
            }
        }
        Ok(least)
    }

    fn narrow(
        &mut self,
        group: &PermutationGroup,
        listing: &Listing,
        evaluator: &mut Evaluator,
        state: &[Word],
    ) -> Eval<()> {
        let shape = &evaluator.reader().layout.shape;
        let row = &mut |_: &mut Evaluator, fact| Ok(Some(signature::of(group, shape, fact)));
        let signatures = self.signatures.of(state, evaluator, &mut self.bytes, row)?;
        let signatures = signatures.expect("every fact has a signature");
        self.candidates.clear();
        self.candidates.push(0);
        let mut outer_length = listing.inverses.len();
        for (point, &length) in listing.run_lengths.iter().enumerate() {
            let mut least = Word::MAX;
            self.survivors.clear();
            for &first in &self.candidates {
                for candidate in (first..first + outer_length).step_by(length) {
                    let source = listing.inverses[candidate].images()[point];
                    let signature = word_at(signatures, source as usize);
                    if signature < least {
                        least = signature;
                        self.survivors.clear();
                    }
                    if signature == least {
                        self.survivors.push(candidate);
                    }
                }
            }
            std::mem::swap(&mut self.candidates, &mut self.survivors);
            outer_length = length;
        }
        Ok(())
    }
}

/// `None` for a member whose image has no bit.
fn image_of(
    (mut mapping, permutation): (Mapping<'_>, usize),
    listing: &Listing,
    evaluator: &mut Evaluator,
    fact: Fact,
) -> Eval<Row> {
    let (Fact::Value(slot, value) | Fact::Member(slot, value)) = fact;
    let target = listing
        .targets
        .as_ref()
        .map_or(slot, |all| all[permutation].of(slot));
    evaluator.run(Mode::State, [&[], &[]], |ev| {
        let mut image = mapping.image(ev, value.get())?;
        if let Fact::Member(..) = fact {
            if ev.reader.bit_for(target, image, ev.runtime.pool).is_none() {
                return Ok(None);
            }
            image = ev.heap.object(Kind::Set, &[image]);
        }
        packed(ev, [(target, image)].into_iter()).map(Some)
    })
}
