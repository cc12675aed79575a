//! Takes the values of costly expressions from their caches, across states.
//!
//! An expression's key spells out the locals that it sees, and its tree covers what it reads of
//! the state. Invariant: nothing is looked up while reads are being recorded, so a recording is
//! always that of a plain evaluation. A cache that misses too often stops recording, and so hands
//! over to the caches inside it.

use smallvec::SmallVec;

use super::machine::{Dependence, Stamps};
use super::{Closure, Env, Eval, Machine, Mode};
use crate::cache::LOOKUP_COST;
use crate::code::{Code, Effect, Level, Locals, SiteId};
use crate::value::{Kind, Value};

const MAX_KEY_WORDS: usize = 48;
/// In a key, this is followed by a kind, and then by a thunk's code or an object's length.
const OPENING: Value = Value::NONE;
const SPELT_KINDS: [Kind; 5] = [
    Kind::Set,
    Kind::Function,
    Kind::Interval,
    Kind::Thunk,
    Kind::Closure,
];

type Key = SmallVec<[Value; MAX_KEY_WORDS]>;
type Evaluator = fn(&mut Machine, &'static Code, Env) -> Eval<Value>;

/// Each reads the state in an order of its own.
#[derive(Clone, Copy)]
pub(super) enum Manner {
    Truth,
    Guard,
    Value,
    Deferred,
}

impl Machine {
    /// For the rest of an evaluation that has just begun. The reader's answers must be loaded.
    pub fn consult_sites(&mut self) {
        self.sites.make_room();
        self.consults_sites = !self.sites.is_empty();
        self.first_stamps = self.stamps;
    }

    #[inline]
    pub(super) fn site_to_consult(&mut self, code: &Code) -> Option<SiteId> {
        code.site
            .filter(|&site| self.consults_sites && !self.sites.account(site).naps())
    }

    #[inline(never)]
    pub(super) fn remembered(
        &mut self,
        site: SiteId,
        Closure { code, env }: Closure,
        manner: Manner,
        evaluate: Evaluator,
    ) -> Eval<Value> {
        let mut key = Key::new();
        let context = [
            manner as u8,
            self.primed.into(),
            self.mode as u8,
            self.is_lenient.into(),
        ];
        key.push(Value::count(u32::from_le_bytes(context) as usize));
        self.sites.account(site).review();
        let dependence = self.dependence_if_pristine(Closure { code, env });
        let Some(dependence) = dependence.filter(|_| self.spell_locals(code, env, &mut key)) else {
            self.sites.account(site).miss();
            return evaluate(self, code, env);
        };
        if let Some(value) = self.sites.look_up(site, &key, &self.state) {
            self.sites.account(site).hit();
            self.depend_on(dependence);
            self.work += LOOKUP_COST as u64;
            return Ok(value);
        }
        let (is_learning, before) = (self.sites.account(site).miss(), self.work);
        let result = match is_learning {
            true => self.learn(site, code, &key, evaluate),
            false => evaluate(self, code, env),
        };
        self.depend_on(dependence);
        self.sites
            .account(site)
            .book(is_learning, self.work - before);
        result
    }

    /// `None` if the variables that it can read do not simply stand for the reader's states.
    fn dependence_if_pristine(&self, expression: Closure) -> Option<Dependence> {
        let is_pair = self.mode == Mode::Pair && self.stamps.next == self.first_stamps.next;
        match expression.level() {
            _ if self.stamps.current != self.first_stamps.current => None,
            Level::Constant => Some(Dependence::Nothing),
            Level::State if !self.primed => Some(Dependence::Current),
            _ => is_pair.then_some(Dependence::Next),
        }
    }

    /// Evaluates from the key alone and with no memo, so that nothing it reads goes unrecorded.
    fn learn(
        &mut self,
        site: SiteId,
        code: &'static Code,
        key: &[Value],
        evaluate: Evaluator,
    ) -> Eval<Value> {
        let env = self.locals_from(code.facts.free, &mut &key[1..]);
        let (stamps, had_effect) = (self.stamps, std::mem::take(&mut self.had_effect));
        let [evaluation, current, next] = [(); 3].map(|()| self.fresh_stamp());
        self.stamps = Stamps {
            evaluation,
            current,
            next,
        };
        self.consults_sites = false;
        self.state.restart_path(true);
        let result = evaluate(self, code, env);
        if let (Ok(&value), false) = (result.as_ref(), self.had_effect)
            && value.is_listed()
        {
            self.sites.insert(site, key, &self.state, value);
        }
        self.state.restart_path(false);
        self.consults_sites = true;
        self.stamps = stamps;
        self.had_effect |= had_effect;
        result
    }

    /// False if they cannot be spelt out, or not briefly.
    fn spell_locals(&self, code: &Code, mut env: Env, key: &mut Key) -> bool {
        let mut free = code.facts.free;
        if !free.is_exact() || code.facts.effect != Effect::None {
            return false;
        }
        while !free.is_empty() {
            if free.contains(0) && !self.spell(env.item(0), key) {
                return false;
            }
            (free, env) = (free.outside(1), env.item(1));
        }
        true
    }

    fn spell(&self, value: Value, key: &mut Key) -> bool {
        if key.len() >= MAX_KEY_WORDS {
            return false;
        }
        if value.is_permanent() {
            key.push(value);
            return true;
        }
        let Some(position) = SPELT_KINDS.iter().position(|&kind| value.is(kind)) else {
            return false;
        };
        let text = match value.kind() {
            Kind::Thunk => match self
                .constant_value_of(value)
                .filter(|known| known.is_listed())
            {
                Some(known) => return self.spell(known, key),
                None => Closure::of(value),
            },
            Kind::Closure => Closure::of_lambda(value),
            _ => {
                key.extend([
                    OPENING,
                    Value::count(position),
                    Value::count(value.items().len()),
                ]);
                return value.items().iter().all(|&item| self.spell(item, key));
            }
        };
        key.extend([OPENING, Value::count(position), Value::code(text.code)]);
        self.spell_locals(text.code, text.env, key)
    }

    /// The inverse of [`Machine::spell_locals`].
    fn locals_from(&mut self, free: Locals, key: &mut &[Value]) -> Env {
        if free.is_empty() {
            return Value::NONE;
        }
        let own = if free.contains(0) {
            self.value_from(key)
        } else {
            Value::FALSE
        };
        let outer = self.locals_from(free.outside(1), key);
        self.bind(outer, own)
    }

    fn value_from(&mut self, key: &mut &[Value]) -> Value {
        let (kind, detail) = match **key {
            [OPENING, kind, detail, ref rest @ ..] => {
                *key = rest;
                (SPELT_KINDS[kind.as_count()], detail)
            }
            _ => {
                return *key
                    .split_off_first()
                    .expect("a key is read as it was spelt");
            }
        };
        if let Kind::Thunk | Kind::Closure = kind {
            let code = detail.as_code();
            let env = self.locals_from(code.facts.free, key);
            return if kind == Kind::Thunk {
                self.thunk(code, env)
            } else {
                self.operator(code, env)
            };
        }
        let items: Key = (0..detail.as_count())
            .map(|_| self.value_from(key))
            .collect();
        self.arena.object(kind, &items)
    }
}
