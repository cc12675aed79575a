//! Finds the proctypes whose finished processes are removed before another is started.
//!
//! Only the youngest process can be removed, so a `run` buries a finished one, and helpers that are
//! started in a loop pile up in every order. A finished process without channels does nothing but
//! take up a pid. Where no pid can be seen, the runs that remove it first stand for all.

use super::usage::Usage;
use crate::program::{Action, Builtin, Expr, Initial, LocationId, Program};
use crate::question::Goal;
use crate::visit::Use;

/// For each proctype. The question must allow steps to be reordered, and have no fairness.
pub fn transient_proctypes(program: &Program, goal: Goal, usage: &Usage) -> Vec<bool> {
    let mut is_started = vec![false; program.proctypes.len()];
    for statement in &program.statements {
        if let Action::Run { proctype, .. } = statement.action {
            is_started[proctype.index()] = true;
        }
    }
    let mut is_transient = vec![false; program.proctypes.len()];
    if sees_pids(program, goal, &is_started) {
        return is_transient;
    }
    let ends = program
        .locations
        .iter()
        .flat_map(|it| &it.edges)
        .map(|edge| edge.target);
    for end in ends.filter(|&end| program.locations[end].is_final) {
        let id = program.locations[end].proctype;
        is_transient[id.index()] = is_started[id.index()] && leaves_no_mark(program, end, usage);
    }
    is_transient
}

/// Whether nothing can tell when a process at this closing brace is removed.
fn leaves_no_mark(program: &Program, end: LocationId, usage: &Usage) -> bool {
    let proctype = &program.proctypes[program.locations[end].proctype];
    let mut initializers = proctype.initializers.iter();
    let has_channels = initializers.any(|it| matches!(it.initial, Initial::Channel(_)));
    !has_channels && proctype.provided.is_none() && !usage.is_seen(end)
}

/// The processes that exist from the start have the same pids in every run.
fn sees_pids(program: &Program, goal: Goal, is_started: &[bool]) -> bool {
    let mut sees = program.uses_process_count;
    let mut note = |used: Use, is_in_started: bool| match used {
        Use::Expr(Expr::Builtin(Builtin::Pid)) => sees |= is_in_started,
        Use::Expr(Expr::RemoteLabel(..) | Expr::RemoteVariable(..) | Expr::OfProcess(..)) => {
            sees = true
        }
        _ => {}
    };
    let mut keeps_a_pid = false;
    for statement in &program.statements {
        let is_in_started = is_started[statement.proctype.index()];
        match &statement.action {
            Action::Print(_, values) => {
                let computed = values
                    .iter()
                    .filter(|it| **it != Expr::Builtin(Builtin::Pid));
                computed.for_each(|value| value.visit(&mut |used| note(used, is_in_started)));
            }
            action => action.visit(&mut |used| note(used, is_in_started)),
        }
        keeps_a_pid |= matches!(
            statement.action,
            Action::Run {
                result: Some(_),
                ..
            }
        );
    }
    for (proctype, &is_in_started) in program.proctypes.iter().zip(is_started) {
        proctype.visit(&mut |used| note(used, is_in_started));
    }
    for atom in goal.atoms(program) {
        atom.visit(&mut |used| note(used, true));
    }
    sees || keeps_a_pid
}
