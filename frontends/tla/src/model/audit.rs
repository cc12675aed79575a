//! Decides whether it matters that an evaluation had to go by the order of symmetric values.
//!
//! Every member of the state's orbit is checked and expanded. If each passes, and leads only to
//! orbits that the state itself leads to, the state still stands for them all. That is so when,
//! say, a `CHOOSE` takes one of several unused names.

use indexmap::IndexSet;
use lasso_engine::base::words::{Word, trimmed};
use lasso_engine::model::atoms::AtomSet;
use lasso_engine::model::{DynSink, Fault, Sink, Step};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::worker::{Role, Worker};
use super::{Pass, Reason, Stage};
use crate::symmetry::Symmetry;

/// With a larger orbit, the search starts again with less symmetry.
const MAX_ORBIT: usize = 5_040;

/// What a worker has been asked about a state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Invariants,
    Steps,
}

/// Gathers the keys of a state's targets.
struct Targets {
    keys: FxHashSet<Vec<Word>>,
    level: u32,
}

impl Sink for Targets {
    fn label(&mut self, _: &AtomSet) {}

    fn step(&mut self, step: Step<'_>) {
        let key = step.key.unwrap_or(step.target);
        self.keys.insert(trimmed(key).to_vec());
    }

    fn stutter(&mut self) {}

    fn level(&self) -> u32 {
        self.level
    }
}

impl Worker {
    /// Under symmetry, this follows each answer. It fails if the answer may not hold of the orbit.
    #[inline(never)]
    pub(super) fn vouch(
        &mut self,
        pass: &Pass<'_>,
        question: Question,
        (state, level): (&[Word], u32),
        is_answer_a_fault: bool,
    ) -> Result<(), Reason> {
        let suspicion = self.checker.evaluator.take_suspicion();
        if is_answer_a_fault {
            return Ok(());
        }
        if self.checker.is_plain && !self.checker.is_sequential {
            // A plain worker has no watch, but a replay must meet what the search did.
            let helper = self.helper(pass, Role::Probe);
            let answer = helper.ask(pass, question, state, level);
            return helper.vouch(pass, question, (state, level), answer.is_none());
        }
        match (suspicion, pass.symmetry) {
            (Some(failure), Some(symmetry))
                if !self.stands_for_orbit(pass, symmetry, question, (state, level)) =>
            {
                Err(self.checker.failed(Stage::Behaviour, failure))
            }
            _ => Ok(()),
        }
    }

    /// A sequential search inspects its initial states as it finds them.
    pub(super) fn vouch_for_initial_states(&mut self) -> Result<(), Fault<Reason>> {
        let suspicion = self.checker.evaluator.take_suspicion();
        match suspicion.filter(|_| self.checker.is_sequential) {
            Some(failure) => Err(self.checker.failed(Stage::Behaviour, failure).into()),
            None => Ok(()),
        }
    }

    fn helper(&mut self, pass: &Pass<'_>, role: Role) -> &mut Worker {
        let new = || Box::new(Worker::new(*pass, &pass.model.split, role));
        self.helper.get_or_insert_with(new)
    }

    /// The keys of the state's targets, if they are asked for. `None` for a fault.
    fn ask(
        &mut self,
        pass: &Pass<'_>,
        question: Question,
        state: &[Word],
        level: u32,
    ) -> Option<FxHashSet<Vec<Word>>> {
        let keys = FxHashSet::default();
        let mut targets = Targets { keys, level };
        match question {
            Question::Invariants => self.checker.inspect(pass, state, level).ok()?,
            Question::Steps => {
                let sink = &mut DynSink(&mut targets);
                (self.checker.expand(pass, state, &mut self.successors, sink)).ok()?
            }
        }
        Some(targets.keys)
    }

    fn stands_for_orbit(
        &mut self,
        pass: &Pass<'_>,
        symmetry: &Symmetry,
        question: Question,
        (state, level): (&[Word], u32),
    ) -> bool {
        // A cycle needs more than the orbits of the targets, and effects must not be repeated.
        let is_too_little = pass.is_temporal && question == Question::Steps;
        if is_too_little || self.checker.is_sequential || !pass.model.checks.possible.is_empty() {
            return false;
        }
        let auditor = self.helper(pass, Role::Auditor);
        let Some(mut reached) = auditor.ask(pass, question, state, level) else {
            return false;
        };
        reached.extend(
            auditor
                .key_of(pass, state, level)
                .map(|it| trimmed(&it).to_vec()),
        );
        auditor.orbit(symmetry, state).is_some_and(|orbit| {
            orbit.iter().skip(1).all(|member| {
                let targets = auditor.ask(pass, question, member, level);
                targets.is_some_and(|targets| targets.is_subset(&reached))
            })
        })
    }

    /// It starts with the state.
    fn orbit(
        &mut self,
        symmetry: &Symmetry,
        state: &[Word],
    ) -> Option<IndexSet<Vec<Word>, FxBuildHasher>> {
        let (group, evaluator) = (&symmetry.group, &mut self.checker.evaluator);
        let mut orbit = IndexSet::from_iter([trimmed(state).to_vec()]);
        let mut next = 0;
        while next < orbit.len() {
            for generator in group.generators() {
                let image = group.image_of_state(generator, evaluator, &orbit[next]);
                orbit.insert(trimmed(&image.ok()?).to_vec());
            }
            if orbit.len() > MAX_ORBIT {
                return None;
            }
            next += 1;
        }
        Some(orbit)
    }
}
