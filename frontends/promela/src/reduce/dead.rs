//! Finds where the value of a variable stops mattering, so that it can be set to zero there.

use rustc_hash::{FxHashMap, FxHashSet};

use super::EdgeId;
use super::usage::{Usage, Users};
use crate::program::{LocationId, ProctypeId, Program, VariableId};
use crate::visit::Use;

#[derive(Default)]
pub struct Dead {
    pub after_edge: FxHashMap<EdgeId, Vec<VariableId>>,
    pub at_creation: FxHashMap<ProctypeId, Vec<VariableId>>,
}

/// The edges that use one variable.
#[derive(Default)]
struct Mentions {
    reads: Vec<EdgeId>,
    writes: Vec<EdgeId>,
    overwrites: FxHashSet<EdgeId>,
}

pub fn find(program: &Program, usage: &Usage) -> Dead {
    let mut mentions: FxHashMap<VariableId, Mentions> = FxHashMap::default();
    let mut incoming: Vec<Vec<EdgeId>> = vec![Vec::new(); program.locations.len()];
    for (source, location) in (0..).map(LocationId).zip(&program.locations) {
        for (position, edge) in location.edges.iter().enumerate() {
            let id = (source, position);
            incoming[edge.target.index()].push(id);
            program.action(edge).visit(&mut |used| match used {
                Use::Read(variable) => mentions.entry(variable).or_default().reads.push(id),
                Use::Write { variable, whole } => {
                    let mentions = mentions.entry(variable).or_default();
                    mentions.writes.push(id);
                    mentions.overwrites.extend(whole.then_some(id));
                }
                Use::Expr(_) => {}
            });
        }
    }
    let mut always_live = FxHashSet::default();
    for provided in program
        .proctypes
        .iter()
        .filter_map(|proctype| proctype.provided.as_ref())
    {
        provided.visit(&mut |used| {
            if let Use::Read(variable) = used {
                always_live.insert(variable);
            }
        });
    }

    let mut dead = Dead::default();
    for (id, variable) in (0..).map(VariableId).zip(&program.variables) {
        let access = usage.access(id);
        let is_shared = variable.owner.is_none() && access.readers != Users::Nobody;
        if is_shared || access.is_remote || always_live.contains(&id) {
            continue;
        }
        let mentions = mentions.remove(&id).unwrap_or_default();
        let live = live_locations(&mentions, &incoming);
        let leaving = live.iter().flat_map(|&location| {
            (0..program.locations[location].edges.len()).map(move |position| (location, position))
        });
        for edge in leaving.chain(mentions.writes) {
            if !live.contains(&program.locations[edge.0].edges[edge.1].target) {
                dead.after_edge.entry(edge).or_default().push(id);
            }
        }
        if let Some(owner) = variable
            .owner
            .filter(|&it| !live.contains(&program.proctypes[it].start))
        {
            dead.at_creation.entry(owner).or_default().push(id);
        }
    }
    dead
}

/// The locations from which a read can be reached before the variable is overwritten.
fn live_locations(mentions: &Mentions, incoming: &[Vec<EdgeId>]) -> FxHashSet<LocationId> {
    let mut live = FxHashSet::default();
    let mut pending: Vec<LocationId> = mentions.reads.iter().map(|&(source, _)| source).collect();
    while let Some(location) = pending.pop() {
        if live.insert(location) {
            let edges = incoming[location.index()].iter();
            pending.extend(
                edges
                    .filter(|edge| !mentions.overwrites.contains(edge))
                    .map(|edge| edge.0),
            );
        }
    }
    live
}
