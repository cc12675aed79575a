//! What the text tells about who uses the two ends of each channel.

use rustc_hash::{FxHashMap, FxHashSet};

use super::usage::{Usage, Users};
use crate::program::{
    Action, Continuation, Edge, Expr, Initial, Location, Place, Program, VariableId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Send,
    Receive,
}

/// Ends that are known not to belong to one process alone, each with the index of its channel.
pub type SharedEnds = FxHashSet<(End, usize)>;

impl End {
    pub fn other(self) -> Self {
        match self {
            Self::Send => Self::Receive,
            Self::Receive => Self::Send,
        }
    }
}

impl Action {
    pub fn channel_end(&self) -> Option<(End, &Place)> {
        match self {
            Self::Send { channel, .. } => Some((End::Send, channel)),
            Self::Receive { pattern, .. } => Some((End::Receive, &pattern.channel)),
            _ => None,
        }
    }
}

impl Program {
    /// Whether the edge sends or receives, and what happens at the other end does more than end its
    /// wait: its being blocked enables another edge or interrupts an `atomic`, or it sorts its
    /// message in among those that wait.
    pub fn watches_other_end(&self, location: &Location, edge: &Edge) -> bool {
        let defers =
            |edge: &Edge| !edge.yields_to.is_empty() || matches!(self.action(edge), Action::Else);
        let action = self.action(edge);
        action.channel().is_some()
            && (matches!(
                action,
                Action::Send {
                    is_sorted: true,
                    ..
                }
            ) || location.within != Continuation::Free
                || location.edges.iter().any(defers))
    }

    /// Whether the edge uses an end that its proctype claims with `xs` or `xr`.
    pub fn declares_end(&self, location: &Location, edge: &Edge) -> bool {
        let proctype = &self.proctypes[location.proctype];
        match self.action(edge).channel_end() {
            Some((End::Send, channel)) => proctype.sole_sender.contains(channel),
            Some((End::Receive, channel)) => proctype.sole_receiver.contains(channel),
            None => false,
        }
    }
}

/// The global variables that hold the same channels for ever.
#[derive(Debug, Default)]
pub struct FixedChannels {
    /// The index of the first channel of each.
    firsts: FxHashMap<VariableId, usize>,
    /// For each global channel.
    capacities: Vec<u32>,
}

impl FixedChannels {
    pub fn new(program: &Program, usage: &Usage) -> Self {
        let mut fixed = Self::default();
        for initializer in &program.initializers {
            let (variable, &Initial::Channel(channel_type)) =
                (initializer.variable, &initializer.initial)
            else {
                continue;
            };
            let first = fixed.capacities.len();
            if usage.access(variable).writers == Users::Nobody {
                fixed.firsts.insert(variable, first);
            }
            let end = first + program.variables[variable].elements() as usize;
            fixed
                .capacities
                .resize(end, program.channel_types[channel_type].capacity);
        }
        fixed
    }

    /// The index of the channel, if the place always names the same one.
    pub fn index(&self, program: &Program, place: &Place) -> Option<usize> {
        let first = self.firsts.get(&place.variable)?;
        let path = program.variables[place.variable].path.iter();
        let mut element = 0;
        for (length, index) in path.filter_map(|(_, length)| *length).zip(&place.indices) {
            let &Expr::Constant(index) = index else {
                return None;
            };
            element = element * length + u32::try_from(index).ok().filter(|&it| it < length)?;
        }
        Some(first + element as usize)
    }

    pub fn is_rendezvous(&self, channel: usize) -> bool {
        self.capacities[channel] == 0
    }

    /// The ends that the text shows to be shared. This only spares the search from finding out.
    pub fn shared_ends(&self, program: &Program, usage: &Usage) -> SharedEnds {
        let rendezvous = (0..self.capacities.len()).filter(|&it| self.is_rendezvous(it));
        let probed = usage
            .probed
            .iter()
            .filter_map(|place| self.index(program, place));
        let both = |channel| [(End::Send, channel), (End::Receive, channel)];
        let mut shared: SharedEnds = rendezvous.chain(probed).flat_map(both).collect();
        let mut users: FxHashMap<(End, usize), Users> = FxHashMap::default();
        let mut declared = SharedEnds::default();
        for location in &program.locations {
            for edge in &location.edges {
                let used = program.action(edge).channel_end();
                let Some((end, Some(channel))) =
                    used.map(|(end, it)| (end, self.index(program, it)))
                else {
                    continue;
                };
                users
                    .entry((end, channel))
                    .or_default()
                    .add(usage.user(location.proctype));
                declared.extend(
                    program
                        .declares_end(location, edge)
                        .then_some((end, channel)),
                );
                if program.watches_other_end(location, edge) {
                    shared.insert((end.other(), channel));
                }
            }
        }
        users.retain(|end, users| *users == Users::Many && !declared.contains(end));
        shared.extend(users.into_keys());
        shared
    }
}
