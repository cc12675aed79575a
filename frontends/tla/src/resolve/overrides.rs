//! Applies the configuration's `CONSTANT` entries.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::ast::Name;
use lasso_tla_syntax::config::{Assigned, Assignment, Config, Literal, Source};
use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{at_most, infer};
use super::scope::{Binding, Names, Substitutions};
use super::{Resolved, Resolver, config_problem, failure};
use crate::code::{Code, DefinitionId, Level, Op, Role};
use crate::value::{Kind, Permanent};

/// How often a replacement may lead into an instance in which it is needed again.
const MAX_RELOWERINGS: usize = 4;

/// The root module's names, as each instance sees them.
struct Roots<'a> {
    own: &'a Names,
    under: FxHashMap<*const Substitutions, Names>,
}

/// The definition that the configuration calls `name`, which may be a path such as `I!Spec`.
pub fn find(names: &Names, name: &Name) -> Resolved<DefinitionId> {
    find_with_depth(names, name).map(|(id, _)| id)
}

fn find_with_depth(names: &Names, name: &Name) -> Resolved<(DefinitionId, u32)> {
    let mut names = names;
    for part in name.text.split('!') {
        match names.get(part).map(|entry| &entry.binding) {
            Some(Binding::Operator { id, depth }) => return Ok((*id, *depth)),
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
        let entries = self.entries(config, root)?;
        let mut roots = Roots {
            own: root,
            under: FxHashMap::default(),
        };
        // A replacement may bring in new definitions, of which only those that it uses matter.
        let all = 0..self.program.definitions.len() as u32;
        let mut pending = Vec::from_iter(all.rev().map(DefinitionId));
        let (mut seen, mut replaced) = (FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            for &(assignment, named) in &entries {
                if self.is_replaced_with(id, named, assignment.module.is_some()) {
                    let body = self.replacement(id, assignment, &mut roots)?;
                    self.set_body(id, body);
                    replaced.push(id);
                }
            }
            self.program.definition(id).body.callees(&mut pending);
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

    /// Each entry with the definition that it names. Those for a name win over those for a text.
    fn entries<'c>(
        &self,
        config: &'c Config,
        root: &Names,
    ) -> Resolved<Vec<(&'c Assignment, DefinitionId)>> {
        let mut entries = Vec::new();
        for assignment in &config.constants {
            // TLC lets `v = v` introduce a model value that the specification never mentions.
            let is_idle = matches!(assignment.value, Assigned::Literal(_))
                && assignment.module.is_none()
                && assignment.source != Source::CommandLine
                && !assignment.name.text.contains('!')
                && !root.contains_key(assignment.name.text.as_str());
            if is_idle {
                continue;
            }
            let names = (assignment.module.as_ref()).map_or(Ok(root), |it| self.names_in(it))?;
            let id = find(names, &assignment.name)?;
            let is_constant = self.program.definition(id).role == Role::Constant;
            if is_constant || assignment.source != Source::Default {
                entries.push((assignment, id));
            }
        }
        entries.sort_by_key(|(assignment, _)| assignment.module.is_none());
        Ok(entries)
    }

    fn names_in(&self, module: &Name) -> Resolved<&Names> {
        self.module_names.get(module.text.as_str()).ok_or_else(|| {
            let message = format!("the specification does not use module `{}`", module.text);
            config_problem(message, module.span, "unknown module")
                .suggest(&module.text, self.module_names.keys().copied())
                .into()
        })
    }

    /// A call of the root module's `name`, as the body of the definition that it replaces.
    fn call_from(
        &mut self,
        id: DefinitionId,
        name: &Name,
        roots: &mut Roots<'_>,
    ) -> Resolved<Code> {
        let occurrence = self.occurrences.get(&id);
        let depth = occurrence.map_or(0, |occurrence| occurrence.depth);
        let substitutions = occurrence.and_then(|occurrence| occurrence.substitutions.clone());
        let names = match substitutions.filter(|them| !self.changes_nothing(them)) {
            None => roots.own,
            Some(them) if them.relowerings == MAX_RELOWERINGS => {
                let what = "a replacement that keeps leading back to itself through an instance";
                return Ok(failure(Problem::unsupported(what, name.span), name.span));
            }
            Some(them) => match roots.under.entry(Rc::as_ptr(&them)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(self.root_under(&them)?),
            },
        };
        let (callee, callee_depth) = find_with_depth(names, name)?;
        let arity = self.program.definition(id).parameters.len();
        let outer = (callee_depth > 0).then(|| depth + arity as u32 - callee_depth);
        let args = Code::parameters(arity, name.span);
        Ok(Code::new(Op::Call { callee, outer }, args, name.span))
    }

    /// The constants of TLA+ itself, which replace an operator whatever its arguments.
    fn predefined(&self, name: &Name) -> Option<Code> {
        let value = match name.text.as_str() {
            "TRUE" => Permanent::TRUE,
            "FALSE" => Permanent::FALSE,
            "BOOLEAN" => self
                .pool
                .object(Kind::Set, &[Permanent::FALSE, Permanent::TRUE]),
            "STRING" => self.pool.object(Kind::Strings, &[]),
            _ => return None,
        };
        Some(Code::leaf(Op::Literal(value), name.span))
    }

    fn replacement(
        &mut self,
        id: DefinitionId,
        assignment: &Assignment,
        roots: &mut Roots<'_>,
    ) -> Resolved<Code> {
        let Name { text, span } = &assignment.name;
        let old = self.program.definition(id);
        let arity = old.parameters.len();
        let mismatch = |span: Span, other: &str| {
            let message = format!("`{text}` and its replacement take different arguments");
            config_problem(message, span, other)
                .at(old.name_span, format!("this takes {arity}"))
                .help(format!(
                    "write `{text} <- Other`, where `Other` has the same parameters"
                ))
        };
        match &assignment.value {
            Assigned::Definition(name) if let Some(value) = self.predefined(name) => Ok(value),
            Assigned::Definition(name) => {
                let callee = find(roots.own, name)?;
                let new = &self.program.definition(callee).parameters;
                if !new
                    .iter()
                    .map(|p| p.1)
                    .eq(old.parameters.iter().map(|p| p.1))
                {
                    return Err(mismatch(name.span, &format!("this takes {}", new.len())).into());
                }
                self.call_from(id, name, roots)
            }
            // As in TLC, a plain value replaces an operator whatever its arguments.
            Assigned::Literal(value) if assignment.arguments.is_empty() => {
                if arity > 0 && old.role == Role::Constant {
                    return Err(mismatch(*span, "this is a plain value").into());
                }
                Ok(self.literal(value, *span))
            }
            Assigned::Literal(_) if assignment.arguments.len() != arity => {
                Err(mismatch(*span, &format!("this has {}", assignment.arguments.len())).into())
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
                    Op::Entries(Permanent::TUPLE),
                    Code::parameters(arity, *span),
                    *span,
                );
                let point =
                    self.literals(Op::Entries(Permanent::TUPLE), &assignment.arguments, *span);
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
            Literal::Boolean(truth) => Permanent::boolean(*truth),
            Literal::String(text) => self.loader.symbols.add(text),
            Literal::ModelValue(name) => self.loader.symbols.model(name),
            Literal::Set(items) => return self.literals(Op::Set, items, span),
            Literal::Tuple(items) => {
                return self.literals(Op::Entries(Permanent::TUPLE), items, span);
            }
            Literal::Range(low, high) => {
                return self.literals(Op::Range, &[*low, *high].map(Literal::Integer), span);
            }
        };
        Code::leaf(Op::Literal(value), span)
    }
}
