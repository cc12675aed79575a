//! Notices when a value depends on the order of the model values that a symmetry permutes.
//!
//! Without that order, every operator commutes with the permutations. So an operator that would
//! see it fails, with [`Failure::ordered_points`] set, unless a trial has decided what it picks.
//! A failure is never remembered or cached, so no later use of the value can go unnoticed.

mod trial;

use lasso_diagnostics::Problem;
use rustc_hash::FxHashSet;

use self::trial::Trials;
use super::memos::Dependence;
use super::{Eval, Evaluation, Failure, Native, Run, Visit, size_bound};
use crate::code::{Closure, Code, Effect, Env};
use crate::value::{Kind, Permanent, Value, is_identical};

/// A `CHOOSE` with more candidates is not tried for each.
pub const MAX_CANDIDATES: usize = 1 << 12;
/// A quantifier over a larger set stops at its first witness, as it does without symmetry.
/// No set that is stored as bits is larger.
const MAX_CHECKED: u64 = 1 << 10;

/// What all the evaluators of a search under one symmetry share.
pub struct OrderWatch {
    pub points: FxHashSet<Permanent>,
    /// How many evaluations it may take to show that a choice makes no difference.
    pub trial_budget: usize,
    /// For each native operator: whether it commutes with permutations, or watches itself.
    pub is_trusted: Vec<bool>,
    /// By identity, each `CHOOSE` that only orders the terms of a commutative recursion.
    pub harmless_choices: FxHashSet<Permanent>,
    /// False if some `ENABLED` primes a parameter, so that an argument is more than its value.
    pub may_pass_by_value: bool,
}

pub(super) struct Watcher<'a> {
    watch: &'static OrderWatch,
    /// Whether operators go by the order, as they do without symmetry.
    pub is_paused: bool,
    trials: Trials<'a>,
    /// Why an evaluation had to go by the order, since this was last taken.
    pub suspicion: Option<Box<Failure>>,
}

impl Watcher<'_> {
    pub fn new(watch: &'static OrderWatch) -> Self {
        Self {
            watch,
            is_paused: false,
            trials: Trials::default(),
            suspicion: None,
        }
    }

    /// A trial leaves no other value behind.
    #[inline]
    pub fn forget_values(&mut self) {
        self.trials.undecided = None;
    }
}

impl OrderWatch {
    /// Whether a point may be in the value or, for a set that is not listed, in an element.
    pub fn has_points(&self, value: Value) -> bool {
        match value.kind() {
            Kind::Model => Permanent::of(value).is_some_and(|it| self.points.contains(&it)),
            Kind::Filter | Kind::Difference | Kind::Intersection => self.has_points(value.item(0)),
            kind if kind.has_typed_items() => true,
            _ => value.is_object() && value.items().iter().any(|&it| self.has_points(it)),
        }
    }

    fn add_points(&self, value: Value, found: &mut Vec<Permanent>) {
        match value.kind() {
            _ if !self.has_points(value) => {}
            Kind::Model => found.extend(Permanent::of(value)),
            kind if kind.has_typed_items() => found.extend(&self.points),
            _ => (value.items().iter()).for_each(|&item| self.add_points(item, found)),
        }
    }
}

impl<'a> Evaluation<'a> {
    /// `None` if operators may go by the order.
    #[inline]
    pub(super) fn active_watch(&mut self) -> Option<&'static OrderWatch> {
        let watcher = self.watcher.as_ref()?;
        if watcher.is_paused {
            // What is found now must not be kept for a later evaluation.
            self.memos.depend_on(Dependence::Next);
            return None;
        }
        Some(watcher.watch)
    }

    #[inline]
    pub(super) fn is_watch_paused(&self) -> bool {
        self.watcher.as_ref().is_some_and(|it| it.is_paused)
    }

    #[inline]
    pub(super) fn watch_distrusting(&mut self, native: usize) -> Option<&'static OrderWatch> {
        let is_trusted = self.watcher.as_ref()?.watch.is_trusted[native];
        (!is_trusted).then(|| self.active_watch())?
    }

    /// `None` without a watch. Otherwise whether a value found now holds for the whole orbit, as
    /// it need not during a trial or a pause.
    pub fn is_watch_strict(&self) -> Option<bool> {
        let watcher = self.watcher.as_ref()?;
        Some(!watcher.is_paused && !watcher.trials.is_under_way())
    }

    /// Whether a permutation might change the order of these elements of a set.
    #[inline]
    pub fn is_order_in_doubt(&mut self, elements: &[Value<'a>]) -> bool {
        let has_points = |watch: &OrderWatch| elements.iter().any(|&it| watch.has_points(it));
        elements.len() > 1 && self.active_watch().is_some_and(has_points)
    }

    /// The indices of a set's elements, in the order in which an operator takes them.
    pub fn order_of(&mut self, elements: &[Value<'a>]) -> Eval<Vec<usize>> {
        let (mut left, mut order) = (Vec::from_iter(0..elements.len()), Vec::new());
        loop {
            let candidates = Vec::from_iter(left.iter().map(|&index| elements[index]));
            if !self.is_order_in_doubt(&candidates) {
                return Ok([order, left].concat());
            }
            let candidates = self.heap.object(Kind::Set, &candidates);
            order.push(left.remove(self.pick(candidates)?));
        }
    }

    /// Whether a trial is going through the orders of these elements of a set.
    pub fn is_order_on_trial(&mut self, elements: &[Value<'a>]) -> bool {
        let candidates = self.heap.object(Kind::Set, elements);
        self.trials().decision_among(candidates).is_some()
    }

    /// The index that a trial has decided on among these candidates.
    fn pick(&mut self, candidates: Value<'a>) -> Eval<usize> {
        if let Some(index) = self.trials().decision_among(candidates) {
            self.memos.depend_on(Dependence::Next);
            return Ok(index);
        }
        let failure = self.order_seen(&[candidates]);
        self.trials().undecided = Some(candidates);
        Err(failure)
    }

    /// The failure of an operator that sees how the points in these values are ordered or named.
    /// With no values, that may be any of the points.
    #[cold]
    fn order_seen(&mut self, values: &[Value<'a>]) -> Box<Failure> {
        let watcher = self.watcher.as_mut().expect("only a watch sees the order");
        watcher.trials.undecided = None;
        let mut points = Vec::new();
        match values {
            [] => points.extend(&watcher.watch.points),
            _ => (values.iter()).for_each(|&it| watcher.watch.add_points(it, &mut points)),
        }
        let message = "this tells symmetric values apart";
        let mut failure = Failure::of(Problem::new("lasso::tla::symmetry", message));
        failure.ordered_points = Some(points);
        failure
    }

    /// [`Evaluation::find`] for a `CHOOSE`, which looks for further candidates if they matter.
    pub(super) fn find_under_watch(
        &mut self,
        watch: &OrderWatch,
        choose: &'static Code,
        env: Env<'a>,
    ) -> Eval<Option<Value<'a>>> {
        let set = self.eval(&choose.args[0], env)?;
        let takes_first =
            !watch.has_points(set) || watch.harmless_choices.contains(&choose.identity());
        let (start, mut count) = (self.heap.height(), 0);
        let stopped = self.visit_some(set, true, |ev, element| {
            let inner = ev.heap.bind(env, element);
            if !ev.truth(&choose.args[1], inner)? {
                return Ok(Visit::Ignore);
            }
            if takes_first || count == MAX_CANDIDATES {
                return Ok(Visit::Stop);
            }
            ev.heap.push(element);
            count += 1;
            Ok(Visit::Used)
        });
        match stopped {
            _ if count == 0 => return stopped,
            Ok(None) => {}
            Err(failure) if failure.ordered_points.is_some() => return Err(failure),
            // In another order, the error would come before the candidate.
            Ok(Some(_)) | Err(_) => return Err(self.order_seen(&[set])),
        }
        let candidates = self.heap.pop_object(Kind::Set, start);
        let index = match self.is_order_in_doubt(candidates.items()) {
            true => self.pick(candidates)?,
            false => 0,
        };
        Ok(Some(candidates.item(index)))
    }

    /// Whether a quantifier that could stop at this element has to go on. In another order it
    /// would have met the later ones first, so none of them may be an error.
    #[inline]
    pub(super) fn checks_later_elements(&mut self, set: Value<'a>, last: Value<'a>) -> bool {
        let is_small = || set.is_deferred() || size_bound(set).is_some_and(|it| it <= MAX_CHECKED);
        self.active_watch()
            .is_some_and(|watch| watch.has_points(last) && is_small())
    }

    /// For a quantifier that has stopped at an element.
    #[inline]
    pub(super) fn check_later_elements(
        &mut self,
        quantifier: Closure<'a>,
        set: Value<'a>,
        last: Value<'a>,
    ) -> Eval<()> {
        match self.checks_later_elements(set, last) && quantifier.code.facts.effect == Effect::None
        {
            true => self.evaluate_after(quantifier, set, last),
            false => Ok(()),
        }
    }

    fn evaluate_after(
        &mut self,
        Closure { code, env }: Closure<'a>,
        set: Value<'a>,
        last: Value<'a>,
    ) -> Eval<()> {
        let mut is_later = false;
        let visited = self.visit_all(set, |ev, element| {
            if is_later {
                let inner = ev.heap.bind(env, element);
                ev.truth(&code.args[1], inner)?;
            }
            is_later = is_later || is_identical(element, last);
            Ok(Visit::Ignore)
        });
        match visited {
            Err(failure) if failure.ordered_points.is_none() => Err(self.order_seen(&[])),
            other => other.map(drop),
        }
    }

    /// A native operator that may see the names of points, or make them.
    #[cold]
    pub(super) fn untrusted_native(
        &mut self,
        watch: &OrderWatch,
        native: &'static Native,
        args: &'static [Code],
        env: Env<'a>,
    ) -> Eval<Value<'a>> {
        let Run::Strict(run) = native.run else {
            return Err(self.order_seen(&[]));
        };
        let values = args.iter().map(|arg| self.eval(arg, env));
        let values: Vec<_> = values.collect::<Eval<_>>()?;
        if values.iter().any(|&value| watch.has_points(value)) {
            return Err(self.order_seen(&values));
        }
        let result = run(self, &values)?;
        match watch.has_points(result) {
            true => Err(self.order_seen(&[result])),
            false => Ok(result),
        }
    }

    /// Runs `work` as if there were no symmetry. Nothing that it finds is remembered.
    pub fn unwatched<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.watcher.is_none() {
            return work(self);
        }
        let was_paused = self.replace_paused(true);
        let result = self.isolated(work);
        self.replace_paused(was_paused);
        result
    }

    pub(super) fn replace_paused(&mut self, is_paused: bool) -> bool {
        let watcher = self.watcher.as_mut();
        watcher.is_some_and(|it| std::mem::replace(&mut it.is_paused, is_paused))
    }

    /// Notes that the result at hand may be another in a symmetric state. It is not cached.
    pub fn suspect(&mut self, failure: Box<Failure>) {
        self.effects.note();
        if let Some(watcher) = &mut self.watcher {
            watcher.suspicion.get_or_insert(failure);
        }
    }
}
