//! The loops of the control-flow automata, and how many processes they allow.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::lower::MAX_PROCESSES;
use crate::program::{Action, LocationId, Program};

/// The targets of the back edges of a depth-first search.
pub fn loop_heads(program: &Program) -> Vec<bool> {
    let count = program.locations.len();
    let (mut heads, mut seen, mut on_path) =
        (vec![false; count], vec![false; count], vec![false; count]);
    for proctype in &program.proctypes {
        let mut path = vec![(proctype.start, 0)];
        while let Some((location, position)) = path.pop() {
            let edge = program.locations[location].edges.get(position);
            seen[location.index()] = true;
            on_path[location.index()] = edge.is_some();
            if let Some(edge) = edge {
                path.push((location, position + 1));
                heads[edge.target.index()] |= on_path[edge.target.index()];
                if !seen[edge.target.index()] {
                    path.push((edge.target, 0));
                }
            }
        }
    }
    heads
}

fn reaches(program: &Program, from: LocationId, to: LocationId) -> bool {
    let mut seen = FxHashSet::from_iter([from]);
    let mut pending = vec![from];
    while let Some(location) = pending.pop() {
        let targets = program.locations[location]
            .edges
            .iter()
            .map(|edge| edge.target);
        pending.extend(targets.filter(|&target| seen.insert(target)));
    }
    seen.contains(&to)
}

/// For each proctype, a bound on how many of its processes a run creates, up to the limit.
pub fn instances(program: &Program) -> Vec<u32> {
    // How many children of a type one parent of a type may start.
    let mut runs = FxHashMap::default();
    for (id, location) in (0..).map(LocationId).zip(&program.locations) {
        for edge in &location.edges {
            if let Action::Run { proctype, .. } = program.action(edge) {
                let times = runs.entry((location.proctype, *proctype)).or_insert(0);
                let is_unbounded = *times == MAX_PROCESSES || reaches(program, edge.target, id);
                *times = if is_unbounded {
                    MAX_PROCESSES
                } else {
                    *times + 1
                };
            }
        }
    }
    let mut bounds = vec![0; program.proctypes.len()];
    loop {
        let mut next: Vec<u32> = program
            .proctypes
            .iter()
            .map(|proctype| proctype.active)
            .collect();
        for (&(parent, child), times) in &runs {
            let total = next[child.index()] + times * bounds[parent.index()];
            next[child.index()] = total.min(MAX_PROCESSES);
        }
        if next == bounds {
            return bounds;
        }
        bounds = next;
    }
}
