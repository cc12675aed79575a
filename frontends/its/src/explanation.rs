//! The argument for a verdict, as lines of text and as JSON.

use dashu_int::IBig;
use itertools::Itertools;
use lasso_diagnostics::Problem;
use lasso_its_checker::{Argument, Certificate, Location, Polynomial};
use lasso_its_prover::{Recurrence, Stretch, Witness};
use serde_json::{Value, json};

use crate::outline::{Loop, Reason, outline};
use crate::program::Program;

/// The text lists no more paths or steps than these. The JSON has them all.
const MAX_LISTED: usize = 40;

pub struct Explanation {
    pub lines: Vec<String>,
    pub json: Value,
}

impl Explanation {
    pub fn of_termination(program: &Program, certificate: &Certificate) -> Self {
        let loops = match certificate.argument() {
            Argument::Terminates(argument) => outline(program, argument),
            Argument::Diverges(_) => Vec::new(),
        };
        let mut lines = Vec::from_iter(loops.iter().flat_map(reason_lines));
        if lines.is_empty() {
            lines.push("Once the paths that no run can take are removed, no loop is left.".into());
        }
        let json = loops.iter().map(reason_json).collect();
        Self { lines, json }
    }

    pub fn of_divergence(program: &Program, witness: &Witness) -> Self {
        let (start, head) = (program.system.starts[0], witness.location);
        let (initial, entry) = (
            values(program, start, &witness.start),
            values(program, head, &witness.state),
        );
        let with = |values: &[(String, String)]| match values {
            [] => "any values".to_owned(),
            _ => values
                .iter()
                .map(|(name, value)| format!("{name} = {value}"))
                .join(", "),
        };
        let (kind, facts) = recurrence(program, witness);
        let lines = vec![
            format!("Start at {}, with {}.", program.name(start), with(&initial)),
            format!("Take: {}.", steps(program, &witness.stem)),
            format!("Arrive at {}, with {}.", program.name(head), with(&entry)),
            format!("Repeat for ever: {}.", steps(program, &witness.cycle)),
            match kind {
                "repetition" => "  Each lap returns to those values.".to_owned(),
                "drift" => format!(
                    "  Each lap has {}, and no guard gets nearer to failing.",
                    facts.join(", ")
                ),
                _ if facts.is_empty() => "  A lap is possible from any state.".to_owned(),
                _ => format!(
                    "  A lap is possible, and can preserve this, where {}.",
                    facts.join(", ")
                ),
            },
        ];
        let state = |location, values: Vec<(String, String)>| {
            let values = values
                .into_iter()
                .map(|(name, value)| (name, Value::from(value)));
            json!({ "location": program.name(location), "values": Value::Object(values.collect()) })
        };
        let json = json!({
            "start": state(start, initial),
            "stem": steps_json(program, &witness.stem),
            "entry": state(head, entry),
            "cycle": steps_json(program, &witness.cycle),
            "recurrence": { "kind": kind, "facts": facts },
        });
        Self { lines, json }
    }
}

/// For a proof that the checker has not accepted.
pub fn rejected(reason: &str) -> Problem {
    let message = format!("the search has found a proof, but the checker rejects it: {reason}");
    Problem::new("lasso::certificate", message).help("this is a bug in Lasso: please report it")
}

fn listed(items: &[String], separator: &str) -> String {
    let more = items.len().saturating_sub(MAX_LISTED);
    let rest = (more > 0).then(|| format!("and {more} more"));
    items.iter().take(MAX_LISTED).chain(&rest).join(separator)
}

fn indented(lines: impl IntoIterator<Item = String>) -> impl Iterator<Item = String> {
    lines.into_iter().map(|line| format!("  {line}"))
}

fn reason_lines(reason: &Reason) -> Vec<String> {
    match reason {
        Reason::Loop(it) => loop_lines(it),
        Reason::Rank {
            functions,
            ends,
            lowers,
        } => {
            let mut lines = match functions.iter().map(|(_, it)| it).all_equal_value() {
                Ok(function) => vec![format!("Rank: {function}")],
                Err(_) => Vec::from_iter(
                    functions
                        .iter()
                        .map(|(at, it)| format!("Rank at {at}: {it}")),
                ),
            };
            if !ends.is_empty() {
                lines.push(format!(
                    "  is not negative, and falls, in: {}",
                    listed(ends, " | ")
                ));
            }
            if !lowers.is_empty() {
                lines.push(format!(
                    "  falls, and so is negative in the end, in: {}",
                    listed(lowers, " | ")
                ));
            }
            lines
        }
        Reason::Dominance {
            faster,
            slower,
            factor,
        } => vec![
            format!(
                "Growth: {faster} is positive, and each lap multiplies it by at least {factor}"
            ),
            format!("  so it outgrows {slower}, which is negative in the end"),
        ],
    }
}

fn loop_lines(
    Loop {
        places,
        rules,
        reasons,
    }: &Loop,
) -> Vec<String> {
    let names = Vec::from_iter(places.iter().map(|it| it.name.clone()));
    let heading = format!(
        "Loop at {}, through {}:",
        listed(&names, " | "),
        listed(rules, ", ")
    );
    let known = places.iter().filter(|it| !it.invariant.is_empty());
    let invariants = known.map(|it| match places.len() {
        1 => format!("Invariant: {}", it.invariant.join(", ")),
        _ => format!("Invariant at {}: {}", it.name, it.invariant.join(", ")),
    });
    let mut body = Vec::from_iter(reasons.iter().flat_map(reason_lines));
    if body.is_empty() {
        body.push("Split into cases, it has no cycle.".to_owned());
    }
    [heading]
        .into_iter()
        .chain(indented(invariants.chain(body)))
        .collect()
}

fn reason_json(reason: &Reason) -> Value {
    match reason {
        Reason::Loop(Loop {
            places,
            rules,
            reasons,
        }) => {
            let places = places
                .iter()
                .map(|it| json!({ "name": it.name, "invariant": it.invariant }));
            json!({
                "kind": "loop",
                "locations": Value::from_iter(places),
                "rules": rules,
                "reasons": Value::from_iter(reasons.iter().map(reason_json)),
            })
        }
        Reason::Rank {
            functions,
            ends,
            lowers,
        } => {
            let functions = functions
                .iter()
                .map(|(at, it)| (at.clone(), Value::from(&**it)));
            let functions = Value::Object(functions.collect());
            json!({ "kind": "rank", "functions": functions, "ends": ends, "lowers": lowers })
        }
        Reason::Dominance {
            faster,
            slower,
            factor,
        } => {
            json!({ "kind": "growth", "faster": faster, "slower": slower, "factor": factor })
        }
    }
}

fn values(program: &Program, location: Location, values: &[Option<IBig>]) -> Vec<(String, String)> {
    let named = |(variable, value): (_, &Option<IBig>)| {
        Some((
            program.notation(location).variable(variable),
            value.as_ref()?.to_string(),
        ))
    };
    (0..).zip(values).filter_map(named).collect()
}

fn recurrence(program: &Program, witness: &Witness) -> (&'static str, Vec<String>) {
    let notation = program.notation(witness.location);
    let drift = match &witness.recurrence {
        Recurrence::Set(conditions) => return ("set", notation.conditions(conditions)),
        Recurrence::Drift(drift) => (0..).zip(drift).filter(|(_, it)| !it.is_zero()),
    };
    let changes = Vec::from_iter(drift.map(|(variable, change)| {
        let value = Polynomial::variable(variable) + &Polynomial::constant(change.clone());
        format!(
            "{}' = {}",
            notation.variable(variable),
            notation.polynomial(&value)
        )
    }));
    (
        if changes.is_empty() {
            "repetition"
        } else {
            "drift"
        },
        changes,
    )
}

fn steps(program: &Program, stretches: &[Stretch]) -> String {
    let shown = stretches.iter().map(|stretch| match stretch {
        Stretch::Rule(rule) => program.origins[*rule].name.clone(),
        Stretch::Laps(body, Some(count)) if count.is_one() => steps(program, body),
        Stretch::Laps(body, Some(count)) => format!("{count} times ({})", steps(program, body)),
        Stretch::Laps(body, None) => format!("some laps of ({})", steps(program, body)),
    });
    match stretches {
        [] => "no step".to_owned(),
        _ => listed(&Vec::from_iter(shown), ", "),
    }
}

fn steps_json(program: &Program, stretches: &[Stretch]) -> Value {
    let each = stretches.iter().map(|stretch| match stretch {
        Stretch::Rule(rule) => json!({ "rule": program.origins[*rule].name }),
        Stretch::Laps(body, count) => {
            json!({ "laps": count.as_ref().map(IBig::to_string), "of": steps_json(program, body) })
        }
    });
    each.collect()
}
