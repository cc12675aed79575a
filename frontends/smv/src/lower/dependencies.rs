//! Finds assignments that depend on themselves, which as constraints might leave no state at all.

use lasso_diagnostics::Span;
use rustc_hash::FxHashMap;

/// For each assigned variable, the variables whose values in the same state it needs.
#[derive(Default)]
pub struct Dependencies(FxHashMap<usize, Vec<(usize, Span)>>);

impl Dependencies {
    pub fn add(&mut self, variable: usize, needed: impl Iterator<Item = usize>, assignment: Span) {
        let edges = self.0.entry(variable).or_default();
        edges.extend(needed.map(|it| (it, assignment)));
    }

    /// An assignment on a cycle.
    pub fn cycle(&self) -> Option<Span> {
        let mut variables = Vec::from_iter(self.0.keys().copied());
        variables.sort_unstable();
        let mut is_open = FxHashMap::default();
        variables
            .into_iter()
            .find_map(|it| self.visit(it, &mut is_open))
    }

    fn visit(&self, variable: usize, is_open: &mut FxHashMap<usize, bool>) -> Option<Span> {
        if is_open.contains_key(&variable) {
            return None;
        }
        is_open.insert(variable, true);
        for &(needed, assignment) in self.0.get(&variable).into_iter().flatten() {
            let closes = (is_open.get(&needed) == Some(&true)).then_some(assignment);
            if let Some(found) = closes.or_else(|| self.visit(needed, is_open)) {
                return Some(found);
            }
        }
        is_open.insert(variable, false);
        None
    }
}
