//! Turns several marks on transitions into one mark on states, as a never claim needs it.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::prune::components;
use super::tgba::{Arrow, Tgba};
use crate::base::limits::{Limit, TooLarge};

/// Pairs each state with the number of marks seen in order. A pair that has seen them all is
/// accepting, which shows as mark 0 on all its transitions.
pub fn degeneralise(tgba: &Tgba) -> Result<Tgba, TooLarge> {
    let (components, component_of) = components(tgba);
    let may_accept = |state: usize| component_of[state].is_some_and(|c| components[c].is_accepting);
    let top = tgba.mark_count;
    // A run enters a component once, so it may enter on any level. Where a loop has every mark,
    // the top level is reached anyway, and entering there saves a state.
    let entry_level = |state: usize| {
        let has_all = |arrow: &Arrow| arrow.target == state && arrow.marks.count() == top;
        if tgba.states[state].iter().any(has_all) {
            top
        } else {
            0
        }
    };

    let mut pairs: IndexSet<_, FxBuildHasher> = IndexSet::from_iter([(0, entry_level(0))]);
    let mut states = Vec::new();
    let mut transition_count = 0;
    while let Some(&(state, level)) = pairs.get_index(states.len()) {
        transition_count += tgba.states[state].len();
        Limit::Transitions.admit(transition_count)?;
        let arrows = tgba.states[state].iter().map(|arrow| {
            let next_level =
                if may_accept(state) && component_of[state] == component_of[arrow.target] {
                    let first_unseen = if level == top { 0 } else { level };
                    (first_unseen..top)
                        .find(|&mark| !arrow.marks.contains(mark))
                        .unwrap_or(top)
                } else {
                    entry_level(arrow.target)
                };
            Arrow {
                target: pairs.insert_full((arrow.target, next_level)).0,
                marks: (level == top).then_some(0).into_iter().collect(),
                guard: arrow.guard.clone(),
            }
        });
        states.push(arrows.collect());
    }
    Tgba {
        mark_count: 1,
        states,
    }
    .normalised()
}
