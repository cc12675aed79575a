//! The fast tier: a task that is evaluated often becomes a graph of specialised nodes.
//!
//! Definitions and arguments are expanded in place, bound variables live in registers, equal
//! subexpressions are shared, and one that a loop does not change is evaluated on first use only.
//!
//! Invariant: compiled code has no effect, and evaluates at least what the plain evaluator would.
//! At an error, or anything else that is unusual, it gives up and the plain evaluator starts over.
//! So it need not explain errors, and cannot hide one.

mod facts;
mod frame;
mod graph;
mod inputs;
mod lower;
mod node;
mod run;
mod scope;
mod storage;

pub(super) use self::frame::Frame;
pub(super) use self::graph::Graph;
use self::lower::Lowering;
use self::node::{NodeRef, Operation};
use super::Evaluation;
use crate::code::SharedClosure;
use crate::state::Patch;

/// Compiled code is never freed, so one evaluator makes no more nodes than this.
const MAX_NODES: usize = 100_000;

/// Only the evaluator that compiled it can run it.
#[derive(Clone, Copy)]
pub struct Compiled {
    root: NodeRef,
    owner: u64,
}

impl<'a> Evaluation<'a> {
    /// Code for [`Evaluation::truth`], in the mode of this evaluation.
    pub fn compile_test(&mut self, test: SharedClosure) -> Option<Compiled> {
        self.compile(|lowering| lowering.test(test))
    }

    /// Code for [`Evaluation::enumerate`], which `writes` each step or only says if there is one.
    pub fn compile_steps(&mut self, conjuncts: &[SharedClosure], writes: bool) -> Option<Compiled> {
        let has_variables = self.runtime.program.root_variables > 0;
        has_variables.then(|| self.compile(|lowering| lowering.steps(conjuncts, writes)))?
    }

    fn compile(
        &mut self,
        lower: impl FnOnce(&mut Lowering<'_, 'a>) -> NodeRef,
    ) -> Option<Compiled> {
        if self.graph.len() >= MAX_NODES || self.repeats_steps || self.is_watch_paused() {
            return None;
        }
        let mut graph = std::mem::take(&mut self.graph);
        let root = lower(&mut Lowering::new(self, &mut graph));
        self.graph = graph;
        let owner = self.frame.owner;
        (root.operation != Operation::GiveUp).then_some(Compiled { root, owner })
    }

    /// `None` if it gives up. The plain evaluator then needs an evaluation of its own.
    #[inline]
    pub fn run_compiled(&mut self, code: &Compiled, patches: &mut Vec<Patch>) -> Option<bool> {
        assert_eq!(code.owner, self.frame.owner);
        if self.is_watch_paused() {
            return None;
        }
        self.frame.begin();
        std::mem::swap(&mut self.frame.patches, patches);
        let truth = code.root.truth(self);
        std::mem::swap(&mut self.frame.patches, patches);
        self.has_fresh_variables = truth.is_some();
        truth
    }
}
