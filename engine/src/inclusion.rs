//! Whether an observer could take every path of one graph for a path of another.
//!
//! The observer sees a view of each state, and only its changes, so stuttering is invisible. This
//! is the subset construction, with each set closed under the steps that keep the view.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::base::budget::{Budget, Stop};
use crate::graph::{Graph, StateId};

#[derive(Clone, Copy)]
pub struct Observed<'a> {
    pub graph: &'a Graph,
    /// For each state. The two graphs number their views alike.
    pub views: &'a [u32],
}

#[derive(Debug, PartialEq, Eq)]
pub struct Unmatched {
    /// A shortest one. Only its last state has no match.
    pub path: Vec<StateId>,
    /// The index of the inner start that cannot follow it.
    pub start: usize,
}

impl Observed<'_> {
    fn view(self, state: StateId) -> u32 {
        self.views[state.0 as usize]
    }

    fn successors(self, state: StateId) -> impl Iterator<Item = StateId> {
        self.graph.edges(state).map(|edge| edge.target)
    }
}

/// The sets of inner states that have been met, each sorted.
struct Subsets<'a> {
    inner: Observed<'a>,
    sets: IndexSet<Vec<u32>, FxBuildHasher>,
    steps: FxHashMap<(usize, u32), Option<usize>>,
}

impl Subsets<'_> {
    /// Those of the states that have the view, and all that they lead to unseen. `None` if empty.
    fn closure(&mut self, mut pending: Vec<StateId>, view: u32) -> Option<usize> {
        let mut reached = FxHashSet::default();
        while let Some(state) = pending.pop() {
            if self.inner.view(state) == view && reached.insert(state.0) {
                pending.extend(self.inner.successors(state));
            }
        }
        let mut set = Vec::from_iter(reached);
        set.sort_unstable();
        (!set.is_empty()).then(|| self.sets.insert_full(set).0)
    }

    fn after_change(&mut self, set: usize, view: u32) -> Option<usize> {
        if let Some(&known) = self.steps.get(&(set, view)) {
            return known;
        }
        let members = self.sets[set].iter();
        let successors = members.flat_map(|&it| self.inner.successors(StateId(it)));
        let next = self.closure(successors.collect(), view);
        self.steps.insert((set, view), next);
        next
    }
}

/// Finds an outer path for which one of the sets of inner states starts no path that looks alike.
pub fn find_unmatched(
    [outer, inner]: [Observed<'_>; 2],
    starts: &[Vec<StateId>],
    budget: &Budget,
) -> Result<Option<Unmatched>, Stop> {
    let mut subsets = Subsets {
        inner,
        sets: IndexSet::default(),
        steps: FxHashMap::default(),
    };
    // For each pair of an outer state and a set: the pair before it, and its start.
    let mut pairs = IndexMap::<_, (Option<usize>, usize), FxBuildHasher>::default();
    for (start, states) in starts.iter().enumerate() {
        let mut sets = FxHashMap::default();
        for &state in &outer.graph.initial {
            let view = outer.view(state);
            let set = sets
                .entry(view)
                .or_insert_with(|| subsets.closure(states.clone(), view));
            pairs.entry((state, *set)).or_insert((None, start));
        }
    }
    for index in 0.. {
        let Some((&(state, set), &(_, start))) = pairs.get_index(index) else {
            break;
        };
        let Some(set) = set else {
            let indices = std::iter::successors(Some(index), |&it| pairs[it].0);
            let mut path = Vec::from_iter(indices.filter_map(|it| Some(pairs.get_index(it)?.0.0)));
            path.reverse();
            return Ok(Some(Unmatched { path, start }));
        };
        budget.cause_to_stop().map_or(Ok(()), Err)?;
        for target in outer.successors(state) {
            let next = match outer.view(target) {
                view if view == outer.view(state) => Some(set),
                view => subsets.after_change(set, view),
            };
            pairs.entry((target, next)).or_insert((Some(index), start));
        }
    }
    Ok(None)
}

/// Whether the views of an outer path are those of some inner one from the start. It shares
/// nothing with the search, and so serves to check it.
pub fn is_matched([outer, inner]: [Observed<'_>; 2], path: &[StateId], start: &[StateId]) -> bool {
    let mut views = Vec::from_iter(path.iter().map(|&it| outer.view(it)));
    views.dedup();
    let mut pending = Vec::from_iter(start.iter().map(|&state| (state, 0)));
    let mut seen = FxHashSet::default();
    while let Some((state, position)) = pending.pop() {
        if inner.view(state) != views[position] || !seen.insert((state, position)) {
            continue;
        }
        if position + 1 == views.len() {
            return true;
        }
        pending.extend(
            inner
                .successors(state)
                .flat_map(|it| [(it, position), (it, position + 1)]),
        );
    }
    false
}
