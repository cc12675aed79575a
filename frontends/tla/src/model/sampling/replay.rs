//! Confirms a sampled counterexample, with the worker that replays those of a search.

use lasso_engine::base::words::Word;
use lasso_engine::model::atoms::AtomSet;
use lasso_engine::model::{ActionId, DynSink, Model as _, Sink, Step};
use lasso_engine::verdict::replay::{Trace, TraceState};

use crate::eval::{Evaluation, Flow, Mode};
use crate::model::unpacked::Primes;
use crate::model::{Model, Reason, Waived};
use crate::state::apply_patches;
use crate::value::Permanent;

struct Targets(Vec<TraceState>);

impl Sink for Targets {
    fn label(&mut self, _: &AtomSet) {}

    fn step(&mut self, step: Step<'_>) {
        self.0.push(TraceState {
            action: Some(step.action),
            words: step.target.to_vec(),
        });
    }

    fn stutter(&mut self) {}

    fn level(&self) -> u32 {
        1
    }
}

fn packed(model: &Model, primes: Primes, state: &[Permanent]) -> Option<Vec<Word>> {
    let (mut patches, mut words) = (Vec::new(), Vec::new());
    let mut write =
        |ev: &mut Evaluation<'_>| ev.write_assignment(&mut patches).map(|()| Flow::Stop);
    let written = model.muted_evaluator().run(Mode::State, [&[], &[]], |ev| {
        let step = primes.step_to(ev, state);
        ev.enumerate_all(&step, &mut write)
    });
    written.ok()?;
    apply_patches(&mut words, &patches);
    Some(words)
}

/// The first fault in the state, in one of its steps, or in the state after one.
pub fn fault_near(model: &Model, primes: Primes, state: &[Permanent]) -> Option<(Reason, Trace)> {
    let (words, waived) = (packed(model, primes, state)?, Waived::default());
    let pass = model.whole_pass(&waived);
    let (worker, mut targets) = (&mut pass.plain_worker(), Targets(Vec::new()));
    let trace = |last: Option<TraceState>| {
        let first = TraceState {
            action: Some(ActionId::default()),
            words: words.clone(),
        };
        Trace::finite([first].into_iter().chain(last).collect())
    };
    if let Err(reason) = pass.inspect(worker, &words, 1) {
        return Some((reason, trace(None)));
    }
    let expanded = pass.expand(worker, &words, &mut DynSink(&mut targets));
    for target in targets.0 {
        if let Err(reason) = pass.inspect(worker, &target.words, 2) {
            return Some((reason, trace(Some(target))));
        }
    }
    let fault = expanded.err()?;
    let last = fault.step.map(|(action, words)| TraceState {
        action: Some(action),
        words,
    });
    Some((fault.reason, trace(last)))
}
