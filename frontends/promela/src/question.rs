//! What one search of a model is to decide.

use crate::arithmetic::Unary;
use crate::program::{Builtin, Expr, Marks, ProctypeId, Program};
use crate::syntax::ast::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Question {
    pub goal: Goal,
    pub checks_assertions: bool,
    pub checks_end_states: bool,
    pub fairness: Option<Fairness>,
    pub reduction: Reduction,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// No temporal property.
    Safety,
    /// The `ltl` block with this index holds.
    Formula(usize),
    /// This never claim matches no run.
    Never(ProctypeId),
    /// No run passes an `accept` label for ever.
    Accept,
    /// Every endless run passes a `progress` label for ever.
    NonProgress,
}

/// Applies to each process as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fairness {
    Weak,
    Strong,
}

/// The most that may be done. Whatever would be unsound for the question is left out anyway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reduction {
    None,
    /// Dead variables are cleared.
    Variables,
    /// Local steps go first too, and runs that cannot matter are left out.
    Local,
    /// Steps on a channel that `xr` or `xs` names go first too.
    Declared,
    /// So do those on any channel that proves to have one sender, or one receiver.
    Full,
}

impl Goal {
    pub(crate) fn claim(self) -> Option<ProctypeId> {
        match self {
            Self::Never(claim) => Some(claim),
            _ => None,
        }
    }

    /// Whether Spin decides it with a claim, which it runs as one more process.
    pub(crate) fn has_claim_in_spin(self) -> bool {
        !matches!(self, Self::Safety | Self::Accept)
    }

    /// The conditions that the goal's formula is over.
    pub(crate) fn atoms(self, program: &Program) -> Vec<Expr> {
        match self {
            Self::Safety => Vec::new(),
            Self::Formula(index) => program.formulas[index].atoms.clone(),
            // Two more atoms are true only of steps.
            Self::Accept | Self::Never(_) => vec![
                Expr::Builtin(Builtin::Accepting),
                Expr::Constant(0),
                Expr::Constant(0),
            ],
            Self::NonProgress => {
                vec![Expr::Unary(
                    Unary::Not,
                    Box::new(Expr::Builtin(Builtin::NoProgress)),
                )]
            }
        }
    }
}

impl Program {
    /// Each `ltl` block, with its name.
    pub fn formula_goals(&self) -> impl Iterator<Item = (&str, Goal)> {
        let formulas = self.formulas.iter().enumerate();
        formulas.map(|(index, formula)| (formula.name.as_str(), Goal::Formula(index)))
    }

    /// Each never claim, with its name.
    pub fn claim_goals(&self) -> impl Iterator<Item = (&str, Goal)> {
        let claims = self
            .proctype_ids()
            .filter(|&id| self.proctypes[id].role == Role::Never);
        claims.map(|id| (self.proctypes[id].name.as_str(), Goal::Never(id)))
    }

    /// The goals that the `accept` and `progress` labels outside claims ask for.
    pub fn label_goals(&self) -> impl Iterator<Item = Goal> {
        let mut marks = Marks::default();
        for location in &self.locations {
            if self.proctypes[location.proctype].role != Role::Never {
                marks |= location.marks;
            }
        }
        let accept = marks.accept.then_some(Goal::Accept);
        accept
            .into_iter()
            .chain(marks.progress.then_some(Goal::NonProgress))
    }
}
