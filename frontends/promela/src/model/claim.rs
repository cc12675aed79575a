//! Moves a never claim: exactly, or as far as it matters when repeated states are not counted.
//!
//! A claim moves once with every step, so it can count steps, and a reduction could change its
//! answer. A first search therefore runs its closure under stuttering, as a testing automaton
//! (Hansen, Penczek and Valmari, "Stuttering-Insensitive Automata for On-the-fly Detection of
//! Livelock Properties", 2002): it waits while the conditions that it tests keep their values, and
//! makes any number of moves when they change. That matches every run that the claim matches, and
//! it permits reductions. If it matches none, the claim is settled; if not, the exact search runs.

use std::collections::BTreeSet;

use lasso_engine::base::words::Word;
use lasso_engine::model::atoms::Atom;
use rustc_hash::FxHashMap;

use super::stepper::{Scratch, Stepper, Stop};
use crate::machine::value::Value;
use crate::machine::{CLAIM, Code, Machine, Reason};
use crate::program::LocationId;

/// True of a step that passes an `accept` label unseen: in the closure, or inside an `atomic`.
pub const PASSES_ACCEPT: Atom = Atom(1);
/// True of a step on which it waits, where the claim would accept if nothing ever changed.
pub const ACCEPTS_WAITING: Atom = Atom(2);

/// One bit for each condition that the claim tests.
pub type Letter = u64;

/// What the claim does with the steps of the current state.
#[derive(Default)]
pub struct ClaimMoves {
    /// Each with whether the way there passes an `accept` label that no state will show.
    pub targets: Vec<(LocationId, bool)>,
    /// For the closure: on a step to a state with this letter it stays, and perhaps accepts.
    pub waiting: Option<(Letter, bool)>,
}

pub type Closures = FxHashMap<(LocationId, Letter), ClaimMoves>;

pub fn letter(conditions: &[Value], machine: &mut Machine) -> Letter {
    conditions.iter().fold(0, |letter, condition| {
        letter << 1 | Letter::from(condition.get(machine) != 0)
    })
}

/// Gives `visit` each place that one move takes the claim to, and the state after it.
pub fn move_once(
    code: &Code,
    machine: &mut Machine,
    scratch: &mut Scratch,
    mut visit: impl FnMut(LocationId, &[Word]),
) -> Result<(), Stop> {
    let check_end = |machine: &mut Machine| {
        let location = machine.location_at(code.layout.claim);
        let node = &code.nodes[location.index()];
        if node.is_final {
            machine.fail(Reason::Claim(node.span));
        }
        machine.check().map(|()| location)
    };
    check_end(machine)?;
    machine.moves.clear();
    machine.timeout = false;
    let node = machine.visit(code, CLAIM);
    machine.find_moves(code, node);
    machine.check()?;
    let emit =
        |machine: &mut Machine, _| check_end(machine).map(|target| visit(target, &machine.words));
    Stepper {
        code,
        machine,
        scratch,
        emit,
    }
    .take_all(0)
}

/// All that the claim can do in one or more moves on the current state, which has this letter.
pub fn close(
    code: &Code,
    machine: &mut Machine,
    scratch: &mut Scratch,
    letter: Letter,
) -> Result<ClaimMoves, Stop> {
    let start = machine.location_at(code.layout.claim);
    let mut moves: FxHashMap<LocationId, Vec<LocationId>> = FxHashMap::default();
    let mut pending = vec![start];
    while let Some(source) = pending.pop() {
        if !moves.contains_key(&source) {
            let targets = moves.entry(source).or_default();
            machine.set_location_at(code.layout.claim, source);
            move_once(code, machine, scratch, |target, _| targets.push(target))?;
            pending.extend(&*targets);
        }
    }
    machine.set_location_at(code.layout.claim, start);

    let after = |source: LocationId| {
        let mut reached = BTreeSet::new();
        let mut pending = moves[&source].clone();
        while let Some(location) = pending.pop() {
            pending.extend(
                reached
                    .insert(location)
                    .then(|| &moves[&location])
                    .into_iter()
                    .flatten(),
            );
        }
        reached
    };
    let reached = after(start);
    let is_accept = |location: &&LocationId| code.nodes[location.index()].marks.accept;
    let is_on_cycle = |location: &LocationId| after(*location).contains(location);
    if !reached.is_empty() && !reached.iter().any(is_on_cycle) {
        // The claim counts steps here, perhaps to bound a search that would otherwise not end.
        machine.fail(Reason::Claim(code.nodes[start.index()].span));
        return Err(Stop);
    }
    let accepting: Vec<_> = reached
        .iter()
        .filter(is_accept)
        .map(|&it| (it, after(it)))
        .collect();
    let passes = |target| {
        accepting
            .iter()
            .any(|(accept, after)| *accept == target || after.contains(&target))
    };
    Ok(ClaimMoves {
        targets: reached
            .iter()
            .map(|&target| (target, passes(target)))
            .collect(),
        waiting: Some((letter, reached.iter().filter(is_accept).any(is_on_cycle))),
    })
}
