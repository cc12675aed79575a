//! What binds a variable. Each takes the first register after those that it reads, so that equal
//! texts become one node wherever they stand.

use super::hoisting::{Loop, is_seldom_symbolic};
use super::{Lowering, Use};
use crate::code::{Level, Op};
use crate::eval::compiled::frame::{Register, Registers};
use crate::eval::compiled::node::{ByAddress, Extent, NodeRef, Operation};
use crate::eval::compiled::scope::{Needs, Scope, Scoped};
use crate::eval::elements::MAX_KEPT_LISTING;
use crate::eval::memos::Dependence;
use crate::eval::site_cache::Usage;
use crate::eval::size_bound;
use crate::value::{Kind, Permanent};

/// A quantifier over a constant set up to this size is written out, so that its body's constants
/// are computed once, and what depends on the state alone once for each state...
const MAX_UNROLLED: usize = 6;
/// ...unless those around it have made too many copies.
const MAX_COPIES: usize = 64;

impl Lowering<'_, '_> {
    /// The scope of a binder's body. `views` is what its variable may be a view of.
    pub(super) fn bound(
        &mut self,
        scope: &Scope,
        register: Register,
        views: Option<Dependence>,
    ) -> Scope {
        let needs = Needs {
            registers: Registers::only(register),
            level: match views {
                None => Level::Constant,
                Some(Dependence::Next) => Level::Action,
                Some(_) => Level::State,
            },
            has_effect: false,
        };
        scope.with_value(self.add(Operation::Register(register, views), &[]), needs)
    }

    pub(super) fn quantifier(&mut self, text: &Scoped, how: Use) -> NodeRef {
        let extent = match (&text.code.op, how.usage) {
            (Op::Exists, Usage::Guard) => Extent::Every,
            (_, Usage::Guard) => Extent::BothEnds,
            _ => Extent::First,
        };
        let live = Registers::default();
        let node = self.quantify(text, how, extent, live, |this, body| this.lower(body, how));
        node.unwrap_or_else(|| self.plain(text, how))
    }

    /// `live` are the registers that the body needs besides those of its text.
    pub(super) fn quantify(
        &mut self,
        text: &Scoped,
        how: Use,
        extent: Extent,
        live: Registers,
        mut lower_body: impl FnMut(&mut Self, &Scoped) -> NodeRef,
    ) -> Option<NodeRef> {
        let decisive = matches!(text.code.op, Op::Exists);
        let register = text.needs().registers.with(live).last().next()?;
        let set = self.opened(&text.arg(0), how);
        let set = self.listed(set);
        if let Some(elements) = self
            .few_elements(set)
            .filter(|_| extent != Extent::BothEnds)
        {
            let watch = self.ev.active_watch();
            let is_symmetric =
                |it: &Permanent| watch.is_some_and(|watch| watch.has_points(it.get()));
            let is_exhaustive = extent == Extent::Every || elements.iter().any(is_symmetric);
            self.copies *= elements.len();
            let mut bodies = Vec::new();
            for &element in elements {
                let scope = text
                    .scope
                    .with_value(self.constant(element), Needs::default());
                bodies.push(lower_body(self, &text.arg_in(1, scope)));
            }
            self.copies /= elements.len();
            return Some(self.junction(decisive, is_exhaustive, bodies));
        }
        let scope = self.bound(&text.scope, register, None);
        let whole = Loop {
            register,
            set,
            body: lower_body(self, &text.arg_in(1, scope)),
            neutral: !decisive,
        };
        let inner_sets = self.inner_sets(text, how);
        let (conditions, whole) = self.unswitched(whole);
        let Loop {
            set: narrow, body, ..
        } = self.narrowed(whole);
        let operation = Operation::Quantifier {
            register,
            decisive,
            extent,
        };
        let quantifier = self.add(operation, &[&[narrow, body], &inner_sets[..]].concat());
        if conditions.is_empty() {
            return Some(quantifier);
        }
        // Skipping the loop must not skip the errors of its sets.
        let mut parts = Vec::new();
        for set in [set].into_iter().chain(inner_sets) {
            let check = self.add(Operation::IsEnumerable, &[set]);
            parts.push(if decisive {
                check
            } else {
                self.negation(check)
            });
        }
        parts.extend(conditions.into_iter().chain([quantifier]));
        Some(self.junction(!decisive, false, parts))
    }

    /// Of `\E x \in S, y \in T`: the sets after the first.
    fn inner_sets(&mut self, quantifier: &Scoped, how: Use) -> Vec<NodeRef> {
        let (mut outer, mut sets) = (quantifier.clone(), Vec::new());
        while let Some(code) = outer.code.inner_binder() {
            // The sets cannot mention the quantifier's own variables.
            let scope = outer
                .scope
                .with_value(self.boolean(false), Needs::default());
            outer = Scoped { code, scope };
            sets.push(self.opened(&outer.arg(0), how));
        }
        sets
    }

    /// Lists a constant set now, if the plain evaluator too would keep its elements.
    fn listed(&mut self, node: NodeRef) -> NodeRef {
        let is_small = |set: &Permanent| {
            set.get().kind().is_set()
                && size_bound(set.get()).is_some_and(|it| it <= MAX_KEPT_LISTING)
        };
        let set = node.as_constant().filter(is_small);
        match set.map(|set| self.ev.tentatively(|ev| ev.list(set.get()))) {
            Some(Ok(listed)) => self.constant(self.ev.runtime.pool.intern(listed)),
            _ => node,
        }
    }

    fn few_elements(&self, set: NodeRef) -> Option<&'static [Permanent]> {
        let elements = set
            .as_constant()
            .filter(|it| it.get().is(Kind::Set))?
            .items();
        let has_room = self.copies * elements.len() <= MAX_COPIES && self.fuel > 0;
        (has_room && (1..=MAX_UNROLLED).contains(&elements.len())).then_some(elements)
    }

    /// `CHOOSE`, a filter, a function, or a map, whose images may be sets that it `unites`.
    pub(super) fn binder(&mut self, text: &Scoped, how: Use, unites: bool) -> NodeRef {
        let Some(register) = text.needs().registers.last().next() else {
            return if unites {
                self.give_up()
            } else {
                self.plain(text, how)
            };
        };
        let op = &text.code.op;
        let set = match op {
            Op::Choose | Op::Filter => self.opened(&text.arg(0), how),
            _ => self.lower(&text.arg(0), how.value()),
        };
        let defers = matches!(op, Op::Function) && how.usage == Usage::Deferred;
        let scope = self.bound(&text.scope, register, None);
        let body = self.lower(
            &text.arg_in(1, scope),
            if defers { how } else { how.value() },
        );
        let if_large = |this: &mut Self| match is_seldom_symbolic(set) {
            true => this.give_up(),
            false => this.plain(text, how.value()),
        };
        let whole = Loop {
            register,
            set,
            body,
            neutral: false,
        };
        match op {
            Op::Map => self.add(Operation::Map { register, unites }, &[set, body]),
            Op::Choose => {
                let (watch, identity) = (self.ev.active_watch(), text.code.identity());
                let takes_first = watch.is_none_or(|it| it.harmless_choices.contains(&identity));
                self.add(Operation::Choose(register, takes_first), &[set, body])
            }
            Op::Filter => {
                let Loop {
                    set: narrow, body, ..
                } = self.narrowed(whole);
                if narrow != set && body.as_constant() == Some(Permanent::TRUE) {
                    return narrow;
                }
                let if_large = if_large(self);
                self.add(Operation::Filter(register), &[narrow, body, if_large])
            }
            _ => {
                let if_large = if_large(self);
                self.add(Operation::Function(register), &[set, body, if_large])
            }
        }
    }

    pub(super) fn except(&mut self, text: &Scoped, how: Use) -> NodeRef {
        let Some(register) = text.needs().registers.last().next() else {
            return self.plain(text, how);
        };
        let last = text.code.args.len() - 1;
        let function = self.opened(&text.arg(0), how);
        let mut children = vec![self.looked_into(function)];
        children.extend((1..last).map(|key| self.lower(&text.arg(key), how.value())));
        let old = children[0].facts;
        let scope = self.bound(
            &text.scope,
            register,
            old.may_defer.then_some(old.dependence),
        );
        children.push(self.lower(&text.arg_in(last, scope), how.deferred()));
        self.add(Operation::Except(register, ByAddress(text.code)), &children)
    }
}
