//! The results as one JSON document. Within a version, fields are only ever added.

use lasso_diagnostics::{Location, Sources, Span};
use lasso_engine::explain::{Standing, Strength};
use serde::Serialize;
use serde_json::{Value, json};

use super::itf;
use super::streamed::{Array, Object};
use crate::explain::{Cause, Treatment};
use crate::output::shown;
use crate::{Counterexample, Exit, Finding, Results};

const VERSION: u64 = 1;

pub fn document(results: &Results, exit: Exit) -> impl Serialize {
    let searches = results.searches.iter().map(|(name, counts)| {
        json!({
            "name": name,
            "generated": counts.generated,
            "distinct": counts.distinct,
            "queued": counts.queued,
            "depth": counts.depth,
        })
    });
    let counterexamples = results.counterexamples.iter().map(|counterexample| Object {
        before: explanation(counterexample, &results.sources),
        streamed: ("trace", itf::document(results, counterexample)),
        after: Value::Null,
    });
    let before = json!({
        "version": VERSION,
        "tool": results.tool,
        "release": env!("CARGO_PKG_VERSION"),
        "model": results.model,
        "exit": exit as u8,
        "verdicts": verdicts(results),
        "searches": Value::from_iter(searches),
        "warnings": diagnostics(true),
        "errors": diagnostics(false),
    });
    Object {
        before,
        streamed: ("counterexamples", Array(counterexamples)),
        after: json!({ "advice": advice(results) }),
    }
}

pub(super) fn verdicts(results: &Results) -> Value {
    let verdict = |(property, finding): (&String, &Finding)| {
        let (verdict, reason) = match finding {
            Finding::Holds | Finding::HoldsVacuously => ("holds", None),
            Finding::Violated => ("violated", None),
            Finding::Undecided(reason) => ("undecided", reason.as_ref()),
        };
        let is_vacuous = *finding == Finding::HoldsVacuously;
        json!({ "property": property, "verdict": verdict, "vacuous": is_vacuous, "reason": reason })
    };
    results.verdicts.iter().map(verdict).collect()
}

pub(super) fn advice(results: &Results) -> Value {
    let advice = results.advice.iter().map(|it| {
        json!({
            "property": it.property,
            "kind": it.kind,
            "summary": it.summary,
            "lines": it.lines,
        })
    });
    advice.collect()
}

pub(super) fn diagnostics(are_warnings: bool) -> Value {
    let shown = shown();
    let wanted = shown.iter().filter(|it| it.is_warning == are_warnings);
    let fields = wanted.map(|it| {
        let place = it.place.as_ref();
        let location = place.map(|place| range(&place.file, place.start, place.end));
        json!({ "code": it.code, "message": it.message, "help": it.help, "location": location })
    });
    fields.collect()
}

fn range(file: &str, start: Location, end: Location) -> Value {
    json!({
        "file": file,
        "line": start.line,
        "column": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    })
}

pub(super) fn location(span: Option<Span>, sources: &Sources) -> Value {
    span.map_or(Value::Null, |span| {
        range(
            sources.name(span.file),
            sources.start_of(span),
            sources.end_of(span),
        )
    })
}

/// All of a counterexample but its trace. A `state` is an index into that, from 0.
pub(super) fn explanation(counterexample: &Counterexample, sources: &Sources) -> Value {
    let cause = |cause: &Cause| {
        json!({
            "text": cause.sentence,
            "conjunct": cause.conjunct.text,
            "bindings": Value::from_iter(cause.conjunct.bindings.iter().cloned()),
            "state": cause.position,
            "location": location(cause.span(), sources),
        })
    };
    let treatment = |row: &Treatment| {
        let strength = match row.strength {
            Strength::Weak => "weak",
            Strength::Strong => "strong",
        };
        let standing = match row.standing {
            Standing::Taken(_) => "taken",
            Standing::NeverEnabled => "never-enabled",
            Standing::Intermittent { .. } => "sometimes-enabled",
            Standing::Ignored => "always-enabled",
        };
        json!({
            "actor": row.actor,
            "strength": strength,
            "standing": standing,
            "state": row.position,
            "text": row.reason,
            "location": location(row.span, sources),
        })
    };
    let review = &counterexample.review;
    json!({
        "property": counterexample.property,
        "summary": counterexample.headline,
        "cause": counterexample.cause.as_ref().map(cause),
        "fairness": Value::from_iter(review.conditions.iter().map(treatment)),
        "neglected": Value::from_iter(review.neglected.iter().map(treatment)),
    })
}
