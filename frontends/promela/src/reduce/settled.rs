//! Cuts a run off once it satisfies the formula whatever follows, as Spin's claim does by blocking.

use lasso_engine::ltl::GoodPrefixes;

use crate::program::{Continuation, Program};
use crate::question::{Goal, Question, Reduction};

/// Each state of the automaton may multiply the states before the cut.
const MAX_STATES: usize = 8;

/// `None` if the rest of a run may matter. With assertions it does even in a model that has none,
/// since an index out of range counts as one.
pub fn good_prefixes(program: &Program, question: &Question) -> Option<GoodPrefixes> {
    let Goal::Formula(index) = question.goal else {
        return None;
    };
    let checks_more = question.checks_assertions
        || question.checks_end_states
        || program.trace_assertion().is_some();
    if checks_more || question.reduction < Reduction::Local {
        return None;
    }
    // The automaton's state takes the place of a claim's location, and must fit there.
    let resting = program
        .locations
        .iter()
        .filter(|it| it.within != Continuation::DStep);
    let room = resting.count().next_power_of_two();
    GoodPrefixes::of(&program.formulas[index].formula, room.min(MAX_STATES))
}
