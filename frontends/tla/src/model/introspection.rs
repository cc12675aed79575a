//! The run and the specification as TLA+ values, for `TLCGet`.

use lasso_diagnostics::Span;
use lasso_engine::simulate::Simulation;

use super::Action;
use crate::code::{Op, Variable};
use crate::eval::{Closure, Evaluator, Mode};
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

pub fn publish(evaluator: &Evaluator, key: &'static str, value: Value) {
    let value = evaluator.runtime.pool.intern(value);
    evaluator.runtime.host.mutable().answers.insert(key, value);
}

pub fn publish_run(
    evaluator: &mut Evaluator,
    checks: &Checks,
    facts: RunFacts,
    check_deadlock: bool,
) {
    let mode = match facts.simulation {
        None => "bfs",
        Some(_) if facts.generates => "generate",
        Some(_) => "simulate",
    };
    let program = std::env::current_exe().unwrap_or_default();
    let mut fields = vec![
        ("mode", evaluator.string(mode)),
        ("install", evaluator.string(&program.to_string_lossy())),
        ("deadlock", Value::boolean(check_deadlock)),
        // Results are those of one worker however many there are, and so are registers.
        ("worker", Value::count(1)),
        ("seed", evaluator.string(&facts.seed.to_string())),
    ];
    if let Some(simulation) = facts.simulation {
        // As in TLC, -1 stands for no limit.
        let walks = evaluator.arena.integer(simulation.walks as i64);
        fields.extend([
            ("depth", Value::count(simulation.depth as usize)),
            ("traces", walks),
            ("aril", evaluator.string("0")),
            ("sched", evaluator.string("random")),
        ]);
    }
    let config = evaluator.permanent_record(&fields);
    publish(evaluator, "config", config);
    let tag = concat!("Lasso ", env!("CARGO_PKG_VERSION"));
    let [tag, date, calver] = [tag, TLC_DATE, TLC_CALVER].map(|text| evaluator.string(text));
    let revision = evaluator.permanent_record(&[
        ("timestamp", Value::count(TLC_TIMESTAMP)),
        ("date", date),
        ("tag", tag),
        ("calver", calver),
    ]);
    publish(evaluator, "revision", revision);
    if evaluator.runtime.program.uses_registers() {
        let specification = specification(evaluator, checks);
        publish(evaluator, "spec", specification);
    }
    let none = set(evaluator, []);
    let no_counterexample = evaluator.permanent_record(&[("action", none), ("state", none)]);
    publish(evaluator, "CounterExample", no_counterexample);
}

fn specification(evaluator: &mut Evaluator, checks: &Checks) -> Value {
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
        let record = |formula| action(evaluator, &Action::at(formula, evaluator.runtime));
        let records: Vec<_> = distinct.into_values().map(record).collect();
        fields.push((name, set(evaluator, records)));
    }
    let mut actions = Vec::new();
    if let Some(next) = checks.next {
        evaluator.begin(Mode::Trial, [&[], &[]], false);
        split(
            evaluator,
            next,
            &Action::at(next, evaluator.runtime),
            &mut actions,
        );
    }
    let actions = Vec::from_iter(actions.iter().map(|each| action(evaluator, each)));
    fields.push(("actions", set(evaluator, actions)));
    let program = evaluator.runtime.program;
    let variable = |variable: &Variable| {
        let name = evaluator.string(&variable.name);
        let location = location(evaluator, variable.span, variable.module);
        evaluator.permanent_record(&[("name", name), ("location", location)])
    };
    let variables: Vec<_> = program.variables[..program.root_variables]
        .iter()
        .map(variable)
        .collect();
    fields.push(("variables", set(evaluator, variables)));
    evaluator.permanent_record(&fields)
}

/// TLC's actions: `Next` split at disjunctions, constant `\E`s and calls with constant arguments.
fn split(evaluator: &mut Evaluator, formula: Closure, within: &Action, found: &mut Vec<Action>) {
    let mut own = Action {
        span: formula.code.span,
        ..within.clone()
    };
    let parts = match formula.code.op {
        _ if found.len() >= MAX_ACTIONS => None,
        Op::Or => Some(formula.args().collect()),
        Op::Exists => evaluator.instances(formula, MAX_ACTIONS),
        Op::Let(_) => evaluator
            .unfold(formula.code, formula.env)
            .map(|it| vec![it]),
        Op::Call { callee, .. } => {
            let definition = evaluator.runtime.program.definition(callee);
            let values = formula.args().map(|arg| {
                let value =
                    evaluator.attempt(|evaluator| evaluator.eval_settled(arg.code, arg.env));
                Some(evaluator.runtime.pool.intern(value.ok()?))
            });
            let values: Option<Vec<_>> = values.collect();
            let names = definition.parameters.iter().map(|(name, _)| name.clone());
            own = Action {
                span: own.span,
                arguments: (names.zip(values.iter().flatten().copied().map(Some))).collect(),
                ..Action::of(definition)
            };
            let body = values.and_then(|_| evaluator.unfold(formula.code, formula.env));
            body.map(|body| vec![body])
        }
        _ => None,
    };
    let Some(parts) = parts.filter(|parts: &Vec<Closure>| !parts.is_empty()) else {
        return found.push(own);
    };
    for part in parts {
        // A recursion that does not end is reported by the search.
        let _ = evaluator.nested(|evaluator| {
            split(evaluator, part, &own, found);
            Ok(())
        });
    }
}

/// Falls back on a sequence where the elements cannot be compared, as states may not be.
pub fn set(evaluator: &mut Evaluator, elements: impl IntoIterator<Item = Value>) -> Value {
    let elements: Vec<_> = elements.into_iter().collect();
    let set = evaluator.attempt(|evaluator| evaluator.listed_set(elements.iter().copied()));
    evaluator
        .runtime
        .pool
        .intern(set.unwrap_or_else(|_| evaluator.arena.tuple(&elements)))
}

pub fn action(evaluator: &mut Evaluator, action: &Action) -> Value {
    let location = location(evaluator, action.span, &action.module);
    let mut fields = vec![
        ("name", evaluator.string(&action.name)),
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
            .map(|(name, _)| evaluator.string(name))
            .collect();
        fields.push(("context", evaluator.permanent_record(&context)));
        fields.push(("parameters", evaluator.arena.tuple(&names)));
    }
    evaluator.permanent_record(&fields)
}

fn location(evaluator: &mut Evaluator, span: Span, module: &str) -> Value {
    let sources = &evaluator.runtime.sources;
    let (start, end) = (sources.start_of(span), sources.end_of(span));
    let module = evaluator.string(module);
    evaluator.permanent_record(&[
        ("beginLine", Value::count(start.line)),
        ("beginColumn", Value::count(start.column)),
        ("endLine", Value::count(end.line)),
        ("endColumn", Value::count(end.column)),
        ("module", module),
    ])
}
