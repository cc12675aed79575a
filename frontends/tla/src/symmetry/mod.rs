//! Picks one state from each orbit of a group of permutations of model values.
//!
//! Each point has a signature: a hash of the part that it plays in the state, blind to the names of
//! the points. Only the permutations that put the signatures in their least order are tried, and
//! the least of their images is the pick. Ip and Dill, "Better Verification Through Symmetry",
//! FMSD 1996, sort scalarsets in a like manner; here the group may be any group.

mod group;
mod signature;
mod sums;

use lasso_engine::base::words::{Word, trimmed};

pub use self::group::Symmetry;
use self::sums::{Fact, Row, Sums};
use crate::eval::{Eval, Machine, Mode};
use crate::state::{Slot, apply_patches, state_order, word_at};
use crate::value::{Kind, Value};

/// For all the rows of one worker.
const MAX_BYTES: usize = 32 << 20;

/// One worker's means of finding the picks.
#[derive(Default)]
pub struct Images {
    signatures: Sums,
    /// By permutation.
    images: Vec<Sums>,
    /// The first permutation of each run that is still in the race.
    candidates: Vec<usize>,
    survivors: Vec<usize>,
    bytes: usize,
}

impl Images {
    pub fn least(
        &mut self,
        symmetry: &Symmetry,
        machine: &mut Machine,
        state: &[Word],
        key: &mut Vec<Word>,
    ) -> Eval<()> {
        let Some(targets) = &symmetry.targets else {
            machine.begin(Mode::State, [state, &[]], false);
            let least = symmetry.least_values(machine)?;
            *key = packed(machine, (0..).zip(least))?;
            return Ok(());
        };
        if self.bytes > MAX_BYTES || self.images.is_empty() {
            *self = Self::default();
            self.images.resize_with(targets.len(), Sums::default);
        }
        self.narrow(symmetry, machine, state)?;
        for (index, &permutation) in self.candidates.iter().enumerate() {
            let row = |machine: &mut Machine, fact| image_of(symmetry, permutation, machine, fact);
            let sum = match permutation {
                0 => Some(state),
                _ => self.images[permutation].of(state, machine, &mut self.bytes, row)?,
            };
            let whole;
            let image = trimmed(match sum {
                Some(sum) => sum,
                None => {
                    whole = whole_image(symmetry, permutation, machine, state)?;
                    &whole
                }
            });
            // The order of the words would differ from one process to the next.
            let (layout, packing) = (machine.state.layout, &machine.state.packing);
            if index == 0 || image != &key[..] && state_order(layout, packing, image, key).is_lt() {
                key.clear();
                key.extend_from_slice(image);
            }
        }
        Ok(())
    }

    fn narrow(&mut self, symmetry: &Symmetry, machine: &mut Machine, state: &[Word]) -> Eval<()> {
        let row = |machine: &mut Machine, fact| Ok(Some(signature::of(symmetry, machine, fact)));
        let signatures = self.signatures.of(state, machine, &mut self.bytes, row)?;
        let signatures = signatures.expect("every fact has a signature");
        self.candidates.clear();
        self.candidates.push(0);
        let mut outer_length = symmetry.inverses.len();
        for (point, &length) in symmetry.run_lengths.iter().enumerate() {
            let mut least = Word::MAX;
            self.survivors.clear();
            for &first in &self.candidates {
                for candidate in (first..first + outer_length).step_by(length) {
                    let signature = word_at(signatures, symmetry.inverses[candidate][point]);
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

/// The words of a state that is zero but for these slots.
fn packed(machine: &mut Machine, slots: impl Iterator<Item = (Slot, Value)>) -> Eval<Vec<Word>> {
    for (slot, value) in slots {
        machine.write(slot, value)?;
    }
    let (mut patches, mut words) = (Vec::new(), Vec::new());
    machine.state.finish_step(&mut patches);
    apply_patches(&mut words, &patches);
    Ok(words)
}

/// `None` for a member whose image has no bit.
fn image_of(
    symmetry: &Symmetry,
    permutation: usize,
    machine: &mut Machine,
    fact: Fact,
) -> Eval<Row> {
    let (Fact::Value(slot, value) | Fact::Member(slot, value)) = fact;
    let target = symmetry
        .targets
        .as_ref()
        .map_or(slot, |all| all[permutation][slot as usize]);
    machine.begin(Mode::State, [&[], &[]], false);
    let mut image = symmetry.permute(permutation, machine, value)?;
    if let Fact::Member(..) = fact {
        if machine
            .state
            .bit_for(target, image, machine.runtime.pool)
            .is_none()
        {
            return Ok(None);
        }
        image = machine.arena.object(Kind::Set, &[image]);
    }
    packed(machine, [(target, image)].into_iter()).map(Some)
}

fn whole_image(
    symmetry: &Symmetry,
    permutation: usize,
    machine: &mut Machine,
    state: &[Word],
) -> Eval<Vec<Word>> {
    let variables = machine.variables(state);
    let image = |(_, value)| symmetry.permute(permutation, machine, value);
    let images: Vec<_> = variables.into_iter().map(image).collect::<Eval<_>>()?;
    packed(machine, (0..).zip(images))
}
