//! Finds the locations whose steps no other process can affect, be affected by, or observe.

use super::usage::{Usage, Users};
use crate::program::{
    Action, Builtin, Continuation, Edge, Expr, Location, LocationId, Place, ProctypeId, Program,
    VariableId,
};
use crate::visit::Use;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    Unsafe,
    /// Safe in a state where each channel that it sends on has room, and each that it receives from
    /// has a message, provided that the `xs` and `xr` that name them are true.
    Exclusive,
    Local,
}

struct Classifier<'a> {
    program: &'a Program,
    usage: &'a Usage,
    trusts_channels: bool,
    /// Sends and receives whose being blocked has an effect, beyond making their process wait.
    telling_sends: Vec<&'a Place>,
    telling_receives: Vec<&'a Place>,
}

pub fn classify(program: &Program, usage: &Usage, trusts_channels: bool) -> Vec<Safety> {
    let mut classifier = Classifier {
        program,
        usage,
        trusts_channels: trusts_channels && program.trace_assertion().is_none(),
        telling_sends: Vec::new(),
        telling_receives: Vec::new(),
    };
    for location in &program.locations {
        let is_telling = is_telling(program, location);
        for edge in &location.edges {
            match program.action(edge) {
                // A sorted send can overtake the message that is about to be received.
                Action::Send {
                    channel, is_sorted, ..
                } if is_telling || *is_sorted => {
                    classifier.telling_sends.push(channel);
                }
                Action::Receive { pattern, .. } if is_telling => {
                    classifier.telling_receives.push(&pattern.channel);
                }
                _ => {}
            }
        }
    }
    let ids = (0..program.locations.len() as u32).map(LocationId);
    let mut safety: Vec<Safety> = ids.map(|id| classifier.location(id)).collect();
    // An atomic sequence is one step, so all of it must be local.
    let mut incoming = vec![Vec::new(); safety.len()];
    for (source, location) in program.locations.iter().enumerate() {
        for edge in location
            .edges
            .iter()
            .filter(|edge| edge.then != Continuation::Free)
        {
            incoming[edge.target.index()].push(source);
        }
    }
    let mut pending: Vec<usize> = (0..safety.len())
        .filter(|&it| safety[it] != Safety::Local)
        .collect();
    while let Some(target) = pending.pop() {
        for source in std::mem::take(&mut incoming[target]) {
            safety[source] = Safety::Unsafe;
            pending.push(source);
        }
    }
    safety
}

/// Whether a blocked edge here enables another, or interrupts an atomic sequence.
fn is_telling(program: &Program, location: &Location) -> bool {
    let defers =
        |edge: &Edge| !edge.yields_to.is_empty() || matches!(program.action(edge), Action::Else);
    location.within != Continuation::Free || location.edges.iter().any(defers)
}

impl Classifier<'_> {
    fn location(&self, id: LocationId) -> Safety {
        let location = &self.program.locations[id];
        if self.usage.is_seen(id) || self.program.proctypes[location.proctype].provided.is_some() {
            return Safety::Unsafe;
        }
        let edges = location
            .edges
            .iter()
            .map(|edge| self.edge(location.proctype, edge));
        edges.min().unwrap_or(Safety::Unsafe)
    }

    fn edge(&self, owner: ProctypeId, edge: &Edge) -> Safety {
        let action = self.program.action(edge);
        let mut is_private = true;
        action.visit(&mut |used| is_private &= self.is_private(owner, used));
        if !is_private || self.usage.is_seen(edge.target) || self.offers_rendezvous(edge.target) {
            return Safety::Unsafe;
        }
        let proctype = &self.program.proctypes[owner];
        let (channel, declared, telling) = match action {
            Action::Run { .. } | Action::SetPriority(..) => return Safety::Unsafe,
            Action::Send {
                is_sorted: true, ..
            } => return Safety::Unsafe,
            Action::Receive { pattern, .. } if pattern.is_random => return Safety::Unsafe,
            Action::Send { channel, .. } => {
                (channel, &proctype.sole_sender, &self.telling_receives)
            }
            Action::Receive { pattern, .. } => (
                &pattern.channel,
                &proctype.sole_receiver,
                &self.telling_sends,
            ),
            _ => return Safety::Local,
        };
        let mut observed = telling.iter().copied().chain(&self.usage.probed);
        let is_exclusive = self.trusts_channels
            && declared.contains(channel)
            && !observed.any(|other| self.may_alias(channel, other));
        if is_exclusive {
            Safety::Exclusive
        } else {
            Safety::Unsafe
        }
    }

    fn is_private(&self, owner: ProctypeId, used: Use) -> bool {
        let is_local = |variable: VariableId| self.program.variables[variable].owner.is_some();
        match used {
            Use::Read(variable) => {
                is_local(variable) || self.usage.access(variable).writers.is_at_most(owner)
            }
            Use::Write { variable, .. } => {
                let access = self.usage.access(variable);
                let is_own = access.readers.is_at_most(owner) && access.writers.is_at_most(owner);
                // What nobody reads is cleared at once, so the order of its writes is lost.
                let is_own = is_own || access.readers == Users::Nobody;
                if is_local(variable) {
                    !access.is_remote
                } else {
                    is_own
                }
            }
            Use::Expr(expr) => matches!(
                expr,
                Expr::Constant(_)
                    | Expr::Load(_)
                    | Expr::Unary(..)
                    | Expr::Binary(..)
                    | Expr::Conditional(_)
                    | Expr::Builtin(Builtin::Pid)
            ),
        }
    }

    /// Whether arriving here may change what a sender does, and not just let it move.
    fn offers_rendezvous(&self, target: LocationId) -> bool {
        let mut actions = self.program.locations[target]
            .edges
            .iter()
            .map(|edge| self.program.action(edge));
        !self.telling_sends.is_empty()
            && self.program.has_rendezvous()
            && actions.any(|action| matches!(action, Action::Receive { .. }))
    }

    fn may_alias(&self, first: &Place, second: &Place) -> bool {
        let is_fixed = |place: &Place| {
            let access = self.usage.access(place.variable);
            access.has_buffers && access.writers == Users::Nobody
        };
        first.variable == second.variable || !is_fixed(first) || !is_fixed(second)
    }
}
