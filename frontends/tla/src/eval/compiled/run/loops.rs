//! What goes through a set.

use super::values::{part_of_set, pop_set};
use super::{Outcome, bind, with_register};
use crate::eval::compiled::frame::Register;
use crate::eval::compiled::node::{Extent, Node};
use crate::eval::elements::stays_symbolic;
use crate::eval::functions::MAX_EAGER_DOMAIN;
use crate::eval::heap::as_domain;
use crate::eval::order::MAX_CANDIDATES;
use crate::eval::sets::MAX_EAGER_OPERAND;
use crate::eval::{Evaluation, Visit};
use crate::value::{Kind, Value, is_identical};

/// A loop up to this length does not free what each round has made, while there is little of it.
const MAX_SHORT: usize = 256;

#[derive(Clone, Copy)]
pub struct Binder<'n> {
    register: Register,
    pub body: &'n Node,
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

    fn len(&self) -> usize {
        match *self {
            Self::Listed(elements) => elements.len(),
            Self::Counted(_, count) => count,
        }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Option<Value<'a>> {
        match *self {
            Self::Listed(elements) => elements.get(index).copied(),
            Self::Counted(first, count) => (index < count).then(|| Value::count(first + index)),
        }
    }
}

/// A binder's set, which stays a view only where a recording can leave out some of the elements.
#[inline(always)]
fn set_of<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let set = node.children[0].get(ev)?;
    if set.is_deferred() {
        force_unless_scanned(ev, set)
    } else {
        Some(set)
    }
}

#[inline(never)]
fn force_unless_scanned<'a>(ev: &mut Evaluation<'a>, set: Value<'a>) -> Outcome<'a> {
    match ev.reader.is_recording && ev.as_bit_set(set).is_some() {
        true => Some(set),
        false => ev.force(set).ok(),
    }
}

impl<'n> Binder<'n> {
    #[inline(always)]
    pub fn of(node: &'n Node, register: Register) -> Self {
        let body = &node.children[1];
        Self { register, body }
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
        with_register(ev, self.register, |ev| {
            let mut index = 0;
            while let Some(element) = short.get(index) {
                bind(ev, self.register, element);
                if visit(ev, element)? == Visit::Stop {
                    return Some(Some(element));
                }
                index += 1;
            }
            Some(None)
        })
    }

    /// The elements for which the body holds.
    #[inline(never)]
    pub fn filter<'a>(&self, ev: &mut Evaluation<'a>, set: Value<'a>) -> Outcome<'a> {
        let start = ev.heap.height();
        self.visit(
            ev,
            (set, false),
            #[inline(always)]
            |ev, element| {
                if !self.body.truth(ev)? {
                    return Some(Visit::Ignore);
                }
                ev.heap.push(element);
                Some(Visit::Used)
            },
        )?;
        Some(ev.heap.pop_object(Kind::Set, start))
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
            bind(ev, self.register, element);
            let outcome = visit(ev, element);
            has_given_up = outcome.is_none();
            Ok(outcome.unwrap_or(Visit::Stop))
        };
        let stopped = with_register(ev, self.register, |ev| match direction {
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

#[inline(never)]
pub fn quantifier<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    register: Register,
    decisive: bool,
    extent: Extent,
) -> Outcome<'a> {
    let (binder, set) = (Binder::of(node, register), set_of(node, ev)?);
    let (mut is_empty, mut is_decided, mut goes_on) = (true, false, extent == Extent::Every);
    let stopped = binder.visit(
        ev,
        (set, extent == Extent::First),
        #[inline(always)]
        |ev, element| {
            is_empty = false;
            if binder.body.truth(ev)? != decisive {
                return Some(Visit::Ignore);
            }
            is_decided = true;
            goes_on = goes_on || ev.checks_later_elements(set, element);
            Some(if goes_on { Visit::Used } else { Visit::Stop })
        },
    )?;
    if let (Some(first), Extent::BothEnds) = (stopped, extent) {
        back_to(ev, binder, set, first)?;
    }
    if is_empty {
        node.children[2..]
            .iter()
            .try_for_each(|set| check_set(set, ev))?;
    }
    Some(Value::boolean(is_decided == decisive))
}

/// Evaluates a `\A` from its last element back, until the body is false or `first` is reached.
#[inline(never)]
fn back_to<'a>(
    ev: &mut Evaluation<'a>,
    binder: Binder,
    set: Value<'a>,
    first: Value<'a>,
) -> Option<()> {
    let mut until_false = |ev: &mut Evaluation<'a>, element| {
        let goes_on = !is_identical(element, first) && binder.body.truth(ev)?;
        Some(if goes_on { Visit::Ignore } else { Visit::Stop })
    };
    let Some(short) = Short::of(set).filter(|_| ev.heap.arena().is_small()) else {
        return binder
            .visit_freeing(ev, set, Direction::Backwards, &mut until_false)
            .map(drop);
    };
    with_register(ev, binder.register, |ev| {
        for element in (0..short.len()).rev().map_while(|index| short.get(index)) {
            bind(ev, binder.register, element);
            if until_false(ev, element)? == Visit::Stop {
                break;
            }
        }
        Some(())
    })
}

#[inline(never)]
fn check_set(set: &Node, ev: &mut Evaluation) -> Option<()> {
    let set = set.get(ev)?;
    (ev.is_editable(set) || ev.force(set).ok()?.kind().is_set()).then_some(())
}

#[inline(never)]
pub fn is_enumerable<'a>(node: &Node, ev: &mut Evaluation<'a>) -> Outcome<'a> {
    let set = node.children[0].get(ev)?;
    let is_bits = set.as_view().is_some() && ev.is_editable(set);
    if !is_bits && Short::of(set).is_none() {
        let set = ev.force(set).ok()?;
        ev.cursor_for_visit(set).ok()?;
    }
    Some(Value::TRUE)
}

#[inline(never)]
pub fn choose<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    register: Register,
    takes_first: bool,
) -> Outcome<'a> {
    let (binder, mut set) = (Binder::of(node, register), set_of(node, ev)?);
    if let Some(watch) = ev.active_watch().filter(|_| !takes_first) {
        set = ev.force(set).ok()?;
        if watch.has_points(set) {
            return only_candidate(ev, binder, set);
        }
    }
    binder.visit(
        ev,
        (set, true),
        #[inline(always)]
        |ev, _| {
            Some(if binder.body.truth(ev)? {
                Visit::Stop
            } else {
                Visit::Ignore
            })
        },
    )?
}

/// Under symmetry: the first candidate, unless a permutation could make that another.
fn only_candidate<'a>(ev: &mut Evaluation<'a>, binder: Binder, set: Value<'a>) -> Outcome<'a> {
    let (start, direction) = (ev.heap.height(), Direction::Forwards { may_stop: true });
    binder.visit_freeing(ev, set, direction, &mut |ev, element| {
        if binder.body.truth(ev)? {
            ev.heap.push(element);
        }
        (ev.heap.height() - start <= MAX_CANDIDATES).then_some(Visit::Used)
    })?;
    let candidates = ev.heap.pop_object(Kind::Set, start).items();
    candidates
        .first()
        .copied()
        .filter(|_| !ev.is_order_in_doubt(candidates))
}

#[inline(never)]
pub fn map<'a>(
    node: &Node,
    ev: &mut Evaluation<'a>,
    register: Register,
    unites: bool,
) -> Outcome<'a> {
    let binder = Binder::of(node, register);
    let (set, start) = (node.children[0].get(ev)?, ev.heap.height());
    binder.visit(
        ev,
        (set, false),
        #[inline(always)]
        |ev, _| {
            let image = part_of_set(binder.body, ev, unites)?;
            ev.heap.push(image);
            ev.heap.check_listing(start).ok().map(|()| Visit::Used)
        },
    )?;
    pop_set(ev, start, unites)
}

#[inline(never)]
pub fn filter<'a>(node: &Node, ev: &mut Evaluation<'a>, register: Register) -> Outcome<'a> {
    let set = set_of(node, ev)?;
    match set.is_lazy() && set.kind().is_set() && stays_symbolic(set, MAX_EAGER_OPERAND) {
        true => node.children[2].get(ev),
        false => Binder::of(node, register).filter(ev, set),
    }
}

#[inline(never)]
pub fn function<'a>(node: &Node, ev: &mut Evaluation<'a>, register: Register) -> Outcome<'a> {
    let domain = node.children[0].get(ev).filter(|it| it.kind().is_set())?;
    if stays_symbolic(domain, MAX_EAGER_DOMAIN) {
        return node.children[2].get(ev);
    }
    let (binder, domain) = (Binder::of(node, register), ev.list(domain).ok()?);
    let (start, mut is_draft) = (ev.heap.height(), false);
    ev.heap.push(as_domain(domain));
    binder.visit(
        ev,
        (domain, false),
        #[inline(always)]
        |ev, _| {
            let entry = binder.body.settled(ev)?;
            is_draft |= entry.is_deferred();
            ev.heap.push(entry);
            Some(Visit::Used)
        },
    )?;
    Some(ev.pop_function(start, is_draft))
}
