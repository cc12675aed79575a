//! Names and calls. A definition is expanded where it is used, unless it is recursive.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use super::{Lowering, Use, dependence};
use crate::code::{Code, DefinitionId, Effect, Op, Program};
use crate::eval::compiled::frame::Register;
use crate::eval::compiled::graph::{Recursion, Signature, cells_from};
use crate::eval::compiled::node::{ByAddress, Function, NodeRef, Operation};
use crate::eval::compiled::scope::{Local, Meaning, Needs, Scope, Scoped};
use crate::eval::site_cache::Usage;

/// Evaluating a node up to this size again costs less than a memo.
const MAX_REPEATED: u32 = 3;

impl Lowering<'_, '_> {
    pub(super) fn local(&mut self, local: &Local, how: Use) -> NodeRef {
        let text = match &local.meaning {
            Meaning::Value(value) => return *value,
            Meaning::Operator(_) => return self.capture(&local.meaning),
            Meaning::ByName(text) => text,
        };
        let key = (how.usage, how.primed);
        if let Some(&(_, node)) = local.nodes.borrow().iter().find(|(known, _)| *known == key) {
            return node;
        }
        let node = self.lower(text, how);
        let node = self.named(node);
        local.nodes.borrow_mut().push((key, node));
        node
    }

    /// What a name stands for, which the plain evaluator too would evaluate only once.
    fn named(&mut self, node: NodeRef) -> NodeRef {
        let facts = node.facts;
        match facts.size > MAX_REPEATED || facts.may_loop {
            true => {
                let node = self.graph.table(self.ev, node);
                self.graph.memo(self.ev, node)
            }
            false => node,
        }
    }

    pub(super) fn is_operator(&self, text: &Scoped) -> bool {
        match text.code.op {
            Op::Lambda(_) => true,
            Op::Parameter(index) | Op::Named(index, _) => match &text.scope.local(index).meaning {
                Meaning::Value(_) => false,
                Meaning::Operator(_) => true,
                Meaning::ByName(argument) => self.is_operator(argument),
            },
            _ => false,
        }
    }

    /// What a call, a `LET` or a name stands for, as in [`crate::eval::Evaluation::unfold`].
    /// `None` also for a recursive call.
    pub(super) fn unfold(&mut self, text: &Scoped) -> Option<Scoped> {
        let program = self.ev.runtime.program;
        let callee = match text.code.op {
            Op::Call { callee, .. } if self.recursion(callee) != Recursion::None => return None,
            Op::Call { callee, outer } => Scoped {
                code: &program.definition(callee).body,
                scope: outer.map_or_else(Scope::default, |count| text.scope.outer(count)),
            },
            Op::CallParameter(index) => match &text.scope.local(index).meaning {
                Meaning::Operator(lambda) => lambda.arg(0),
                _ => return None,
            },
            Op::Parameter(index) | Op::Named(index, _) => {
                return match &text.scope.local(index).meaning {
                    Meaning::ByName(argument) => Some(argument.clone()),
                    _ => None,
                };
            }
            Op::Let(id) => {
                let defined = Scoped {
                    code: &program.definition(id).body,
                    scope: text.scope.clone(),
                };
                return Some(text.arg_in(0, text.scope.with_name(defined)));
            }
            _ => return None,
        };
        let with_argument = |scope: Scope, argument: Scoped| match argument.code.op {
            Op::Local(index) | Op::Parameter(index) | Op::Named(index, _) => {
                scope.with_copy(&text.scope.local(index))
            }
            Op::Lambda(_) => scope.with_operator(argument),
            _ => scope.with_name(argument),
        };
        let scope = text.args().fold(callee.scope, with_argument);
        Some(Scoped { scope, ..callee })
    }

    pub(super) fn call(&mut self, text: &Scoped, how: Use) -> NodeRef {
        let Some(body) = (self.fuel > 0).then(|| self.unfold(text)).flatten() else {
            let call = self.recursive_call(text, how);
            return call.unwrap_or_else(|| self.plain(text, how));
        };
        let (
            Op::Call {
                callee,
                outer: None,
            },
            [],
        ) = (&text.code.op, &*text.code.args)
        else {
            let node = self.lower(&body, how);
            return self.timed(&text.code.op, node);
        };
        let key = (*callee, how.usage, [self.is_pair, how.primed]);
        if let Some(&known) = self.graph.definitions.get(&key) {
            return known;
        }
        let node = self.lower(&body, how);
        let node = self.timed(&text.code.op, node);
        let node = self.named(node);
        self.graph.definitions.insert(key, node);
        node
    }

    fn recursive_call(&mut self, text: &Scoped, how: Use) -> Option<NodeRef> {
        let Op::Call { callee, outer } = text.code.op else {
            return None;
        };
        let can_pass_values = self.recursion(callee) == Recursion::ByValue
            && how.usage != Usage::Guard
            && !text.needs().has_effect
            && !text.args().any(|arg| self.is_operator(&arg));
        if !can_pass_values {
            return None;
        }
        let arguments = Vec::from_iter(text.args().map(|arg| self.opened(&arg, how)));
        let views = arguments
            .iter()
            .map(|it| it.facts.may_defer.then_some(it.facts.dependence));
        let signature = Signature {
            id: callee,
            views: views.collect(),
            is_pair: self.is_pair,
            primed: how.primed,
        };
        let function = self.function(signature, outer.map(|count| text.scope.outer(count)))?;
        let call = self.add(Operation::Call(ByAddress(function)), &arguments);
        Some(self.timed(&text.code.op, call))
    }

    /// Timing a definition without a loop would take longer than evaluating it.
    pub(super) fn timed(&mut self, op: &Op, node: NodeRef) -> NodeRef {
        match *op {
            Op::Call { callee, .. } if self.ev.profiler.is_some() && node.facts.may_loop => {
                self.add(Operation::Timed(callee), &[node])
            }
            _ => node,
        }
    }

    /// `outer` is the scope of a definition that sees locals.
    fn function(
        &mut self,
        signature: Signature,
        outer: Option<Scope>,
    ) -> Option<&'static Function> {
        let Signature { id, primed, .. } = signature;
        let known = match &outer {
            None => self.graph.functions.get(&signature).copied(),
            Some(outer) => (self.inner_functions.iter())
                .find(|(known, scope, _)| *known == signature && scope.is(outer))
                .map(|(.., function)| *function),
        };
        if known.is_some() {
            return known;
        }
        let definition = self.ev.runtime.program.definition(id);
        let (arity, facts) = (definition.parameters.len(), definition.body.facts);
        let mut scope = outer.clone().unwrap_or_default();
        let own = Needs {
            level: facts.level,
            ..Needs::default()
        };
        let needs = scope.needs(
            own,
            [facts.free, facts.weighted].map(|it| it.outside(arity as u32)),
        );
        let first = needs.registers.last().next()?;
        let registers = std::iter::successors(Some(first), |it: &Register| it.next());
        let parameters = Vec::from_iter(registers.take(arity));
        if parameters.len() < arity {
            return None;
        }
        for (&register, &views) in parameters.iter().zip(&signature.views) {
            scope = self.bound(&scope, register, views);
        }
        let function = &*Box::leak(Box::new(Function {
            parameters,
            outer: needs.registers,
            dependence: dependence(needs.level, primed),
            body: OnceLock::new(),
        }));
        match outer {
            None => drop(self.graph.functions.insert(signature, function)),
            Some(outer) => self.inner_functions.push((signature, outer, function)),
        }
        let (code, usage) = (&definition.body, Usage::Value);
        let body = self.lower(&Scoped { code, scope }, Use { usage, primed });
        let body = self.graph.site(self.ev, body, self.is_pair);
        Some(function).filter(|it| it.body.set((body, cells_from(body, first))).is_ok())
    }

    /// Of a constant, whose facts leave out an effect that it has only once.
    pub(super) fn may_print(&self, constant: &Code) -> bool {
        let program = self.ev.runtime.program;
        let mut bodies = reached(program, constant)
            .into_iter()
            .map(|it| &program.definition(it).body);
        has_effect(constant) || bodies.any(has_effect)
    }

    fn recursion(&mut self, id: DefinitionId) -> Recursion {
        let (program, known) = (self.ev.runtime.program, &mut self.graph.recursions);
        *known.entry(id).or_insert_with(|| recursion(program, id))
    }
}

/// The definitions that the code uses, directly or not.
fn reached(program: &Program, code: &Code) -> FxHashSet<DefinitionId> {
    let (mut pending, mut reached) = (Vec::new(), FxHashSet::default());
    code.callees(&mut pending);
    while let Some(callee) = pending.pop() {
        if reached.insert(callee) {
            program.definition(callee).body.callees(&mut pending);
        }
    }
    reached
}

fn has_effect(code: &Code) -> bool {
    matches!(code.op, Op::Native(call) if call.effect != Effect::None)
        || code.args.iter().any(has_effect)
}

fn recursion(program: &Program, id: DefinitionId) -> Recursion {
    let definition = program.definition(id);
    let reached = reached(program, &definition.body);
    let primes_a_parameter = (0..definition.parameters.len() as u32)
        .any(|parameter| definition.body.facts.primed.contains(parameter));
    let mut bodies = reached
        .iter()
        .map(|&callee| &program.definition(callee).body);
    if !reached.contains(&id) {
        Recursion::None
    } else if primes_a_parameter || bodies.any(may_change_state) {
        Recursion::ByName
    } else {
        Recursion::ByValue
    }
}

/// Whether it may evaluate a parameter in another state, though its facts do not say so.
fn may_change_state(code: &Code) -> bool {
    matches!(code.op, Op::Enabled(_) | Op::Compose | Op::CallParameter(_))
        || code.args.iter().any(may_change_state)
}
