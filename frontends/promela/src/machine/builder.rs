//! Compiles locations to nodes and edges to transitions, fusing what nothing can part.

use std::sync::atomic::AtomicBool;

use lasso_engine::ltl::GoodPrefixes;

use super::Code;
use super::channels::{ChannelIndex, Port};
use super::guard_table::{OVERFLOW, TableBuilder};
use super::layout::Layout;
use super::monitor::Monitor;
use super::nodes::{Guard, Node, Transition, channel_bit};
use super::operations::{Clearing, Creation, Effect, Operation};
use super::ownership::{Ownership, Touch};
use super::value::Compiler;
use crate::program::{
    Action, Continuation, Edge, Expr, LocationId, ProctypeId, Program, StatementId,
};
use crate::question::{Goal, Question};
use crate::reduce::{EdgeId, End, Plan, Safety, SharedEnds};
use crate::syntax::ast::Role;
use crate::visit::Use;

/// Each location of a straight line gets its own copy of the line's rest, so this bounds the code.
const MAX_FUSED: usize = 64;

impl Code {
    pub fn new(
        program: &Program,
        question: Question,
        shared_ends: SharedEnds,
        good_prefixes: Option<GoodPrefixes>,
    ) -> Self {
        let plan = Plan::new(program, &question, shared_ends);
        let layout = Layout::new(
            program,
            question.goal.claim().is_some() || good_prefixes.is_some(),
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
            good_prefixes,
            has_transient_processes: plan.is_transient.contains(&true),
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

struct Builder<'a> {
    compiler: Compiler<'a>,
    plan: &'a Plan,
    operations: &'a [Operation],
    relies_on_channels: bool,
    counts_accept: bool,
    transitions: Vec<Transition>,
}

impl<'a> Builder<'a> {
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
        let mut tables = TableBuilder::new(self.compiler);
        for position in 0..location.edges.len() {
            let transition = self.transition((id, position), first, &mut tables);
            self.transitions.push(transition);
        }
        if location.is_final && proctype.role == Role::Process {
            self.transitions.push(removal());
        }
        let receives = self.rendezvous_receives(id, first);
        // A sender finds these; alone they never move.
        for &(index, _) in receives.iter().filter(|(_, fixed)| fixed.is_some()) {
            tables.exclude(index - first);
        }
        let transitions = &self.transitions[first..];
        let (first_table, other_tables) = tables.finish(transitions.len());
        let is_settled =
            |it: &Transition| matches!(it.guard, Guard::Open) && it.yields_to.is_empty();
        let settled = (0..OVERFLOW)
            .zip(transitions)
            .filter(|(_, it)| is_settled(it));
        Node {
            transitions: first..self.transitions.len(),
            first_table,
            other_tables,
            settled: settled.map(|(position, _)| 1 << position).sum(),
            channel_ends: self.channel_ends(id),
            proctype: location.proctype,
            safety: self.plan.safety[id.index()],
            marks: location.marks,
            is_final: location.is_final,
            is_removed_first: location.is_final
                && self.plan.is_transient[location.proctype.index()],
            has_provided: proctype.provided.is_some(),
            listens: receives.iter().fold(0, |bits, (_, fixed)| {
                bits | fixed.map_or(u64::MAX, channel_bit)
            }),
            receives,
            number: location.number,
            span: location.span,
        }
    }

    fn rendezvous_receives(
        &self,
        id: LocationId,
        first: usize,
    ) -> Box<[(usize, Option<ChannelIndex>)]> {
        let (program, channels) = (self.compiler.program, self.compiler.fixed_channels);
        let receives = (first..)
            .zip(&program.locations[id].edges)
            .filter_map(|(index, edge)| {
                let Action::Receive { pattern, .. } = program.action(edge) else {
                    return None;
                };
                let fixed = channels.index(program, &pattern.channel);
                fixed
                    .is_none_or(|it| channels.is_rendezvous(it))
                    .then_some((index, fixed))
            });
        receives.collect()
    }

    fn channel_ends(&self, id: LocationId) -> Box<[(End, Port)]> {
        let program = self.compiler.program;
        let is_exclusive = self.plan.safety[id.index()] == Safety::Exclusive;
        let mut ends = Vec::new();
        for edge in program.locations[id].edges.iter().filter(|_| is_exclusive) {
            let end = program.action(edge).channel_end();
            ends.extend(end.filter(|end| !ends.contains(end)));
        }
        let compile = |(end, channel)| (end, self.compiler.port(channel));
        ends.into_iter().map(compile).collect()
    }

    fn touch(&self, id: EdgeId) -> Touch {
        let program = self.compiler.program;
        let (location, edge) = (&program.locations[id.0], self.edge(id));
        Touch {
            may_go_first: self.plan.safety[id.0.index()] == Safety::Exclusive,
            is_transient: self.plan.is_transient[location.proctype.index()],
            is_declared: program.declares_end(location, edge),
            watches_other_end: program.watches_other_end(location, edge),
        }
    }

    fn edge(&self, (location, position): EdgeId) -> &'a Edge {
        &self.compiler.program.locations[location].edges[position]
    }

    /// `first` is the index of the location's first transition.
    fn transition(&self, id: EdgeId, first: usize, tables: &mut TableBuilder<'a>) -> Transition {
        let line: Vec<EdgeId> = std::iter::successors(Some(id), |&it| self.fused_after(it))
            .take(MAX_FUSED)
            .collect();
        let (edge, last) = (self.edge(id), self.edge(line[line.len() - 1]));
        let guard = match self.compiler.program.action(edge) {
            Action::Condition(test) => tables.tabulate(id.1, test).map_or(Guard::Open, Guard::Test),
            Action::Else => Guard::Else,
            Action::Send { .. } | Action::Receive { .. } => Guard::Channel(self.touch(id)),
            _ => Guard::Open,
        };
        let statements = line.iter().map(|&id| self.edge(id).statement);
        let effect = |id: StatementId| Effect::new(id, &self.operations[id.index()]);
        let wakes_others = |&id: &EdgeId| {
            let action = self.compiler.program.action(self.edge(id));
            action.channel().is_some() || matches!(action, Action::Run { .. })
        };
        let may_merge = self.plan.safety[last.target.index()] != Safety::Unsafe
            || (self.relies_on_channels && line.iter().any(wakes_others));
        let enters_accept = |&id: &EdgeId| {
            let target = &self.compiler.program.locations[self.edge(id).target];
            self.counts_accept && target.marks.accept
        };
        let passes_accept = line[..line.len() - 1].iter().any(enters_accept);
        Transition {
            guard,
            yields_to: edge
                .yields_to
                .iter()
                .map(|&position| first + position as usize)
                .collect(),
            effects: statements.clone().filter_map(effect).collect(),
            statements: statements.collect(),
            clearings: self.clearings(&line),
            target: last.target,
            then: last.then,
            is_lap: line
                .iter()
                .any(|&id| self.plan.loop_heads[self.edge(id).target.index()]),
            enters_accept: line.iter().any(enters_accept),
            is_last: last.then == Continuation::Free && !may_merge && !passes_accept,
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
        effects: Box::default(),
        guard: Guard::Removal,
        yields_to: Box::default(),
        statements: Box::default(),
        clearings: Box::default(),
        target: LocationId(0),
        then: Continuation::Free,
        is_lap: false,
        enters_accept: false,
        is_last: true,
        is_taken: AtomicBool::new(false),
    }
}
