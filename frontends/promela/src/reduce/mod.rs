//! Decides, before the search, which reductions keep the answer to a question.
//!
//! - Dead variables are cleared. That is a bisimulation, so it suits every question.
//! - A process whose next steps are all safe may move alone: an ample set, as in Holzmann and
//!   Peled, "An Improvement in Formal Verification", FORTE 1994.
//! - A send or a receive is safe if its end of the channel belongs to one process. That needs no
//!   `xs` or `xr`: the search assumes it, checks it, and starts again if it was wrong.
//! - Where a process has just one safe step, it is merged into the one before, and the state
//!   between them is not stored. This is the first phase of Nalumasu and Gopalakrishnan's
//!   two-phase search (Formal Methods in System Design, 2002).
//! - A finished process is removed before another is started, where no pid can be seen.
//! - A run is cut off once the formula holds whatever follows, where nothing else is checked.

mod cycles;
mod dead;
mod ends;
mod removal;
mod safe;
mod settled;
mod usage;

pub use self::ends::{End, FixedChannels, SharedEnds};
pub use self::safe::Safety;
use self::safe::{Channels, Trust};
pub use self::settled::good_prefixes;
pub use self::usage::Usage;
use crate::program::{Action, Expr, LocationId, ProctypeId, Program};
use crate::question::{Goal, Question, Reduction};

/// An edge, by its location and its position there.
pub type EdgeId = (LocationId, usize);

pub struct Plan {
    pub usage: Usage,
    pub fixed_channels: FixedChannels,
    pub shared_ends: SharedEnds,
    /// Every cycle of an automaton has an edge into such a location.
    pub loop_heads: Vec<bool>,
    pub dead: dead::Dead,
    /// For each location.
    pub safety: Vec<Safety>,
    /// If false, safe steps are only merged.
    pub has_ample_sets: bool,
    /// For each proctype, whether its finished processes are removed before another is started.
    pub is_transient: Vec<bool>,
    /// What the claim tests, if its closure under stuttering is to run in its place.
    pub claim_conditions: Option<Vec<Expr>>,
}

impl Plan {
    /// `shared_ends` are those that earlier searches found.
    pub fn new(program: &Program, question: &Question, mut shared_ends: SharedEnds) -> Self {
        let usage = Usage::of(program, question.goal);
        // A trace does not record what a claim writes, so it could not restore cleared values.
        let reduces = question.reduction != Reduction::None && !usage.claim_changes_state;
        let may_reorder = question.reduction >= Reduction::Local;
        let claim = question
            .goal
            .claim()
            .filter(|_| may_reorder && !usage.claim_changes_state);
        let claim_conditions = claim.and_then(|claim| conditions(program, claim));
        let counts_steps = match question.goal {
            Goal::Formula(index) => program.formulas[index].has_next,
            Goal::Never(_) => claim_conditions.is_none(),
            Goal::Safety | Goal::Accept | Goal::NonProgress => false,
        };
        // Under fairness it matters when a process can move. A local step of one process changes
        // that for another only through a rendezvous or a timeout.
        let is_fair = question.fairness.is_some();
        let disturbs_fairness = is_fair && (program.has_rendezvous() || usage.has_timeout);
        let is_scheduled = usage.observes_schedule || program.uses_priorities;
        let reorders = may_reorder && !counts_steps && !disturbs_fairness && !is_scheduled;
        let fixed_channels = FixedChannels::new(program, &usage);
        shared_ends.extend(fixed_channels.shared_ends(program, &usage));
        let safety = if reorders {
            let channels = Channels {
                trust: trust(program, question),
                fixed: &fixed_channels,
                shared: &shared_ends,
            };
            safe::classify(program, &usage, channels)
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
            claim_conditions,
            has_ample_sets: reorders && !is_fair,
            is_transient: match reorders && !is_fair {
                true => removal::transient_proctypes(program, question.goal, &usage),
                false => vec![false; program.proctypes.len()],
            },
            usage,
            fixed_channels,
            shared_ends,
        }
    }
}

fn trust(program: &Program, question: &Question) -> Trust {
    // A send changes whether its receiver can move, and a trace assertion sees it.
    let is_seen = question.fairness.is_some() || program.trace_assertion().is_some();
    let has_buffers = program.channel_types.iter().any(|it| it.capacity > 0);
    match question.reduction {
        _ if is_seen || !has_buffers => Trust::None,
        Reduction::Full => Trust::All,
        Reduction::Declared => Trust::Declared,
        _ => Trust::None,
    }
}

/// The distinct conditions that decide a claim's moves, if they fit one word.
fn conditions(program: &Program, claim: ProctypeId) -> Option<Vec<Expr>> {
    let mut conditions = Vec::new();
    for statement in program
        .statements
        .iter()
        .filter(|statement| statement.proctype == claim)
    {
        let tested = match &statement.action {
            Action::Condition(Expr::Constant(_)) => &[],
            Action::Condition(value) | Action::Assert(value) | Action::Assign(_, value) => {
                std::slice::from_ref(value)
            }
            // Their errors count too.
            Action::Print(_, values) => values.as_slice(),
            _ => &[],
        };
        for condition in tested {
            if !conditions.contains(condition) {
                conditions.push(condition.clone());
            }
        }
        if conditions.len() > u64::BITS as usize {
            return None;
        }
    }
    Some(conditions)
}
