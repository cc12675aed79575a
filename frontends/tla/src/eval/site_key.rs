//! The locals that an expression sees, as words that mean the same in every evaluation.

use lasso_engine::base::words::Word;
use smallvec::SmallVec;

use super::Heap;
use super::memos::Memos;
use crate::code::{Closure, Code, Effect, Env, Lambda, Locals, Thunk};
use crate::value::{Kind, Permanent, Value};

const MAX_WORDS: usize = 48;
/// This is followed by a kind, and then by the identity of some code or an object's length.
const OPENING: Permanent = Permanent::NONE;
const ENCODED_KINDS: [Kind; 5] = [
    Kind::Set,
    Kind::Function,
    Kind::Interval,
    Kind::Thunk,
    Kind::Closure,
];

#[derive(Default)]
pub struct Key {
    words: SmallVec<[Permanent; MAX_WORDS]>,
    /// The code behind each identity among the words, so that no word has to become a pointer.
    codes: SmallVec<[&'static Code; MAX_WORDS / 3]>,
}

impl Key {
    #[inline]
    pub fn words(&self) -> SmallVec<[Word; MAX_WORDS]> {
        self.words.iter().map(|word| word.bits()).collect()
    }

    /// The first word: whatever else the result depends on.
    #[inline]
    pub fn push_context(&mut self, context: [u8; 4]) {
        self.words
            .push(Permanent::count(u32::from_le_bytes(context) as usize));
    }

    /// False if they cannot be encoded, or not briefly.
    pub fn push_locals<'a>(
        &mut self,
        Closure { code, mut env }: Closure<'a>,
        memos: &Memos<'a>,
    ) -> bool {
        let mut free = code.facts.free;
        if !free.is_exact() || code.facts.effect != Effect::None {
            return false;
        }
        while !free.is_empty() {
            if free.contains(0) && !self.push(env.local(0), memos) {
                return false;
            }
            (free, env) = (free.outside(1), env.outer(1));
        }
        true
    }

    fn push<'a>(&mut self, value: Value<'a>, memos: &Memos<'a>) -> bool {
        if self.words.len() >= MAX_WORDS {
            return false;
        }
        if let Some(permanent) = Permanent::of(value) {
            self.words.push(permanent);
            return true;
        }
        let Some(position) = ENCODED_KINDS.iter().position(|&kind| value.is(kind)) else {
            return false;
        };
        let kind = Permanent::count(position);
        let text = if let Some(thunk) = Thunk::of(value) {
            let memo = thunk.local().map(|local| local.memo());
            match memo.filter(|&memo| memos.is_of_no_variable(memo) && memo.value.is_listed()) {
                Some(known) => return self.push(known.value, memos),
                None => Closure::of_thunk(thunk),
            }
        } else if let Some(lambda) = Lambda::of(value) {
            Closure::of_lambda(lambda)
        } else {
            let items = value.items();
            self.words
                .extend([OPENING, kind, Permanent::count(items.len())]);
            return items.iter().all(|&item| self.push(item, memos));
        };
        self.words.extend([OPENING, kind, text.code.identity()]);
        self.codes.push(text.code);
        self.push_locals(text, memos)
    }

    /// The inverse of [`Key::push_locals`].
    pub fn locals<'a>(&self, code: &Code, heap: &mut Heap<'a>) -> Env<'a> {
        let mut decoder = Decoder {
            words: &self.words[1..],
            codes: &self.codes,
        };
        decoder.locals(code.facts.free, heap)
    }
}

/// What is left of a key.
struct Decoder<'k> {
    words: &'k [Permanent],
    codes: &'k [&'static Code],
}

impl Decoder<'_> {
    fn locals<'a>(&mut self, free: Locals, heap: &mut Heap<'a>) -> Env<'a> {
        if free.is_empty() {
            return Env::EMPTY;
        }
        let own = if free.contains(0) {
            self.value(heap)
        } else {
            Value::FALSE
        };
        let outer = self.locals(free.outside(1), heap);
        heap.bind(outer, own)
    }

    fn value<'a>(&mut self, heap: &mut Heap<'a>) -> Value<'a> {
        let [OPENING, kind, length, ref rest @ ..] = *self.words else {
            return take_first(&mut self.words).get();
        };
        self.words = rest;
        let kind = ENCODED_KINDS[kind.get().as_count()];
        if let Kind::Thunk | Kind::Closure = kind {
            let code = take_first(&mut self.codes);
            let env = self.locals(code.facts.free, heap);
            return match kind {
                Kind::Thunk => heap.thunk(code, env),
                _ => heap.operator(code, env),
            };
        }
        let items = (0..length.get().as_count()).map(|_| self.value(heap));
        let items: SmallVec<[Value; MAX_WORDS]> = items.collect();
        heap.object(kind, &items)
    }
}

fn take_first<T: Copy>(rest: &mut &[T]) -> T {
    *rest
        .split_off_first()
        .expect("a key is read as it was encoded")
}
