//! A search in which each action of `Next` has the two atoms that fairness to it would need.

use std::ops::Range;
use std::sync::Arc;

use lasso_engine::base::progress::Progress;
use lasso_engine::base::words::{Word, trimmed};
use lasso_engine::explain::{Actor, Strength, Suggestion, suggest_fairness};
use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::model::symmetry::{Permutation, Symmetry as AtomSymmetry};
use lasso_engine::model::{DynSink, Fault, Model, Sink, Step};
use lasso_engine::verdict::{Task, Undecided};

use super::Explainer;
use super::actions::ActionCatalog;
use crate::eval::Evaluator;
use crate::model::respect::{atom_formulas, atom_symmetry};
use crate::model::{Pass, Reason, Waived, Worker};
use crate::symmetry::Symmetry;

impl Explainer<'_> {
    /// For the task's property with this index, which is violated.
    pub fn suggest_fairness(
        &self,
        task: &Task,
        property: usize,
        progress: &Progress,
    ) -> Result<Suggestion, Undecided> {
        let model = self.model;
        if model.is_stateful() {
            let reason = "the specification has effects, so a second search would differ";
            return Err(Undecided::Limit(reason.to_owned()));
        }
        let waived = Waived {
            names: model.checks.names.clone(),
            deadlock: true,
        };
        let whole = Pass {
            is_temporal: true,
            is_repetition: true,
            ..model.whole_pass(&waived)
        };
        if let Some((symmetry, atoms)) = self.symmetry_of_actors() {
            let reduced = Pass {
                symmetry: Some(symmetry),
                atoms: Some(&atoms),
                ..whole
            };
            match self.suggest_on(reduced, task, property, progress) {
                // The rest of the search may have found the symmetry broken.
                Ok(Suggestion::Interrupted) | Err(Undecided::Internal(_)) => {}
                suggestion => return suggestion,
            }
        }
        self.suggest_on(whole, task, property, progress)
    }

    /// That of the temporal properties, if it also maps the actions of `Next` to each other.
    fn symmetry_of_actors(&self) -> Option<(&'static Symmetry, Arc<AtomSymmetry>)> {
        let symmetry = self.model.liveness_symmetry()?;
        let mut atoms = atom_formulas(self.model.checks);
        let first_purpose = atoms
            .iter()
            .map(|(purpose, _)| purpose + 1)
            .max()
            .unwrap_or(0);
        for instance in &self.catalog().instances {
            let purpose = first_purpose + 2 * instance.family;
            atoms.extend([(purpose, instance.formula), (purpose + 1, instance.formula)]);
        }
        let atoms = (self.evaluator()).constant(|ev| atom_symmetry(&symmetry.group, ev, &atoms))?;
        Some((symmetry, atoms))
    }

    fn suggest_on(
        &self,
        inner: Pass<'_>,
        task: &Task,
        property: usize,
        progress: &Progress,
    ) -> Result<Suggestion, Undecided> {
        let (model, catalog) = (self.model, self.catalog());
        let pass = FairPass { inner, catalog };
        let mut families = vec![Vec::new(); pass.catalog.families.len()];
        for (index, instance) in pass.catalog.instances.iter().enumerate() {
            families[instance.family].push(pass.actor(index));
        }
        let suggestion = suggest_fairness(&pass, task, property, &families, progress);
        // This search is no part of the coverage.
        model.take_coverage();
        suggestion
    }

    /// The conjuncts that give each family of actions its fairness.
    pub fn fairness_conjuncts(&self, strengths: &[Option<Strength>]) -> Vec<String> {
        let conjunct = |(family, strength): (usize, &Option<Strength>)| {
            Some(
                self.catalog()
                    .condition(family, (*strength)?, self.model.runtime),
            )
        };
        strengths.iter().enumerate().filter_map(conjunct).collect()
    }
}

struct FairPass<'a> {
    inner: Pass<'a>,
    catalog: &'a ActionCatalog,
}

impl FairPass<'_> {
    /// Its atoms follow those of the specification.
    fn actor(&self, instance: usize) -> Actor {
        let first = self.inner.model.checks.atoms.propositions.len() + 2 * instance;
        Actor {
            enabled: Atom(first as u32),
            taken: Atom(first as u32 + 1),
        }
    }
}

/// The steps of one state's actions.
#[derive(Default)]
struct Steps {
    words: Vec<Word>,
    targets: Vec<(Actor, Range<usize>)>,
}

impl Model for FairPass<'_> {
    type Worker = (Worker, Evaluator, Steps);
    type Reason = Reason;

    fn worker(&self) -> Self::Worker {
        let evaluator = self.inner.model.muted_evaluator();
        (self.inner.worker(), evaluator, Steps::default())
    }

    fn plain_worker(&self) -> Self::Worker {
        let evaluator = self.inner.model.muted_evaluator();
        (self.inner.plain_worker(), evaluator, Steps::default())
    }

    fn has_keys(&self) -> bool {
        self.inner.has_keys()
    }

    fn symmetry(&self) -> Option<Arc<AtomSymmetry>> {
        self.inner.symmetry()
    }

    fn permuted(
        &self,
        (worker, ..): &mut Self::Worker,
        state: &[Word],
        permutation: &Permutation,
    ) -> Option<Vec<Word>> {
        self.inner.permuted(worker, state, permutation)
    }

    fn initial(
        &self,
        (worker, ..): &mut Self::Worker,
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Reason>> {
        self.inner.initial(worker, sink)
    }

    fn expand(
        &self,
        (worker, evaluator, steps): &mut Self::Worker,
        state: &[Word],
        sink: &mut impl Sink,
    ) -> Result<(), Fault<Reason>> {
        steps.words.clear();
        steps.targets.clear();
        self.catalog
            .steps(evaluator, state, &mut |instance, target| {
                let start = steps.words.len();
                steps.words.extend(target);
                steps
                    .targets
                    .push((self.actor(instance), start..steps.words.len()));
            });
        let mut labeller = Labeller { sink, steps };
        self.inner
            .expand(worker, state, &mut DynSink(&mut labeller))
    }
}

struct Labeller<'a, S> {
    sink: &'a mut S,
    steps: &'a Steps,
}

impl<S: Sink> Sink for Labeller<'_, S> {
    fn label(&mut self, atoms: &AtomSet) {
        let mut atoms = atoms.clone();
        for (actor, _) in &self.steps.targets {
            atoms.insert(actor.enabled);
        }
        self.sink.label(&atoms);
    }

    fn step(&mut self, step: Step<'_>) {
        let mut atoms = step.atoms.clone();
        for (actor, range) in &self.steps.targets {
            if self.steps.words[range.clone()] == *trimmed(step.target) {
                atoms.insert(actor.taken);
            }
        }
        self.sink.step(Step {
            atoms: &atoms,
            ..step
        });
    }

    fn stutter(&mut self) {
        self.sink.stutter();
    }

    fn withheld(&mut self, count: u64) {
        self.sink.withheld(count);
    }

    fn needs_all_steps(&mut self) -> bool {
        self.sink.needs_all_steps()
    }

    fn level(&self) -> u32 {
        self.sink.level()
    }
}
