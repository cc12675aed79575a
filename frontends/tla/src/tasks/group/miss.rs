//! Evaluates a task that its tree has no result for: whole or element by element, in either tier.

use std::time::Instant;

use lasso_engine::base::words::Word;

use super::split::Split;
use super::{Group, MAX_BYTES, TaskCache};
use crate::cache::{AdmissionPolicy, Link, Miss, Nanoseconds};
use crate::eval::{Caching, Eval, Evaluation, Evaluator, Failure, Mode};
use crate::tasks::task::has_output;

/// How many splits may lie within each other.
const MAX_DEPTH: u32 = 3;
/// Trees up to this size stay in the processor's cache.
const NEAR_BYTES: usize = 1 << 20;
/// Of each question on the way through a tree.
const NEAR_QUESTION_COST: Nanoseconds = 2;
const FAR_QUESTION_COST: Nanoseconds = 15;
const BATCH_QUESTION_COST: Nanoseconds = 3;

type States<'s> = [&'s [Word]; 2];

impl Group {
    #[inline(never)]
    pub(super) fn evaluate(
        &mut self,
        task: usize,
        evaluator: &mut Evaluator,
        states: States,
    ) -> (Link, Option<Box<Failure>>) {
        let number = self.profiled_as.get(task).copied();
        if let (Some(profiler), Some(number)) = (evaluator.profiler(), number) {
            profiler.enter(number);
        }
        if self.caches[task].code.is_due(evaluator.tier()) {
            self.change_tier(task, evaluator, states);
        }
        let miss = self.on_miss(task);
        let mut is_admitted = miss.is_admitted();
        self.patches.clear();
        let result = match self.is_caching && !is_admitted {
            true => self.evaluate_fastest(task, evaluator, states),
            false => self.evaluate_whole(task, evaluator, states, &mut is_admitted),
        };
        let leaf = match result {
            Ok(false) => Link::EMPTY,
            _ => Link::NON_EMPTY,
        };
        // What was recorded before the packing grew leaves out the new nibbles.
        let has_grown = self.drop_stale_trees(evaluator.reader());
        if is_admitted && result.is_ok() && !evaluator.effects().had_effect() && !has_grown {
            self.insert(task, leaf, evaluator.reader());
        }
        self.caches[task].admission.settle(miss);
        if let (Some(profiler), Some(number)) = (evaluator.profiler(), number) {
            profiler.leave(number);
        }
        (leaf, result.err())
    }

    /// The tiers read the state in different orders, so no tree may hold the results of both.
    #[cold]
    fn change_tier(&mut self, task: usize, evaluator: &mut Evaluator, states: States) {
        let code = &mut self.caches[task].code;
        if evaluator.run(self.mode, states, |ev| code.change(&self.tasks[task], ev)) {
            self.evict(task);
            self.caches[task].admission = AdmissionPolicy::default();
        }
    }

    #[inline]
    fn on_miss(&mut self, task: usize) -> Miss {
        let TaskCache {
            admission, depth, ..
        } = &mut self.caches[task];
        if !self.is_caching || admission.is_backing_off() {
            return Miss::Skip;
        }
        let cost = match self.bytes {
            _ if self.has_batches => BATCH_QUESTION_COST,
            ..NEAR_BYTES => NEAR_QUESTION_COST,
            _ => FAR_QUESTION_COST,
        };
        admission.set_lookup_cost(cost * (2 + *depth as Nanoseconds));
        if admission.review() {
            self.evict(task);
            return Miss::Skip;
        }
        admission.miss()
    }

    /// A compiled task that has to be evaluated plainly is no longer admitted.
    #[inline]
    fn evaluate_whole(
        &mut self,
        task: usize,
        evaluator: &mut Evaluator,
        states: States,
        is_admitted: &mut bool,
    ) -> Eval<bool> {
        let caching = |is_admitted| match (self.is_caching, is_admitted) {
            (false, _) => Caching::Off,
            (true, true) => Caching::Record,
            (true, false) => Caching::ConsultSites,
        };
        let (code, patches) = (&mut self.caches[task].code, &mut self.patches);
        if code.is_compiled() {
            let run = |ev: &mut Evaluation| code.has_output(ev, patches);
            match evaluator.run_with(self.mode, states, caching(*is_admitted), run) {
                Some(has_output) => return Ok(has_output),
                None => *is_admitted = false,
            }
        }
        let start = code.is_undecided(evaluator.tier()).then(Instant::now);
        let run = |ev: &mut Evaluation| has_output(&self.tasks[task], ev, patches);
        let result = evaluator.run_with(self.mode, states, caching(*is_admitted), run);
        code.count_time_since(start);
        result
    }

    /// Records nothing for the task's own tree.
    #[inline]
    fn evaluate_fastest(
        &mut self,
        task: usize,
        evaluator: &mut Evaluator,
        states: States,
    ) -> Eval<bool> {
        if self.caches[task].split.is_none() || self.split_bytes > MAX_BYTES {
            self.look_for_split(task, evaluator, states[0]);
        }
        let Some(Some(split)) = &mut self.caches[task].split else {
            return self.evaluate_whole(task, evaluator, states, &mut false);
        };
        let turn = split.race.next_turn();
        let mut result = None;
        if turn.is_split {
            let before = split.bytes();
            result = split.has_output(evaluator, states[0], &mut self.patches);
            self.split_bytes = (self.split_bytes + split.bytes()).saturating_sub(before);
        }
        let result =
            result.unwrap_or_else(|| self.evaluate_whole(task, evaluator, states, &mut false));
        if let Some(Some(split)) = &mut self.caches[task].split {
            split.race.finish(turn);
        }
        result
    }

    #[cold]
    fn look_for_split(&mut self, task: usize, evaluator: &mut Evaluator, state: &[Word]) {
        if self.split_bytes > MAX_BYTES {
            self.caches.iter_mut().for_each(|cache| cache.split = None);
            self.split_bytes = 0;
        }
        let find = |ev: &mut Evaluation| Split::of(&self.tasks[task], self.depth + 1, ev);
        let may_split = self.depth < MAX_DEPTH && self.mode == Mode::State;
        let split = may_split.then(|| evaluator.run(Mode::State, [state, &[]], find));
        self.caches[task].split = Some(split.flatten());
    }
}
