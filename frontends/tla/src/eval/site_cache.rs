//! Takes the values of costly expressions from their caches, across states.
//!
//! An expression's key encodes the locals that it sees, and its tree covers what it reads of
//! the state. Invariant: nothing is looked up while reads are being recorded, so a recording is
//! always that of a plain evaluation. A cache that misses too often stops recording, and so hands
//! over to the caches inside it.

use super::memos::{Dependence, Stamps};
use super::site_key::Key;
use super::variables::Variables;
use super::{Eval, Evaluation, Mode};
use crate::cache::{LOOKUP_COST, Sites};
use crate::code::{Closure, Code, Env, Level, SiteId};
use crate::value::{Arena, Value};

type Evaluate<'a> = fn(&mut Evaluation<'a>, &'static Code, Env<'a>) -> Eval<Value<'a>>;

/// Each reads the state in an order of its own.
#[derive(Clone, Copy)]
pub(super) enum Usage {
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

    /// If the caches were full, returns the arena of their results, which they no longer need.
    #[inline]
    pub fn reset(&mut self, is_consulted: bool, stamps: Stamps<'a>) -> Option<&mut Arena<'a>> {
        self.is_consulted = is_consulted && !self.sites.is_empty();
        if !self.is_consulted {
            return None;
        }
        self.first_stamps = [stamps.current.number(), stamps.next.number()];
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
        cache.sites.admission(site).review();
        let dependence = cache.dependence_if_unmodified(expression, variables, self.memos.stamps());
        let Some(dependence) = dependence.filter(|_| key.push_locals(expression, &self.memos))
        else {
            cache.sites.admission(site).miss();
            return evaluate(self, code, env);
        };
        if let Some(value) = cache.sites.look_up(site, key.words(), &self.reader) {
            cache.sites.admission(site).hit();
            self.memos.depend_on(dependence);
            self.work += LOOKUP_COST as u64;
            return Ok(value);
        }
        let (is_admitted, before) = (cache.sites.admission(site).miss(), self.work);
        let result = match is_admitted {
            true => self.record_and_insert(site, code, &key, evaluate),
            false => evaluate(self, code, env),
        };
        self.memos.depend_on(dependence);
        let admission = self.site_cache.sites.admission(site);
        admission.record_cost(is_admitted, self.work - before);
        result
    }

    /// Evaluates from the key alone and with no memo, so that nothing it reads goes unrecorded.
    fn record_and_insert(
        &mut self,
        site: SiteId,
        code: &'static Code,
        key: &Key,
        evaluate: Evaluate<'a>,
    ) -> Eval<Value<'a>> {
        let env = key.locals(code, &mut self.heap);
        let (stamps, had_effect) = (self.memos.stamps(), self.effects.had_effect());
        self.memos.renew_all();
        self.effects.reset();
        self.site_cache.is_consulted = false;
        self.reader.restart_path(true);
        let result = evaluate(self, code, env);
        if let (Ok(&value), false) = (result.as_ref(), self.effects.had_effect())
            && value.is_listed()
        {
            let sites = &mut self.site_cache.sites;
            sites.insert(site, key.words(), &self.reader, value);
        }
        self.reader.restart_path(false);
        self.site_cache.is_consulted = true;
        self.memos.restore(stamps);
        if had_effect {
            self.effects.note();
        }
        result
    }
}
