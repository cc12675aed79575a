//! Where a path can be once it has taken an edge with one mark, and none with another since.

use super::letters::{LetteredGraph, Presence};
use crate::graph::marks::{MarkedGraph, has_mark};

struct Sweep<'a> {
    model: &'a LetteredGraph<'a>,
    /// One more entry stands for all the states that are not in the graph.
    is_within: Vec<bool>,
    /// States that were reached after the sweep had passed them.
    missed: Vec<u32>,
}

/// For each state, whether it is so. If `is_initial`, the first edge must be the one that starts.
pub fn within_stretch(
    model: &LetteredGraph<'_>,
    [start, stop]: [usize; 2],
    is_initial: bool,
) -> Vec<bool> {
    let count = model.node_count();
    let (starts, stops) = (model.presence(start), model.presence(stop));
    let mut sweep = Sweep {
        model,
        is_within: vec![false; count + 1],
        missed: Vec::new(),
    };
    if is_initial {
        for state in model.starts() {
            sweep.follow(state, (&starts, start, true), 0);
        }
    }
    // One pass in order reads memory in order. States that it has passed are caught up on at once.
    for cursor in 0..count as u32 {
        // An edge that starts the stretch does not stop it.
        if sweep.is_within[cursor as usize] {
            sweep.follow(cursor, (&stops, stop, false), cursor + 1);
        } else if !is_initial {
            sweep.follow(cursor, (&starts, start, true), cursor + 1);
        }
        while let Some(state) = sweep.missed.pop() {
            sweep.follow(state, (&stops, stop, false), cursor + 1);
        }
    }
    sweep.is_within.truncate(count);
    sweep.is_within
}

impl Sweep<'_> {
    /// Takes the state's edges that have the mark, or those that lack it.
    #[inline(always)]
    fn follow(
        &mut self,
        state: u32,
        (presence, mark, has): (&[Presence], usize, bool),
        passed: u32,
    ) {
        let (model, beyond) = (self.model, self.is_within.len() - 1);
        let on_every_edge = match presence[model.label(state).0 as usize] {
            Presence::Always => Some(true),
            Presence::Never => Some(false),
            Presence::Sometimes => None,
        };
        if on_every_edge == Some(!has) {
            return;
        }
        for edge in model.edges(state) {
            let is_taken =
                on_every_edge.is_some() || has_mark(model.marks(state, edge), mark) == has;
            let target = model.target(edge);
            let is_within = &mut self.is_within[beyond.min(target as usize)];
            if is_taken & !*is_within & (target < passed) {
                self.missed.push(target);
            }
            *is_within |= is_taken;
        }
    }
}
