//! Deferred values: views of slots, and functions and sets that are built on them.

use super::memos::{Dependence, Subject};
use super::{Eval, Evaluation};
use crate::code::{Closure, Code, Env, Op};
use crate::state::{Form, Slot};
use crate::value::{Kind, Permanent, Value, position_in};

impl<'a> Evaluation<'a> {
    /// Reads all that a deferred value stands for.
    #[inline]
    pub fn force(&mut self, value: Value<'a>) -> Eval<Value<'a>> {
        if value.is_lazy() {
            self.force_lazy(value)
        } else {
            Ok(value)
        }
    }

    fn force_lazy(&mut self, value: Value<'a>) -> Eval<Value<'a>> {
        if let Some((slot, primed)) = value.as_view() {
            return self.read(slot, primed);
        }
        match value.kind() {
            Kind::Draft => self.force_entries(value.item(0), value.entries().iter().copied()),
            kind @ (Kind::Added | Kind::Removed) => {
                let base = self.force(value.item(0))?;
                match kind {
                    Kind::Added => self.union(base, value.item(1)),
                    _ => self.difference(base, value.item(1)),
                }
            }
            _ => Ok(value),
        }
    }

    fn force_entries(
        &mut self,
        domain: Value<'a>,
        entries: impl Iterator<Item = Value<'a>>,
    ) -> Eval<Value<'a>> {
        let start = self.heap.height();
        self.heap.push(domain);
        for entry in entries {
            let entry = self.force(entry)?;
            self.heap.push(entry);
        }
        Ok(self.heap.pop_object(Kind::Function, start))
    }

    #[inline(always)]
    pub(super) fn read(&mut self, slot: Slot, primed: bool) -> Eval<Value<'a>> {
        match (self.reader.whole(slot, primed), self.reader.form(slot)) {
            (Some(value), _) | (None, &Form::Plain(value)) => Ok(value.get()),
            (None, form) => self.assemble(slot, primed, form),
        }
    }

    fn assemble(&mut self, slot: Slot, primed: bool, form: &'static Form) -> Eval<Value<'a>> {
        if let Some(value) = self.recall(Subject::Slot(slot, primed)) {
            return Ok(value);
        }
        self.memoise_as(Subject::Slot(slot, primed), |ev| {
            // Other memos may outlive this pair of states.
            if primed {
                ev.memos.depend_on(Dependence::Next);
            }
            if let Form::Entries { domain, slots } = form {
                let entries = slots.clone().map(|slot| Value::view(slot, primed));
                return ev.force_entries(domain.get(), entries);
            }
            let start = ev.heap.height();
            ev.reader.note_members(slot, primed, &[]);
            let words = &ev.reader.words[usize::from(primed)];
            let push = |element: Permanent, _| ev.heap.push(element.get());
            ev.reader.packing.for_each_member(slot, words, push);
            Ok(ev.heap.pop_object(Kind::Set, start))
        })
    }

    /// Looks one level into a view: a function becomes a draft, and a set stays a view.
    #[inline]
    pub(super) fn open_view(&mut self, value: Value<'a>) -> Value<'a> {
        let Some((slot, primed)) = value.as_view() else {
            return value;
        };
        match (self.reader.whole(slot, primed), self.reader.form(slot)) {
            (Some(value), _) | (None, &Form::Plain(value)) => value.get(),
            (None, Form::Set) => value,
            (None, Form::Entries { domain, slots }) => {
                let start = self.heap.height();
                self.heap.push(domain.get());
                self.heap
                    .extend(slots.clone().map(|slot| Value::view(slot, primed)));
                self.heap.pop_object(Kind::Draft, start)
            }
        }
    }

    /// The slot, if this is a view of a set that is stored as bits and has not been read whole.
    #[inline]
    pub(super) fn as_bit_set(&mut self, value: Value<'a>) -> Option<(Slot, bool)> {
        let (slot, primed) = value.as_view()?;
        let is_bits = matches!(self.reader.form(slot), Form::Set)
            && self.reader.whole(slot, primed).is_none()
            && self.recall(Subject::Slot(slot, primed)).is_none();
        is_bits.then_some((slot, primed))
    }

    /// Whether this is a set stored as bits, perhaps with elements added or removed.
    pub(super) fn is_editable(&mut self, value: Value<'a>) -> bool {
        match value.as_view() {
            Some((slot, primed)) => {
                matches!(self.reader.form(slot), Form::Set)
                    && self.reader.whole(slot, primed).is_none()
            }
            None => value.is(Kind::Added) || value.is(Kind::Removed),
        }
    }

    /// `\cup` and `\`, which leave a set that is stored as bits unread.
    pub(super) fn edit(&mut self, code: &'static Code, env: Env<'a>) -> Eval<Value<'a>> {
        let is_union = matches!(code.op, Op::Union);
        let left = self.eval_deferred(&code.args[0], env)?;
        let right = self.eval_deferred(&code.args[1], env)?;
        self.edited(is_union, left, right)
    }

    pub(super) fn edited(
        &mut self,
        is_union: bool,
        mut left: Value<'a>,
        mut right: Value<'a>,
    ) -> Eval<Value<'a>> {
        if is_union && !self.is_editable(left) && self.is_editable(right) {
            std::mem::swap(&mut left, &mut right);
        }
        let right = self.force(right)?;
        if right.is(Kind::Set) && self.is_editable(left) {
            let kind = if is_union { Kind::Added } else { Kind::Removed };
            return Ok(self.heap.joined(kind, [left, right], &[]));
        }
        let left = self.force(left)?;
        if is_union {
            self.union(left, right)
        } else {
            self.difference(left, right)
        }
    }

    /// If a quantifier's set is one that is stored as bits, less some elements: the slot, and the
    /// set of those. `None` too if anything but its body fails.
    pub fn range_in_slot(
        &mut self,
        Closure { code, env }: Closure<'a>,
    ) -> Option<(Slot, Permanent)> {
        let set = self.eval_deferred(&code.args[0], env).ok()?;
        self.check_inner_sets(code, env).ok()?;
        let (view, removed) = match set.is(Kind::Removed) {
            true => (set.item(0), set.item(1)),
            false => (set, self.heap.object(Kind::Set, &[])),
        };
        let (slot, _) = view.as_view().filter(|_| self.is_editable(view))?;
        // Taking out a value of another kind is an error, which only a whole evaluation meets.
        let universe = Permanent::get_all(&self.reader.packing.slot(slot).universe.sorted);
        let has_bit = |&element| matches!(position_in(universe, element), Ok(Ok(_)));
        let are_known = removed.items().iter().all(has_bit);
        are_known.then(|| (slot, self.runtime.pool.intern(removed)))
    }

    /// Membership of the entry at `slot`, where `whole` evaluates to the view of `top`. `None` if
    /// in this state it does not, or if the entry is not in a slot of its own.
    pub fn entry_is_member(
        &mut self,
        whole: Closure<'a>,
        [top, slot]: [Slot; 2],
        set: Value<'a>,
    ) -> Eval<Option<bool>> {
        if self.eval_deferred(whole.code, whole.env)? != Value::view(top, false) {
            return Ok(None);
        }
        for ancestor in self.reader.layout.shape.lineage(slot).skip(1) {
            if self.reader.whole(ancestor, false).is_some() {
                return Ok(None);
            }
        }
        let entry = Value::view(slot, false);
        self.is_member_deferred(entry, set)
            .map(Some)
            .map_err(|failure| failure.at(whole.code.span))
    }
}
