//! The run and the specification as TLA+ values, for `TLCGet`.

use lasso_diagnostics::Span;

use crate::checks::{Checks, Named};
use crate::eval::{Closure, Machine};
use crate::load::RunFacts;
use crate::model::Action;
use crate::value::Value;

pub fn publish(machine: &Machine, key: &'static str, value: Value) {
    let value = machine.runtime.pool.intern(value);
    machine.runtime.host.changing().answers.insert(key, value);
}

pub fn publish_run(machine: &mut Machine, checks: &Checks, facts: RunFacts, check_deadlock: bool) {
    let mut fields = vec![
        (
            "mode",
            machine.string(if facts.simulation.is_some() {
                "simulate"
            } else {
                "bfs"
            }),
        ),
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
        ]);
    }
    let config = machine.permanent_record(&fields);
    publish(machine, "config", config);
    let [tag, nothing] =
        [concat!("Lasso ", env!("CARGO_PKG_VERSION")), ""].map(|text| machine.string(text));
    let revision = machine.permanent_record(&[
        ("count", Value::count(0)),
        ("timestamp", Value::count(0)),
        ("date", nothing),
        ("tag", tag),
        ("calver", nothing),
    ]);
    publish(machine, "revision", revision);
    let specification = specification(machine, checks);
    publish(machine, "spec", specification);
    let none = set(machine, []);
    let no_counterexample = machine.permanent_record(&[("action", none), ("state", none)]);
    publish(machine, "CounterExample", no_counterexample);
}

fn specification(machine: &mut Machine, checks: &Checks) -> Value {
    let formulas = |list: &[Named]| list.iter().map(|named| named.formula).collect();
    let groups: [(&str, Vec<Closure>); 9] = [
        ("inits", checks.init.clone()),
        ("actions", checks.next.into_iter().collect()),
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
    let program = machine.runtime.program;
    let variable = |variable: &crate::code::Variable| {
        let name = machine.string(&variable.name);
        machine.permanent_record(&[("name", name)])
    };
    let variables: Vec<_> = program.variables[..program.root_variables]
        .iter()
        .map(variable)
        .collect();
    fields.push(("variables", set(machine, variables)));
    machine.permanent_record(&fields)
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
