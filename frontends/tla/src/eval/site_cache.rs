//! Takes the values of costly expressions from their caches, across states.
//!
//! An expression's key encodes the locals that it sees, and its tree covers what it reads of
//! the state. Invariant: nothing is looked up while reads are being recorded, so a recording is
//! always that of a plain evaluation. A cache that misses too often stops recording, and so hands
//! over to the caches inside it.

use lasso_engine::base::words::Word;

use super::memos::{Dependence, Stamps};
use super::site_key::Key;
use super::variables::Variables;
use super::{Eval, Evaluation, Mode};
use crate::cache::Sites;
use crate::code::{Closure, Code, Env, Level, SiteId};
use crate::value::{Arena, Value};

type Evaluate<'a> = fn(&mut Evaluation<'a>, &'static Code, Env<'a>) -> Eval<Value<'a>>;

/// Each reads the state in an order of its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    Truth,
    Guard,
    Value,
    Deferred,
}

pub struct SiteCache<'a> {
    /// Empty unless a search has asked for them.
    sites: Sites<'a>,
    is_consulted: bool,
    /// The stamps of the current and the next state, as the evaluation began with them.
    first_stamps: [usize; 2],
}

impl<'a> SiteCache<'a> {
    pub fn new(results: Arena<'a>) -> Self {
        Self {
            sites: Sites::new(results),
            is_consulted: false,
            first_stamps: [0; 2],
        }
    }

    pub fn enable(&mut self, count: usize) {
        self.sites.provide_for(count);
    }

    pub fn is_enabled(&self) -> bool {
        !self.sites.is_empty()
    }

    /// For a node of compiled code.
    pub fn add_site(&mut self) -> SiteId {
        self.sites.add()
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.sites.is_full()
    }

    /// One that reads no state may be consulted even while reads are being recorded.
    #[inline]
    pub fn is_worth_consulting(&mut self, site: SiteId, reads_state: bool) -> bool {
        (self.is_consulted || !reads_state) && !self.sites.admission(site).is_backing_off()
    }

    /// If the caches were full, returns the arena of their results, which they no longer need.
    #[inline]
    pub fn reset(&mut self, is_consulted: bool, stamps: [usize; 2]) -> Option<&mut Arena<'a>> {
        self.is_consulted = is_consulted && !self.sites.is_empty();
        self.first_stamps = stamps;
        self.sites.forget_if_full()
    }

    pub fn replace_use(&mut self, is_consulted: bool) -> bool {
        std::mem::replace(&mut self.is_consulted, is_consulted)
    }

    #[inline]
    pub fn site_to_consult(&mut self, code: &Code) -> Option<SiteId> {
        code.site
            .filter(|&site| self.is_consulted && !self.sites.admission(site).is_backing_off())
    }

    /// `None` if the variables that it can read do not simply stand for the reader's states.
    fn dependence_if_unmodified(
        &self,
        expression: Closure<'a>,
        variables: &Variables<'a>,
        stamps: Stamps<'a>,
    ) -> Option<Dependence> {
        let [current, next] = self.first_stamps;
        let is_pair = variables.mode() == Mode::Pair && stamps.next.number() == next;
        match expression.level() {
            _ if stamps.current.number() != current => None,
            Level::Constant => Some(Dependence::Nothing),
            Level::State if !variables.is_primed() => Some(Dependence::Current),
            _ => is_pair.then_some(Dependence::Next),
        }
    }
}

impl<'a> Evaluation<'a> {
    #[inline(never)]
    pub(super) fn cached(
        &mut self,
        site: SiteId,
        expression: Closure<'a>,
        usage: Usage,
        evaluate: Evaluate<'a>,
    ) -> Eval<Value<'a>> {
        let Closure { code, env } = expression;
        let (variables, cache) = (&self.variables, &mut self.site_cache);
        let mut key = Key::default();
        key.push_context([
            usage as u8,
            variables.is_primed().into(),
            variables.mode() as u8,
            self.is_lenient.into(),
        ]);
        let dependence = cache.dependence_if_unmodified(expression, variables, self.memos.stamps());
        let dependence = dependence.filter(|_| key.push_locals(expression, &self.memos));
        let mut failure = None;
        let words = key.words();
        let value = self.cached_by_key(site, dependence.map(|_| &words[..]), true, &mut |ev| {
            // A recording starts from the key alone, so that no memo of a thunk hides a read.
            let env = match ev.reader.is_recording {
                true => key.locals(code, &mut ev.heap),
                false => env,
            };
            evaluate(ev, code, env)
                .map_err(|it| failure = Some(it))
                .ok()
        });
        self.memos
            .depend_on(dependence.unwrap_or(Dependence::Nothing));
        value.ok_or_else(|| failure.expect("only a failure leaves no value"))
    }

    /// The value for a key, if there is one, and for what `evaluate` would read of the state.
    #[inline]
    pub(super) fn cached_by_key(
        &mut self,
        site: SiteId,
        key: Option<&[Word]>,
        reads_state: bool,
        evaluate: &mut dyn FnMut(&mut Self) -> Option<Value<'a>>,
    ) -> Option<Value<'a>> {
        let sites = &mut self.site_cache.sites;
        sites.admission(site).review();
        let Some(key) = key else {
            sites.admission(site).fail();
            return evaluate(self);
        };
        let start = sites.admission(site).before_lookup();
        let found = sites.look_up(site, key, &self.reader);
        sites.admission(site).after_lookup(start);
        if found.is_some() {
            sites.admission(site).hit();
            return found;
        }
        let miss = sites.admission(site).miss();
        let value = match miss.is_admitted() && reads_state {
            true => self.record_and_insert(site, key, evaluate),
            false => evaluate(self),
        };
        let sites = &mut self.site_cache.sites;
        let is_kept = miss.is_admitted() && !reads_state && !self.effects.had_effect();
        if let Some(value) = value.filter(|it| is_kept && it.is_listed()) {
            sites.insert(site, key, None, value);
        }
        sites.admission(site).settle(miss);
        value
    }

    /// Evaluates with no memo, so that nothing that is read goes unrecorded.
    fn record_and_insert(
        &mut self,
        site: SiteId,
        key: &[Word],
        evaluate: &mut dyn FnMut(&mut Self) -> Option<Value<'a>>,
    ) -> Option<Value<'a>> {
        let (stamps, had_effect) = (self.memos.stamps(), self.effects.had_effect());
        self.memos.renew_all();
        self.effects.reset();
        self.site_cache.is_consulted = false;
        self.reader.restart_path(true);
        let value = evaluate(self);
        if let Some(value) = value.filter(|it| it.is_listed() && !self.effects.had_effect()) {
            let sites = &mut self.site_cache.sites;
            sites.insert(site, key, Some(&self.reader), value);
        }
        self.reader.restart_path(false);
        self.site_cache.is_consulted = true;
        self.memos.restore(stamps);
        if had_effect {
            self.effects.note();
        }
        value
    }
}
