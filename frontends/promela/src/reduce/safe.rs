//! Finds the locations whose steps no other process can affect, be affected by, or observe.

use super::ends::{FixedChannels, SharedEnds};
use super::usage::{Usage, Users};
use crate::program::{
    Action, Builtin, Continuation, Edge, Expr, Location, LocationId, ProctypeId, Program,
    VariableId,
};
use crate::visit::Use;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    Unsafe,
    /// Safe in a state where each channel that it sends on has room, and each that it receives from
    /// has a message, provided that no other process uses or watches those ends.
    Exclusive,
    Local,
}

/// The ends of channels that may be taken to belong to one process, until that proves false.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    None,
    Declared,
    All,
}

pub struct Channels<'a> {
    pub trust: Trust,
    pub fixed: &'a FixedChannels,
    pub shared: &'a SharedEnds,
}

struct Classifier<'a> {
    program: &'a Program,
    usage: &'a Usage,
    channels: Channels<'a>,
    /// A rendezvous sender may act on whether it has a partner.
    senders_watch: bool,
}

pub fn classify(program: &Program, usage: &Usage, channels: Channels) -> Vec<Safety> {
    let has_watching_send = |location: &Location| {
        let mut sends = location
            .edges
            .iter()
            .filter(|it| matches!(program.action(it), Action::Send { .. }));
        sends.any(|send| program.watches_other_end(location, send))
    };
    let classifier = Classifier {
        program,
        usage,
        channels,
        senders_watch: program.has_rendezvous() && program.locations.iter().any(has_watching_send),
    };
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

impl Classifier<'_> {
    fn location(&self, id: LocationId) -> Safety {
        let location = &self.program.locations[id];
        if self.usage.is_seen(id) || self.program.proctypes[location.proctype].provided.is_some() {
            return Safety::Unsafe;
        }
        let edges = location.edges.iter().map(|edge| self.edge(location, edge));
        edges.min().unwrap_or(Safety::Unsafe)
    }

    fn edge(&self, source: &Location, edge: &Edge) -> Safety {
        let action = self.program.action(edge);
        let mut is_private = true;
        action.visit(&mut |used| is_private &= self.is_private(source.proctype, used));
        if !is_private || self.usage.is_seen(edge.target) || self.offers_rendezvous(edge.target) {
            return Safety::Unsafe;
        }
        match action {
            Action::Run { .. } | Action::SetPriority(..) => Safety::Unsafe,
            Action::Send {
                is_sorted: true, ..
            } => Safety::Unsafe,
            Action::Receive { pattern, .. } if pattern.is_random => Safety::Unsafe,
            _ if action.channel().is_none() => Safety::Local,
            _ if self.may_own_end(source, edge) => Safety::Exclusive,
            _ => Safety::Unsafe,
        }
    }

    fn may_own_end(&self, source: &Location, edge: &Edge) -> bool {
        let Channels {
            trust,
            fixed,
            shared,
        } = self.channels;
        let is_trusted = match trust {
            Trust::None => false,
            Trust::Declared => self.program.declares_end(source, edge),
            Trust::All => true,
        };
        let used = self.program.action(edge).channel_end();
        let known = used.and_then(|(end, place)| Some((end, fixed.index(self.program, place)?)));
        is_trusted && known.is_none_or(|end| !shared.contains(&end))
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
        self.senders_watch && actions.any(|action| matches!(action, Action::Receive { .. }))
    }
}
