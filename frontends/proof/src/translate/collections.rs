//! Sets, functions, tuples and records, and the binders that range over sets.

use lasso_diagnostics::Span;
use lasso_tla::{Code, Op};

use super::{Cell, Env, Translator, extended, local};
use crate::inference::Checked;
use crate::term::{Binder, Head, Term};
use crate::types::{BOOLEAN, INTEGER, Type};

impl Translator<'_> {
    pub(super) fn bind(&mut self, binder: Binder, code: &'static Code, env: &Env) -> Checked<Term> {
        let set = self.term(&code.args[0], env)?;
        let element = self.inference.expect_set(&set)?;
        let (id, variable) = self.bound(None, element, code.span)?;
        // A defined function sees itself too, and is refused if it looks.
        let itself =
            matches!(code.op, Op::DefinedFunction).then(|| Cell::Closure(code, env.clone()));
        let inner = extended(env, itself.into_iter().chain([Cell::Rigid(variable)]));
        let body = self.term(&code.args[1], &inner)?;
        let ty = match code.op {
            Op::Map => self.inference.types.set(body.ty),
            Op::Function | Op::DefinedFunction => self.inference.types.function(element, body.ty),
            _ => {
                self.inference.expect(&body, BOOLEAN)?;
                match code.op {
                    Op::Choose => element,
                    Op::Filter => set.ty,
                    _ => BOOLEAN,
                }
            }
        };
        (self.inference).term(Head::Bind(binder, id), vec![set, body], ty, code.span)
    }

    pub(super) fn set(&mut self, elements: Vec<Term>, span: Span) -> Checked<Term> {
        let element = self.inference.types.fresh();
        (elements.iter()).try_for_each(|it| self.inference.expect(it, element))?;
        let ty = self.inference.types.set(element);
        self.inference.term(Head::Set, elements, ty, span)
    }

    /// `names` is `None` for a tuple.
    pub(super) fn entries(
        &mut self,
        names: Option<Vec<String>>,
        entries: Vec<Term>,
        span: Span,
    ) -> Checked<Term> {
        let Some(names) = names else {
            return self.inference.overloaded(Head::Tuple, entries, span);
        };
        let ty = (self.inference).record(&names, entries.iter().map(|it| it.ty).collect());
        self.inference.term(Head::Record(names), entries, ty, span)
    }

    pub(super) fn product(
        &mut self,
        names: Option<Vec<String>>,
        sets: Vec<Term>,
        span: Span,
    ) -> Checked<Term> {
        let elements = sets.iter().map(|set| self.inference.expect_set(set));
        let elements = elements.collect::<Checked<_>>()?;
        let (element, head) = match names {
            Some(names) => (
                self.inference.record(&names, elements),
                Head::RecordSet(names),
            ),
            None => (
                self.inference.types.add(Type::Tuple(elements)),
                Head::Product,
            ),
        };
        let ty = self.inference.types.set(element);
        self.inference.term(head, sets, ty, span)
    }

    pub(super) fn component(
        &mut self,
        index: u32,
        of: u32,
        code: &'static Code,
        env: &Env,
    ) -> Checked<Term> {
        // The name in the text is that of one component, which would mislead.
        if let Op::Local(whole) = code.args[0].op
            && let Cell::Rigid(whole) = local(env, whole)
            && let Head::Bound(id) = whole.head
        {
            self.bound_names[id.0] = Some("tuple".to_owned());
        }
        let whole = self.term(&code.args[0], env)?;
        let types = &mut self.inference.types;
        let components = (0..of).map(|_| types.fresh()).collect();
        let wanted = types.add(Type::Tuple(components));
        if of > 1 {
            self.inference.expect(&whole, wanted)?;
        }
        let key = self.leaf(Head::Integer(i64::from(index) + 1), INTEGER, code.span)?;
        (self.inference).overloaded(Head::Index, vec![whole, key], code.span)
    }

    /// `rest` has the keys of the path, and then the new value.
    pub(super) fn except(
        &mut self,
        whole: Term,
        rest: &'static [Code],
        env: &Env,
        span: Span,
    ) -> Checked<Term> {
        if let [value] = rest {
            return self.term(
                value,
                &extended(env, [Cell::Flexible(whole, self.is_primed)]),
            );
        }
        let key = self.term(&rest[0], env)?;
        let old =
            (self.inference).overloaded(Head::Index, vec![whole.clone(), key.clone()], span)?;
        let new = self.nested(span, |this| this.except(old.clone(), &rest[1..], env, span))?;
        self.inference.expect(&new, old.ty)?;
        let ty = whole.ty;
        self.inference
            .term(Head::Except, vec![whole, key, new], ty, span)
    }
}
