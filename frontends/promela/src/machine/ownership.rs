//! Checks, during the search, that the ends of channels belong to one process each.
//!
//! The reduction may rely on that before it is known. Up to the first step that proves it false the
//! reduction is sound, so it finds such a step if there is one. A search that ends with nothing
//! contradicted was therefore sound throughout.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use super::Pid;
use super::channels::ChannelIndex;
use crate::reduce::{End, SharedEnds};

/// The low bits of a record hold the first user's pid, plus one.
const USER: u32 = 0xff;
const HAS_SECOND_USER: u32 = 1 << 8;
/// Somebody acts on when this end is used.
const IS_WATCHED: u32 = 1 << 9;
const IS_RELIED_ON: u32 = 1 << 10;
const IS_DECLARED: u32 = 1 << 11;

const HAS_TRANSIENT_USER: u32 = 1 << 12;
/// Some process has been made to wait for the pid of a transient one. The two may then have used an
/// end in either order, under one pid.
const HAS_REUSED_PIDS: u32 = 1 << 13;
const CHANNELS: usize = 256;
const ENDS: [End; 2] = [End::Send, End::Receive];

/// How a send or a receive bears on the ends of its channel.
#[derive(Clone, Copy)]
pub struct Touch {
    pub may_go_first: bool,
    /// Its process is removed before another is started.
    pub is_transient: bool,
    /// An `xs` or an `xr` names its channel.
    pub is_declared: bool,
    pub watches_other_end: bool,
}

pub struct Ownership {
    /// For each end and channel. Fixed for the search, so that all workers reduce alike.
    is_trusted: [[bool; CHANNELS]; 2],
    /// Likewise. Bits are only ever set, so the order of the notes does not matter.
    records: [[AtomicU32; CHANNELS]; 2],
    is_contradicted: AtomicBool,
    has_reused_pids: AtomicBool,
    /// The level of the search in which that happened.
    last_level: AtomicU32,
}

fn all_ends() -> impl Iterator<Item = (End, ChannelIndex)> {
    ENDS.into_iter()
        .flat_map(|end| (0..CHANNELS).map(move |channel| (end, channel)))
}

fn is_shared(record: u32) -> bool {
    let hidden_user = HAS_TRANSIENT_USER | HAS_REUSED_PIDS;
    record & (HAS_SECOND_USER | IS_WATCHED) != 0 || record & hidden_user == hidden_user
}

/// The bits that a record gains from a user, if there is one.
#[inline]
fn with_user(record: u32, user: u32) -> u32 {
    match record & USER {
        first if first == 0 || first == user || user == 0 => user,
        _ => HAS_SECOND_USER,
    }
}

impl Ownership {
    pub fn new(shared: &SharedEnds) -> Self {
        let trusted = |end| std::array::from_fn(|channel| !shared.contains(&(end, channel)));
        Self {
            is_trusted: ENDS.map(trusted),
            records: ENDS.map(|_| [const { AtomicU32::new(0) }; CHANNELS]),
            is_contradicted: AtomicBool::new(false),
            has_reused_pids: AtomicBool::new(false),
            last_level: AtomicU32::new(u32::MAX),
        }
    }

    #[inline]
    pub fn is_trusted(&self, end: End, channel: ChannelIndex) -> bool {
        self.is_trusted[end as usize][channel]
    }

    /// The process has tried to use this end, whether or not it could.
    #[inline]
    pub fn note_use(&self, end: End, channel: ChannelIndex, pid: Pid, touch: Touch) {
        let flags = (u32::from(touch.may_go_first) * IS_RELIED_ON)
            | (u32::from(touch.is_transient) * HAS_TRANSIENT_USER)
            | (u32::from(touch.is_declared) * IS_DECLARED);
        self.update(end, channel, |record| {
            flags | with_user(record, pid as u32 + 1)
        });
        if touch.watches_other_end {
            self.update(end.other(), channel, |_| IS_WATCHED);
        }
    }

    /// A `run` has been put off until a finished process is removed.
    pub fn note_reuse(&self) {
        if !self.has_reused_pids.load(Relaxed) {
            all_ends().for_each(|(end, channel)| self.update(end, channel, |_| HAS_REUSED_PIDS));
            self.has_reused_pids.store(true, Relaxed);
        }
    }

    /// Somebody has looked at the channel's length or its messages.
    pub fn note_probe(&self, channel: ChannelIndex) {
        for end in ENDS {
            self.update(end, channel, |_| IS_WATCHED);
        }
    }

    #[inline]
    fn update(&self, end: End, channel: ChannelIndex, added: impl Fn(u32) -> u32) {
        if !self.is_trusted(end, channel) {
            return;
        }
        // Nearly always nothing changes, and then nothing is written.
        let changed = |old| Some(old | added(old)).filter(|&new| new != old);
        let record = &self.records[end as usize][channel];
        if let Ok(old) = record.fetch_update(Relaxed, Relaxed, changed) {
            let new = old | added(old);
            if is_shared(new) && new & IS_RELIED_ON != 0 {
                self.is_contradicted.store(true, Relaxed);
            }
        }
    }

    /// For another process: all records, and then the last level.
    pub fn records(&self) -> Vec<u32> {
        let all = self.records.iter().flatten().chain([&self.last_level]);
        all.map(|record| record.load(Relaxed)).collect()
    }

    /// Takes in the records of a process whose search is at this level.
    pub fn merge(&self, records: &[u32], level: u32) {
        for ((end, channel), &other) in all_ends().zip(records) {
            self.update(end, channel, |own| {
                other & !USER | with_user(own, other & USER)
            });
        }
        self.last_level
            .fetch_min(records.last().copied().unwrap_or(u32::MAX), Relaxed);
        self.note_level(level);
    }

    pub fn is_contradicted(&self) -> bool {
        self.is_contradicted.load(Relaxed)
    }

    /// Called when a state of this level has been expanded.
    #[inline]
    pub fn note_level(&self, level: u32) {
        if self.is_contradicted() {
            self.last_level.fetch_min(level, Relaxed);
        }
    }

    /// A contradicted search still finishes its level, so that what it has learnt does not depend
    /// on the number of workers.
    #[inline]
    pub fn is_abandoned_at(&self, level: u32) -> bool {
        level > self.last_level.load(Relaxed)
    }

    /// The ends that this search has found to be shared.
    pub fn shared_ends(&self) -> impl Iterator<Item = (End, ChannelIndex)> {
        all_ends()
            .filter(|&(end, channel)| is_shared(self.records[end as usize][channel].load(Relaxed)))
    }

    pub fn has_false_declaration(&self) -> bool {
        let both = HAS_SECOND_USER | IS_DECLARED;
        let mut records = self.records.iter().flatten();
        records.any(|record| record.load(Relaxed) & both == both)
    }
}
