//! A program compiled for one question.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use lasso_diagnostics::Span;

use super::channels::EndUsers;
use super::filter::Filter;
use super::layout::Layout;
use super::monitor::Monitor;
use super::operations::{Clearing, Creation, Operation, Setup};
use super::values::{Compiler, Value};
use crate::program::{
    Action, Continuation, Edge, Expr, LocationId, Marks, ProctypeId, Program, Role, StatementId,
};
use crate::question::{Goal, Question};
use crate::reduce::{EdgeId, Plan, Safety};
use crate::visit::Use;

/// Each location of a straight line gets its own copy of the line's rest, so this bounds the code.
const MAX_FUSED: usize = 64;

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
    /// Who sends and who receives, if the search relies on `xs` or `xr`.
    pub channel_users: Option<Box<[EndUsers; 2]>>,
    pub has_priorities: bool,
    pub has_timeout: bool,
    pub has_ample_sets: bool,
    pub has_safe_steps: bool,
    pub max_processes: u32,
}

pub struct Node {
    pub transitions: Range<usize>,
    pub proctype: ProctypeId,
    pub safety: Safety,
    pub marks: Marks,
    pub is_final: bool,
    pub has_provided: bool,
    pub receives: bool,
    pub number: u32,
    pub span: Span,
}

/// An edge, together with the statements that are sure to follow it at once.
pub struct Transition {
    /// The transition is blocked unless all of these pass, whatever its guard says.
    pub filters: Box<[Filter]>,
    pub guard: Guard,
    /// Indices of transitions.
    pub yields_to: Box<[usize]>,
    /// The first is the one that can block.
    pub statements: Box<[StatementId]>,
    pub clearings: Box<[Clearing]>,
    pub target: LocationId,
    pub then: Continuation,
    /// Whether it enters or passes the head of a loop.
    pub is_lap: bool,
    is_taken: AtomicBool,
}

pub enum Guard {
    Open,
    Test(Value),
    Else,
    Channel,
    /// A finished process is removed once it is the youngest.
    Removal,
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
    pub fn new(program: &Program, question: Question) -> Self {
        let plan = Plan::new(program, &question);
        let layout = Layout::new(
            program,
            question.goal.claim().is_some(),
            plan.usage.has_last,
        );
        let has_claim = !matches!(question.goal, Goal::Safety | Goal::Accept);
        let compiler = Compiler {
            program,
            layout: &layout,
            has_claim,
        };
        let mut builder = Builder {
            compiler,
            plan: &plan,
            transitions: Vec::new(),
        };
        let ids = (0..program.locations.len() as u32).map(LocationId);
        let nodes = ids.map(|id| builder.node(id)).collect();
        let operations = program.statements.iter().map(|statement| {
            let is_in_claim = program.proctypes[statement.proctype].role == Role::Never;
            compiler.operation(statement, question.checks_assertions || is_in_claim)
        });
        let relies_on_channels = plan.safety.contains(&Safety::Exclusive);
        Self {
            question,
            nodes,
            operations: operations.collect(),
            creations: program
                .proctype_ids()
                .map(|id| builder.creation(id))
                .collect(),
            transitions: builder.transitions,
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
            channel_users: relies_on_channels.then(|| Box::new([EndUsers::new(), EndUsers::new()])),
            has_priorities: program.uses_priorities,
            has_timeout: plan.usage.has_timeout,
            has_ample_sets: plan.has_ample_sets,
            has_safe_steps: plan.safety.iter().any(|&safety| safety != Safety::Unsafe),
            max_processes: plan.usage.max_processes,
            layout,
        }
    }
}

struct Builder<'a> {
    compiler: Compiler<'a>,
    plan: &'a Plan,
    transitions: Vec<Transition>,
}

impl Builder<'_> {
    fn creation(&self, id: ProctypeId) -> Creation {
        let compiler = self.compiler;
        let proctype = &compiler.program.proctypes[id];
        let dead = self.plan.dead.at_creation.get(&id).into_iter().flatten();
        Creation {
            start: proctype.start,
            parameters: proctype
                .parameters
                .iter()
                .map(|place| compiler.address(place))
                .collect(),
            setup: compiler.setup(&proctype.initializers),
            dead: dead.map(|&variable| compiler.clearing(variable)).collect(),
            provided: proctype
                .provided
                .as_ref()
                .map(|condition| compiler.value(condition)),
        }
    }

    fn node(&mut self, id: LocationId) -> Node {
        let program = self.compiler.program;
        let location = &program.locations[id];
        let proctype = &program.proctypes[location.proctype];
        let first = self.transitions.len();
        for position in 0..location.edges.len() {
            self.transitions
                .push(self.transition((id, position), first));
        }
        if location.is_final && proctype.role == Role::Process {
            self.transitions.push(removal());
        }
        Node {
            transitions: first..self.transitions.len(),
            proctype: location.proctype,
            safety: self.plan.safety[id.index()],
            marks: location.marks,
            is_final: location.is_final,
            has_provided: proctype.provided.is_some(),
            receives: location
                .edges
                .iter()
                .any(|edge| matches!(program.action(edge), Action::Receive { .. })),
            number: location.number,
            span: location.span,
        }
    }

    fn edge(&self, (location, position): EdgeId) -> &Edge {
        &self.compiler.program.locations[location].edges[position]
    }

    /// `first` is the index of the location's first transition.
    fn transition(&self, id: EdgeId, first: usize) -> Transition {
        let line: Vec<EdgeId> = std::iter::successors(Some(id), |&it| self.fused_after(it))
            .take(MAX_FUSED)
            .collect();
        let (edge, last) = (self.edge(id), self.edge(line[line.len() - 1]));
        let (filters, guard) = match self.compiler.program.action(edge) {
            Action::Condition(condition) => {
                let (filters, rest) = self.compiler.filters(condition);
                (filters, rest.map_or(Guard::Open, Guard::Test))
            }
            Action::Else => (Vec::new(), Guard::Else),
            Action::Send { .. } | Action::Receive { .. } => (Vec::new(), Guard::Channel),
            _ => (Vec::new(), Guard::Open),
        };
        Transition {
            filters: filters.into(),
            guard,
            yields_to: edge
                .yields_to
                .iter()
                .map(|&position| first + position as usize)
                .collect(),
            statements: line.iter().map(|&id| self.edge(id).statement).collect(),
            clearings: self.clearings(&line),
            target: last.target,
            then: last.then,
            is_lap: line
                .iter()
                .any(|&id| self.plan.loop_heads[self.edge(id).target.index()]),
            is_taken: AtomicBool::new(false),
        }
    }

    /// The edge that always follows this one within the same step.
    fn fused_after(&self, id: EdgeId) -> Option<EdgeId> {
        let program = self.compiler.program;
        let (edge, usage) = (self.edge(id), &self.plan.usage);
        let target = &program.locations[edge.target];
        let [next] = target.edges.as_slice() else {
            return None;
        };
        let cannot_block = match program.action(next) {
            Action::Condition(condition) => matches!(condition, Expr::Constant(..=-1 | 1..)),
            action => action.channel().is_none(),
        };
        let is_uninterrupted = match edge.then {
            Continuation::Free => false,
            Continuation::DStep => true,
            Continuation::Atomic => {
                let is_supervised = program.uses_priorities
                    || program.proctypes[target.proctype].provided.is_some();
                let is_observed = usage.observes_schedule || usage.has_timeout;
                !(is_supervised || is_observed || usage.is_seen(id.0) || usage.is_seen(edge.target))
            }
        };
        // A send may be half of a rendezvous, which ends the sender's turn.
        let is_send = matches!(program.action(edge), Action::Send { .. });
        (cannot_block && is_uninterrupted && !is_send).then_some((edge.target, 0))
    }

    /// The variables that are dead after the line, among those that die along it.
    fn clearings(&self, line: &[EdgeId]) -> Box<[Clearing]> {
        let mut dead = Vec::new();
        for id in line {
            self.compiler
                .program
                .action(self.edge(*id))
                .visit(&mut |used| {
                    if let Use::Write { variable, .. } = used {
                        dead.retain(|&it| it != variable);
                    }
                });
            dead.extend(self.plan.dead.after_edge.get(id).into_iter().flatten());
        }
        dead.sort_unstable();
        dead.dedup();
        dead.into_iter()
            .map(|variable| self.compiler.clearing(variable))
            .collect()
    }
}

fn removal() -> Transition {
    Transition {
        filters: Box::default(),
        guard: Guard::Removal,
        yields_to: Box::default(),
        statements: Box::default(),
        clearings: Box::default(),
        target: LocationId(0),
        then: Continuation::Free,
        is_lap: false,
        is_taken: AtomicBool::new(false),
    }
}
