//! `\in` and `\subseteq`, which never list the set on the right.

use super::functions::has_domain;
use super::heap::as_domain;
use super::size::bounds;
use super::{Eval, Evaluation, Failure, Size, Visit, exact_size, size_bound};
use crate::code::Suspension;
use crate::value::{Kind, Value, position_in};

impl<'a> Evaluation<'a> {
    /// Either operand may be deferred.
    #[inline]
    pub(super) fn is_member_deferred(&mut self, element: Value<'a>, set: Value<'a>) -> Eval<bool> {
        if set.is(Kind::Powerset) && self.as_bit_set(element).is_some() {
            return self.is_subset(element, set.item(0));
        }
        let mut element = self.force(element)?;
        if let Some((slot, primed)) = self.as_bit_set(set) {
            element = self.settle(element)?;
            let pool = self.runtime.pool;
            if element.is_listed()
                && let Some(answer) = self.reader.has(slot, primed, element, pool)
            {
                return Ok(answer);
            }
        }
        if set.is(Kind::Added)
            && element.is_listed()
            && let Some(answer) = self.is_in_extended(element, set)
        {
            return Ok(answer);
        }
        let set = self.force(set)?;
        self.is_member(element, set)
    }

    /// For a set of bits with elements added. `None` unless one bit can tell.
    fn is_in_extended(&mut self, element: Value<'a>, set: Value<'a>) -> Option<bool> {
        let Some((slot, primed)) = set.as_view() else {
            let added = set.is(Kind::Added).then(|| set.item(1).items())?;
            let is_added = position_in(added, element).ok()?.is_ok();
            return Some(is_added | self.is_in_extended(element, set.item(0))?);
        };
        self.reader.has(slot, primed, element, self.runtime.pool)
    }

    #[inline]
    pub fn is_member(&mut self, element: Value<'a>, set: Value<'a>) -> Eval<bool> {
        let Some(elements) = set.as_set() else {
            return self.is_member_of_lazy(element, set);
        };
        let element = self.settle(element)?;
        let position = position_in(elements, element).map_err(|pair| self.incomparable(pair))?;
        Ok(position.is_ok())
    }

    fn is_member_of_lazy(&mut self, element: Value<'a>, set: Value<'a>) -> Eval<bool> {
        let (kind, number) = (element.kind(), element.as_integer());
        let is_function = matches!(kind, Kind::Function | Kind::LazyFunction);
        match (set.kind(), number) {
            (Kind::Everything, _) | (Kind::Integers | Kind::Reals, Some(_)) => Ok(true),
            (Kind::Naturals, Some(number)) => Ok(number >= 0),
            (Kind::Interval, Some(number)) => Ok(bounds(set).contains(&number)),
            (Kind::Interval, None) if bounds(set).is_empty() => Ok(false),
            (Kind::Strings, _) if kind == Kind::String => Ok(true),
            (Kind::Powerset, _) if kind.is_set() => self.is_subset(element, set.item(0)),
            (Kind::Sequences | Kind::FunctionSet | Kind::Product, _)
                if kind == Kind::LazyFunction && has_too_many_keys(element, set) =>
            {
                Ok(false)
            }
            (Kind::Sequences, _) if is_function => {
                match self.listed_function(element)?.as_tuple() {
                    Some(entries) => self.are_members(entries, set.item(0)),
                    None => Ok(false),
                }
            }
            (Kind::KSubsets, _) if kind.is_set() => Ok(self.is_subset(element, set.item(0))?
                && self.elements(element)?.len() == set.item(1).as_count()),
            (Kind::FunctionSet, _) if is_function => {
                let function = self.listed_function(element)?;
                Ok(self.has_as_domain(function, set.item(0))?
                    && self.are_members(function.entries(), set.item(1))?)
            }
            (Kind::Product, _) if is_function => {
                let function = self.listed_function(element)?;
                if !has_domain(function, set.item(0), set.entries().len()) {
                    return Ok(false);
                }
                for (&entry, &factor) in function.entries().iter().zip(set.entries()) {
                    if !self.is_member(entry, factor)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            (Kind::Union, _) => self.is_member_of_any(element, set.items()),
            (Kind::Difference | Kind::Intersection | Kind::Filter, _) => {
                Ok(self.is_member(element, set.item(0))? && self.passes(element, set)?)
            }
            (other, _) if !other.is_set() => Err(self.expected("a set", set)),
            _ if element.is_untyped_model() => Ok(false),
            _ => Err(self.cannot_be_member(element, set)),
        }
    }

    /// Whether an element of the first operand of a difference, an intersection or a filter stays.
    pub(super) fn passes(&mut self, element: Value<'a>, set: Value<'a>) -> Eval<bool> {
        if let Some(filter) = Suspension::filter(set) {
            let element = self.settle(element)?;
            let verdict = self.resume(filter, element)?;
            return self.boolean_of(verdict);
        }
        Ok(self.is_member(element, set.item(1))? == set.is(Kind::Intersection))
    }

    /// One set that has it settles the matter, even if another is of a different kind.
    fn is_member_of_any(&mut self, element: Value<'a>, sets: &[Value<'a>]) -> Eval<bool> {
        let mut doubt = None;
        for &set in sets {
            let height = self.heap.height();
            match self.is_member(element, set) {
                Ok(true) => return Ok(true),
                Ok(false) => {}
                Err(failure) if failure.is_mismatch => {
                    self.recover(height);
                    doubt.get_or_insert(failure);
                }
                Err(failure) => return Err(failure),
            }
        }
        doubt.map_or(Ok(false), Err)
    }

    fn are_members(&mut self, elements: &[Value<'a>], set: Value<'a>) -> Eval<bool> {
        for &element in elements {
            if !self.is_member(element, set)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn has_as_domain(&mut self, function: Value<'a>, set: Value<'a>) -> Eval<bool> {
        let size = function.entries().len();
        if exact_size(set).is_some_and(|other| other != Size::Finite(size as u64)) {
            return Ok(false);
        }
        Ok(has_domain(function, as_domain(self.list(set)?), size))
    }

    /// Either operand may be deferred.
    pub fn is_subset(&mut self, subset: Value<'a>, mut set: Value<'a>) -> Eval<bool> {
        if self.as_bit_set(set).is_none() {
            set = self.force(set)?;
            self.check_set(set)?;
        }
        match (subset.kind(), set.kind()) {
            (Kind::Set, Kind::Set) => return self.are_members(subset.items(), set),
            (Kind::Naturals, Kind::Naturals | Kind::Integers | Kind::Reals)
            | (Kind::Integers | Kind::Interval, Kind::Integers | Kind::Reals)
            | (Kind::Strings, Kind::Strings) => return Ok(true),
            (Kind::Interval, Kind::Interval | Kind::Naturals) => {
                return Ok(bounds(subset).is_empty() || self.are_members(subset.items(), set)?);
            }
            (Kind::Powerset, Kind::Powerset) | (Kind::Sequences, Kind::Sequences) => {
                return self.is_subset(subset.item(0), set.item(0));
            }
            _ => {}
        }
        let non_member = self.visit_all(subset, |ev, element| {
            Ok(if ev.is_member_deferred(element, set)? {
                Visit::Ignore
            } else {
                Visit::Stop
            })
        })?;
        Ok(non_member.is_none())
    }

    #[cold]
    fn cannot_be_member(&self, element: Value<'a>, set: Value<'a>) -> Box<Failure> {
        let [element, set] = [element, set].map(|value| self.show(value).briefly());
        let help = "it is not of the kind of that set's elements, and TLA+ leaves this open; \
                    a model value can be compared with anything";
        let message = format!("cannot tell whether {element} is in {set}");
        Failure::mismatch(message, "tested here", help)
    }
}

/// Whether a function's domain is infinite, unlike that of every function in the set.
fn has_too_many_keys<'a>(function: Value<'a>, set: Value<'a>) -> bool {
    exact_size(function.item(0)) == Some(Size::Infinite)
        && (!set.is(Kind::FunctionSet) || size_bound(set.item(0)).is_some())
}
