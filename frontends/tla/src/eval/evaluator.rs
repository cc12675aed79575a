//! One worker's evaluator, as it is between evaluations.
//!
//! Invariant: no method returns or takes a temporary value. The closure that an evaluation is lent
//! to must do for every lifetime, so it can neither keep such a value nor hand it to another
//! evaluation. That is why the arenas may be cleared when the next one begins.

use lasso_engine::base::words::Word;

use super::effects::Effects;
use super::heap::Heap;
use super::memos::Memos;
use super::order::{OrderWatch, Watcher};
use super::site_cache::SiteCache;
use super::variables::Variables;
use super::{Evaluation, Failure, Mode, Runtime};
use crate::state::{Layout, Reader};
use crate::value::Arena;

/// What an evaluation has to do with the caches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Caching {
    Off,
    /// The reader records what is read, for a cache to store with the result.
    Record,
    /// Costly expressions are looked up. The reader's answers must be loaded.
    ConsultSites,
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
pub struct Evaluator(Evaluation<'static>);

// SAFETY: all handles into its arenas are inside it, so they change threads together.
unsafe impl Send for Evaluator {}

impl Evaluator {
    pub fn new(runtime: &'static Runtime, layout: &'static Layout) -> Self {
        // SAFETY: by the invariant no value gets out of the evaluator, which owns both.
        let (temporaries, results) = unsafe { (Arena::new(), Arena::new()) };
        Self(Evaluation {
            runtime,
            reader: Reader::new(layout),
            heap: Heap::new(temporaries),
            variables: Variables::new(runtime.program),
            memos: Memos::new(runtime.program.definitions.len(), layout.shape.len()),
            effects: Effects::default(),
            site_cache: SiteCache::new(results),
            watcher: None,
            trail: None,
            nesting: 0,
            is_tabulating: false,
            repeats_steps: false,
            is_lenient: false,
            work: 0,
        })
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
        work(&mut self.0)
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

    fn begin(&mut self, mode: Mode, states: [&[Word]; 2], caching: Caching) {
        let ev = &mut self.0;
        ev.reader.begin(states, caching == Caching::Record);
        ev.variables.reset(mode);
        ev.memos.reset();
        ev.effects.reset();
        (ev.trail, ev.nesting, ev.work) = (None, 0, 0);
        ev.heap.truncate(0);
        let mut is_consulted = caching == Caching::ConsultSites;
        if let Some(watcher) = &mut ev.watcher {
            watcher.forget_values();
            is_consulted &= !watcher.is_paused;
        }
        // SAFETY: every field that held temporary values has been reset, and by the invariant
        // there are none elsewhere. The site cache keeps copies in its own arena.
        unsafe { ev.heap.arena().clear() };
        if let Some(results) = ev.site_cache.reset(is_consulted, ev.memos.stamps()) {
            // SAFETY: the site cache has forgotten them, and the other holders have been reset.
            unsafe { results.clear() };
        }
    }

    #[inline]
    pub fn runtime(&self) -> &'static Runtime {
        self.0.runtime
    }

    #[inline]
    pub fn reader(&self) -> &Reader {
        &self.0.reader
    }

    #[inline]
    pub fn reader_mut(&mut self) -> &mut Reader {
        &mut self.0.reader
    }

    #[inline]
    pub fn effects(&self) -> &Effects {
        &self.0.effects
    }

    #[inline]
    pub fn effects_mut(&mut self) -> &mut Effects {
        &mut self.0.effects
    }

    /// The number of states on the way to the current one.
    #[inline]
    pub fn level(&self) -> u32 {
        self.0.variables.level()
    }

    #[inline]
    pub fn set_level(&mut self, level: u32) {
        self.0.variables.set_level(level);
    }

    /// How many nodes the last evaluation went through.
    #[inline]
    pub fn work(&self) -> u64 {
        self.0.work
    }

    /// Lets several evaluations count as one.
    #[inline]
    pub fn set_work(&mut self, work: u64) {
        self.0.work = work;
    }

    pub fn set_repeats_steps(&mut self, repeats_steps: bool) {
        self.0.repeats_steps = repeats_steps;
    }

    #[inline]
    pub fn set_lenient(&mut self, is_lenient: bool) {
        self.0.is_lenient = is_lenient;
    }

    /// From now on, operators do not go by the order of the watched values unnoticed.
    pub fn watch(&mut self, watch: &'static OrderWatch) {
        self.0.watcher = Some(Box::new(Watcher::new(watch)));
    }

    /// Runs evaluations whose results no watched one will reuse.
    pub fn unwatched<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_paused = self.0.replace_paused(true);
        let result = work(self);
        self.0.replace_paused(was_paused);
        result
    }

    /// Why an evaluation since the last call has had to go by the order, if one has.
    #[inline]
    pub fn take_suspicion(&mut self) -> Option<Box<Failure>> {
        self.0.watcher.as_mut()?.suspicion.take()
    }

    /// Until this is called, [`Caching::ConsultSites`] finds nothing to consult.
    pub fn enable_site_cache(&mut self) {
        self.0.site_cache.enable(self.0.runtime.program.site_count);
    }
}
