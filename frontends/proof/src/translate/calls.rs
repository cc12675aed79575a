//! Uses of definitions, constants and native operators.

use std::rc::Rc;

use lasso_diagnostics::Span;
use lasso_tla::{Code, DefinitionId, Level, Op, Role};

use super::{Cell, Constant, Env, Instance, Translator, is_unbounded, unsupported};
use crate::inference::Checked;
use crate::operators::{self, NOT_IN};
use crate::term::{Head, Term};
use crate::types::BOOLEAN;

impl Translator<'_> {
    pub(super) fn call(
        &mut self,
        code: &'static Code,
        id: DefinitionId,
        is_inner: bool,
        env: &Env,
    ) -> Checked<Term> {
        let (callee, span) = (self.definition(id), code.span);
        if self.open_calls.contains(&id) {
            return unsupported(&format!("the recursion of `{}`", callee.name), span);
        }
        if callee.role == Role::Constant || excluded_set(&callee.body).is_some() && !is_inner {
            return self.constant(id, code, env);
        }
        if callee.is_built_in
            && let Some(operator) = operators::of_name(&callee.name)
        {
            let operands = self.terms(&code.args, env)?;
            return self.inference.apply(operator, operands, span);
        }
        let takes_values = callee.parameters.iter().all(|(_, arity)| *arity == 0)
            && callee.body.facts.primed.is_empty();
        match self.unfold(code, env) {
            Some((body, env)) if is_inner || callee.role != Role::Global || !takes_values => {
                self.term(body, &env)
            }
            _ => {
                let arguments = self.terms(&code.args, env)?;
                self.instantiate(id, arguments, span)
            }
        }
    }

    pub(super) fn instantiate(
        &mut self,
        id: DefinitionId,
        arguments: Vec<Term>,
        span: Span,
    ) -> Checked<Term> {
        let definition = self.definition(id);
        if definition.role == Role::Constant {
            return unsupported("a constant in this place", span);
        }
        let mut parameters = Vec::new();
        for ((name, _), argument) in definition.parameters.iter().zip(&arguments) {
            parameters.push(self.bound(Some(name.clone()), argument.ty, span)?.1);
        }
        let cells = parameters
            .iter()
            .map(|it| Cell::Flexible(it.clone(), false));
        let is_primed = std::mem::take(&mut self.is_primed);
        self.open_calls.push(id);
        let body = self.term(&definition.body, &Rc::new(cells.collect()))?;
        self.open_calls.pop();
        self.is_primed = is_primed;
        let (instance, ty) = (self.instances.len(), body.ty);
        self.instances.push(Instance {
            definition: id,
            parameters,
            body,
        });
        (self.inference).term(
            Head::Call {
                instance,
                is_primed,
            },
            arguments,
            ty,
            span,
        )
    }

    pub(super) fn native(&mut self, name: &str, code: &'static Code, env: &Env) -> Checked<Term> {
        match (name, &code.args[..]) {
            ("Print", [_, value]) | ("TLCEval", [value]) => self.term(value, env),
            ("PrintT", _) => self.leaf(Head::Boolean(true), BOOLEAN, code.span),
            ("Assert", [claim, _]) => {
                let operands = vec![
                    self.formula(claim, env)?,
                    self.unspecified(BOOLEAN, code.span)?,
                ];
                self.inference.term(Head::Or, operands, BOOLEAN, code.span)
            }
            _ if let Some(operator) = operators::of_name(name) => {
                let operands = self.terms(&code.args, env)?;
                self.inference.apply(operator, operands, code.span)
            }
            _ => unsupported(&format!("`{name}`"), code.span),
        }
    }

    fn constant(&mut self, id: DefinitionId, code: &'static Code, env: &Env) -> Checked<Term> {
        let (definition, span) = (self.definition(id), code.span);
        if !self.constants.contains_key(&id) {
            let types = &mut self.inference.types;
            let constant = Constant {
                parameters: definition
                    .parameters
                    .iter()
                    .map(|_| types.fresh())
                    .collect(),
                ty: types.fresh(),
                exclusion: None,
            };
            let (ty, index) = (constant.ty, self.constants.insert_full(id, constant).0);
            if let Some(set) = excluded_set(&definition.body) {
                let itself = self.leaf(Head::Constant(index), ty, definition.body.span)?;
                let set = self.term(set, &Rc::new(vec![Cell::Rigid(itself.clone())]))?;
                let exclusion = self
                    .inference
                    .apply((NOT_IN, "a{aB"), vec![itself, set], span)?;
                self.constants[index].exclusion = Some(exclusion);
            }
        }
        let arguments = self.terms(&code.args, env)?;
        let (index, _, constant) = self.constants.get_full(&id).expect("it has been added");
        for (argument, &wanted) in arguments.iter().zip(&constant.parameters) {
            self.inference.expect(argument, wanted)?;
        }
        (self.inference).term(Head::Constant(index), arguments, constant.ty, span)
    }
}

/// The `S` of a constant `CHOOSE v : v \notin S`, which sees `v`.
fn excluded_set(body: &'static Code) -> Option<&'static Code> {
    let (facts, body) = (body.facts, body.unfolded_constant());
    let (Op::Choose, [all, test]) = (&body.op, &body.args[..]) else {
        return None;
    };
    let is_constant = facts.level == Level::Constant && facts.free.is_empty();
    match (&test.op, &test.args[..]) {
        (Op::NotIn, [element, set]) if is_constant && is_unbounded(all) => {
            (matches!(element.op, Op::Local(0)) && set.facts.free.is_empty()).then_some(set)
        }
        _ => None,
    }
}
