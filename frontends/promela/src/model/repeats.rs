//! Notices when one indivisible step comes back to a state that it has been in.
//!
//! The step is explored depth first, with one call for each branch. A state met by a call that is
//! still open closes a cycle. One met by a finished call only saves work, and may be forgotten.

use lasso_engine::base::words::Word;

use super::visited::Visited;
use crate::machine::nodes::Transition;
use crate::machine::{Machine, Reason, run_time_problem};
use crate::program::Continuation;

/// States are looked at only after this many loop rounds and choices.
const UNWATCHED_TURNS: u64 = 256;
const MAX_TURNS: u64 = 1 << 26;
const MAX_OPEN_CALLS: usize = 1 << 18;
const MAX_REMEMBERED_WORDS: usize = 1 << 24;

#[derive(Default)]
pub struct Repeats {
    /// Each state, followed by who is in control and where, and the call that met it.
    visited: Visited,
    /// A call is named by the number of turns before it, so these ascend.
    pub open_calls: Vec<u64>,
    pub turns: u64,
    /// The step can go on for ever.
    pub has_cycle: bool,
    /// It can do so on a way that passes an `accept` label.
    pub has_accepting_cycle: bool,
}

impl Repeats {
    #[inline]
    pub fn reset(&mut self) {
        if self.turns >= UNWATCHED_TURNS {
            *self = Self::default();
        }
        self.turns = 0;
        self.open_calls.clear();
    }

    /// Whether the step has been in the machine's state before, so that nothing new can follow.
    #[inline]
    pub fn visit(
        &mut self,
        machine: &mut Machine,
        arrival: &Transition,
        call: u64,
        remembers: bool,
    ) -> bool {
        self.turns += 1;
        self.turns >= UNWATCHED_TURNS && self.look_up(machine, arrival, call, remembers)
    }

    fn look_up(
        &mut self,
        machine: &mut Machine,
        arrival: &Transition,
        call: u64,
        remembers: bool,
    ) -> bool {
        let words = &mut machine.words;
        let control = (machine.pid as Word) << 32 | Word::from(arrival.target.0);
        words.push(control << 1 | Word::from(machine.has_passed_accept));
        let earlier = self.visited.visiting_call(words);
        if earlier.is_none() && remembers {
            self.visited.insert(words, call);
        }
        words.pop();
        if earlier.is_some_and(|it| is_open(it, call, &self.open_calls)) {
            self.has_cycle = true;
            self.has_accepting_cycle |= machine.has_passed_accept;
        }

        let span = machine.code.nodes[arrival.target.index()].span;
        if earlier == Some(call) && arrival.then == Continuation::DStep {
            let label = "it comes back here in the same state";
            machine.error("a `d_step` never ends", span, label);
        } else if let Some(limit) = self.passed_limit(call) {
            let message = format!("one indivisible step passes the limit of {limit}");
            let problem = run_time_problem(message, span, "it is still running here");
            machine.fail(Reason::Limit(problem));
        }
        earlier.is_some()
    }

    fn passed_limit(&mut self, call: u64) -> Option<String> {
        if self.turns > MAX_TURNS {
            return Some(format!("{MAX_TURNS} rounds"));
        }
        if self.open_calls.len() > MAX_OPEN_CALLS {
            return Some(format!("{MAX_OPEN_CALLS} choices in a row"));
        }
        if self.visited.size_in_words() <= MAX_REMEMBERED_WORDS {
            return None;
        }
        self.visited
            .retain_calls(|it| is_open(it, call, &self.open_calls));
        let is_full = self.visited.size_in_words() > MAX_REMEMBERED_WORDS / 2;
        is_full.then(|| format!("{} MiB", (MAX_REMEMBERED_WORDS * size_of::<Word>()) >> 20))
    }
}

fn is_open(call: u64, current: u64, open_calls: &[u64]) -> bool {
    call == current || open_calls.binary_search(&call).is_ok()
}
