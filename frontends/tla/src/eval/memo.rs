//! Remembers values within one evaluation, for as long as the variables that they read stay.

use super::evaluator::Dependence;
use super::{Eval, Evaluator};
use crate::value::Value;

#[derive(Clone, Copy)]
pub(super) struct Memo {
    pub value: Value,
    pub stamp: usize,
    /// How much of the recorded path it depended on.
    pub depth: u32,
}

impl Memo {
    pub const EMPTY: Memo = Memo {
        value: Value::NONE,
        stamp: 0,
        depth: 0,
    };
}

impl Evaluator {
    #[inline]
    pub(super) fn depend_on(&mut self, dependence: Dependence) {
        self.dependence = self.dependence.max(dependence);
    }

    /// The memo's value if it is still valid. The caller then depends on what the memo did.
    #[inline]
    pub(super) fn recall(&mut self, memo: Memo) -> Option<Value> {
        if memo.stamp == self.stamps.current && !self.primed {
            self.depend_on(Dependence::Current);
        } else if memo.stamp == self.stamps.next + usize::from(self.primed) {
            self.depend_on(Dependence::Next);
        } else if memo.stamp != self.stamps.evaluation {
            return None;
        }
        self.state.depth = self.state.depth.max(memo.depth);
        Some(memo.value)
    }

    #[inline]
    pub(super) fn memoise(&mut self, work: impl FnOnce(&mut Self) -> Eval<Value>) -> Eval<Memo> {
        let outer_dependence = std::mem::take(&mut self.dependence);
        let outer_depth = std::mem::take(&mut self.state.depth);
        let value = work(self)?;
        let stamp = match self.dependence {
            Dependence::Nothing => self.stamps.evaluation,
            Dependence::Current => self.stamps.current,
            Dependence::Next => self.stamps.next + usize::from(self.primed),
        };
        let memo = Memo {
            value,
            stamp,
            depth: self.state.depth,
        };
        self.depend_on(outer_dependence);
        self.state.depth = self.state.depth.max(outer_depth);
        Ok(memo)
    }

    pub(super) fn is_constant(&self, memo: Memo) -> bool {
        memo.stamp == self.stamps.evaluation && memo.depth == 0
    }

    /// Remembers a result under an object and an argument, both of which it keeps alive.
    pub fn memoise_for(
        &mut self,
        key: (Value, Value),
        work: impl FnOnce(&mut Self) -> Eval<Value>,
    ) -> Eval<Value> {
        if let Some(value) = self
            .object_memos
            .get(&key)
            .copied()
            .and_then(|memo| self.recall(memo))
        {
            return Ok(value);
        }
        let memo = self.memoise(work)?;
        self.object_memos.insert(key, memo);
        self.arena.pin();
        Ok(memo.value)
    }
}
