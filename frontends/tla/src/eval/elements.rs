//! Lists the elements of sets, always in sorted order.

use super::cursor::Cursor;
use super::heap::{MAX_LISTED, as_domain};
use super::size::bounds;
use super::{Eval, Evaluation, Failure, Size, exact_size, size_bound};
use crate::code::Suspension;
use crate::value::{Kind, Permanent, Value};

/// The most elements that are gone through one by one.
pub(super) const MAX_VISITED: u64 = 1 << 31;
/// A constant set up to this size is listed once, rather than generated for each visit.
pub(super) const MAX_KEPT_LISTING: u64 = 1 << 14;

/// Whether what is built on this set had better stay symbolic than be listed.
#[inline]
pub(super) fn stays_symbolic(set: Value, most: u64) -> bool {
    let most = if set.is(Kind::Interval) {
        MAX_LISTED
    } else {
        most
    };
    set.is_lazy() && size_bound(set).is_none_or(|bound| bound > most)
}

impl<'a> Evaluation<'a> {
    /// Lists a set or a function if that can be done. Deferred values stay as they are.
    #[inline]
    pub fn settle(&mut self, value: Value<'a>) -> Eval<Value<'a>> {
        if value.is_lazy() {
            self.settle_lazy(value)
        } else {
            Ok(value)
        }
    }

    fn settle_lazy(&mut self, value: Value<'a>) -> Eval<Value<'a>> {
        let kind = value.kind();
        let most = if kind == Kind::Filter {
            MAX_VISITED
        } else {
            MAX_LISTED
        };
        let fits = |set| size_bound(set).is_some_and(|bound| bound <= most);
        match Suspension::function(value) {
            Some(function) if fits(function.set()) => self.tabulate(function),
            None if kind.is_set() && fits(value) => self.list(value),
            _ => Ok(value),
        }
    }

    /// The same set as a `Kind::Set`.
    #[inline]
    pub fn list(&mut self, set: Value<'a>) -> Eval<Value<'a>> {
        if set.is(Kind::Set) {
            Ok(set)
        } else {
            self.list_lazy(set)
        }
    }

    pub fn elements(&mut self, set: Value<'a>) -> Eval<&'a [Value<'a>]> {
        self.list(set).map(Value::items)
    }

    fn list_lazy(&mut self, set: Value<'a>) -> Eval<Value<'a>> {
        let Some(permanent) = Permanent::of(set) else {
            return match set.kind() {
                Kind::Filter => self.memoise_for((set, Value::NONE), |ev| ev.gather(set)),
                _ => self.gather(set),
            };
        };
        if let Some(listed) = self.memos.listing(permanent) {
            return Ok(listed.get());
        }
        // A filter in a shared environment may still read the state.
        let memo = self.memoise(|ev| ev.gather(set))?;
        if !self.memos.is_of_no_variable(memo) || memo.depth != 0 {
            return Ok(memo.value);
        }
        let listed = self.runtime.pool.intern(memo.value);
        self.memos.store_listing(permanent, listed);
        Ok(listed.get())
    }

    fn gather(&mut self, set: Value<'a>) -> Eval<Value<'a>> {
        let start = self.heap.height();
        let (base, is_filtered) = match set.kind() {
            Kind::Union => {
                for &part in set.items() {
                    let elements = self.elements(part)?;
                    self.heap.extend_from_slice(elements);
                }
                return self.pop_listed_set(start);
            }
            Kind::Difference | Kind::Intersection | Kind::Filter => (set.item(0), true),
            _ => (set, false),
        };
        let cursor = self.cursor(base, if is_filtered { MAX_VISITED } else { MAX_LISTED })?;
        self.push_generated(cursor, is_filtered.then_some(set))?;
        Ok(self.heap.pop_object(Kind::Set, start))
    }

    pub(super) fn cursor(&mut self, set: Value<'a>, most: u64) -> Eval<Cursor<'a>> {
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
        if exact_size(set) == Some(Size::Finite(0)) {
            return Ok(Cursor::Listed([].iter()));
        }
        let parts = match kind {
            Kind::Sequences | Kind::Powerset | Kind::FunctionSet => set.items(),
            Kind::Product => set.entries(),
            _ => &[],
        };
        let has_unknown_part = parts.iter().any(|&part| exact_size(part).is_none());
        if !has_unknown_part {
            self.check_size(set, most)?;
        }
        let odometer = |domain, factors: Vec<&'a [Value<'a>]>| {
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
                    *item = if exact_size(*item).is_none() {
                        self.list(*item)?
                    } else {
                        *item
                    };
                }
                let with_listed_parts = self.heap.object(kind, &items);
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
            Kind::FunctionSet if exact_size(parts[0]) != Some(Size::Finite(0)) => {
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

    fn check_size(&self, set: Value<'a>, most: u64) -> Eval<()> {
        let shown = || self.show(set).briefly();
        match exact_size(set) {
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

    #[inline]
    pub(super) fn cursor_for_visit(&mut self, set: Value<'a>) -> Eval<Cursor<'a>> {
        match set.kind() {
            Kind::Set => Ok(Cursor::Listed(set.items().iter())),
            Kind::Interval => self
                .check_size(set, MAX_VISITED)
                .map(|()| Cursor::Range(bounds(set))),
            _ if set.is_permanent()
                && size_bound(set).is_some_and(|size| size <= MAX_KEPT_LISTING) =>
            {
                Ok(Cursor::Listed(self.elements(set)?.iter()))
            }
            _ => self.cursor(set, MAX_VISITED),
        }
    }
}
