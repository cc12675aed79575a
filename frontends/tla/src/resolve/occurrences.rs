//! Which lowerings of a definition an entry of the configuration replaces, and what its
//! replacement means there. The rules are TLC's.
//!
//! `Op <- X` replaces one name. An `INSTANCE` makes names of its own, so `I!Op` stays as it was,
//! while a mention of `Op` inside `I!Next` is replaced, and stands under the substitutions of `I`.
//! `Op <- [M] X` replaces the text of the definition, under whatever name it is reached.

use std::rc::Rc;

use lasso_diagnostics::Span;
use lasso_tla_syntax::ast::Name;

use super::scope::{Binding, InstanceNames, Names, Scope, Substitutions};
use super::{Resolved, Resolver};
use crate::code::{DefinitionId, Op};

/// One lowering of a definition whose name the configuration mentions.
#[derive(Clone)]
pub struct Occurrence {
    /// The `INSTANCE`s that have made a name for it, innermost first.
    imports: Vec<Span>,
    /// Whether its module has constants or variables.
    has_parameters: bool,
    pub depth: u32,
    pub substitutions: Option<Rc<Substitutions>>,
}

impl Occurrence {
    pub fn new(scope: &Scope) -> Self {
        Self {
            imports: Vec::new(),
            has_parameters: scope.substitutions.is_some(),
            depth: scope.depth,
            substitutions: scope.substitutions.clone(),
        }
    }
}

impl Resolver<'_> {
    /// Gives an instance its own copy of each member that the configuration might replace. What
    /// a module without parameters defines is copied only if `is_apart`: named, or `LOCAL`.
    pub(super) fn separate(
        &mut self,
        mut members: Names,
        instance: Span,
        is_apart: bool,
        at: &Scope,
    ) -> Resolved<Names> {
        for (name, entry) in members.clone() {
            members[name].binding = match entry.binding {
                Binding::Operator { id, depth } => match self.occurrences.get(&id) {
                    Some(occurrence) if is_apart || occurrence.has_parameters => {
                        Binding::Operator {
                            id: self.duplicate(id, instance, at)?,
                            depth,
                        }
                    }
                    _ => continue,
                },
                Binding::Instance(inner) if !self.occurrences.is_empty() => {
                    Binding::Instance(Rc::new(InstanceNames {
                        depth: inner.depth,
                        parameters: inner.parameters.clone(),
                        members: self.separate(inner.members.clone(), instance, is_apart, at)?,
                    }))
                }
                _ => continue,
            };
        }
        Ok(members)
    }

    fn duplicate(
        &mut self,
        id: DefinitionId,
        instance: Span,
        at: &Scope,
    ) -> Resolved<DefinitionId> {
        let original = self.program.definition(id).clone();
        let name = Name {
            text: original.name.clone(),
            span: original.name_span,
        };
        let duplicate = self.declare(&name, Vec::new(), original.role, at)?;
        self.program.definitions[duplicate.0 as usize] = original;
        if let Some(origin) = self.origins.get(&id).cloned() {
            self.origins.insert(duplicate, origin);
        }
        let mut occurrence = self.occurrences[&id].clone();
        occurrence.imports.push(instance);
        occurrence.substitutions = at.substitutions.clone();
        self.occurrences.insert(duplicate, occurrence);
        Ok(duplicate)
    }

    /// Whether an entry for `named` replaces `other`. With `[M]`, it is one `of_the_text`.
    pub(super) fn is_replaced_with(
        &self,
        other: DefinitionId,
        named: DefinitionId,
        of_the_text: bool,
    ) -> bool {
        let (Some(occurrence), Some(target)) =
            (self.occurrences.get(&other), self.occurrences.get(&named))
        else {
            return other == named;
        };
        let [other, named] = [other, named].map(|id| self.program.definition(id));
        let has_its_name = match of_the_text {
            true => !target.has_parameters || occurrence.imports.starts_with(&target.imports),
            false => occurrence.imports == target.imports,
        };
        other.name_span == named.name_span && other.name == named.name && has_its_name
    }

    /// Whether every constant and variable of the root module stands for itself.
    pub(super) fn changes_nothing(&self, substitutions: &Substitutions) -> bool {
        self.root_parameters.iter().all(|(name, own)| {
            match (substitutions.bindings.get(&name.span), own) {
                (None, _) => true,
                (Some(Binding::Variable(put)), Binding::Variable(own)) => put == own,
                (Some(Binding::Operator { id: put, .. }), Binding::Operator { id: own, .. }) => {
                    self.passes_on_to(*put, *own)
                }
                _ => false,
            }
        })
    }

    /// Whether a substitution does nothing but call the constant, perhaps through others.
    fn passes_on_to(&self, mut id: DefinitionId, constant: DefinitionId) -> bool {
        while id != constant {
            let definition = self.program.definition(id);
            let has_own_arguments = definition.body.passes_on(definition.parameters.len());
            match definition.body.op {
                Op::Call { callee, .. } if has_own_arguments && callee.0 < id.0 => id = callee,
                _ => return false,
            }
        }
        true
    }
}
