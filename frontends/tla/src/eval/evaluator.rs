//! One worker's evaluator, as it is between evaluations.
//!
//! Invariant: no method returns or takes a temporary value. The closure that an evaluation is lent
//! to must do for every lifetime, so it can neither keep such a value nor hand it to another
//! evaluation. That is why the arenas may be cleared when the next one begins.

use lasso_engine::base::words::{Word, same_state};

use super::compiled::{Frame, Graph};
use super::effects::Effects;
use super::heap::Heap;
use super::memos::Memos;
use super::order::{OrderWatch, Watcher};
use super::site_cache::SiteCache;
use super::variables::Variables;
use super::{Evaluation, Failure, Mode, Profiler, Runtime};
use crate::state::{Layout, Reader};
use crate::value::{Arena, RecentValues};

/// What an evaluation has to do with the caches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caching {
    Off,
    /// The reader records what is read, for a cache to store with the result.
    Record,
    /// Costly expressions are looked up. The reader's answers must be loaded.
    ConsultSites,
}

/// Which code is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tier {
    /// None, and each evaluation starts afresh.
    Plain,
    /// That which has taken about as long to evaluate as it would to compile.
    #[default]
    Adaptive,
    Compiled,
}

/// What a memo of the current state may depend on, besides that state.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Start {
    mode: Mode,
    is_lenient: bool,
    stamp: usize,
}

/// Owns the memory that one worker's evaluations use in turn.
///
/// A value may leave an evaluation once it is permanent:
///
/// ```no_run
/// fn keep(evaluator: &mut lasso_tla::Evaluator) {
///     let kept = evaluator.trial(|ev| ev.runtime.pool.intern(ev.heap.tuple(&[])));
///     evaluator.trial(|ev| ev.heap.tuple(&[kept.get()]).kind());
///     evaluator.trial(|ev| ev.enumerate(&[], &mut |_| todo!()).is_ok());
///     std::thread::scope(|scope| scope.spawn(move || kept.get().kind()).join().is_ok());
/// }
/// ```
///
/// A temporary one cannot leave it,
///
/// ```compile_fail
/// fn keep(evaluator: &mut lasso_tla::Evaluator) {
///     let kept = evaluator.trial(|ev| ev.heap.tuple(&[]).items());
/// }
/// ```
///
/// or enter another,
///
/// ```compile_fail
/// fn mix(one: &mut lasso_tla::Evaluator, other: &mut lasso_tla::Evaluator) {
///     one.trial(|one| other.trial(|other| other.heap.tuple(&[one.heap.tuple(&[])]).kind()));
/// }
/// ```
///
/// or go to another thread,
///
/// ```compile_fail
/// fn send(evaluator: &mut lasso_tla::Evaluator) {
///     evaluator.trial(|ev| {
///         let value = ev.heap.tuple(&[]);
///         std::thread::scope(|scope| scope.spawn(move || value.kind()).join().is_ok())
///     });
/// }
/// ```
///
/// or be kept by a callback, after which the heap may be rewound:
///
/// ```compile_fail
/// fn keep(evaluator: &mut lasso_tla::Evaluator) {
///     evaluator.trial(|ev| {
///         let mut kept = Vec::new();
///         let _ = ev.enumerate(&[], &mut |ev| {
///             kept.push(ev.heap.tuple(&[]));
///             todo!()
///         });
///     });
/// }
/// ```
pub struct Evaluator {
    evaluation: Evaluation<'static>,
    tier: Tier,
    /// Of the last evaluation, if the next one may go on with its memos.
    last_start: Option<Start>,
}

// SAFETY: all handles into its arenas are inside it, so they change threads together.
unsafe impl Send for Evaluator {}

impl Start {
    #[inline]
    fn of(ev: &Evaluation, mode: Mode) -> Self {
        Self {
            mode,
            is_lenient: ev.is_lenient,
            stamp: ev.memos.stamps().current.number(),
        }
    }
}

impl Evaluator {
    pub fn new(runtime: &'static Runtime, layout: &'static Layout) -> Self {
        // SAFETY: by the invariant no value gets out of the evaluator, which owns both.
        let (temporaries, results) = unsafe { (Arena::new(), Arena::new()) };
        let evaluation = Evaluation {
            runtime,
            reader: Reader::new(layout),
            heap: Heap::new(temporaries),
            variables: Variables::new(runtime.program),
            memos: Memos::new(runtime.program.definitions.len(), layout.shape.len()),
            effects: Effects::default(),
            site_cache: SiteCache::new(results),
            recent_values: RecentValues::default(),
            frame: Frame::default(),
            graph: Graph::default(),
            watcher: None,
            profiler: None,
            trail: None,
            nesting: 0,
            has_fresh_variables: false,
            is_tabulating: false,
            repeats_steps: false,
            is_lenient: false,
        };
        Self {
            evaluation,
            tier: Tier::Plain,
            last_start: None,
        }
    }

    /// Runs an evaluation on these states, of which the mode says how many count.
    #[inline]
    pub fn run_with<T>(
        &mut self,
        mode: Mode,
        states: [&[Word]; 2],
        caching: Caching,
        work: impl for<'a> FnOnce(&mut Evaluation<'a>) -> T,
    ) -> T {
        self.begin(mode, states, caching);
        work(&mut self.evaluation)
    }

    #[inline]
    pub fn run<T>(
        &mut self,
        mode: Mode,
        states: [&[Word]; 2],
        work: impl for<'a> FnOnce(&mut Evaluation<'a>) -> T,
    ) -> T {
        self.run_with(mode, states, Caching::Off, work)
    }

    /// Runs an evaluation in [`Mode::Trial`].
    pub fn trial<T>(&mut self, work: impl for<'a> FnOnce(&mut Evaluation<'a>) -> T) -> T {
        self.run(Mode::Trial, [&[], &[]], work)
    }

    /// Runs an evaluation in which no variable has a value, but effects are allowed.
    pub fn constant<T>(&mut self, work: impl for<'a> FnOnce(&mut Evaluation<'a>) -> T) -> T {
        self.trial(|ev| {
            ev.variables.replace_mode(Mode::State);
            work(ev)
        })
    }

    /// Whether what the last evaluation found of the current state can serve the next one.
    #[inline]
    fn can_keep_memos(&mut self, mode: Mode, current: &[Word], caching: Caching) -> bool {
        let ev = &mut self.evaluation;
        self.last_start == Some(Start::of(ev, mode))
            && caching != Caching::Record
            && same_state(&ev.reader.words[0], current)
            && ev.heap.arena().is_small()
            && !ev.site_cache.is_full()
            && !ev.is_watch_paused()
    }

    fn begin(&mut self, mode: Mode, states: [&[Word]; 2], caching: Caching) {
        let keeps_memos = self.can_keep_memos(mode, states[0], caching);
        let ev = &mut self.evaluation;
        ev.reader.begin(states, caching == Caching::Record);
        if !std::mem::take(&mut ev.has_fresh_variables) || ev.variables.mode() != mode {
            ev.variables.reset(mode);
        }
        let stamps = ev.memos.reset(keeps_memos);
        ev.effects.reset();
        (ev.trail, ev.nesting) = (None, 0);
        ev.heap.truncate(0);
        let is_consulted = caching == Caching::ConsultSites && !ev.is_watch_paused();
        if let Some(watcher) = &mut ev.watcher {
            watcher.forget_values();
        }
        let has_state = matches!(mode, Mode::State | Mode::Pair) && !ev.is_watch_paused();
        self.last_start = (has_state && self.tier != Tier::Plain).then(|| Start::of(ev, mode));
        if !keeps_memos {
            // SAFETY: every field that held temporary values has been reset or has lost its stamp,
            // and by the invariant there are none elsewhere. The site cache keeps its own copies.
            unsafe { ev.heap.arena().clear() };
        }
        if let Some(results) = ev.site_cache.reset(is_consulted, stamps) {
            // SAFETY: the site cache has forgotten them, and no memo is kept when it is full.
            unsafe { results.clear() };
        }
    }

    #[inline]
    pub fn runtime(&self) -> &'static Runtime {
        self.evaluation.runtime
    }

    #[inline]
    pub fn reader(&self) -> &Reader {
        &self.evaluation.reader
    }

    #[inline]
    pub fn reader_mut(&mut self) -> &mut Reader {
        &mut self.evaluation.reader
    }

    #[inline]
    pub fn effects(&self) -> &Effects {
        &self.evaluation.effects
    }

    #[inline]
    pub fn effects_mut(&mut self) -> &mut Effects {
        &mut self.evaluation.effects
    }

    /// The number of states on the way to the current one.
    #[inline]
    pub fn level(&self) -> u32 {
        self.evaluation.variables.level()
    }

    #[inline]
    pub fn set_level(&mut self, level: u32) {
        self.evaluation.variables.set_level(level);
    }

    #[inline]
    pub fn tier(&self) -> Tier {
        self.tier
    }

    pub fn set_tier(&mut self, tier: Tier) {
        self.tier = tier;
    }

    #[inline]
    pub fn profiler(&mut self) -> &mut Option<Box<Profiler>> {
        &mut self.evaluation.profiler
    }

    pub fn set_repeats_steps(&mut self, repeats_steps: bool) {
        self.evaluation.repeats_steps = repeats_steps;
    }

    #[inline]
    pub fn set_lenient(&mut self, is_lenient: bool) {
        self.evaluation.is_lenient = is_lenient;
    }

    /// From now on, operators do not go by the order of the watched values unnoticed.
    pub fn watch(&mut self, watch: &'static OrderWatch) {
        self.evaluation.watcher = Some(Box::new(Watcher::new(watch)));
    }

    /// Runs evaluations whose results no watched one will reuse.
    pub fn unwatched<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_paused = self.evaluation.replace_paused(true);
        let result = work(self);
        self.evaluation.replace_paused(was_paused);
        result
    }

    /// Why an evaluation since the last call has had to go by the order, if one has.
    #[inline]
    pub fn take_suspicion(&mut self) -> Option<Box<Failure>> {
        self.evaluation.watcher.as_mut()?.suspicion.take()
    }

    /// Until this is called, [`Caching::ConsultSites`] finds nothing to consult.
    pub fn enable_site_cache(&mut self) {
        self.evaluation
            .site_cache
            .enable(self.evaluation.runtime.program.site_count);
    }
}
