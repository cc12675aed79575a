//! Draws an element of a set at random, or one that is near a given element.
//!
//! No distribution is aimed at. Small numbers, short sequences and sparse sets are preferred,
//! since those are the ones that an invariant tends to allow.

use itertools::Itertools;
use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::eval::{Eval, Evaluation, size_bound};
use crate::value::{Kind, Value};

const MAX_REJECTIONS: usize = 32;
/// Of a set up to this size, a subset is often drawn element by element.
const FEW_ELEMENTS: u64 = 32;

pub struct Drawer(pub Xoshiro256PlusPlus);

impl Drawer {
    /// 0, 1, 2 and so on, each less likely than the one before.
    pub fn small_number(&mut self) -> usize {
        (0..64).take_while(|_| self.0.random_ratio(3, 5)).count()
    }

    pub fn index(&mut self, length: usize) -> Option<usize> {
        (length > 0).then(|| self.0.random_range(0..length))
    }

    fn several<'a>(
        &mut self,
        ev: &mut Evaluation<'a>,
        set: Value<'a>,
        count: usize,
    ) -> Eval<Vec<Value<'a>>> {
        (0..count).map(|_| self.element(ev, set)).try_collect()
    }

    pub fn element<'a>(&mut self, ev: &mut Evaluation<'a>, set: Value<'a>) -> Eval<Value<'a>> {
        let set = ev.check_set(set)?;
        let is_empty = |set| size_bound(set) == Some(0);
        Ok(match set.kind() {
            Kind::Naturals => Value::count(self.small_number()),
            Kind::Integers | Kind::Reals => ev
                .heap
                .integer(self.small_number() as i64 - self.small_number() as i64),
            Kind::Strings => ev.string(&"a".repeat(self.small_number())),
            Kind::Interval if !is_empty(set) => {
                let (low, high) = (ev.integer_of(set.item(0))?, ev.integer_of(set.item(1))?);
                let offset = self.small_number() as i64;
                let number = match self.0.random_range(0..4) {
                    0 => low.saturating_add(offset).min(high),
                    1 => high.saturating_sub(offset).max(low),
                    _ => self.0.random_range(low..=high),
                };
                ev.heap.integer(number)
            }
            Kind::Sequences => {
                let length = if is_empty(set.item(0)) {
                    0
                } else {
                    self.small_number()
                };
                let entries = self.several(ev, set.item(0), length)?;
                ev.heap.tuple(&entries)
            }
            Kind::Powerset => self.subset(ev, set.item(0))?,
            Kind::FunctionSet => {
                let domain = ev.list(set.item(0))?;
                let values = self.several(ev, set.item(1), domain.items().len())?;
                ev.heap.function(domain, &values)
            }
            Kind::Product => {
                let values: Vec<_> = set
                    .entries()
                    .iter()
                    .map(|&it| self.element(ev, it))
                    .try_collect()?;
                ev.heap.joined(Kind::Function, [set.item(0)], &values)
            }
            Kind::Union if !set.items().is_empty() => {
                let part = set.item(self.0.random_range(0..set.items().len()));
                self.element(ev, part)?
            }
            Kind::Difference | Kind::Intersection | Kind::Filter => self.by_rejection(ev, set)?,
            _ => {
                let elements = ev.elements(set)?;
                let index = self.index(elements.len());
                elements[index.ok_or_else(|| ev.expected("a set with an element", set))?]
            }
        })
    }

    fn by_rejection<'a>(&mut self, ev: &mut Evaluation<'a>, set: Value<'a>) -> Eval<Value<'a>> {
        for _ in 0..MAX_REJECTIONS {
            let candidate = self.element(ev, set.item(0))?;
            if ev.is_member(candidate, set)? {
                return Ok(candidate);
            }
        }
        Err(ev.expected("a set that an element can be drawn from", set))
    }

    fn subset<'a>(&mut self, ev: &mut Evaluation<'a>, base: Value<'a>) -> Eval<Value<'a>> {
        let elements = match size_bound(base) {
            Some(size) if size == 0 || size <= FEW_ELEMENTS && self.0.random() => {
                let all = ev.elements(base)?.iter().copied();
                all.filter(|_| self.0.random()).collect()
            }
            _ => {
                let count = self.small_number();
                self.several(ev, base, count)?
            }
        };
        ev.listed_set(elements)
    }

    /// Changes one entry, element or number, at any depth.
    pub fn neighbour<'a>(
        &mut self,
        ev: &mut Evaluation<'a>,
        old: Value<'a>,
        set: Value<'a>,
    ) -> Eval<Value<'a>> {
        let mut parts = match old.kind() {
            _ if self.0.random_ratio(1, 8) => return self.element(ev, set),
            Kind::Function => old.entries().to_vec(),
            Kind::Set => old.items().to_vec(),
            _ => Vec::new(),
        };
        let (index, grows) = (self.index(parts.len()), self.0.random_bool(0.5));
        match (set.kind(), old.kind(), index) {
            (Kind::FunctionSet, Kind::Function, Some(index)) => {
                parts[index] = self.neighbour(ev, parts[index], set.item(1))?;
            }
            (Kind::Product, Kind::Function, Some(index))
                if old.item(0) == set.item(0) && parts.len() == set.entries().len() =>
            {
                parts[index] = self.neighbour(ev, parts[index], set.entries()[index])?;
            }
            (Kind::Sequences, Kind::Function, _) if old.item(0) != Value::TUPLE => {
                return self.element(ev, set);
            }
            (Kind::Sequences, Kind::Function, Some(index))
            | (Kind::Powerset, Kind::Set, Some(index))
                if !grows =>
            {
                match self.0.random_bool(0.5) {
                    true => _ = parts.remove(index),
                    false => parts[index] = self.neighbour(ev, parts[index], set.item(0))?,
                }
            }
            (Kind::Sequences, Kind::Function, _) | (Kind::Powerset, Kind::Set, _) => {
                parts.push(self.element(ev, set.item(0))?)
            }
            (Kind::Naturals | Kind::Integers, Kind::Integer, _) => {
                let number = ev
                    .integer_of(old)?
                    .saturating_add(if grows { 1 } else { -1 });
                return Ok(ev.heap.integer(number));
            }
            _ => return self.element(ev, set),
        }
        match old.kind() {
            Kind::Set => ev.listed_set(parts),
            _ => Ok(ev.heap.joined(Kind::Function, [old.item(0)], &parts)),
        }
    }
}
