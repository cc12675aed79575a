//! The locations and edges of a program, as they are compiled.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use lasso_diagnostics::Span;

use super::channels::{ChannelIndex, Port};
use super::guard_table::{GuardTable, Options};
use super::operations::{Clearing, Effect};
use super::ownership::Touch;
use super::value::Value;
use crate::program::{Continuation, LocationId, Marks, ProctypeId, StatementId};
use crate::reduce::{End, Safety};

pub struct Node {
    pub transitions: Range<usize>,
    /// A transition is blocked unless every guard table passes it.
    pub first_table: GuardTable,
    pub other_tables: Box<[GuardTable]>,
    /// The transitions that need no other test.
    pub settled: Options,
    /// If it is `Safety::Exclusive`, the ends that it uses.
    pub channel_ends: Box<[(End, Port)]>,
    /// The receives that might meet a rendezvous: their transitions, and their fixed channels.
    pub receives: Box<[(usize, Option<ChannelIndex>)]>,
    /// Has the `channel_bit` of every channel that they might use.
    pub listens: u64,
    pub proctype: ProctypeId,
    pub safety: Safety,
    pub marks: Marks,
    pub is_final: bool,
    /// No process is started while the youngest is here.
    pub is_removed_first: bool,
    pub has_provided: bool,
    pub number: u32,
    pub span: Span,
}

/// An edge, together with the statements that are sure to follow it at once.
pub struct Transition {
    /// What the guard tables of its location leave to be tested.
    pub guard: Guard,
    /// Indices of transitions.
    pub yields_to: Box<[usize]>,
    /// The first is the one that can block.
    pub statements: Box<[StatementId]>,
    /// What the statements do, for a run that nobody records.
    pub effects: Box<[Effect]>,
    pub clearings: Box<[Clearing]>,
    pub target: LocationId,
    pub then: Continuation,
    /// Whether it enters or passes the head of a loop.
    pub is_lap: bool,
    /// Whether it enters or passes an `accept` label that the question is about.
    pub enters_accept: bool,
    /// Whether the step ends with it, so that nothing goes on and nothing can be merged.
    pub is_last: bool,
    pub is_taken: AtomicBool,
}

pub enum Guard {
    Open,
    Test(Value),
    Else,
    Channel(Touch),
    /// A finished process is removed once it is the youngest.
    Removal,
}

#[inline]
pub fn channel_bit(channel: ChannelIndex) -> u64 {
    1 << (channel % 64)
}

impl Node {
    pub fn may_end(&self) -> bool {
        self.is_final || self.marks.end
    }
}

impl Transition {
    #[inline]
    pub fn mark_taken(&self) {
        // Writing only once keeps the line in every core's cache.
        if !self.is_taken() {
            self.is_taken.store(true, Ordering::Relaxed);
        }
    }

    pub fn is_taken(&self) -> bool {
        self.is_taken.load(Ordering::Relaxed)
    }
}
