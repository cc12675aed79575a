//! The run and the specification as TLA+ values, for `TLCGet`.

use itertools::Itertools;
use lasso_diagnostics::Span;
use lasso_engine::search::simulate::Simulation;

use super::Action;
use crate::code::{Closure, Op, SharedClosure, Variable};
use crate::eval::{Evaluation, Host};
use crate::spec::{Checks, Named};
use crate::value::{Permanent, Value};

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

pub fn publish(host: &Host, key: &'static str, value: Permanent) {
    host.mutable().answers.insert(key, value);
}

/// The evaluation must be a trial.
pub fn publish_run(ev: &mut Evaluation, checks: &Checks, facts: RunFacts, check_deadlock: bool) {
    let host = &ev.runtime.host;
    let mode = match facts.simulation {
        None => "bfs",
        Some(_) if facts.generates => "generate",
        Some(_) => "simulate",
    };
    let program = std::env::current_exe().unwrap_or_default();
    let mut fields = vec![
        ("mode", ev.string(mode)),
        ("install", ev.string(&program.to_string_lossy())),
        ("deadlock", Value::boolean(check_deadlock)),
        // Results are those of one worker however many there are, and so are registers.
        ("worker", Value::count(1)),
        ("seed", ev.string(&facts.seed.to_string())),
    ];
    if let Some(simulation) = facts.simulation {
        // As in TLC, -1 stands for no limit.
        let walks = ev.heap.integer(simulation.walks as i64);
        fields.extend([
            ("depth", Value::count(simulation.depth as usize)),
            ("traces", walks),
            ("aril", ev.string("0")),
            ("sched", ev.string("random")),
        ]);
    }
    let config = ev.permanent_record(&fields);
    publish(host, "config", config);
    let tag = concat!("Lasso ", env!("CARGO_PKG_VERSION"));
    let [tag, date, calver] = [tag, TLC_DATE, TLC_CALVER].map(|text| ev.string(text));
    let revision = ev.permanent_record(&[
        ("timestamp", Value::count(TLC_TIMESTAMP)),
        ("date", date),
        ("tag", tag),
        ("calver", calver),
    ]);
    publish(host, "revision", revision);
    if ev.runtime.program.uses_registers() {
        let specification = specification(ev, checks);
        publish(host, "spec", specification);
    }
    let none = set(ev, []).get();
    let no_counterexample = ev.permanent_record(&[("action", none), ("state", none)]);
    publish(host, "CounterExample", no_counterexample);
}

fn specification(ev: &mut Evaluation, checks: &Checks) -> Permanent {
    let formulas = |list: &[Named]| list.iter().map(|named| named.formula).collect();
    let groups: [(&str, Vec<SharedClosure>); 8] = [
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
        let spans = formulas.iter().map(|formula| formula.code.span).unique();
        let records = Vec::from_iter(spans.map(|span| action(ev, &Action::at(span, ev.runtime))));
        fields.push((name, set(ev, records).get()));
    }
    let mut actions = Vec::new();
    if let Some(next) = checks.next {
        let whole = Action::at(next.code.span, ev.runtime);
        split(ev, next.get(), &whole, &mut actions);
    }
    let actions = Vec::from_iter(actions.iter().map(|each| action(ev, each)));
    fields.push(("actions", set(ev, actions).get()));
    let program = ev.runtime.program;
    let variable = |variable: &Variable| {
        let name = ev.string(&variable.name);
        let location = location(ev, variable.span, variable.module).get();
        ev.permanent_record(&[("name", name), ("location", location)])
    };
    let variables: Vec<_> = program.variables[..program.root_variables]
        .iter()
        .map(variable)
        .collect();
    fields.push(("variables", set(ev, variables).get()));
    ev.permanent_record(&fields)
}

/// TLC's actions: `Next` split at disjunctions, constant `\E`s and calls with constant arguments.
fn split<'a>(
    ev: &mut Evaluation<'a>,
    formula: Closure<'a>,
    within: &Action,
    found: &mut Vec<Action>,
) {
    let mut own = Action {
        span: formula.code.span,
        ..within.clone()
    };
    let parts = match formula.code.op {
        _ if found.len() >= MAX_ACTIONS => None,
        Op::Or => Some(formula.args().collect()),
        Op::Exists => ev.instances(formula, MAX_ACTIONS),
        Op::Let(_) => ev.unfold(formula.code, formula.env).map(|it| vec![it]),
        Op::Call { callee, .. } => {
            let definition = ev.runtime.program.definition(callee);
            let values = formula.args().map(|arg| {
                let value = ev.attempt(|ev| ev.eval_settled(arg.code, arg.env));
                Some(ev.runtime.pool.intern(value.ok()?))
            });
            let values: Option<Vec<_>> = values.collect();
            let names = definition.parameters.iter().map(|(name, _)| name.clone());
            own = Action {
                span: own.span,
                arguments: (names.zip(values.iter().flatten().copied().map(Some))).collect(),
                ..Action::of(definition)
            };
            let body = values.and_then(|_| ev.unfold(formula.code, formula.env));
            body.map(|body| vec![body])
        }
        _ => None,
    };
    let Some(parts) = parts.filter(|parts: &Vec<_>| !parts.is_empty()) else {
        return found.push(own);
    };
    for part in parts {
        // A recursion that does not end is reported by the search.
        let _ = ev.nested(|ev| {
            split(ev, part, &own, found);
            Ok(())
        });
    }
}

/// Falls back on a sequence where the elements cannot be compared, as states may not be.
pub fn set(ev: &mut Evaluation, elements: impl IntoIterator<Item = Permanent>) -> Permanent {
    let elements: Vec<_> = elements.into_iter().map(Permanent::get).collect();
    let set = ev.attempt(|ev| ev.listed_set(elements.iter().copied()));
    ev.runtime
        .pool
        .intern(set.unwrap_or_else(|_| ev.heap.tuple(&elements)))
}

pub fn action(ev: &mut Evaluation, action: &Action) -> Permanent {
    let location = location(ev, action.span, &action.module).get();
    let mut fields = vec![("name", ev.string(&action.name)), ("location", location)];
    let known = action
        .arguments
        .iter()
        .filter_map(|(name, value)| Some((name.as_str(), (*value)?.get())));
    let context: Vec<_> = known.collect();
    if !context.is_empty() {
        let names: Vec<_> = context.iter().map(|(name, _)| ev.string(name)).collect();
        fields.push(("context", ev.permanent_record(&context).get()));
        fields.push(("parameters", ev.heap.tuple(&names)));
    }
    ev.permanent_record(&fields)
}

fn location(ev: &mut Evaluation, span: Span, module: &str) -> Permanent {
    let sources = &ev.runtime.sources;
    let span = sources.in_real_file(span);
    let (start, end) = (sources.start_of(span), sources.end_of(span));
    let module = ev.string(module);
    ev.permanent_record(&[
        ("beginLine", Value::count(start.line)),
        ("beginColumn", Value::count(start.column)),
        ("endLine", Value::count(end.line)),
        ("endColumn", Value::count(end.column)),
        ("module", module),
    ])
}
