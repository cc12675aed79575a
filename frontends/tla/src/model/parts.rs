//! What a search needs of a model to steer by its values, and to probe it unnoticed.

use lasso_engine::base::words::Word;
use lasso_engine::model::ActionId;

use super::worker::Role;
use super::{Action, Model, Pass, Worker};
use crate::code::Effect;
use crate::state::{Form, Slot};
use crate::value::scramble;

impl Pass<'_> {
    /// `None` if more evaluations would show: in output, in counts, or through `TLCGet("level")`.
    pub(super) fn quiet_worker(&self) -> Option<Worker> {
        let model = self.model;
        let is_pure = model.checks.effect == Effect::None && model.checks.possible.is_empty();
        is_pure.then(|| Worker::new(*self, &model.split, Role::Probe))
    }

    /// A hash of each slot's bits. Bits never move, so it stays the same as the packing grows.
    pub(super) fn list_parts(&self, worker: &mut Worker, state: &[Word], parts: &mut Vec<u64>) {
        let reader = worker.checker.evaluator.reader_mut();
        reader.catch_up();
        for slot in 0..self.model.layout.shape.len() as Slot {
            // The entries of a function are parts of their own.
            if let Form::Entries { .. } = reader.form(slot) {
                parts.push(reader.packing.code(slot, state).into());
                continue;
            }
            let bits = reader.packing.slot(slot).mask.iter().zip(state);
            let bits = bits.map(|(mask, word)| mask & word);
            parts.push(bits.rfold(0, |hash, word| scramble(scramble(hash) ^ word)));
        }
    }
}

impl Model {
    /// The actions by which a search names its steps. It must be called before any is replayed.
    pub fn search_actions(&self) -> Vec<(ActionId, Action)> {
        let named = |id| Some((id, self.action(id)?));
        (1..).map(ActionId).map_while(named).collect()
    }
}
