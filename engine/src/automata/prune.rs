//! Removes dead states and useless marks, component by component.

use bit_set::BitSet;
use rustc_hash::FxHashMap;

use super::tgba::{Arrow, Tgba};
use crate::base::limits::TooLarge;
use crate::graph::scc::SccFinder;

/// Which marks to give a transition between components. No run takes it twice, so any will do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Transient {
    Unmarked,
    Marked,
    /// Those of a transition within the target's component that has the same label and target.
    LikeTarget,
}

pub struct Component {
    pub states: Vec<usize>,
    pub is_accepting: bool,
}

/// The components that have a cycle, and for each state the index of its own, if any.
pub fn components(tgba: &Tgba) -> (Vec<Component>, Vec<Option<usize>>) {
    let graph = tgba.marked_graph();
    let mut components = Vec::new();
    let mut component_of = vec![None; tgba.states.len()];
    let all = Vec::from_iter(0..tgba.states.len() as u32);
    SccFinder::new(&graph).split(&all, &[], |component| {
        let states: Vec<usize> = component.nodes.iter().map(|&node| node as usize).collect();
        states
            .iter()
            .for_each(|&state| component_of[state] = Some(components.len()));
        let mark_count: u32 = component.marks.iter().map(|word| word.count_ones()).sum();
        components.push(Component {
            states,
            is_accepting: mark_count as usize == tgba.mark_count,
        });
    });
    (components, component_of)
}

pub fn prune(mut tgba: Tgba, transient: Transient) -> Result<Tgba, TooLarge> {
    let (components, component_of) = components(&tgba);
    let alive = leading_to_acceptance(&tgba, &components);
    tgba.states
        .iter_mut()
        .for_each(|arrows| arrows.retain(|arrow| alive[arrow.target]));

    let inside = |state: usize, arrow: &Arrow| {
        component_of[state].is_some() && component_of[state] == component_of[arrow.target]
    };
    let needed = components.iter().map(|component| {
        let arrows = component.states.iter().flat_map(|&state| {
            tgba.states[state]
                .iter()
                .filter(move |arrow| inside(state, arrow))
        });
        component
            .is_accepting
            .then(|| needed_marks(arrows, tgba.mark_count))
    });
    let needed: Vec<Option<Vec<usize>>> = needed.collect();
    // A component that rejects must lack a mark, so there has to be one.
    let counts = components
        .iter()
        .zip(&needed)
        .filter(|(component, _)| alive[component.states[0]]);
    let counts = counts.map(|(_, needed)| needed.as_ref().map_or(1, Vec::len));
    tgba.mark_count = counts.max().unwrap_or(0);

    for (state, arrows) in tgba.states.iter_mut().enumerate() {
        for arrow in arrows {
            let marks = 0..tgba.mark_count;
            arrow.marks = match component_of[state].filter(|_| inside(state, arrow)) {
                Some(component) => needed[component]
                    .as_ref()
                    .map_or_else(BitSet::new, |needed| {
                        let has =
                            |&new: &usize| needed.get(new).is_none_or(|&m| arrow.marks.contains(m));
                        marks.filter(has).collect()
                    }),
                None => marks.filter(|_| transient == Transient::Marked).collect(),
            };
        }
    }
    if transient == Transient::LikeTarget {
        copy_marks_to_entries(&mut tgba, inside);
    }
    tgba.normalised()
}

fn leading_to_acceptance(tgba: &Tgba, components: &[Component]) -> Vec<bool> {
    let mut sources = vec![Vec::new(); tgba.states.len()];
    for (state, arrows) in tgba.states.iter().enumerate() {
        arrows
            .iter()
            .for_each(|arrow| sources[arrow.target].push(state));
    }
    let accepting = components.iter().filter(|component| component.is_accepting);
    let mut pending: Vec<usize> = accepting.map(|component| component.states[0]).collect();
    let mut alive = vec![false; tgba.states.len()];
    while let Some(state) = pending.pop() {
        if !std::mem::replace(&mut alive[state], true) {
            pending.append(&mut sources[state]);
        }
    }
    alive
}

/// Leaves out each mark that is on all the transitions, or on all that have a needed one.
fn needed_marks<'a>(arrows: impl Iterator<Item = &'a Arrow>, mark_count: usize) -> Vec<usize> {
    let mut carriers = vec![BitSet::new(); mark_count];
    let mut arrow_count = 0;
    for arrow in arrows {
        for mark in &arrow.marks {
            carriers[mark].insert(arrow_count);
        }
        arrow_count += 1;
    }
    let mut needed: Vec<usize> = Vec::new();
    for mark in (0..mark_count).filter(|&mark| carriers[mark].count() < arrow_count) {
        if !needed
            .iter()
            .any(|&other| carriers[other].is_subset(&carriers[mark]))
        {
            needed.retain(|&other| !carriers[mark].is_subset(&carriers[other]));
            needed.push(mark);
        }
    }
    needed
}

fn copy_marks_to_entries(tgba: &mut Tgba, inside: impl Fn(usize, &Arrow) -> bool) {
    let mut marks_inside = FxHashMap::default();
    for (state, arrows) in tgba.states.iter().enumerate() {
        for arrow in arrows.iter().filter(|arrow| inside(state, arrow)) {
            marks_inside.insert((arrow.target, arrow.guard.clone()), arrow.marks.clone());
        }
    }
    for (state, arrows) in tgba.states.iter_mut().enumerate() {
        for arrow in arrows.iter_mut().filter(|arrow| !inside(state, arrow)) {
            if let Some(marks) = marks_inside.get(&(arrow.target, arrow.guard.clone())) {
                arrow.marks = marks.clone();
            }
        }
    }
}
