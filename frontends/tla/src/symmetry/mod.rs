//! Symmetry among model values: which group a specification respects, and one state of each orbit.

mod closures;
mod constants;
mod declared;
mod group;
mod images;
mod least;
mod listing;
mod permute;
mod refinement;
mod signature;
mod skeleton;
mod sums;
#[cfg(test)]
mod tests;

use lasso_engine::base::words::Word;
use lasso_engine::model::symmetry::Permutation;

pub use self::closures::Descriptions;
pub use self::constants::{Constants, model_values_in};
pub use self::declared::declared_group;
pub use self::group::PermutationGroup;
use self::images::Images;
pub use self::least::LeastImages;
use self::listing::Listing;
use self::permute::{state_of, variables};
pub use self::refinement::canonical_form;
use crate::code::{Code, Op};
use crate::eval::{Eval, Evaluation, Evaluator, Mode, OrderWatch};
use crate::stdlib;

/// Up to this order the images of a state are sums of cached rows, which beats refinement.
const MAX_SUMMED: u64 = 4_320;
/// Up to this order a `VIEW` is applied to the member of the orbit that TLC takes.
const MAX_LISTED: u64 = 5_040;
/// The alternative to a trial costs about the order of the group, so the budget grows with that.
const TRIALS_PER_PERMUTATION: u64 = 8;
const TRIAL_BUDGET: (u64, u64) = (256, 100_000);

/// A group that is not trivial, made ready for a search.
pub struct Symmetry {
    pub group: PermutationGroup,
    pub watch: OrderWatch,
    listing: Option<Listing>,
}

impl Symmetry {
    pub fn new(group: PermutationGroup, ev: &mut Evaluation) -> Self {
        let (program, order) = (ev.runtime.program, group.order());
        let is_trusted = |it: &&_| stdlib::is_blind_to_order(it) || stdlib::watches_the_order(it);
        let mut bodies = program.definitions.iter().map(|it| &it.body);
        let budget = order.saturating_mul(TRIALS_PER_PERMUTATION);
        let watch = OrderWatch {
            points: group.points.iter().copied().collect(),
            trial_budget: budget.clamp(TRIAL_BUDGET.0, TRIAL_BUDGET.1) as usize,
            is_trusted: ev.runtime.natives.iter().map(is_trusted).collect(),
            harmless_choices: stdlib::harmless_choices(ev.runtime).collect(),
            may_pass_by_value: !bodies.any(enables_a_parameter),
        };
        let moves_slots = order <= MAX_SUMMED;
        Self {
            listing: Self::lists(&group).then(|| Listing::new(&group, ev, moves_slots)),
            group,
            watch,
        }
    }

    pub fn is_listed(&self) -> bool {
        self.listing.is_some()
    }

    /// If not, a `VIEW` must respect the group, since its value is what is made canonical.
    pub fn lists(group: &PermutationGroup) -> bool {
        group.order() <= MAX_LISTED
    }
}

fn enables_a_parameter(code: &Code) -> bool {
    matches!(code.op, Op::Enabled(_)) && !code.args[0].facts.primed.is_empty()
        || code.args.iter().any(enables_a_parameter)
}

/// One worker's means of picking a state from each orbit.
#[derive(Default)]
pub struct Representatives {
    images: Images,
    by_refinement: Permutation,
}

impl Representatives {
    /// Puts the pick into `key`, and returns a permutation that takes the state to it.
    #[inline]
    pub fn pick<'s>(
        &'s mut self,
        symmetry: &'s Symmetry,
        evaluator: &mut Evaluator,
        state: &[Word],
        key: &mut Vec<Word>,
    ) -> Eval<&'s Permutation> {
        let group = &symmetry.group;
        if let Some(listing) = symmetry.listing.as_ref().filter(|it| it.targets.is_some()) {
            let least = self.images.least(group, listing, evaluator, state, key)?;
            return Ok(&listing.permutations[least]);
        }
        (self.by_refinement, *key) = evaluator.run(Mode::State, [state, &[]], |ev| {
            let values = variables(ev)?;
            let (permutation, image) = canonical_form(group, ev, values)?;
            state_of(ev, image).map(|words| (permutation, words))
        })?;
        Ok(&self.by_refinement)
    }
}
