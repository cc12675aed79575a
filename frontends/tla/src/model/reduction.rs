//! Which symmetry each search uses, and how that shrinks when a search finds it broken.
//!
//! The temporal properties may respect less than the actions do. They then get a second search,
//! and the first one gives the counts.

use std::sync::{Arc, MutexGuard, PoisonError};

use lasso_diagnostics::Problem;
use lasso_engine::model::symmetry::Symmetry as AtomSymmetry;

use super::actions::Actions;
use super::plan::Plan;
use super::respect::{Breach, Narrowing, in_words, quotient_atoms, warning};
use super::{Model, Pass, Waived};
use crate::eval::{Evaluation, Evaluator};
use crate::resolve::StringOrder;
use crate::symmetry::{PermutationGroup, Symmetry, declared_group};
use crate::value::Permanent;

/// Where the group comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SymmetryMode {
    #[default]
    Declared,
    Auto,
    Off,
}

/// An operator has told symmetric values apart, and that may matter.
#[derive(Debug)]
pub struct Asymmetry {
    pub problem: Problem,
    pub(super) points: Vec<Permanent>,
}

/// A symmetry that the temporal properties respect too.
#[derive(Clone, Copy)]
struct Quotient {
    symmetry: &'static Symmetry,
    atoms: &'static Arc<AtomSymmetry>,
}

#[derive(Default)]
pub(super) struct Reduction {
    mode: SymmetryMode,
    safety: Option<&'static Symmetry>,
    liveness: Option<Quotient>,
    /// Why the temporal properties have less symmetry than the rest, if they have.
    liveness_reason: Option<String>,
    /// Whether the search continues one that took the declared symmetry on trust.
    continues_trusting: bool,
    /// Whether that search can have missed something.
    may_see_order: bool,
    warnings: Vec<Problem>,
}

/// Like all that a run loads, it is never freed.
fn prepared(group: PermutationGroup, ev: &mut Evaluation) -> Option<&'static Symmetry> {
    (!group.is_trivial()).then(|| &*Box::leak(Box::new(Symmetry::new(group, ev))))
}

impl Model {
    fn reduction(&self) -> MutexGuard<'_, Reduction> {
        (self.reduction.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    fn with_constants<T>(&self, work: impl FnOnce(&mut Evaluation) -> T) -> T {
        Evaluator::new(self.runtime, self.layout).constant(work)
    }

    /// Before the first search: finds the group to search with. Fails if `SYMMETRY` names no group.
    pub fn reduce(&mut self, mode: SymmetryMode) -> Result<(), Box<Problem>> {
        let checks = self.checks;
        let declared = checks.symmetry.filter(|_| mode != SymmetryMode::Off);
        let declared = declared.map(|set| self.with_constants(|ev| declared_group(ev, set)));
        let declared = (declared.transpose()).map_err(|failure| self.runtime.explain(*failure))?;
        let mut reduction = Reduction {
            mode,
            ..Reduction::default()
        };
        self.with_constants(|ev| {
            let mut found = Narrowing::of(declared.unwrap_or_default());
            if !found.group.is_trivial() {
                found = found.by_safety(checks, ev);
            }
            if mode == SymmetryMode::Auto {
                let all = Narrowing::of_all_values(checks, ev, true).by_safety(checks, ev);
                let size = |it: &Narrowing| (it.group.order(), it.group.points().len());
                found = std::cmp::max_by_key(all, found, size);
            } else if found.breaches.is_empty() {
                reduction.continues_trusting = self.settings.string_order == StringOrder::AsRead;
                reduction.may_see_order =
                    found.may_see_order || !checks.initial_properties.is_empty();
            } else {
                let warning = warning(&found.breaches, &found.group, self.runtime);
                reduction.warnings.push(warning);
            }
            reduction.safety = prepared(found.group.clone(), ev);
            self.find_quotient(&mut reduction, found.group, ev);
        });
        if let Some(symmetry) = reduction.safety {
            // Splitting evaluates the sets of quantifiers, which may choose among the points too.
            let mut evaluator = self.step_evaluator(false);
            evaluator.watch(&symmetry.watch);
            self.actions = Actions::new(self.runtime, checks);
            self.split = Plan::split(checks, &mut evaluator, &self.actions);
        }
        *self.reduction() = reduction;
        Ok(())
    }

    /// Among the subgroups of a group that the actions respect.
    fn find_quotient(&self, into: &mut Reduction, group: PermutationGroup, ev: &mut Evaluation) {
        let checks = self.checks;
        into.liveness = None;
        let Some(safety) = into.safety.filter(|_| !checks.properties.is_empty()) else {
            return;
        };
        if self.is_stateful() || checks.view.is_some() {
            let reason = match self.is_stateful() {
                true => "the specification has effects",
                false => "there is a VIEW",
            };
            into.liveness_reason = Some(reason.to_owned());
            return;
        }
        let found = Narrowing::of(group).by_liveness(checks, ev);
        if let Some(breach) = found.breaches.first() {
            into.liveness_reason = Some(self.as_reason(breach));
        }
        if found.group.is_trivial() {
            return;
        }
        match quotient_atoms(checks, &found.group, ev) {
            Ok(atoms) => {
                let symmetry = match safety.group.is_same_as(&found.group) {
                    true => Some(safety),
                    false => prepared(found.group, ev),
                };
                let atoms = &*Box::leak(Box::new(atoms));
                into.liveness = symmetry.map(|symmetry| Quotient { symmetry, atoms });
            }
            Err(breach) => into.liveness_reason = Some(self.as_reason(&breach)),
        }
    }

    fn as_reason(&self, Breach { span, what }: &Breach) -> String {
        let place = self.runtime.sources.position(*span);
        format!("the expression at {place} {what}")
    }

    /// The searches that together check everything. The first one's counts are the ones to report.
    pub fn passes<'a>(&'a self, waived: &'a Waived) -> Vec<Pass<'a>> {
        let (whole, reduction) = (self.whole_pass(waived), self.reduction());
        let Some(symmetry) = reduction.safety else {
            return vec![whole];
        };
        let safety = Pass {
            symmetry: Some(symmetry),
            is_temporal: false,
            ..whole
        };
        let repeated = |pass| Pass {
            is_repetition: true,
            ..pass
        };
        if reduction.continues_trusting {
            let continued = Pass {
                continues_trusting: true,
                ..safety
            };
            let second = match whole.is_temporal {
                true => Some(whole),
                false => reduction.may_see_order.then_some(safety),
            };
            return Vec::from_iter([continued].into_iter().chain(second.map(repeated)));
        }
        let liveness = Pass {
            symmetry: reduction.liveness.map(|it| it.symmetry),
            atoms: reduction.liveness.map(|it| it.atoms),
            ..whole
        };
        match liveness.symmetry {
            _ if !whole.is_temporal => vec![safety],
            Some(own) if std::ptr::eq(own, symmetry) => vec![liveness],
            _ => vec![safety, repeated(liveness)],
        }
    }

    /// After a pass has found its symmetry broken, or could not replay what it found. Later passes
    /// have less.
    pub fn retreat(&self, pass: &Pass<'_>, cause: Option<&Asymmetry>) {
        let Some(symmetry) = pass.symmetry else {
            return;
        };
        let group = symmetry.group.without(cause.map_or(&[], |it| &it.points));
        let label = cause.and_then(|it| it.problem.labels.first());
        let breach = Breach {
            span: label.map_or(self.checks.init[0].code.span, |&(span, _)| span),
            what: match label {
                Some(_) => "depends on the order or the names of the symmetric values",
                None => "starts a counterexample that did not survive its replay",
            }
            .to_owned(),
        };
        let mut reduction = self.reduction();
        self.with_constants(|ev| {
            if pass.is_temporal {
                reduction.liveness_reason = Some(self.as_reason(&breach));
                return self.find_quotient(&mut reduction, group, ev);
            }
            if reduction.mode == SymmetryMode::Declared {
                let warning = warning(&[breach], &group, self.runtime);
                reduction.warnings.push(warning);
            }
            reduction.continues_trusting = false;
            reduction.safety = prepared(group.clone(), ev);
            self.find_quotient(&mut reduction, group, ev);
        });
    }

    pub(super) fn liveness_symmetry(&self) -> Option<&'static Symmetry> {
        Some(self.reduction().liveness?.symmetry)
    }

    /// What has shown the declared symmetry to be false, since the last call.
    pub fn take_symmetry_warnings(&self) -> Vec<Problem> {
        std::mem::take(&mut self.reduction().warnings)
    }

    /// As in "the symmetry of {a, b, c}". `None` if nothing is symmetric, as far as the constants
    /// that have been evaluated show. This evaluates nothing, so it may run during a search.
    pub fn likely_symmetry(&self) -> Option<String> {
        let checks = self.checks;
        let narrow =
            |ev: &mut Evaluation| Narrowing::of_all_values(checks, ev, false).by_safety(checks, ev);
        let group = self.with_constants(narrow).group;
        (!group.is_trivial()).then(|| in_words(&group, self.runtime))
    }

    pub fn declares_symmetry(&self) -> bool {
        self.checks.symmetry.is_some()
    }
}

impl Pass<'_> {
    /// As in "the symmetry of {a, b, c}", or "no symmetry".
    pub fn symmetry_in_words(&self) -> String {
        let trivial = PermutationGroup::default();
        let group = self.symmetry.map_or(&trivial, |symmetry| &symmetry.group);
        in_words(group, self.model.runtime)
    }

    pub fn has_symmetry(&self) -> bool {
        self.symmetry.is_some()
    }

    /// Why the temporal properties need a second search.
    pub fn reason_for_second_search(&self) -> Option<String> {
        self.model.reduction().liveness_reason.clone()
    }
}
