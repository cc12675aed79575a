//! A program compiled for one question.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use lasso_diagnostics::Span;

use super::builder::Builder;
use super::channels::{ChannelIndex, Port};
use super::layout::Layout;
use super::monitor::Monitor;
use super::operations::{Clearing, Creation, Effect, Operation, Setup};
use super::ownership::{Ownership, Touch};
use super::sieve::{Options, Sieve};
use super::values::{Compiler, Value};
use crate::program::{Continuation, LocationId, Marks, ProctypeId, Program, Role, StatementId};
use crate::question::{Goal, Question};
use crate::reduce::{End, Plan, Safety, SharedEnds};

pub struct Code {
    pub question: Question,
    pub layout: Layout,
    /// For each location.
    pub nodes: Vec<Node>,
    pub transitions: Vec<Transition>,
    /// For each statement.
    pub operations: Vec<Operation>,
    /// For each proctype.
    pub creations: Vec<Creation>,
    pub globals: Box<[Setup]>,
    pub atoms: Box<[Value]>,
    /// What the claim tests, if its closure under stuttering runs in its place.
    pub claim_conditions: Option<Box<[Value]>>,
    pub claim_changes_state: bool,
    pub monitor: Option<Monitor>,
    /// Present if some sends or receives may go first.
    pub ownership: Option<Box<Ownership>>,
    pub has_clearings: bool,
    pub has_priorities: bool,
    pub has_timeout: bool,
    pub has_ample_sets: bool,
    pub has_safe_steps: bool,
    pub max_processes: u32,
}

pub struct Node {
    pub transitions: Range<usize>,
    /// A transition is blocked unless every sieve passes it.
    pub first_sieve: Sieve,
    pub other_sieves: Box<[Sieve]>,
    /// The transitions that need no other test.
    pub settled: Options,
    /// If it is `Safety::Exclusive`, the ends that it uses.
    pub channel_ends: Box<[(End, Port)]>,
    /// The receives that might meet a rendezvous: their transitions, and their fixed channels.
    pub receives: Box<[(usize, Option<ChannelIndex>)]>,
    /// Has the `channel_bit` of every channel that they might use.
    pub listens: u64,
    pub proctype: ProctypeId,
    pub safety: Safety,
    pub marks: Marks,
    pub is_final: bool,
    pub has_provided: bool,
    pub number: u32,
    pub span: Span,
}

/// An edge, together with the statements that are sure to follow it at once.
pub struct Transition {
    /// What the sieves of its location leave to be tested.
    pub guard: Guard,
    /// Indices of transitions.
    pub yields_to: Box<[usize]>,
    /// The first is the one that can block.
    pub statements: Box<[StatementId]>,
    /// What the statements do, for a run that nobody records.
    pub effects: Box<[Effect]>,
    pub clearings: Box<[Clearing]>,
    pub target: LocationId,
    pub then: Continuation,
    /// Whether it enters or passes the head of a loop.
    pub is_lap: bool,
    /// Whether it enters or passes an `accept` label that the question is about.
    pub enters_accept: bool,
    /// Whether the step ends with it, so that nothing goes on and nothing can be merged.
    pub is_last: bool,
    pub is_taken: AtomicBool,
}

pub enum Guard {
    Open,
    Test(Value),
    Else,
    Channel(Touch),
    /// A finished process is removed once it is the youngest.
    Removal,
}

#[inline]
pub fn channel_bit(channel: ChannelIndex) -> u64 {
    1 << (channel % 64)
}

impl Node {
    pub fn may_end(&self) -> bool {
        self.is_final || self.marks.end
    }
}

impl Transition {
    #[inline]
    pub fn mark_taken(&self) {
        // Writing only once keeps the line in every core's cache.
        if !self.is_taken() {
            self.is_taken.store(true, Ordering::Relaxed);
        }
    }

    pub fn is_taken(&self) -> bool {
        self.is_taken.load(Ordering::Relaxed)
    }
}

impl Code {
    pub fn new(program: &Program, question: Question, shared_ends: SharedEnds) -> Self {
        let plan = Plan::new(program, &question, shared_ends);
        let layout = Layout::new(
            program,
            question.goal.claim().is_some(),
            plan.usage.has_last,
        );
        let compiler = Compiler {
            program,
            layout: &layout,
            fixed_channels: &plan.fixed_channels,
            counts_claim: program.counts_claim && question.goal.has_claim_in_spin(),
        };
        let operations = program.statements.iter().map(|statement| {
            let is_in_claim = program.proctypes[statement.proctype].role == Role::Never;
            compiler.operation(statement, question.checks_assertions || is_in_claim)
        });
        let operations: Vec<Operation> = operations.collect();
        let relies_on_channels = plan.safety.contains(&Safety::Exclusive);
        let mut builder = Builder {
            compiler,
            plan: &plan,
            operations: &operations,
            relies_on_channels,
            counts_accept: matches!(question.goal, Goal::Accept | Goal::Never(_)),
            transitions: Vec::new(),
        };
        let ids = (0..program.locations.len() as u32).map(LocationId);
        let nodes = ids.map(|id| builder.node(id)).collect();
        Self {
            question,
            nodes,
            creations: program
                .proctype_ids()
                .map(|id| builder.creation(id))
                .collect(),
            transitions: builder.transitions,
            operations,
            globals: compiler.setup(&program.initializers),
            atoms: compiler.values(&question.goal.atoms(program)),
            claim_conditions: plan
                .claim_conditions
                .as_deref()
                .map(|conditions| compiler.values(conditions)),
            claim_changes_state: plan.usage.claim_changes_state,
            monitor: program
                .trace_assertion()
                .map(|id| Monitor::new(compiler, id)),
            ownership: relies_on_channels.then(|| Box::new(Ownership::new(&plan.shared_ends))),
            has_clearings: !(plan.dead.after_edge.is_empty() && plan.dead.at_creation.is_empty()),
            has_priorities: program.uses_priorities,
            has_timeout: plan.usage.has_timeout,
            has_ample_sets: plan.has_ample_sets,
            has_safe_steps: plan.safety.iter().any(|&safety| safety != Safety::Unsafe),
            max_processes: plan.usage.max_processes,
            layout,
        }
    }
}
