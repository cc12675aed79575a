//! One page that needs no network: the results as data, and the script that draws them.
//!
//! The user's text reaches the page only as JSON, and the script only ever puts it in text nodes.

use std::io::{self, Write};

use indexmap::IndexSet;
use lasso_diagnostics::{Fields, Sources, Span};
use serde::Serialize;
use serde_json::ser::Formatter;
use serde_json::{Serializer, Value, json};

use super::delta::delta;
use super::json::{advice, diagnostics, explanation, searches, verdicts};
use super::location::location;
use super::streamed::{Array, Object};
use crate::diff::value_of;
use crate::findings::{Counterexample, Findings, Frame};
use crate::language::{Event, LabelledStep, Move};

const FRAME: &str = include_str!("../../page/page.html");
const STYLE: &str = include_str!("../../page/page.css");
const SCRIPTS: [&str; 9] = [
    include_str!("../../page/elements.js"),
    include_str!("../../page/values.js"),
    include_str!("../../page/state.js"),
    include_str!("../../page/history.js"),
    include_str!("../../page/source.js"),
    include_str!("../../page/summary.js"),
    include_str!("../../page/drawing.js"),
    include_str!("../../page/chart.js"),
    include_str!("../../page/page.js"),
];

/// How every page starts.
pub fn opening() -> &'static str {
    FRAME.split("/* style */").next().unwrap_or(FRAME)
}

pub fn write(findings: &Findings, output: &mut dyn Write) -> io::Result<()> {
    let frame = FRAME.replacen("/* style */", STYLE, 1);
    let frame = frame.replacen("/* script */", &SCRIPTS.join("\n"), 1);
    let (head, tail) = frame
        .split_once("\"data goes here\"")
        .expect("the frame has a place for the data");
    output.write_all(head.as_bytes())?;
    data(findings).serialize(&mut Serializer::with_formatter(&mut *output, InScript))?;
    output.write_all(tail.as_bytes())
}

/// Inside a script element, only a `<` can end it or begin a comment.
struct InScript;

impl Formatter for InScript {
    fn write_string_fragment<W>(&mut self, writer: &mut W, fragment: &str) -> io::Result<()>
    where
        W: Write + ?Sized,
    {
        writer.write_all(fragment.replace('<', "\\u003c").as_bytes())
    }
}

fn data(findings: &Findings) -> impl Serialize {
    let sources = &findings.sources;
    let shown = findings.counterexamples.iter();
    let shown = shown.filter(|it| !it.frames.is_empty());
    let spans = IndexSet::<_>::from_iter(shown.clone().flat_map(spans_of)).into_iter();
    let files = IndexSet::<_>::from_iter(spans.map(|span| sources.origin(span).file)).into_iter();
    let files = files.map(|file| (sources.name(file), &**sources.text(file)));
    Object {
        before: json!({
            "model": findings.model,
            "verdicts": verdicts(findings),
            "searches": searches(findings),
            "notes": findings.notes,
            "settings": findings.settings,
            "warnings": diagnostics(true),
            "errors": diagnostics(false),
            "advice": advice(findings),
        }),
        streamed: ("counterexamples", Array(shown.map(|it| trace(it, sources)))),
        after: json!({ "files": Value::from_iter(files) }),
    }
}

fn spans_of(counterexample: &Counterexample) -> impl Iterator<Item = Span> {
    let steps = counterexample.frames.iter().filter_map(|frame| frame.step);
    let spans = steps
        .chain(counterexample.closing.clone())
        .flat_map(|step| {
            let statements = step.events.into_iter().map(|event| event.span);
            let parts = step.labelled.into_iter().flat_map(|it| it.parts);
            statements.chain(parts).chain(step.span)
        });
    let cause = counterexample.cause.as_ref().and_then(|cause| cause.span());
    spans.chain(cause)
}

fn trace<'a>(counterexample: &'a Counterexample, sources: &'a Sources) -> impl Serialize + 'a {
    let frames = &counterexample.frames;
    let views = frames.iter().scan(None, move |previous, frame| {
        let before = previous.as_ref().map(Frame::shown);
        let mut view = view(frame.step.as_ref(), before, frame.shown(), sources);
        view["positions"] = positions(&frame, sources);
        *previous = Some(frame);
        Some(view)
    });
    let (closing, loop_start) = (counterexample.closing.as_ref(), counterexample.loop_start);
    let closing = (closing.is_some() || loop_start.is_some()).then(|| {
        let last = frames.len() - 1;
        let [source, target] = [last, loop_start.unwrap_or(last)].map(|it| frames.get(it));
        let after = counterexample.after_closing.as_ref();
        let after = after.unwrap_or(target.shown());
        let mut view = view(closing, Some(source.shown()), after, sources);
        view["positions"] = positions(&target, sources);
        view
    });
    Object {
        before: explanation(counterexample, sources),
        streamed: ("views", Array(views)),
        after: json!({ "closing": closing, "loop": loop_start }),
    }
}

/// A step and the state that it leads to.
fn view(step: Option<&Move>, before: Option<&Fields>, fields: &Fields, sources: &Sources) -> Value {
    let rows = fields.iter().map(|(name, value)| {
        let old = before.and_then(|before| value_of(before, name));
        json!({ "name": name, "value": delta(old, value) })
    });
    let events = step.iter().flat_map(|step| &step.events);
    let labelled = step.and_then(|step| step.labelled.as_ref());
    let parts = labelled.iter().flat_map(|it| &it.parts);
    json!({
        "action": step.map(|step| &step.name),
        "description": labelled.map(LabelledStep::description),
        "parts": Value::from_iter(parts.map(|&part| location(Some(part), sources))),
        "location": location(step.and_then(|step| step.span), sources),
        "events": Value::from_iter(events.map(|it| event(it, sources))),
        "rows": Value::from_iter(rows),
    })
}

fn positions(frame: &Frame, sources: &Sources) -> Value {
    let position = |(process, span): &(String, Span)| {
        let location = location(Some(*span), sources);
        json!({ "process": process, "location": location })
    };
    frame.positions.iter().map(position).collect()
}

fn event(event: &Event, sources: &Sources) -> Value {
    let transfer = event.transfer.as_ref().map(|it| {
        json!({
            "isSend": it.is_send,
            "isCopy": it.is_copy,
            "channel": it.channel,
            "message": it.message,
        })
    });
    json!({
        "process": event.process,
        "statement": event.statement,
        "location": location(Some(event.span), sources),
        "transfer": transfer,
    })
}
