//! Goes through the elements of a set, and frees what was made for each before the next.
//!
//! No lifetime can prove such a rewind, since an element's values and the older ones are of one
//! type. It rests on this rule: what was made for an element is used later only
//!
//! - from a thunk, a memo or a variable, whose setters tell the arena;
//! - from the stack, which [`end_visit`] looks at;
//! - or after [`Visit::Stop`] or an error, which free nothing.
//!
//! So a visitor must not store a value in what it has captured, unless it pins the heap, and must
//! undo `Variables::assign`, `Variables::enter_step` and changes to the trail. Outside `eval` the
//! compiler sees to that: those are private, and a callback must do for every lifetime.

use super::cursor::Cursor;
use super::elements::MAX_VISITED;
use super::{Eval, Evaluation, Failure, Heap, size_bound};
use crate::state::Members;
use crate::value::{Mark, Value};

/// Of a larger set, this many are tried in the hope of a witness.
const MAX_TRIED: u64 = 1 << 24;

/// What a visit made of an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    /// The outcome would be the same without the element.
    Ignore,
    Used,
    Stop,
}

/// The arena and the height of the stack, as they were before an element.
type Start<'a> = (Mark<'a>, usize);

#[inline(always)]
fn begin_visit<'a>(heap: &mut Heap<'a>) -> Start<'a> {
    (heap.arena().mark(), heap.height())
}

#[inline(always)]
fn end_visit<'a>(heap: &mut Heap<'a>, (mark, height): Start<'a>, outcome: &Eval<Visit>) {
    let mut has_pushed_temporary =
        || heap.height() != height && heap.pushed(height).iter().any(|it| !it.is_permanent());
    match outcome {
        Ok(Visit::Ignore | Visit::Used) if !has_pushed_temporary() => {
            // SAFETY: the loops of this module end their marks innermost first, or pin. What is
            // still in use has been reported to the arena, by the rule above.
            unsafe { heap.arena().rewind(mark) }
        }
        Ok(_) => heap.arena().keep(mark),
        Err(_) => heap.pin(),
    }
}

#[inline(always)]
fn with_values<'a>(members: &Members) -> impl DoubleEndedIterator<Item = (Value<'a>, u32)> {
    members.iter().map(|&(element, bit)| (element.get(), bit))
}

impl<'a> Evaluation<'a> {
    /// Goes through a set, which may be deferred, and returns the element that stopped that.
    #[inline]
    pub fn visit(
        &mut self,
        set: Value<'a>,
        mut visit: impl for<'b> FnMut(&mut Evaluation<'b>, Value<'b>) -> Eval<Visit>,
    ) -> Eval<Option<Value<'a>>> {
        self.visit_all(set, |ev, element| visit(ev, element))
    }

    /// The same, for a visitor that has captured values.
    #[inline]
    pub(super) fn visit_all(
        &mut self,
        set: Value<'a>,
        visit: impl FnMut(&mut Self, Value<'a>) -> Eval<Visit>,
    ) -> Eval<Option<Value<'a>>> {
        self.visit_some(set, false, visit)
    }

    /// If it `may_stop` early, even a set that is too large to go through is begun.
    #[inline]
    pub(super) fn visit_some(
        &mut self,
        set: Value<'a>,
        may_stop: bool,
        mut visit: impl FnMut(&mut Self, Value<'a>) -> Eval<Visit>,
    ) -> Eval<Option<Value<'a>>> {
        if let Some((slot, primed)) = self.as_bit_set(set) {
            let (members, scan) = self.reader.scan(slot, primed);
            return self.visit_members(with_values(&members), scan, visit);
        }
        let set = self.force(set)?;
        let is_too_large = may_stop && set.is_lazy() && size_bound(set) > Some(MAX_VISITED);
        let (mut cursor, most) = match is_too_large {
            true => (self.cursor(set, u64::MAX)?, MAX_TRIED),
            false => (self.cursor_for_visit(set)?, u64::MAX),
        };
        for _ in 0..most {
            let start = begin_visit(&mut self.heap);
            let Some(element) = cursor.next(&mut self.heap) else {
                self.heap.arena().keep(start.0);
                return Ok(None);
            };
            let outcome = visit(self, element);
            end_visit(&mut self.heap, start, &outcome);
            if outcome? == Visit::Stop {
                return Ok(Some(element));
            }
        }
        let shown = self.show(set).briefly();
        let message = format!("the first {MAX_TRIED} elements of {shown} do not settle this");
        Err(Failure::limit(message, "use smaller constants"))
    }

    /// Goes through a set from its last element back.
    pub(super) fn visit_backwards(
        &mut self,
        set: Value<'a>,
        visit: impl FnMut(&mut Self, Value<'a>) -> Eval<Visit>,
    ) -> Eval<Option<Value<'a>>> {
        if let Some((slot, primed)) = self.as_bit_set(set) {
            let (members, scan) = self.reader.scan(slot, primed);
            return self.visit_members(with_values(&members).rev(), scan, visit);
        }
        let set = self.force(set)?;
        let elements = self.elements(set)?.iter().rev();
        self.visit_members(elements.map(|&element| (element, 0)), None, visit)
    }

    /// Each member comes with its bit, by which a recorded `scan` leaves out those to be ignored.
    #[inline]
    fn visit_members(
        &mut self,
        members: impl Iterator<Item = (Value<'a>, u32)>,
        scan: Option<u32>,
        mut visit: impl FnMut(&mut Self, Value<'a>) -> Eval<Visit>,
    ) -> Eval<Option<Value<'a>>> {
        for (element, bit) in members {
            let start = begin_visit(&mut self.heap);
            let outer_depth = std::mem::take(&mut self.reader.depth);
            let outcome = visit(self, element);
            end_visit(&mut self.heap, start, &outcome);
            let outcome = outcome?;
            if let Some(scan) =
                scan.filter(|&scan| outcome == Visit::Ignore && self.reader.depth <= scan)
            {
                self.reader.ignore(scan, bit);
            }
            self.reader.depth = self.reader.depth.max(outer_depth);
            if outcome == Visit::Stop {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    /// Pushes a cursor's elements: all, or those that stay in a difference, intersection or filter.
    pub(super) fn push_generated(
        &mut self,
        mut cursor: Cursor<'a>,
        filter: Option<Value<'a>>,
    ) -> Eval<()> {
        let first = self.heap.height();
        loop {
            let start = begin_visit(&mut self.heap);
            let Some(element) = cursor.next(&mut self.heap) else {
                self.heap.arena().keep(start.0);
                return Ok(());
            };
            let passes = filter.map_or(Ok(true), |set| self.passes(element, set));
            if let Ok(true) = passes {
                self.heap.arena().keep(start.0);
                self.heap.push(element);
                self.heap.check_listing(first)?;
            } else {
                let outcome = passes.map(|_| Visit::Ignore);
                end_visit(&mut self.heap, start, &outcome);
                outcome?;
            }
        }
    }
}
