//! The run and the specification as TLA+ values, for `TLCGet`.

use lasso_diagnostics::Span;
use lasso_engine::simulate::Simulation;

use super::Action;
use crate::code::{Op, Variable};
use crate::eval::{Closure, Machine, Mode};
use crate::spec::{Checks, Named};

use crate::value::Value;

/// Specifications read the revision to demand a recent TLC. This is that of the one we follow.
const TLC_TIMESTAMP: usize = 1_775_001_600;
const TLC_DATE: &str = "2026-04-01T00:00:00.0Z";
const TLC_CALVER: &str = "2026.04.01.000000";

/// Beyond this, a quantifier in `Next` counts as one action.
const MAX_ACTIONS: usize = 100_000;

/// What a specification can learn from `TLCGet("config")`.
#[derive(Clone, Copy)]
pub struct RunFacts {
    pub seed: u64,
    pub simulation: Option<Simulation>,
    /// Whether the simulation was asked for as TLC's `-generate`.
    pub generates: bool,
}

pub fn publish(machine: &Machine, key: &'static str, value: Value) {
    let value = machine.runtime.pool.intern(value);
    machine.runtime.host.changing().answers.insert(key, value);
}

pub fn publish_run(machine: &mut Machine, checks: &Checks, facts: RunFacts, check_deadlock: bool) {
    let mode = match facts.simulation {
        None => "bfs",
        Some(_) if facts.generates => "generate",
        Some(_) => "simulate",
    };
    let program = std::env::current_exe().unwrap_or_default();
    let mut fields = vec![
        ("mode", machine.string(mode)),
        ("install", machine.string(&program.to_string_lossy())),
        ("deadlock", Value::boolean(check_deadlock)),
        // Results are those of one worker however many there are, and so are registers.
        ("worker", Value::count(1)),
        ("seed", machine.string(&facts.seed.to_string())),
    ];
    if let Some(simulation) = facts.simulation {
        // As in TLC, -1 stands for no limit.
        let walks = machine.arena.integer(simulation.walks as i64);
        fields.extend([
            ("depth", Value::count(simulation.depth as usize)),
            ("traces", walks),
            ("aril", machine.string("0")),
            ("sched", machine.string("random")),
        ]);
    }
    let config = machine.permanent_record(&fields);
    publish(machine, "config", config);
    let tag = concat!("Lasso ", env!("CARGO_PKG_VERSION"));
    let [tag, date, calver] = [tag, TLC_DATE, TLC_CALVER].map(|text| machine.string(text));
    let revision = machine.permanent_record(&[
        ("timestamp", Value::count(TLC_TIMESTAMP)),
        ("date", date),
        ("tag", tag),
        ("calver", calver),
    ]);
    publish(machine, "revision", revision);
    if machine.runtime.program.uses_registers() {
        let specification = specification(machine, checks);
        publish(machine, "spec", specification);
    }
    let none = set(machine, []);
    let no_counterexample = machine.permanent_record(&[("action", none), ("state", none)]);
    publish(machine, "CounterExample", no_counterexample);
}

fn specification(machine: &mut Machine, checks: &Checks) -> Value {
    let formulas = |list: &[Named]| list.iter().map(|named| named.formula).collect();
    let groups: [(&str, Vec<Closure>); 8] = [
        ("inits", checks.init.clone()),
        ("temporals", checks.assumption_texts.clone()),
        ("invariants", formulas(&checks.invariants)),
        ("impliedinits", formulas(&checks.initial_properties)),
        ("impliedactions", formulas(&checks.action_properties)),
        ("impliedtemporals", checks.property_texts.clone()),
        ("constraints", formulas(&checks.constraints)),
        ("actionconstraints", formulas(&checks.action_constraints)),
    ];
    let mut fields = Vec::new();
    for (name, formulas) in groups {
        let mut distinct = indexmap::IndexMap::new();
        distinct.extend(
            formulas
                .into_iter()
                .map(|formula| (formula.code.span, formula)),
        );
        let record = |formula| action(machine, &Action::at(formula, machine.runtime));
        let records: Vec<_> = distinct.into_values().map(record).collect();
        fields.push((name, set(machine, records)));
    }
    let mut actions = Vec::new();
    if let Some(next) = checks.next {
        machine.begin(Mode::Trial, [&[], &[]], false);
        split(
            machine,
            next,
            &Action::at(next, machine.runtime),
            &mut actions,
        );
    }
    let actions = Vec::from_iter(actions.iter().map(|each| action(machine, each)));
    fields.push(("actions", set(machine, actions)));
    let program = machine.runtime.program;
    let variable = |variable: &Variable| {
        let name = machine.string(&variable.name);
        let location = location(machine, variable.span, variable.module);
        machine.permanent_record(&[("name", name), ("location", location)])
    };
    let variables: Vec<_> = program.variables[..program.root_variables]
        .iter()
        .map(variable)
        .collect();
    fields.push(("variables", set(machine, variables)));
    machine.permanent_record(&fields)
}

/// TLC's actions: `Next` split at disjunctions, constant `\E`s and calls with constant arguments.
fn split(machine: &mut Machine, formula: Closure, within: &Action, found: &mut Vec<Action>) {
    let mut own = Action {
        span: formula.code.span,
        ..within.clone()
    };
    let parts = match formula.code.op {
        _ if found.len() >= MAX_ACTIONS => None,
        Op::Or => Some(formula.args().collect()),
        Op::Exists => machine.instances(formula, MAX_ACTIONS),
        Op::Let(_) => machine.unfold(formula.code, formula.env).map(|it| vec![it]),
        Op::Call { callee, .. } => {
            let definition = machine.runtime.program.definition(callee);
            let values = formula.args().map(|arg| {
                let value = machine.attempt(|machine| machine.eval_settled(arg.code, arg.env));
                Some(machine.runtime.pool.intern(value.ok()?))
            });
            let values: Option<Vec<_>> = values.collect();
            let names = definition.parameters.iter().map(|(name, _)| name.clone());
            own = Action {
                span: own.span,
                arguments: (names.zip(values.iter().flatten().copied().map(Some))).collect(),
                ..Action::of(definition)
            };
            let body = values.and_then(|_| machine.unfold(formula.code, formula.env));
            body.map(|body| vec![body])
        }
        _ => None,
    };
    let Some(parts) = parts.filter(|parts: &Vec<Closure>| !parts.is_empty()) else {
        return found.push(own);
    };
    for part in parts {
        // A recursion that does not end is reported by the search.
        let _ = machine.nested(|machine| {
            split(machine, part, &own, found);
            Ok(())
        });
    }
}

/// Falls back on a sequence where the elements cannot be compared, as states may not be.
pub fn set(machine: &mut Machine, elements: impl IntoIterator<Item = Value>) -> Value {
    let elements: Vec<_> = elements.into_iter().collect();
    let set = machine.attempt(|machine| machine.listed_set(elements.iter().copied()));
    machine
        .runtime
        .pool
        .intern(set.unwrap_or_else(|_| machine.arena.tuple(&elements)))
}

pub fn action(machine: &mut Machine, action: &Action) -> Value {
    let location = location(machine, action.span, &action.module);
    let mut fields = vec![
        ("name", machine.string(&action.name)),
        ("location", location),
    ];
    let known = action
        .arguments
        .iter()
        .filter_map(|(name, value)| Some((name.as_str(), (*value)?)));
    let context: Vec<_> = known.collect();
    if !context.is_empty() {
        let names: Vec<_> = context
            .iter()
            .map(|(name, _)| machine.string(name))
            .collect();
        fields.push(("context", machine.permanent_record(&context)));
        fields.push(("parameters", machine.arena.tuple(&names)));
    }
    machine.permanent_record(&fields)
}

fn location(machine: &mut Machine, span: Span, module: &str) -> Value {
    let sources = &machine.runtime.sources;
    let (start, end) = (sources.start_of(span), sources.end_of(span));
    let module = machine.string(module);
    machine.permanent_record(&[
        ("beginLine", Value::count(start.line)),
        ("beginColumn", Value::count(start.column)),
        ("endLine", Value::count(end.line)),
        ("endColumn", Value::count(end.column)),
        ("module", module),
    ])
}
