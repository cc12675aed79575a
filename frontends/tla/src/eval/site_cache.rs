//! Takes the values of costly expressions from their caches, across states.
//!
//! An expression's key encodes the locals that it sees, and its tree covers what it reads of
//! the state. Invariant: nothing is looked up while reads are being recorded, so a recording is
//! always that of a plain evaluation. A cache that misses too often stops recording, and so hands
//! over to the caches inside it.

use smallvec::SmallVec;

use super::evaluator::{Dependence, Stamps};
use super::{Closure, Env, Eval, Evaluator, Mode};
use crate::cache::LOOKUP_COST;
use crate::code::{Code, Effect, Level, Locals, SiteId};
use crate::value::{Kind, Value};

const MAX_KEY_WORDS: usize = 48;
/// In a key, this is followed by a kind, and then by a thunk's code or an object's length.
const OPENING: Value = Value::NONE;
const ENCODED_KINDS: [Kind; 5] = [
    Kind::Set,
    Kind::Function,
    Kind::Interval,
    Kind::Thunk,
    Kind::Closure,
];

type Key = SmallVec<[Value; MAX_KEY_WORDS]>;
type Evaluate = fn(&mut Evaluator, &'static Code, Env) -> Eval<Value>;

/// Each reads the state in an order of its own.
#[derive(Clone, Copy)]
pub(super) enum Usage {
    Truth,
    Guard,
    Value,
    Deferred,
}

impl Evaluator {
    /// For the rest of an evaluation that has just begun. The reader's answers must be loaded.
    pub fn consult_sites(&mut self) {
        self.sites.make_room();
        self.consults_sites = !self.sites.is_empty();
        self.first_stamps = self.stamps;
    }

    #[inline]
    pub(super) fn site_to_consult(&mut self, code: &Code) -> Option<SiteId> {
        code.site
            .filter(|&site| self.consults_sites && !self.sites.admission(site).is_backing_off())
    }

    #[inline(never)]
    pub(super) fn cached(
        &mut self,
        site: SiteId,
        Closure { code, env }: Closure,
        usage: Usage,
        evaluate: Evaluate,
    ) -> Eval<Value> {
        let mut key = Key::new();
        let context = [
            usage as u8,
            self.primed.into(),
            self.mode as u8,
            self.is_lenient.into(),
        ];
        key.push(Value::count(u32::from_le_bytes(context) as usize));
        self.sites.admission(site).review();
        let dependence = self.dependence_if_unmodified(Closure { code, env });
        let Some(dependence) = dependence.filter(|_| self.encode_locals(code, env, &mut key))
        else {
            self.sites.admission(site).miss();
            return evaluate(self, code, env);
        };
        if let Some(value) = self.sites.look_up(site, &key, &self.state) {
            self.sites.admission(site).hit();
            self.depend_on(dependence);
            self.work += LOOKUP_COST as u64;
            return Ok(value);
        }
        let (is_admitted, before) = (self.sites.admission(site).miss(), self.work);
        let result = match is_admitted {
            true => self.record_and_insert(site, code, &key, evaluate),
            false => evaluate(self, code, env),
        };
        self.depend_on(dependence);
        self.sites
            .admission(site)
            .record_cost(is_admitted, self.work - before);
        result
    }

    /// `None` if the variables that it can read do not simply stand for the reader's states.
    fn dependence_if_unmodified(&self, expression: Closure) -> Option<Dependence> {
        let is_pair = self.mode == Mode::Pair && self.stamps.next == self.first_stamps.next;
        match expression.level() {
            _ if self.stamps.current != self.first_stamps.current => None,
            Level::Constant => Some(Dependence::Nothing),
            Level::State if !self.primed => Some(Dependence::Current),
            _ => is_pair.then_some(Dependence::Next),
        }
    }

    /// Evaluates from the key alone and with no memo, so that nothing it reads goes unrecorded.
    fn record_and_insert(
        &mut self,
        site: SiteId,
        code: &'static Code,
        key: &[Value],
        evaluate: Evaluate,
    ) -> Eval<Value> {
        let env = self.decode_locals(code.facts.free, &mut &key[1..]);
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

    /// False if they cannot be encoded, or not briefly.
    fn encode_locals(&self, code: &Code, mut env: Env, key: &mut Key) -> bool {
        let mut free = code.facts.free;
        if !free.is_exact() || code.facts.effect != Effect::None {
            return false;
        }
        while !free.is_empty() {
            if free.contains(0) && !self.encode(env.item(0), key) {
                return false;
            }
            (free, env) = (free.outside(1), env.item(1));
        }
        true
    }

    fn encode(&self, value: Value, key: &mut Key) -> bool {
        if key.len() >= MAX_KEY_WORDS {
            return false;
        }
        if value.is_permanent() {
            key.push(value);
            return true;
        }
        let Some(position) = ENCODED_KINDS.iter().position(|&kind| value.is(kind)) else {
            return false;
        };
        let text = match value.kind() {
            Kind::Thunk => match self
                .constant_value_of(value)
                .filter(|known| known.is_listed())
            {
                Some(known) => return self.encode(known, key),
                None => Closure::of(value),
            },
            Kind::Closure => Closure::of_lambda(value),
            _ => {
                key.extend([
                    OPENING,
                    Value::count(position),
                    Value::count(value.items().len()),
                ]);
                return value.items().iter().all(|&item| self.encode(item, key));
            }
        };
        key.extend([OPENING, Value::count(position), Value::code(text.code)]);
        self.encode_locals(text.code, text.env, key)
    }

    /// The inverse of [`Evaluator::encode_locals`].
    fn decode_locals(&mut self, free: Locals, key: &mut &[Value]) -> Env {
        if free.is_empty() {
            return Value::NONE;
        }
        let own = if free.contains(0) {
            self.decode(key)
        } else {
            Value::FALSE
        };
        let outer = self.decode_locals(free.outside(1), key);
        self.bind(outer, own)
    }

    fn decode(&mut self, key: &mut &[Value]) -> Value {
        let (kind, detail) = match **key {
            [OPENING, kind, detail, ref rest @ ..] => {
                *key = rest;
                (ENCODED_KINDS[kind.as_count()], detail)
            }
            _ => {
                return *key
                    .split_off_first()
                    .expect("a key is read as it was encoded");
            }
        };
        if let Kind::Thunk | Kind::Closure = kind {
            let code = detail.as_code();
            let env = self.decode_locals(code.facts.free, key);
            return if kind == Kind::Thunk {
                self.thunk(code, env)
            } else {
                self.operator(code, env)
            };
        }
        let items: Key = (0..detail.as_count()).map(|_| self.decode(key)).collect();
        self.arena.object(kind, &items)
    }
}
