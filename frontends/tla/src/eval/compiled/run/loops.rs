//! What goes through a set.

use super::Operands;
use super::values::{part_of_set, pop_set};
use crate::eval::compiled::frame::Register;
use crate::eval::compiled::node::Extent;
use crate::eval::compiled::operand::Operand;
use crate::eval::elements::stays_symbolic;
use crate::eval::functions::MAX_EAGER_DOMAIN;
use crate::eval::heap::as_domain;
use crate::eval::order::{MAX_CANDIDATES, is_checked_to_the_end};
use crate::eval::sets::MAX_EAGER_OPERAND;
use crate::eval::{Evaluation, Visit};
use crate::value::{Kind, Value, is_identical};

/// A loop up to this length does not free what each round has made, while there is little of it.
const MAX_SHORT: usize = 256;

#[derive(Clone, Copy)]
pub struct Binder {
    pub register: Register,
    pub set: Operand,
    pub body: Operand,
    /// Of one round.
    pub cost: u64,
}

type Visitor<'v, 'a> = dyn FnMut(&mut Evaluation<'a>, Value<'a>) -> Option<Visit> + 'v;

/// The elements of a set that can be gone through at once.
enum Short<'a> {
    Listed(&'a [Value<'a>]),
    /// The first, and how many there are.
    Counted(usize, usize),
}

impl<'a> Short<'a> {
    #[inline(always)]
    fn of(set: Value<'a>) -> Option<Self> {
        if let Some(elements) = set.as_set() {
            return (elements.len() <= MAX_SHORT).then_some(Self::Listed(elements));
        }
        let bound = |index| u32::try_from(set.item(index).as_small()?).ok();
        let (low, high) = set.is(Kind::Interval).then(|| bound(0).zip(bound(1)))??;
        let count = (high as usize + 1).saturating_sub(low as usize);
        (count <= MAX_SHORT).then_some(Self::Counted(low as usize, count))
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Option<Value<'a>> {
        match *self {
            Self::Listed(elements) => elements.get(index).copied(),
            Self::Counted(first, count) => (index < count).then(|| Value::count(first + index)),
        }
    }
}

impl Binder {
    /// Its set, which stays a view only where a recording can leave out some of the elements.
    #[inline(always)]
    fn set<'a>(&self, ev: &mut Evaluation<'a>) -> Option<Value<'a>> {
        let set = self.set.get(ev)?;
        let is_scanned =
            |ev: &mut Evaluation<'a>| ev.reader.is_recording && ev.as_bit_set(set).is_some();
        match set.is_deferred() && !is_scanned(ev) {
            true => ev.force(set).ok(),
            false => Some(set),
        }
    }

    /// Binds each element in turn, and gives the one that stopped that.
    #[inline(always)]
    fn visit<'a>(
        &self,
        ev: &mut Evaluation<'a>,
        (set, may_stop): (Value<'a>, bool),
        mut visit: impl FnMut(&mut Evaluation<'a>, Value<'a>) -> Option<Visit>,
    ) -> Option<Option<Value<'a>>> {
        let Some(short) = Short::of(set).filter(|_| ev.heap.arena().is_small()) else {
            return self.visit_freeing(ev, set, Direction::Forwards { may_stop }, &mut visit);
        };
        ev.with_register(self.register, |ev| {
            let mut index = 0;
            while let Some(element) = short.get(index) {
                ev.bind_register(self.register, element);
                ev.work += self.cost;
                if visit(ev, element)? == Visit::Stop {
                    return Some(Some(element));
                }
                index += 1;
            }
            Some(None)
        })
    }

    #[inline(never)]
    fn visit_freeing<'a>(
        &self,
        ev: &mut Evaluation<'a>,
        set: Value<'a>,
        direction: Direction,
        visit: &mut Visitor<'_, 'a>,
    ) -> Option<Option<Value<'a>>> {
        let mut has_given_up = false;
        let round = |ev: &mut Evaluation<'a>, element| {
            // Puts the binding after the start of the round, so that its memos do not keep that.
            ev.heap.object(Kind::Set, &[]);
            ev.bind_register(self.register, element);
            ev.work += self.cost + 1;
            let outcome = visit(ev, element);
            has_given_up = outcome.is_none();
            Ok(outcome.unwrap_or(Visit::Stop))
        };
        let stopped = ev.with_register(self.register, |ev| match direction {
            Direction::Forwards { may_stop } => ev.visit_some(set, may_stop, round),
            Direction::Backwards => ev.visit_backwards(set, round),
        });
        stopped.ok().filter(|_| !has_given_up)
    }
}

#[derive(Clone, Copy)]
enum Direction {
    Forwards { may_stop: bool },
    Backwards,
}

pub fn quantifier(binder: Binder, decisive: bool, extent: Extent, inner_sets: Operands) -> Operand {
    Operand::of(move |ev| {
        let (set, mut is_empty, mut is_decided) = (binder.set(ev)?, true, false);
        let (watch, mut goes_on) = (ev.active_watch(), extent == Extent::Every);
        let stopped = binder.visit(ev, (set, extent == Extent::First), |ev, element| {
            is_empty = false;
            if binder.body.truth(ev)? != decisive {
                return Some(Visit::Ignore);
            }
            is_decided = true;
            goes_on = goes_on
                || watch.is_some_and(|it| it.has_points(element) && is_checked_to_the_end(set));
            Some(if goes_on { Visit::Used } else { Visit::Stop })
        })?;
        if let (Some(first), Extent::BothEnds) = (stopped, extent) {
            back_to(ev, &binder, set, first)?;
        }
        if is_empty {
            inner_sets.iter().try_for_each(|set| check_set(ev, set))?;
        }
        Some(Value::boolean(is_decided == decisive))
    })
}

/// Evaluates a `\A` from its last element back, until the body is false or `first` is reached.
#[inline(never)]
fn back_to<'a>(
    ev: &mut Evaluation<'a>,
    binder: &Binder,
    set: Value<'a>,
    first: Value<'a>,
) -> Option<()> {
    let mut until_false = |ev: &mut Evaluation<'a>, element| {
        let goes_on = !is_identical(element, first) && binder.body.truth(ev)?;
        Some(if goes_on { Visit::Ignore } else { Visit::Stop })
    };
    binder
        .visit_freeing(ev, set, Direction::Backwards, &mut until_false)
        .map(drop)
}

#[inline(never)]
fn check_set(ev: &mut Evaluation, set: &Operand) -> Option<()> {
    let set = set.get(ev)?;
    (ev.is_editable(set) || ev.force(set).ok()?.kind().is_set()).then_some(())
}

pub fn choose(binder: Binder, takes_first: bool) -> Operand {
    Operand::of(move |ev| {
        let mut set = binder.set(ev)?;
        let watch = ev.active_watch().filter(|_| !takes_first);
        if let Some(watch) = watch {
            set = ev.force(set).ok()?;
            if watch.has_points(set) {
                return only_candidate(ev, &binder, set);
            }
        }
        binder.visit(ev, (set, true), |ev, _| {
            Some(if binder.body.truth(ev)? {
                Visit::Stop
            } else {
                Visit::Ignore
            })
        })?
    })
}

/// Under symmetry: the first candidate, unless a permutation could make that another.
fn only_candidate<'a>(
    ev: &mut Evaluation<'a>,
    binder: &Binder,
    set: Value<'a>,
) -> Option<Value<'a>> {
    let start = ev.heap.height();
    let direction = Direction::Forwards { may_stop: true };
    binder.visit_freeing(ev, set, direction, &mut |ev, element| {
        if binder.body.truth(ev)? {
            ev.heap.push(element);
        }
        (ev.heap.height() - start <= MAX_CANDIDATES).then_some(Visit::Used)
    })?;
    let candidates = ev.pop_object(Kind::Set, start).items();
    candidates
        .first()
        .copied()
        .filter(|_| !ev.is_order_in_doubt(candidates))
}

pub fn map(binder: Binder, unites: bool) -> Operand {
    Operand::of(move |ev| {
        let (set, start) = (binder.set.get(ev)?, ev.heap.height());
        binder.visit(ev, (set, false), |ev, _| {
            let image = part_of_set(ev, &binder.body, unites)?;
            ev.heap.push(image);
            ev.heap.check_listing(start).ok().map(|()| Visit::Used)
        })?;
        pop_set(ev, start, unites)
    })
}

pub fn filter(binder: Binder, if_large: Operand) -> Operand {
    Operand::of(move |ev| {
        let (set, start) = (binder.set(ev)?, ev.heap.height());
        if set.is_lazy() && set.kind().is_set() && stays_symbolic(set, MAX_EAGER_OPERAND) {
            return if_large.get(ev);
        }
        binder.visit(ev, (set, false), |ev, element| {
            if !binder.body.truth(ev)? {
                return Some(Visit::Ignore);
            }
            ev.heap.push(element);
            Some(Visit::Used)
        })?;
        Some(ev.pop_object(Kind::Set, start))
    })
}

pub fn function(binder: Binder, if_large: Operand) -> Operand {
    Operand::of(move |ev| {
        let domain = binder.set.get(ev).filter(|it| it.kind().is_set())?;
        if stays_symbolic(domain, MAX_EAGER_DOMAIN) {
            return if_large.get(ev);
        }
        let domain = ev.list(domain).ok()?;
        let (start, mut is_draft) = (ev.heap.height(), false);
        ev.heap.push(as_domain(domain));
        binder.visit(ev, (domain, false), |ev, _| {
            let entry = binder.body.settled(ev)?;
            is_draft |= entry.is_deferred();
            ev.heap.push(entry);
            Some(Visit::Used)
        })?;
        Some(ev.pop_function(start, is_draft))
    })
}
