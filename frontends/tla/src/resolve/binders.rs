//! Lowers the constructs that bind variables. In code, each binds a single cell.

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::ast::{Bound, Expr, Name};

use super::scope::{Binding, Reach, Scope};
use super::{Resolved, Resolver, failure};
use crate::code::{Code, Op};
use crate::value::Permanent;

/// One variable or one pattern, with its set: `x, y \in S` is two of these.
#[derive(Clone, Copy)]
struct Binder {
    names: &'static [Name],
    bound: &'static Bound,
}

fn binders(bounds: &'static [Bound]) -> Vec<Binder> {
    let split = |bound: &'static Bound| {
        let size = if bound.is_tuple {
            bound.names.len().max(1)
        } else {
            1
        };
        bound
            .names
            .chunks(size)
            .map(move |names| Binder { names, bound })
    };
    bounds.iter().flat_map(split).collect()
}

impl Binder {
    /// Binds the names to the part of the scope's innermost cell that `path` selects.
    fn bind(self, path: &[(u32, u32)], scope: &mut Scope) -> Resolved<()> {
        for (index, name) in self.names.iter().enumerate() {
            let component = self
                .bound
                .is_tuple
                .then_some((index as u32, self.names.len() as u32));
            let path = path.iter().copied().chain(component).collect();
            scope.define(
                name,
                Binding::Bound {
                    position: scope.depth - 1,
                    path,
                },
                Reach::Local,
            )?;
        }
        Ok(())
    }
}

impl Resolver<'_> {
    fn set_of(&mut self, binder: Binder, scope: &Scope) -> Resolved<Code> {
        if let Some(set) = &binder.bound.set {
            return self.expression(set, scope);
        }
        let Name { text, span } = &binder.names[0];
        let message = format!("`{text}` ranges over all values, which cannot be listed");
        let problem = Problem::new("lasso::tla::unbounded", message).at(*span, "no set is given");
        let help = format!(
            "write `{text} \\in S`, or replace the definition in the configuration, \
             as in `None = None`"
        );
        Ok(failure(problem.help(help), *span))
    }

    /// Nests one node for each variable. As in TLC, the first variable varies fastest.
    pub(super) fn quantifier(
        &mut self,
        op: Op,
        bounds: &'static [Bound],
        body: &'static Expr,
        span: Span,
        scope: &Scope,
    ) -> Resolved<Code> {
        let mut inner = scope.clone();
        let mut sets = Vec::new();
        for binder in binders(bounds).into_iter().rev() {
            sets.push(self.set_of(binder, &scope.deeper(sets.len()))?);
            inner.depth += 1;
            binder.bind(&[], &mut inner)?;
        }
        let body = self.expression(body, &inner)?;
        Ok(sets
            .into_iter()
            .rev()
            .fold(body, |body, set| Code::new(op.clone(), [set, body], span)))
    }

    /// The set that the variables range over together, and the body, which sees one more cell
    /// than `inner` does.
    pub(super) fn set_and_body(
        &mut self,
        bounds: &'static [Bound],
        body: &'static Expr,
        scope: &Scope,
        inner: &Scope,
    ) -> Resolved<[Code; 2]> {
        let binders = binders(bounds);
        let mut inner = inner.deeper(1);
        let mut sets = Vec::new();
        for (index, binder) in binders.iter().enumerate() {
            sets.push(self.set_of(*binder, scope)?);
            let component = (binders.len() > 1).then_some((index as u32, binders.len() as u32));
            binder.bind(component.as_slice(), &mut inner)?;
        }
        let span = sets[0].span.to(sets[sets.len() - 1].span);
        let set = match <[Code; 1]>::try_from(sets) {
            Ok([only]) => only,
            Err(sets) => Code::new(Op::Product(Permanent::TUPLE), sets, span),
        };
        Ok([set, self.expression(body, &inner)?])
    }

    pub(super) fn defined_function(
        &mut self,
        name: &'static Name,
        bounds: &'static [Bound],
        body: &'static Expr,
        scope: &Scope,
    ) -> Resolved<Code> {
        let mut inner = scope.deeper(1);
        inner.define(
            name,
            Binding::Bound {
                position: scope.depth,
                path: [].into(),
            },
            Reach::Local,
        )?;
        let mut args = self.set_and_body(bounds, body, scope, &inner)?;
        open_circular_functions(&mut args[1], 0);
        Ok(Code::new(
            Op::DefinedFunction,
            args,
            name.span.to(body.span),
        ))
    }
}

/// In `f[i \in S] == [j \in T |-> ... f[i][j - 1] ...]`, listing `f[i]` would need `f[i]`.
/// `argument` is the index of the cell of `i`, and `f` is in the next one. Returns whether `code`
/// mentions `f[i]`.
fn open_circular_functions(code: &mut Code, argument: u32) -> bool {
    let is_argument = |code: &Code| matches!(code.op, Op::Local(index) if index == argument);
    let is_its_component = |(position, part): (u32, &Code)| {
        matches!(part.op, Op::Component { index, .. } if index == position)
            && is_argument(&part.args[0])
    };
    let mut is_circular = match (&code.op, &code.args[..]) {
        (
            Op::Index,
            [
                Code {
                    op: Op::Local(function),
                    ..
                },
                key,
            ],
        ) if *function == argument + 1 => {
            is_argument(key)
                || matches!(key.op, Op::Entries(_)) && (0..).zip(&key.args).all(is_its_component)
        }
        _ => false,
    };
    let count = code.args.len();
    for (index, arg) in code.args.iter_mut().enumerate() {
        is_circular |= open_circular_functions(arg, argument + code.op.locals_bound(index, count));
    }
    if is_circular && matches!(code.op, Op::Function) {
        code.op = Op::OpenFunction;
    }
    is_circular
}
