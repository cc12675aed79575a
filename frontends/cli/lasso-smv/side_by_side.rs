//! Shows several traces as columns, and finds where they part.

use indexmap::IndexMap;
use lasso_diagnostics::Datum;
use lasso_report::console::{emphasised, faint};
use lasso_smv::Quantified;
use lasso_symbolic::State;

/// For each variable, its value in each trace that has it.
fn table(traces: &[Quantified], state: &State) -> IndexMap<String, Vec<Option<Datum>>> {
    let mut table = IndexMap::new();
    for (column, trace) in traces.iter().enumerate() {
        for (name, value) in trace.model.fields(state) {
            let row = table.entry(name).or_insert(vec![None; traces.len()]);
            row[column] = Some(value);
        }
    }
    table
}

fn differs(row: &[Option<Datum>]) -> bool {
    let mut values = row.iter().flatten();
    values
        .next()
        .is_some_and(|first| values.any(|it| it != first))
}

/// With a state before it, only the variables that have changed.
pub fn lines(traces: &[Quantified], before: Option<&State>, state: &State) -> Vec<String> {
    let (mut table, before) = (table(traces, state), before.map(|it| table(traces, it)));
    let name_width = table.keys().map(String::len).max().unwrap_or(0);
    table.retain(|name, row| before.as_ref().is_none_or(|it| it[name] != *row));
    let text = |value: &Option<Datum>| value.as_ref().map(Datum::to_string).unwrap_or_default();
    let texts = table.values().flatten().map(text);
    let names = || traces.iter().map(|it| it.name.clone());
    let width = texts
        .chain(names())
        .map(|it| it.len())
        .fold("FALSE".len(), usize::max);
    let line = |name: &str, cells: &mut dyn Iterator<Item = String>| {
        let cells = String::from_iter(cells.map(|it| format!("  {it:width$}")));
        format!("  {name:name_width$}{cells}").trim_end().to_owned()
    };
    let heading = (!table.is_empty()).then(|| faint(line("", &mut names())));
    let rows = table.iter().map(|(name, row)| {
        let line = line(name, &mut row.iter().map(text));
        if differs(row) { emphasised(line) } else { line }
    });
    heading.into_iter().chain(rows).collect()
}

/// The first position at which two traces give a variable different values, and those variables.
pub fn parting(traces: &[Quantified], states: &[State]) -> Option<(usize, Vec<String>)> {
    states.iter().enumerate().find_map(|(position, state)| {
        let rows = table(traces, state).into_iter().filter(|it| differs(&it.1));
        let names = Vec::from_iter(rows.map(|it| it.0));
        (!names.is_empty()).then_some((position, names))
    })
}
