//! The results as one JSON document. Within a version, fields are only ever added.

use lasso_diagnostics::Sources;
use lasso_engine::explain::{Standing, Strength};
use serde::Serialize;
use serde_json::{Value, json};

use super::itf;
use super::location::{location, range};
use super::streamed::{Array, Object};
use crate::console::shown;
use crate::exit::Exit;
use crate::explain::{Cause, FairnessRow};
use crate::findings::{Counterexample, Finding, Findings};

const VERSION: u64 = 1;

pub fn document(findings: &Findings, exit: Exit) -> impl Serialize {
    let counterexamples = findings
        .counterexamples
        .iter()
        .map(|counterexample| Object {
            before: explanation(counterexample, &findings.sources),
            streamed: ("trace", itf::document(findings, counterexample)),
            after: Value::Null,
        });
    let before = json!({
        "version": VERSION,
        "tool": findings.tool,
        "release": env!("CARGO_PKG_VERSION"),
        "model": findings.model,
        "exit": exit as u8,
        "verdicts": verdicts(findings),
        "searches": searches(findings),
        "notes": findings.notes,
        "warnings": diagnostics(true),
        "errors": diagnostics(false),
    });
    Object {
        before,
        streamed: ("counterexamples", Array(counterexamples)),
        after: json!({ "advice": advice(findings), "certified": findings.certified }),
    }
}

pub(super) fn searches(findings: &Findings) -> Value {
    let searches = findings.searches.iter().map(|(name, counts)| {
        json!({
            "name": name,
            "generated": counts.generated,
            "distinct": counts.distinct,
            "queued": counts.queued,
            "depth": counts.depth,
        })
    });
    searches.collect()
}

pub(super) fn verdicts(findings: &Findings) -> Value {
    let verdict = |(property, finding): (&String, &Finding)| {
        let (verdict, reason) = match finding {
            Finding::Holds | Finding::HoldsVacuously => ("holds", None),
            Finding::Violated => ("violated", None),
            Finding::Undecided(reason) => ("undecided", reason.as_ref()),
        };
        let is_vacuous = *finding == Finding::HoldsVacuously;
        json!({ "property": property, "verdict": verdict, "vacuous": is_vacuous, "reason": reason })
    };
    findings.verdicts.iter().map(verdict).collect()
}

pub(super) fn advice(findings: &Findings) -> Value {
    let advice = findings.advice.iter().map(|it| {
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

/// All of a counterexample but its trace. A `state` is an index into that, from 0.
pub(super) fn explanation(counterexample: &Counterexample, sources: &Sources) -> Value {
    let cause = |cause: &Cause| {
        json!({
            "text": cause.sentence,
            "conjunct": cause.conjunct.text,
            "bindings": Value::from_iter(cause.conjunct.bindings.iter().cloned()),
            "details": cause.details,
            "state": cause.position,
            "location": location(cause.span(), sources),
        })
    };
    let fairness_row = |row: &FairnessRow| {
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
        "perhapsNotShortest": counterexample.may_have_shorter,
        "cause": counterexample.cause.as_ref().map(cause),
        "fairness": Value::from_iter(review.conditions.iter().map(fairness_row)),
        "neglected": Value::from_iter(review.neglected.iter().map(fairness_row)),
    })
}
