//! Turns a lasso of a quotient into a behaviour of the unreduced model.
//!
//! Going round the cycle permutes the state, so it is repeated until the real states contain a
//! counterexample. The ordinary check finds that one, which makes it short, and it is replayed.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::replay::{Replay, ReplayFailed, Trace, Visited};
use super::{Task, Undecided, limit};
use crate::base::words::{Word, trimmed};
use crate::graph::{Edge, Graph, LabelId, StateId};
use crate::liveness::quotient::QuotientLasso;
use crate::liveness::{Plan, Route};
use crate::model::atoms::AtomSet;
use crate::model::{DynSink, Model, Sink, Step};

/// How many steps are unfolded at most.
const MAX_STEPS: usize = 1 << 20;

/// Some states of the unreduced model. The first is initial.
#[derive(Default)]
struct Unfolded {
    states: IndexSet<Vec<Word>, FxBuildHasher>,
    keys: Vec<Vec<Word>>,
}

impl Visited for Unfolded {
    fn state(&self, state: StateId) -> &[Word] {
        &self.states[state.0 as usize]
    }

    fn key(&self, state: StateId) -> &[Word] {
        &self.keys[state.0 as usize]
    }

    fn parent(&self, _: StateId) -> Option<StateId> {
        None
    }
}

/// `stored` has the words of each of the lasso's states.
pub(crate) fn unfold<M: Model, Id>(
    model: &M,
    lasso: &QuotientLasso<Id>,
    stored: &[Vec<Word>],
    task: &Task,
    property: usize,
) -> Result<Trace, Undecided> {
    let symmetry = model.symmetry().expect("only a symmetry gives a quotient");
    let properties = &task.properties[property..=property];
    let plan = Plan::new(&task.assumption, properties, Route::default()).map_err(limit)?;
    let (stem, cycle) = (
        0..lasso.stem_length,
        lasso.stem_length..lasso.permutations.len(),
    );
    let mut worker = model.plain_worker();
    let mut unfolded = Unfolded::default();
    unfolded.states.insert(trimmed(&stored[0]).to_vec());
    // It takes the stored state to the real one.
    let mut frame = symmetry.identity();
    let mut next_check = lasso.permutations.len();
    // The number of the real state in which the first round begins.
    let mut entry = 0;
    for (step, count) in stem.chain(cycle.cycle()).zip(1..=MAX_STEPS) {
        frame = lasso.permutations[step].inverse().then(&frame);
        let state = model.permuted(&mut worker, &stored[step + 1], &frame);
        let state = state.ok_or(ReplayFailed("a state has no image"))?;
        let (number, _) = unfolded.states.insert_full(trimmed(&state).to_vec());
        if count == lasso.stem_length {
            entry = number;
        }
        let has_closed = step + 1 == lasso.permutations.len() && number == entry;
        if count < next_check && !has_closed {
            continue;
        }
        next_check *= 2;
        let graph = graph_among(model, &mut worker, &mut unfolded)?;
        if let Some((_, lasso)) = plan.find_violation(&graph).map_err(limit)? {
            let violation = task.violation(property);
            let mut trace = Replay::new(model, &unfolded).lasso(&graph, &lasso, &violation)?;
            for letter in &mut trace.letters {
                *letter = symmetry.without_annotation(letter);
            }
            return Ok(trace);
        }
        if has_closed {
            return Err(ReplayFailed("it is unfair, or it satisfies the property").into());
        }
    }
    let message = format!("a property is violated, but only by a loop of over {MAX_STEPS} steps");
    Err(Undecided::Limit(message))
}

/// All the steps between the states. It also fills in their keys.
fn graph_among<M: Model>(
    model: &M,
    worker: &mut M::Worker,
    unfolded: &mut Unfolded,
) -> Result<Graph, ReplayFailed> {
    let Unfolded { states, keys } = unfolded;
    keys.resize(states.len(), Vec::new());
    let mut sink = Among {
        states,
        keys,
        graph: Graph::default(),
        label: LabelId::EMPTY,
        edges: Vec::new(),
    };
    for state in &*states {
        let expanded = model.expand(worker, state, &mut DynSink(&mut sink));
        expanded.map_err(|_| ReplayFailed("a permuted state has an error"))?;
        let label = std::mem::take(&mut sink.label);
        sink.graph.push_state(label, sink.edges.drain(..));
    }
    sink.graph.initial = vec![StateId(0)];
    Ok(sink.graph)
}

struct Among<'a> {
    states: &'a IndexSet<Vec<Word>, FxBuildHasher>,
    keys: &'a mut [Vec<Word>],
    graph: Graph,
    /// Of the state that is being expanded.
    label: LabelId,
    edges: Vec<Edge>,
}

impl Sink for Among<'_> {
    fn label(&mut self, atoms: &AtomSet) {
        self.label = self.graph.state_labels.intern(atoms);
    }

    fn step(&mut self, step: Step<'_>) {
        if let Some(target) = self.states.get_index_of(trimmed(step.target)) {
            let key = step.key.unwrap_or(step.target);
            key.clone_into(&mut self.keys[target]);
            self.edges.push(Edge {
                target: StateId(target as u32),
                label: self.graph.edge_labels.intern(step.atoms),
            });
        }
    }

    fn stutter(&mut self) {
        self.edges.push(Edge {
            target: StateId(self.graph.state_count() as u32),
            label: LabelId::EMPTY,
        });
    }

    fn level(&self) -> u32 {
        self.graph.state_count() as u32 + 1
    }
}
