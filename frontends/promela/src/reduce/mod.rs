//! Decides, before the search, which reductions keep the answer to a question.
//!
//! - Dead variables are cleared. That is a bisimulation, so it suits every question.
//! - A process whose next steps are all safe may move alone: an ample set, as in Holzmann and
//!   Peled, "An Improvement in Formal Verification", FORTE 1994.
//! - Where it has just one such step, that step is merged into the one before, and the state
//!   between them is not stored. This is the first phase of Nalumasu and Gopalakrishnan's
//!   two-phase search (Formal Methods in System Design, 2002).

mod cycles;
mod dead;
mod safe;
mod usage;

pub use self::safe::Safety;
pub use self::usage::Usage;
use crate::program::{LocationId, Program};
use crate::question::{Goal, Question, Reduction};

/// An edge, by its location and its position there.
pub type EdgeId = (LocationId, usize);

pub struct Plan {
    pub usage: Usage,
    /// Every cycle of an automaton has an edge into such a location.
    pub loop_heads: Vec<bool>,
    pub dead: dead::Dead,
    /// For each location.
    pub safety: Vec<Safety>,
    /// If false, safe steps are only merged.
    pub has_ample_sets: bool,
}

impl Plan {
    pub fn new(program: &Program, question: &Question) -> Self {
        let usage = Usage::of(program, question.goal);
        let reduces = question.reduction != Reduction::None;
        let counts_steps = match question.goal {
            Goal::Formula(index) => program.formulas[index].has_next,
            // A claim moves with every step, and nothing says that it ignores repetition.
            Goal::Never(_) => true,
            Goal::Safety | Goal::Accept | Goal::NonProgress => false,
        };
        // Under fairness it matters when a process can move. A local step of one process changes
        // that for another only through a rendezvous or a timeout.
        let is_fair = question.fairness.is_some();
        let disturbs_fairness = is_fair && (program.has_rendezvous() || usage.has_timeout);
        let is_scheduled = usage.observes_schedule || program.uses_priorities;
        let reorders = reduces && !counts_steps && !disturbs_fairness && !is_scheduled;
        let safety = if reorders {
            safe::classify(
                program,
                &usage,
                question.reduction == Reduction::Full && !is_fair,
            )
        } else {
            vec![Safety::Unsafe; program.locations.len()]
        };
        Self {
            loop_heads: cycles::loop_heads(program),
            dead: if reduces {
                dead::find(program, &usage)
            } else {
                dead::Dead::default()
            },
            safety,
            has_ample_sets: reorders && !is_fair,
            usage,
        }
    }
}
