//! The specification as a proof of termination reads it.

use lasso_diagnostics::Report;

use super::{Model, Modules, Parametric};

impl Model {
    /// As [`Self::parametric`], where only the behaviours matter. Its invariant means nothing.
    pub fn parametric_behaviours(&self, modules: Modules) -> Result<Parametric, Box<Report>> {
        let names = &self.checks.entry_points;
        let first = names.specification.as_ref().or(names.init.as_ref());
        self.parametric(modules, first.map_or("", |name| &name.text))
    }
}
