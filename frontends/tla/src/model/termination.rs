//! The specification as a proof of termination reads it.

use lasso_diagnostics::Report;
use lasso_tla_syntax::config::Assignment;

use super::{Model, Modules, Parametric};
use crate::code::Role;

impl Model {
    /// As [`Self::parametric`], where only the behaviours matter. Its invariant means nothing.
    pub fn parametric_behaviours(&self, modules: Modules) -> Result<Parametric, Box<Report>> {
        let names = &self.checks.entry_points;
        let first = names.specification.as_ref().or(names.init.as_ref());
        let kept = names.assignments.iter().filter(|it| self.redefines(it));
        let first = first.map_or("", |name| &name.text);
        self.parametric_with(modules, first, kept.cloned().collect())
    }

    /// Whether it replaces one of the user's definitions. Replacing `Nat` only bounds a search.
    fn redefines(&self, assignment: &Assignment) -> bool {
        let name = assignment.name.text.rsplit('!').next();
        let definitions = self.runtime.program.definitions.iter();
        let mut namesakes = definitions.filter(|it| Some(&*it.name) == name);
        let is_plain = assignment.module.is_none() && !assignment.name.text.contains('!');
        let is_constant = is_plain && namesakes.clone().any(|it| it.role == Role::Constant);
        !is_constant && namesakes.any(|it| it.role == Role::Global && !it.is_built_in)
    }
}
