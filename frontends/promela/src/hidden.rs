//! Finds the `hidden` variables whose value is carried from one step to another.
//!
//! States that differ only in a hidden variable count as one. That is sound for scratch space
//! within a step, and for statistics that are only printed. For any other use it loses runs.

use lasso_diagnostics::{Problem, Span};
use rustc_hash::FxHashSet;

use crate::arithmetic::Binary;
use crate::program::{Action, Continuation, Edge, Expr, LocationId, Place, Program, VariableId};
use crate::visit::Use;

/// Makes them ordinary variables.
pub fn store_live(program: &mut Program) {
    for (variable, _) in live(program) {
        program.variables[variable].is_hidden = false;
        program.stores_hidden = true;
    }
}

/// For a search that leaves them out all the same.
pub fn warnings(program: &Program) -> Vec<Problem> {
    let warning = |(variable, span): (VariableId, Span)| {
        let name = &program.variables[variable].path[0].0;
        let message = format!("the search may miss runs, since `{name}` is hidden");
        Problem::new("lasso::promela::hidden", message)
            .at(span, "this may read a value from an earlier step")
            .help("without `--trust-hidden` and `--no-reduce`, it is part of the state")
    };
    live(program).into_iter().map(warning).collect()
}

/// Each with a place that reads it.
fn live(program: &Program) -> Vec<(VariableId, Span)> {
    let ids = (0..).map(VariableId).zip(&program.variables);
    let hidden = Vec::from_iter(ids.filter(|(_, it)| it.is_hidden).map(|(id, _)| id));
    if hidden.is_empty() {
        return Vec::new();
    }
    let outside = reads_outside_statements(program);
    let idle = idle_variables(program, &hidden, &outside);
    let graph = Graph::of(program);
    let find = |&variable: &VariableId| {
        let outside = outside.iter().find(|(read, _)| *read == variable).copied();
        outside.or_else(|| Some((variable, graph.early_read(variable, &idle)?)))
    };
    hidden.iter().filter_map(find).collect()
}

/// By formulas, `provided` clauses and the initial values of locals.
fn reads_outside_statements(program: &Program) -> Vec<(VariableId, Span)> {
    let mut reads = Vec::new();
    let mut note = |used: Use| {
        if let Use::Expr(Expr::Load(place) | Expr::Probe(_, place)) = used {
            reads.push((place.variable, place.site.0));
        } else if let Use::Expr(Expr::Poll(pattern)) = used {
            reads.push((pattern.channel.variable, pattern.channel.site.0));
        }
    };
    for atom in program.formulas.iter().flat_map(|formula| &formula.atoms) {
        atom.visit(&mut note);
    }
    for proctype in &program.proctypes {
        proctype.visit(&mut note);
    }
    reads
}

/// The hidden variables whose values only ever reach a `printf`, or each other.
fn idle_variables(
    program: &Program,
    hidden: &[VariableId],
    outside: &[(VariableId, Span)],
) -> FxHashSet<VariableId> {
    let mut idle = FxHashSet::from_iter(hidden.iter().copied());
    for (variable, _) in outside {
        idle.remove(variable);
    }
    loop {
        let count = idle.len();
        for statement in &program.statements {
            for variable in relevant_reads(&statement.action, &idle) {
                idle.remove(&variable);
            }
        }
        if idle.len() == count {
            return idle;
        }
    }
}

/// What the action reads, but for values that it only prints or stores in an idle variable.
fn relevant_reads(action: &Action, idle: &FxHashSet<VariableId>) -> Vec<VariableId> {
    let mut reads = Vec::new();
    let mut note = |used: Use| {
        if let Use::Read(variable) = used {
            reads.push(variable);
        }
    };
    // An index or a divisor can still make it fail.
    let mut risky: Vec<&Expr> = match action {
        Action::Print(..) => Vec::new(),
        Action::Assign(Some(target), _) if idle.contains(&target.variable) => {
            target.indices.iter().collect()
        }
        _ => {
            action.visit(&mut note);
            return reads;
        }
    };
    action.visit(&mut |used| match used {
        Use::Expr(Expr::Load(Place { indices, .. })) => risky.extend(indices),
        Use::Expr(Expr::Binary(Binary::Divide | Binary::Remainder, operands, _)) => {
            risky.push(&operands[1]);
        }
        _ => {}
    });
    risky.into_iter().for_each(|expr| expr.visit(&mut note));
    reads
}

struct Graph<'a> {
    program: &'a Program,
    /// For each location, the edges into it, with their sources.
    incoming: Vec<Vec<(LocationId, &'a Edge)>>,
}

impl<'a> Graph<'a> {
    fn of(program: &'a Program) -> Self {
        let mut incoming = vec![Vec::new(); program.locations.len()];
        for (source, location) in (0..).map(LocationId).zip(&program.locations) {
            for edge in &location.edges {
                incoming[edge.target.index()].push((source, edge));
            }
        }
        Self { program, incoming }
    }

    /// A read that may come before the step has set the whole variable.
    fn early_read(&self, variable: VariableId, idle: &FxHashSet<VariableId>) -> Option<Span> {
        let program = self.program;
        let mut pending = Vec::new();
        for &(source, edge) in self.incoming.iter().flatten() {
            if relevant_reads(program.action(edge), idle).contains(&variable) {
                pending.push((source, program.statements[edge.statement].span));
            }
        }
        let mut seen = FxHashSet::default();
        while let Some((location, read)) = pending.pop() {
            if !seen.insert(location) {
                continue;
            }
            if self.may_begin_step(location) {
                return Some(read);
            }
            let edges = self.incoming[location.index()].iter();
            let edges = edges.filter(|(_, edge)| !overwrites(program.action(edge), variable));
            pending.extend(edges.map(|&(source, _)| (source, read)));
        }
        None
    }

    fn may_begin_step(&self, id: LocationId) -> bool {
        let program = self.program;
        let location = &program.locations[id];
        let proctype = &program.proctypes[location.proctype];
        let is_open = |edge: &Edge| match program.action(edge) {
            Action::Condition(test) => matches!(test, Expr::Constant(..=-1 | 1..)),
            action => action.channel().is_none(),
        };
        let may_block = program.uses_priorities
            || proctype.provided.is_some()
            || !location.edges.iter().any(is_open);
        let may_end_step = |(_, edge): &(LocationId, &Edge)| match edge.then {
            Continuation::Free => true,
            // A send may be half of a rendezvous, which ends the sender's turn.
            _ if matches!(program.action(edge), Action::Send { .. }) => true,
            Continuation::Atomic => may_block,
            Continuation::DStep => false,
        };
        proctype.start == id || self.incoming[id.index()].iter().any(may_end_step)
    }
}

fn overwrites(action: &Action, wanted: VariableId) -> bool {
    let mut is_overwritten = false;
    action.visit(&mut |used| {
        is_overwritten |=
            matches!(used, Use::Write { variable, whole: true } if variable == wanted);
    });
    is_overwritten
}
