//! Runs a trace again without clearing dead variables, to show the values that the model gives.
//!
//! The stored states say which transitions each step takes. A second machine takes the same ones,
//! which it always can, since it differs only in values that nothing reads.

use lasso_diagnostics::Span;
use lasso_engine::base::words::Word;
use lasso_engine::model::ActionId;
use lasso_engine::verdict::replay::{Ending, Trace};

use super::System;
use super::events::Event;
use crate::machine::Machine;
use crate::machine::recorder::Recorder;

/// What one step of a trace does, and the state after it.
pub struct Visit {
    pub events: Vec<Event>,
    pub state: Vec<Word>,
    /// The statement at which the step stops, if that fails.
    pub failure: Option<Span>,
}

impl Visit {
    fn without_step(state: &[Word]) -> Self {
        Self {
            events: Vec::new(),
            state: state.to_vec(),
            failure: None,
        }
    }
}

struct Rerun<'a> {
    system: &'a System<'a>,
    machine: Machine,
    is_exact: bool,
}

impl System<'_> {
    /// One visit for each state, and one more for the step that closes the loop or that fails.
    /// Stuttering has no events, and nor has the step after a deadlock.
    pub fn rerun<'s>(&'s self, trace: &'s Trace) -> impl Iterator<Item = Visit> + 's {
        let mut machine = Machine::new(self.code.clone());
        machine.keeps_dead = true;
        self.start(&mut machine);
        let initial = Visit::without_step(&machine.words);
        let mut rerun = Rerun {
            system: self,
            machine,
            is_exact: !matches!(trace.ending, Ending::Loops { is_exact, .. } if !is_exact),
        };
        let steps = trace.states.iter().enumerate().map(move |(index, source)| {
            let is_failing = trace.ending == Ending::Finite && index + 1 == trace.states.len();
            match trace.step_from(index) {
                None if !is_failing => Visit::without_step(&rerun.machine.words),
                step => rerun.take(&source.words, step),
            }
        });
        std::iter::once(initial).chain(steps)
    }
}

impl Rerun<'_> {
    /// With no action and target, the step that fails.
    fn take(&mut self, source: &[Word], step: Option<(ActionId, &[Word])>) -> Visit {
        let (system, code) = (self.system, &*self.system.code);
        let mut recorder = system.record(source, step.map(|(action, _)| action));
        if !code.has_clearings {
            let reached = step.map(|(_, target)| target).or(recorder.last_state());
            self.machine.load(reached.unwrap_or(source));
        } else if !recorder.taken.is_empty() {
            recorder = self.repeat(source, &recorder);
        }
        let has_claim = code.question.goal.claim().is_some() || code.good_prefixes.is_some();
        if let Some((_, target)) = step.filter(|_| has_claim) {
            let location = system.machine_at(target).location_at(code.layout.claim);
            self.machine.set_location_at(code.layout.claim, location);
        }
        let events = system.events_of(&recorder);
        Visit {
            failure: events
                .last()
                .filter(|_| recorder.has_failed)
                .map(|it| it.span),
            events,
            state: self.machine.words.clone(),
        }
    }

    /// Takes the recorded transitions, and records what they do here.
    fn repeat(&mut self, source: &[Word], original: &Recorder) -> Recorder {
        let (code, machine) = (&*self.system.code, &mut self.machine);
        if !self.is_exact {
            let hidden = &mut machine.words[..code.layout.hidden_words];
            for (index, word) in hidden.iter_mut().enumerate() {
                *word = source.get(index).copied().unwrap_or(0);
            }
        }
        machine.recorder = Some(Recorder::default());
        for &(half, timeout) in &original.taken {
            machine.timeout = timeout;
            machine.switch_to(half.pid());
            machine.apply_recorded(code, half);
            if machine.fault.is_none() {
                machine.arrive(code, &code.transitions[half.transition()]);
            }
        }
        machine.recorder.take().unwrap_or_default()
    }
}
