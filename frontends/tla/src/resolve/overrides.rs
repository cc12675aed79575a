//! Applies the configuration's `CONSTANT` entries.

use lasso_diagnostics::Span;

use super::facts::{at_most, infer};
use super::scope::{Binding, Names};
use super::{Resolved, Resolver, config_problem, failure};
use crate::code::{Code, DefinitionId, Level, Op, Role};
use crate::config::{Assigned, Assignment, Config, Literal};
use crate::syntax::ast::Name;
use crate::value::Value;

/// The definition that the configuration calls `name`, which may be a path such as `I!Spec`.
pub fn find(names: &Names, name: &Name) -> Resolved<DefinitionId> {
    let mut names = names;
    for part in name.text.split('!') {
        match names.get(part).map(|entry| &entry.binding) {
            Some(Binding::Operator { id, .. }) => return Ok(*id),
            Some(Binding::Instance(inner)) if inner.parameters.is_empty() => names = &inner.members,
            Some(_) => break,
            None => {
                let message = format!("the specification does not define `{}`", name.text);
                let problem = config_problem(message, name.span, "unknown name")
                    .help("the configuration can only name definitions of the specification");
                return Err(problem.suggest(part, names.keys().copied()).into());
            }
        }
    }
    let problem = config_problem(
        format!("`{}` is not a definition", name.text),
        name.span,
        "here",
    );
    Err(problem
        .help("add a definition that says what you mean, and name that")
        .into())
}

impl Resolver<'_> {
    pub(super) fn configure(&mut self, config: &Config, root: &Names) -> Resolved<()> {
        let mut replaced = Vec::new();
        for assignment in &config.constants {
            // TLC lets `v = v` introduce a model value that the specification never mentions.
            let is_idle = matches!(assignment.value, Assigned::Literal(_))
                && assignment.module.is_none()
                && !assignment.is_required
                && !assignment.name.text.contains('!')
                && !root.contains_key(assignment.name.text.as_str());
            if is_idle {
                continue;
            }
            for id in self.targets(assignment, root)? {
                let body = self.replacement(id, assignment, root)?;
                self.set_body(id, body);
                replaced.push(id);
            }
        }
        self.check_constants_are_set(config, &replaced)?;
        infer(&mut self.program);
        for &id in &replaced {
            let definition = self.program.definition(id);
            if definition.role == Role::Constant && definition.parameters.is_empty() {
                let what = format!("the value of `{}`", definition.name);
                at_most(Level::Constant, &definition.body, &what)?;
            }
        }
        Ok(())
    }

    fn check_constants_are_set(&self, config: &Config, replaced: &[DefinitionId]) -> Resolved<()> {
        for (index, definition) in (0..).zip(&self.program.definitions) {
            if definition.role == Role::Constant && !replaced.contains(&DefinitionId(index)) {
                let name = &definition.name;
                let entry = if definition.parameters.is_empty() {
                    "="
                } else {
                    "<-"
                };
                let message = format!("the configuration gives `{name}` no value");
                let problem = config_problem(message, definition.name_span, "declared here").help(
                    format!("add `CONSTANT {name} {entry} ...` to the configuration"),
                );
                let assigned = config.constants.iter().map(|assignment| &assignment.name);
                let slip = lasso_diagnostics::closest(name, assigned.clone().map(|n| &*n.text));
                let slips = assigned.filter(|assigned| Some(&*assigned.text) == slip);
                let label = format!("did you mean `{name}`?");
                return Err(slips
                    .fold(problem, |problem, slip| problem.at(slip.span, &label))
                    .into());
            }
        }
        Ok(())
    }

    /// Every lowering of the definition that the entry names.
    fn targets(&self, assignment: &Assignment, root: &Names) -> Resolved<Vec<DefinitionId>> {
        let names = match &assignment.module {
            None => root,
            Some(module) => self.module_names.get(module.text.as_str()).ok_or_else(|| {
                let message = format!("the specification does not use module `{}`", module.text);
                config_problem(message, module.span, "unknown module")
                    .suggest(&module.text, self.module_names.keys().copied())
            })?,
        };
        let id = find(names, &assignment.name)?;
        let named = self.program.definition(id);
        if named.role != Role::Global || assignment.name.text.contains('!') {
            return Ok(vec![id]);
        }
        let copies = (0..).zip(&self.program.definitions).filter(|(_, other)| {
            other.role == Role::Global
                && other.name_span == named.name_span
                && other.name == named.name
        });
        Ok(copies.map(|(index, _)| DefinitionId(index)).collect())
    }

    fn replacement(
        &mut self,
        id: DefinitionId,
        assignment: &Assignment,
        root: &Names,
    ) -> Resolved<Code> {
        let Name { text, span } = &assignment.name;
        let old = self.program.definition(id);
        let arity = old.parameters.len();
        let misfit = |span: Span, other: &str| {
            let message = format!("`{text}` and its replacement take different arguments");
            config_problem(message, span, other)
                .at(old.name_span, format!("this takes {arity}"))
                .help(format!(
                    "write `{text} <- Other`, where `Other` has the same parameters"
                ))
        };
        match &assignment.value {
            Assigned::Definition(name) => {
                let callee = find(root, name)?;
                let new = &self.program.definition(callee).parameters;
                if !new
                    .iter()
                    .map(|p| p.1)
                    .eq(old.parameters.iter().map(|p| p.1))
                {
                    return Err(misfit(name.span, &format!("this takes {}", new.len())).into());
                }
                let args = Code::parameters(arity, name.span);
                Ok(Code::new(
                    Op::Call {
                        callee,
                        outer: None,
                    },
                    args,
                    name.span,
                ))
            }
            // As in TLC, a plain value replaces an operator whatever its arguments.
            Assigned::Literal(value) if assignment.arguments.is_empty() => {
                if arity > 0 && old.role == Role::Constant {
                    return Err(misfit(*span, "this is a plain value").into());
                }
                Ok(self.literal(value, *span))
            }
            Assigned::Literal(_) if assignment.arguments.len() != arity => {
                Err(misfit(*span, &format!("this has {}", assignment.arguments.len())).into())
            }
            Assigned::Literal(value) => {
                let otherwise = match old.body.op {
                    Op::Fail(_) => {
                        let message = format!("`{text}` has no value for these arguments");
                        failure(
                            config_problem(message, *span, "given only at some points"),
                            *span,
                        )
                    }
                    _ => old.body.clone(),
                };
                let actual = Code::new(
                    Op::Entries(Value::TUPLE),
                    Code::parameters(arity, *span),
                    *span,
                );
                let point = self.literals(Op::Entries(Value::TUPLE), &assignment.arguments, *span);
                let guard = Code::new(Op::Equal, [actual, point], *span);
                Ok(Code::new(
                    Op::If,
                    [guard, self.literal(value, *span), otherwise],
                    *span,
                ))
            }
        }
    }

    fn literals(&mut self, op: Op, items: &[Literal], span: Span) -> Code {
        let items: Vec<Code> = items.iter().map(|item| self.literal(item, span)).collect();
        Code::new(op, items, span)
    }

    fn literal(&mut self, literal: &Literal, span: Span) -> Code {
        let value = match literal {
            Literal::Integer(number) => self.pool.integer(*number),
            Literal::Boolean(truth) => Value::boolean(*truth),
            Literal::String(text) => self.loader.symbols.add(text),
            Literal::ModelValue(name) => self.loader.symbols.model(name),
            Literal::Set(items) => return self.literals(Op::Set, items, span),
            Literal::Tuple(items) => return self.literals(Op::Entries(Value::TUPLE), items, span),
            Literal::Range(low, high) => {
                return self.literals(Op::Range, &[*low, *high].map(Literal::Integer), span);
            }
        };
        Code::leaf(Op::Literal(value), span)
    }
}
