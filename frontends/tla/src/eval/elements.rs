//! Lists and visits the elements of sets, always in sorted order.

use super::cursor::Cursor;
use super::functions::as_domain;
use super::size::{Size, bounds};
use super::{Eval, Evaluator, Failure};
use crate::value::{Kind, Mark, Value};

/// The most elements that are ever held as one set.
pub const MAX_LISTED: u64 = 5_000_000;
/// The most elements that are gone through one by one.
const MAX_VISITED: u64 = 1 << 31;
/// Of a larger set, this many are tried in the hope of a witness.
const MAX_TRIED: u64 = 1 << 24;
/// A constant set up to this size is listed once, rather than generated for each visit.
const MAX_KEPT_LISTING: u64 = 1 << 14;

/// What a visit made of an element.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visit {
    /// The outcome would be the same without the element.
    Ignore,
    /// It counted, but nothing that was made for it is needed any more.
    Used,
    Keep,
    Stop,
}

impl Evaluator {
    /// Whether what is built on this set had better stay symbolic than be listed.
    #[inline]
    pub(super) fn stays_symbolic(&self, set: Value, most: u64) -> bool {
        let most = if set.is(Kind::Interval) {
            MAX_LISTED
        } else {
            most
        };
        set.is_lazy() && self.bound(set).is_none_or(|bound| bound > most)
    }

    /// Lists a set or a function if that can be done. Deferred values stay as they are.
    #[inline]
    pub fn settle(&mut self, value: Value) -> Eval<Value> {
        if value.is_lazy() {
            self.settle_lazy(value)
        } else {
            Ok(value)
        }
    }

    fn settle_lazy(&mut self, value: Value) -> Eval<Value> {
        let kind = value.kind();
        let most = if kind == Kind::Filter {
            MAX_VISITED
        } else {
            MAX_LISTED
        };
        let fits = |set| self.bound(set).is_some_and(|bound| bound <= most);
        match kind {
            Kind::LazyFunction if fits(value.item(0)) => self.tabulate(value),
            _ if kind.is_set() && fits(value) => self.list(value),
            _ => Ok(value),
        }
    }

    /// The same set as a `Kind::Set`.
    #[inline]
    pub fn list(&mut self, set: Value) -> Eval<Value> {
        if set.is(Kind::Set) {
            Ok(set)
        } else {
            self.list_lazy(set)
        }
    }

    pub fn elements(&mut self, set: Value) -> Eval<&'static [Value]> {
        self.list(set).map(Value::items)
    }

    fn list_lazy(&mut self, set: Value) -> Eval<Value> {
        if !set.is_permanent() {
            return match set.kind() {
                Kind::Filter => {
                    self.memoise_for((set, Value::NONE), |evaluator| evaluator.gather(set))
                }
                _ => self.gather(set),
            };
        }
        if let Some(&listed) = self.listings.get(&set) {
            return Ok(listed);
        }
        // A filter in a shared environment may still read the state.
        let memo = self.memoise(|evaluator| evaluator.gather(set))?;
        if !self.is_constant(memo) {
            return Ok(memo.value);
        }
        let listed = self.runtime.pool.intern(memo.value);
        self.listings.insert(set, listed);
        Ok(listed)
    }

    fn gather(&mut self, set: Value) -> Eval<Value> {
        let start = self.stack.len();
        let (base, is_filtered) = match set.kind() {
            Kind::Union => {
                for &part in set.items() {
                    let elements = self.elements(part)?;
                    self.stack.extend_from_slice(elements);
                }
                return self.pop_listed_set(start);
            }
            Kind::Difference | Kind::Intersection | Kind::Filter => (set.item(0), true),
            _ => (set, false),
        };
        let mut cursor = self.cursor(base, if is_filtered { MAX_VISITED } else { MAX_LISTED })?;
        loop {
            let mark = self.arena.mark();
            let Some(element) = cursor.next(&mut self.arena, &mut self.stack) else {
                self.arena.keep(mark);
                return Ok(self.pop_object(Kind::Set, start));
            };
            if is_filtered && !self.passes(element, set)? {
                self.arena.rewind(mark);
                continue;
            }
            self.arena.keep(mark);
            self.stack.push(element);
            self.check_listing(start)?;
        }
    }

    #[inline]
    pub fn check_listing(&self, start: usize) -> Eval<()> {
        self.check_length(self.stack.len() - start)
    }

    #[inline]
    pub fn check_length(&self, length: usize) -> Eval<()> {
        if length as u64 <= MAX_LISTED {
            return Ok(());
        }
        let message = format!("this has more than {MAX_LISTED} elements");
        Err(Failure::limit(message, "use smaller constants"))
    }

    fn cursor(&mut self, set: Value, most: u64) -> Eval<Cursor> {
        let kind = set.kind();
        let is_generated = !matches!(
            kind,
            Kind::Union | Kind::Difference | Kind::Intersection | Kind::Filter
        );
        if !kind.is_set() {
            return Err(self.expected("a set", set));
        }
        if kind == Kind::Set || !is_generated {
            return Ok(Cursor::Listed(self.elements(set)?.iter()));
        }
        if self.size(set) == Some(Size::Finite(0)) {
            return Ok(Cursor::Listed([].iter()));
        }
        let parts = match kind {
            Kind::Sequences | Kind::Powerset | Kind::FunctionSet => set.items(),
            Kind::Product => set.entries(),
            _ => &[],
        };
        let has_unknown_part = parts.iter().any(|&part| self.size(part).is_none());
        if !has_unknown_part {
            self.check_size(set, most)?;
        }
        let odometer = |domain, factors: Vec<&'static [Value]>| {
            let digits = factors
                .iter()
                .all(|factor| !factor.is_empty())
                .then(|| vec![0; factors.len()]);
            Cursor::Odometer {
                domain,
                factors,
                digits,
            }
        };
        Ok(match kind {
            _ if has_unknown_part => {
                let mut items = set.items().to_vec();
                for item in items.iter_mut().rev().take(parts.len()) {
                    *item = if self.size(*item).is_none() {
                        self.list(*item)?
                    } else {
                        *item
                    };
                }
                let with_listed_parts = self.arena.object(kind, &items);
                return self.cursor(with_listed_parts, most);
            }
            Kind::Interval => Cursor::Range(bounds(set)),
            Kind::Powerset => Cursor::Subsets {
                base: self.elements(parts[0])?,
                chosen: Some(Vec::new()),
                largest: usize::MAX,
            },
            Kind::KSubsets => Cursor::Subsets {
                base: set.item(0).items(),
                chosen: Some((0..set.item(1).as_count()).collect()),
                largest: set.item(1).as_count(),
            },
            Kind::Product => {
                let factors = parts.iter().map(|&part| self.elements(part));
                odometer(set.item(0), factors.collect::<Eval<_>>()?)
            }
            Kind::FunctionSet if self.size(parts[0]) != Some(Size::Finite(0)) => {
                let domain = self.list(parts[0])?;
                odometer(
                    as_domain(domain),
                    vec![self.elements(parts[1])?; domain.items().len()],
                )
            }
            // What is left is `Seq({})` or `[{} -> S]`, whose one element is the empty function.
            _ => odometer(Value::TUPLE, Vec::new()),
        })
    }

    fn check_size(&self, set: Value, most: u64) -> Eval<()> {
        let shown = || self.show(set).briefly();
        match self.size(set) {
            Some(Size::Finite(size)) if size <= most => Ok(()),
            Some(Size::Finite(_)) => {
                let message = format!("{} has more than {most} elements", shown());
                Err(Failure::limit(
                    message,
                    "use smaller constants, or only test membership of it",
                ))
            }
            _ => {
                let help = "bound it, as with `0..Max`, or replace it in the configuration: \
                            `Nat <- MyNat`";
                Err(Failure::new(
                    format!("{} is infinite", shown()),
                    "cannot be listed",
                    help,
                ))
            }
        }
    }

    /// Goes through a set, which may be deferred, and returns the element that stopped that.
    #[inline]
    pub fn visit(
        &mut self,
        set: Value,
        visit: impl FnMut(&mut Self, Value) -> Eval<Visit>,
    ) -> Eval<Option<Value>> {
        self.visit_some(set, false, visit)
    }

    /// If it `may_stop` early, even a set that is too large to go through is begun.
    #[inline]
    pub(super) fn visit_some(
        &mut self,
        set: Value,
        may_stop: bool,
        mut visit: impl FnMut(&mut Self, Value) -> Eval<Visit>,
    ) -> Eval<Option<Value>> {
        if let Some((slot, primed)) = self.as_bit_set(set) {
            let (members, scan) = self.state.scan(slot, primed);
            return self.visit_members(members.into_iter(), scan, visit);
        }
        let set = self.force(set)?;
        let is_too_large = may_stop && set.is_lazy() && self.bound(set) > Some(MAX_VISITED);
        let (mut cursor, most) = match is_too_large {
            true => (self.cursor(set, u64::MAX)?, MAX_TRIED),
            false => (self.cursor_for_visit(set)?, u64::MAX),
        };
        for _ in 0..most {
            let mark = self.arena.mark();
            let Some(element) = cursor.next(&mut self.arena, &mut self.stack) else {
                self.arena.keep(mark);
                return Ok(None);
            };
            let outcome = visit(self, element)?;
            if self.end_visit(mark, outcome) {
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
        set: Value,
        visit: impl FnMut(&mut Self, Value) -> Eval<Visit>,
    ) -> Eval<Option<Value>> {
        if let Some((slot, primed)) = self.as_bit_set(set) {
            let (members, scan) = self.state.scan(slot, primed);
            return self.visit_members(members.into_iter().rev(), scan, visit);
        }
        let set = self.force(set)?;
        let elements = self.elements(set)?.iter().rev();
        self.visit_members(elements.map(|&element| (element, 0)), None, visit)
    }

    /// Each member comes with its bit, by which a recorded `scan` leaves out those to be ignored.
    #[inline]
    fn visit_members(
        &mut self,
        members: impl Iterator<Item = (Value, u32)>,
        scan: Option<u32>,
        mut visit: impl FnMut(&mut Self, Value) -> Eval<Visit>,
    ) -> Eval<Option<Value>> {
        for (element, bit) in members {
            let mark = self.arena.mark();
            let outer_depth = std::mem::take(&mut self.state.depth);
            let outcome = visit(self, element)?;
            if let Some(scan) =
                scan.filter(|&scan| outcome == Visit::Ignore && self.state.depth <= scan)
            {
                self.state.ignore(scan, bit);
            }
            self.state.depth = self.state.depth.max(outer_depth);
            if self.end_visit(mark, outcome) {
                return Ok(Some(element));
            }
        }
        Ok(None)
    }

    #[inline]
    fn end_visit(&mut self, mark: Mark, outcome: Visit) -> bool {
        match outcome {
            Visit::Ignore | Visit::Used => self.arena.rewind(mark),
            Visit::Keep | Visit::Stop => self.arena.keep(mark),
        }
        outcome == Visit::Stop
    }

    #[inline]
    fn cursor_for_visit(&mut self, set: Value) -> Eval<Cursor> {
        match set.kind() {
            Kind::Set => Ok(Cursor::Listed(set.items().iter())),
            Kind::Interval => self
                .check_size(set, MAX_VISITED)
                .map(|()| Cursor::Range(bounds(set))),
            _ if set.is_permanent()
                && self.bound(set).is_some_and(|size| size <= MAX_KEPT_LISTING) =>
            {
                Ok(Cursor::Listed(self.elements(set)?.iter()))
            }
            _ => self.cursor(set, MAX_VISITED),
        }
    }
}
