//! One search, as its language describes it.

use lasso_engine::model::Model;
use lasso_engine::model::portable::Portable;
use lasso_engine::search::simulate::Simulation;
use lasso_engine::verdict::Outcome;
use lasso_engine::verdict::replay::Trace;
use lasso_report::{Counterexample, Exit, Results, Subject};

use super::evidence::Witness;
use super::hunting::Hunting;
use super::review::Review;
use super::searcher::Searcher;

/// A model with the properties to check in one go, and the words for what is found.
///
/// The first six methods are required. The driver calls them all in this order:
///
/// 1. `search`, `simulate` or `hunt`, or else it replays a saved trace on `model`;
/// 2. `announce_violation`, or `announce_fault` and `explain_fault`, and then it prints the trace;
/// 3. `conclude`, then it records the verdicts of the temporal properties, and `certify`;
/// 4. `suggest_fairness` and `warn`, as far as the flags ask for them.
pub trait Job {
    /// Why the model stops a search, such as a false invariant.
    type Reason;
    type Model: Portable + Model<Reason = Self::Reason>;

    fn model(&self) -> &Self::Model;

    /// After a search, it must be the subject that the outcome is about.
    fn subject(&self) -> Subject<'_>;

    /// Prints that the temporal property with this index is violated, and returns that headline.
    fn announce_violation(&self, property: usize) -> String;

    /// Prints what has gone wrong.
    fn announce_fault(&self, reason: &Self::Reason) -> Fault;

    /// Records which safety properties hold, and prints what follows the trace. Returns the job's
    /// exit, which is `exit` unless this fails.
    fn conclude(&self, outcome: &Outcome<Self::Reason>, exit: Exit, results: &mut Results) -> Exit;

    /// Calls [`Witness::certify`]. If the flags ask for that, the search must use no reduction.
    fn certify(&self, witness: Witness<'_>) -> Result<(), Exit>;

    /// To be replaced if one search is not enough, as when a reduction proves unjustified.
    fn search(&mut self, searcher: &Searcher<'_>) -> Outcome<Self::Reason> {
        searcher.search(self.model(), self.subject())
    }

    /// To be replaced if the behaviours are to be recorded.
    fn simulate(
        &mut self,
        searcher: &Searcher<'_>,
        simulation: Simulation,
    ) -> Outcome<Self::Reason> {
        searcher.simulate(self.model(), self.subject(), simulation, None)
    }

    /// To be replaced if the binary has `--hunt`, by one that calls [`Hunting::run`].
    fn hunt(&mut self, searcher: &Searcher<'_>, hunting: &Hunting) -> Outcome<Self::Reason> {
        let trials = hunting.next_trial()..u64::MAX;
        hunting.run(searcher, (self.model(), self.subject()), trials, &|_| {
            Default::default()
        })
    }

    /// Adds what the trace does not show, such as the conjunct that is false. It is never empty.
    fn explain_fault(&self, _reason: &Self::Reason, _trace: &Trace, _to: &mut Counterexample) {}

    /// Calls [`Review::suggest_fairness`] for the violated property with this index.
    fn suggest_fairness(&self, _property: usize, _review: &mut Review<'_>) {}

    /// Warns of whatever makes a pass mean less than it seems to.
    fn warn(&self, review: &mut Review<'_>) {
        review.check_premises();
    }
}

/// What a reason to stop means to the user.
pub struct Fault {
    pub exit: Exit,
    pub headline: String,
    /// The row of the table of verdicts that the trace is filed under.
    pub property: String,
    /// False for an error in the model, which decides no property.
    pub is_violation: bool,
}
