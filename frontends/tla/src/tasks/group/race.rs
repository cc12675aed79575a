//! Finds out which is faster: evaluating a task element by element, or whole.

use std::time::Instant;

use crate::cache::{Nanoseconds, time_since};

/// The two are compared after this many turns, in which the caches of the elements fill.
const TRIAL: u32 = 1 << 10;
/// One turn in this many of a trial is whole.
const SAMPLING_PERIOD: u32 = 16;
const MAX_PAUSE: u32 = TRIAL << 6;

#[derive(Default)]
pub struct Race {
    turns: u32,
    /// How much longer the splits of this trial have taken.
    lead_of_whole: Nanoseconds,
    has_split_won: bool,
    /// How many turns the winner has before the next trial, and how many it had at first.
    pause: u32,
    last_pause: u32,
}

pub struct Turn {
    pub is_split: bool,
    start: Option<Instant>,
}

impl Race {
    pub fn has_whole_won(&self) -> bool {
        self.pause > 0 && !self.has_split_won
    }

    #[inline]
    pub fn next_turn(&mut self) -> Turn {
        if self.pause > 0 {
            self.pause -= 1;
            let (is_split, start) = (self.has_split_won, None);
            return Turn { is_split, start };
        }
        self.turns += 1;
        Turn {
            is_split: !self.turns.is_multiple_of(SAMPLING_PERIOD),
            start: Some(Instant::now()),
        }
    }

    #[inline]
    pub fn finish(&mut self, Turn { is_split, start }: Turn) {
        let Some(time) = start.map(time_since) else {
            return;
        };
        let weight = if is_split {
            1
        } else {
            1 - i64::from(SAMPLING_PERIOD)
        };
        self.lead_of_whole += weight * time;
        if self.turns == TRIAL {
            let has_split_won = self.lead_of_whole < 0;
            let is_confirmed = has_split_won == self.has_split_won;
            let pause = if is_confirmed { 2 * self.last_pause } else { 0 }.clamp(TRIAL, MAX_PAUSE);
            *self = Self {
                has_split_won,
                pause,
                last_pause: pause,
                ..Self::default()
            };
        }
    }
}
