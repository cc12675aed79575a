//! Checks what `USE` and `HIDE` cite. They mean nothing to a search, but SANY rejects these slips.

use lasso_tla_syntax::ast::{Citations, Expr, ExprKind, Name};

use super::scope::{Binding, Scope};
use super::{Resolved, Resolver, name_problem};
use crate::code::Role;

impl Resolver<'_> {
    /// For those that stand in the module, outside any proof.
    pub(super) fn check_citations(
        &mut self,
        citations: &'static Citations,
        scope: &Scope,
    ) -> Resolved<()> {
        for fact in &citations.facts {
            // A path may lead into a proof, whose steps are not kept.
            if !matches!(fact.kind, ExprKind::Path(_)) && !self.is_left_to_a_library(fact) {
                self.expression(fact, scope)?;
            }
        }
        if citations.is_hiding {
            self.check_hidden(&citations.facts, scope)?;
        }
        for name in &citations.definitions {
            let is_defined = match scope.lookup(name)? {
                Binding::Operator { id, .. } => self.program.definition(*id).role != Role::Constant,
                binding => matches!(binding, Binding::Instance(_)),
            };
            if !is_defined {
                let message = format!("`{}` has no definition", name.text);
                let problem = name_problem(message, name.span, "cited after `DEF`");
                return Err(problem.help("only a definition can follow `DEF`").into());
            }
        }
        Ok(())
    }

    /// The built-in libraries of the proof system need not name every theorem that they have.
    fn is_left_to_a_library(&self, fact: &Expr) -> bool {
        let is_for_proofs = |module: &&str| {
            ["TLAPS", "Theorems", "Induction"].map(|end| module.ends_with(end)) != [false; 3]
        };
        matches!(&fact.kind, ExprKind::Apply(_, args) if args.is_empty())
            && self.module_names.keys().any(is_for_proofs)
    }

    /// A name that the module does not know may be one of the proof's own.
    pub(super) fn check_hidden(&self, facts: &[Expr], scope: &Scope) -> Resolved<()> {
        let is_statement = |name: &Name| match scope.lookup(name) {
            Ok(Binding::Operator { id, .. }) => {
                let definition = self.program.definition(*id);
                matches!(definition.role, Role::Theorem | Role::Assumption)
                    || definition.is_built_in && definition.parameters.is_empty()
            }
            Ok(_) => false,
            Err(_) => !["TRUE", "FALSE"].contains(&name.text.as_str()),
        };
        for fact in facts {
            let is_fact = match &fact.kind {
                ExprKind::Apply(name, args) => args.is_empty() && is_statement(name),
                kind => matches!(kind, ExprKind::Path(_)),
            };
            if !is_fact {
                let message = "`HIDE` takes the names of theorems, assumptions and steps";
                let problem = name_problem(message, fact.span, "this is none of those");
                return Err(problem
                    .help("to hide a definition, write `HIDE DEF`")
                    .into());
            }
        }
        Ok(())
    }
}
