//! Shows that a choice among symmetric values makes no difference, by trying each candidate.
//!
//! The failure of a `CHOOSE` unwinds to the nearest call, which is evaluated again for each
//! candidate. If the results differ, the next call has its turn. Results are remembered by
//! argument, so a recursion over a set takes 2ⁿ trials and not n!.

use rustc_hash::FxHashMap;

use crate::code::{Closure, Code, Lambda, Op};
use crate::eval::{Eval, Evaluation, Failure};
use crate::value::{Value, content_hash, is_identical, scramble};

/// In one trial: how many further choices are tried after the first. Nothing is remembered between
/// them, so this keeps the n! orders of a set from taking the whole budget.
const MAX_FURTHER_RUNS: usize = 1 << 10;

#[derive(Default)]
pub(super) struct Trials<'a> {
    /// The candidates of the choice that has just failed, if trying them may help.
    pub undecided: Option<Value<'a>>,
    /// Each set of candidates, with the index that is being tried.
    decisions: Vec<(Value<'a>, usize)>,
    /// The first of the decisions that has been used.
    first_used: usize,
    /// What is left of the budget of the outermost trial.
    runs_left: usize,
    /// The step of the outermost call on trial, for which the results below hold.
    step: Option<usize>,
    results: FxHashMap<u64, Vec<(Call<'a>, Value<'a>)>>,
}

struct Call<'a> {
    /// Without the arguments.
    callee: Closure<'a>,
    arguments: Vec<Value<'a>>,
    is_primed: bool,
}

type Work<'w, 'a, T> = dyn FnMut(&mut Evaluation<'a>) -> Eval<T> + 'w;

fn is_same<'a>(one: &Value<'a>, other: &Value<'a>) -> bool {
    one == other || one.is_listed() && is_identical(*one, *other)
}

impl<'a> Call<'a> {
    fn hash(&self) -> u64 {
        let listed = self.arguments.iter().filter(|it| it.is_listed());
        listed.fold(0, |hash, &it| scramble(hash ^ content_hash(it)))
    }

    fn is(&self, other: &Self) -> bool {
        let mut arguments = self.arguments.iter().zip(&other.arguments);
        std::ptr::eq(self.callee.code, other.callee.code)
            && (self.callee.env, self.is_primed) == (other.callee.env, other.is_primed)
            && arguments.all(|(one, other)| is_same(one, other))
    }
}

impl<'a> Trials<'a> {
    pub fn is_under_way(&self) -> bool {
        !self.decisions.is_empty()
    }

    pub fn decision_among(&mut self, candidates: Value<'a>) -> Option<usize> {
        let mut decisions = self.decisions.iter();
        let position = decisions.position(|(among, _)| is_same(among, &candidates))?;
        self.first_used = self.first_used.min(position);
        Some(self.decisions[position].1)
    }

    fn result_of(&self, call: &Call<'a>) -> Option<Value<'a>> {
        let mut alike = self.results.get(&call.hash())?.iter();
        alike.find_map(|(known, result)| known.is(call).then_some(*result))
    }
}

impl<'a> Evaluation<'a> {
    pub(super) fn trials(&mut self) -> &mut Trials<'a> {
        let watcher = self.watcher.as_mut();
        &mut watcher.expect("only a watch leads to a trial").trials
    }

    /// How many evaluations a proof that the order makes no difference may take.
    pub fn trial_budget(&self) -> usize {
        // Once a state is suspect, a proof is of no use.
        let watcher = self.watcher.as_ref().filter(|it| it.suspicion.is_none());
        watcher.map_or(0, |watcher| watcher.watch.trial_budget)
    }

    /// Runs `work` with no memo or cached value from before, and leaves none behind.
    pub(super) fn isolated<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let (stamps, was_consulted) = (self.memos.stamps(), self.site_cache.replace_use(false));
        self.memos.renew_all();
        let result = work(self);
        self.memos.restore(stamps);
        self.site_cache.replace_use(was_consulted);
        result
    }

    /// Runs what the specification might not have evaluated. An effect counts as a failure.
    pub fn tentatively<T>(&mut self, work: impl FnOnce(&mut Self) -> Eval<T>) -> Eval<T> {
        let effects = self.effects.save();
        self.effects.reset();
        self.effects.replace_muted(true);
        let result = self.attempt(work);
        let had_effect = self.effects.had_effect();
        self.effects.restore(effects);
        match had_effect {
            true => Err(Failure::new("this has an effect", "here", "")),
            false => result,
        }
    }

    /// For `work` that has just failed: its result, if that is alike for every choice.
    pub fn under_every_choice<T>(
        &mut self,
        work: &mut Work<'_, 'a, T>,
        are_alike: fn(&T, &T) -> bool,
    ) -> Option<T> {
        let (budget, candidates) = (self.trial_budget(), self.trials().undecided?);
        if self.trials().decisions.is_empty() {
            self.trials().runs_left = budget;
        }
        let (mut first, mut runs) = (None, 0..candidates.items().len() + MAX_FURTHER_RUNS);
        let mut counted = |ev: &mut Self| {
            if runs.next().is_none() {
                ev.trials().runs_left = 0;
            }
            work(ev)
        };
        let agree = self.try_each(candidates, &mut counted, are_alike, &mut first);
        let trials = self.trials();
        trials.undecided = (trials.runs_left > 0).then_some(candidates);
        first.filter(|_| agree)
    }

    fn try_each<T>(
        &mut self,
        candidates: Value<'a>,
        work: &mut Work<'_, 'a, T>,
        are_alike: fn(&T, &T) -> bool,
        first: &mut Option<T>,
    ) -> bool {
        (0..candidates.items().len()).all(|index| {
            let trials = self.trials();
            if trials.runs_left == 0 {
                return false;
            }
            trials.runs_left -= 1;
            trials.decisions.push((candidates, index));
            let result = self.isolated(|ev| ev.tentatively(|ev| ev.nested(&mut *work)));
            self.heap.pin();
            let agrees = match (result, &*first, self.trials().undecided) {
                (Ok(result), Some(first), _) => are_alike(first, &result),
                (Ok(result), None, _) => first.replace(result).is_none(),
                (Err(failure), _, Some(further)) if failure.ordered_points.is_some() => {
                    let deeper = |ev: &mut Self| Ok(ev.try_each(further, work, are_alike, first));
                    self.nested(deeper).unwrap_or(false)
                }
                (Err(_), ..) => false,
            };
            self.trials().decisions.pop();
            agrees
        })
    }

    /// Tries a call or a `LET` again after it has failed. `height` is that of the stack before it.
    #[cold]
    #[inline(never)]
    pub(in crate::eval) fn retry_call(
        &mut self,
        call: Closure<'a>,
        height: usize,
        failure: Box<Failure>,
    ) -> Eval<Value<'a>> {
        if failure.ordered_points.is_none() || self.trials().undecided.is_none() {
            return Err(failure);
        }
        self.recover(height);
        let (undecided, step) = (self.trials().undecided, self.variables.step());
        let by_value = self.tentatively(|ev| ev.with_values(call));
        self.trials().undecided = undecided;
        let outer_step = self.trials().step;
        let is_memoised = *self.trials().step.get_or_insert(step) == step;
        let result = match by_value {
            Ok(Some(call)) if is_memoised => self.try_by_value(call),
            _ => self.try_value(call),
        };
        if outer_step.is_none() {
            self.trials().step = None;
            self.trials().results.clear();
        }
        self.recover(height);
        result.ok_or(failure)
    }

    fn try_value(&mut self, expression: Closure<'a>) -> Option<Value<'a>> {
        // A value that is not listed might make its choice later.
        let mut evaluate = |ev: &mut Self| ev.eval_settled(expression.code, expression.env);
        let are_alike = |one: &Value<'a>, other: &Value<'a>| one.is_listed() && is_same(one, other);
        self.under_every_choice(&mut evaluate, are_alike)
    }

    fn try_by_value(&mut self, call: Call<'a>) -> Option<Value<'a>> {
        if let Some(result) = self.trials().result_of(&call) {
            return Some(result);
        }
        let bind = |env, &argument: &Value<'a>| self.heap.bind(env, argument);
        let env = call.arguments.iter().fold(call.callee.env, bind);
        let outer_first_used = std::mem::replace(&mut self.trials().first_used, usize::MAX);
        let result = self.try_value(Closure { env, ..call.callee });
        let trials = self.trials();
        if let Some(result) = result.filter(|_| trials.first_used >= trials.decisions.len()) {
            let alike = trials.results.entry(call.hash()).or_default();
            alike.push((call, result));
        }
        trials.first_used = trials.first_used.min(outer_first_used);
        result
    }

    /// `None` unless the call depends on nothing but the values of its arguments.
    fn with_values(&mut self, call: Closure<'a>) -> Eval<Option<Call<'a>>> {
        let primes_nothing = |code: &Code| code.facts.primed.is_empty();
        let may_pass = (self.watcher.as_ref()).is_some_and(|it| it.watch.may_pass_by_value);
        let is_call = may_pass && matches!(call.code.op, Op::Call { .. });
        let body = self.unfold(call.code, call.env);
        let Some(body) = body.filter(|body| is_call && primes_nothing(body.code)) else {
            return Ok(None);
        };
        let count = call.code.args.len() as u32;
        let mut arguments = Vec::new();
        for index in (0..count).rev() {
            match Lambda::of(body.env.local(index)) {
                Some(lambda) if primes_nothing(lambda.body()) => arguments.push(lambda.value()),
                Some(_) => return Ok(None),
                None => arguments.push(self.local_value(body.env, index as usize)?),
            }
        }
        let env = body.env.outer(count);
        Ok(Some(Call {
            callee: Closure { env, ..body },
            arguments,
            is_primed: self.variables.is_primed(),
        }))
    }
}
