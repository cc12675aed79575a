//! One page that needs no network: the results as data, and the script that draws them.
//!
//! The user's text reaches the page only as JSON, and the script only ever puts it in text nodes.

use indexmap::IndexMap;
use lasso_diagnostics::{Fields, FileId, Sources, Span};
use serde_json::{Value, json};

use super::json::{advice, diagnostics, explanation, location, verdicts};
use crate::changes::{Change, changes, marked};
use crate::language::{Event, Move};
use crate::terminal::value_of;
use crate::{Counterexample, Results};

const FRAME: &str = include_str!("../page/page.html");
const STYLE: &str = include_str!("../page/page.css");
const SCRIPTS: [&str; 4] = [
    include_str!("../page/elements.js"),
    include_str!("../page/drawing.js"),
    include_str!("../page/chart.js"),
    include_str!("../page/page.js"),
];

pub fn html(results: &Results) -> String {
    let mut page = Page {
        sources: &results.sources,
        files: IndexMap::new(),
    };
    let shown = results
        .counterexamples
        .iter()
        .filter(|it| !it.frames.is_empty());
    let counterexamples = Value::from_iter(shown.map(|it| page.counterexample(it)));
    let data = json!({
        "model": results.model,
        "verdicts": verdicts(results),
        "warnings": diagnostics(true),
        "errors": diagnostics(false),
        "advice": advice(results),
        "counterexamples": counterexamples,
        "files": Value::from_iter(page.files.into_values()),
    });
    // Inside a script element, only a `<` can end it or begin a comment.
    let data = data.to_string().replace('<', "\\u003c");
    let frame = FRAME.replacen("/* style */", STYLE, 1);
    let frame = frame.replacen("/* script */", &SCRIPTS.join("\n"), 1);
    frame.replacen("\"data goes here\"", &data, 1)
}

struct Page<'a> {
    sources: &'a Sources,
    /// The name and the text of each file that something points into.
    files: IndexMap<FileId, (&'a str, &'a str)>,
}

impl Page<'_> {
    fn include(&mut self, span: Option<Span>) {
        let sources = self.sources;
        let file = |Span { file, .. }| (file, (sources.name(file), &**sources.text(file)));
        self.files.extend(span.map(file));
    }

    fn location(&mut self, span: Option<Span>) -> Value {
        self.include(span);
        location(span, self.sources)
    }

    fn counterexample(&mut self, counterexample: &Counterexample) -> Value {
        let frames = &counterexample.frames;
        self.include(counterexample.cause.as_ref().and_then(|cause| cause.span()));
        let mut views = Vec::new();
        for (index, frame) in frames.iter().enumerate() {
            let before = index.checked_sub(1).map(|before| frames[before].shown());
            views.push(self.view(frame.step.as_ref(), before, frame.shown()));
        }
        let last = frames[frames.len() - 1].shown();
        let closing = counterexample.closing.as_ref();
        let closing = match counterexample.loop_start {
            Some(index) => self.view(closing, Some(last), frames[index].shown()),
            None if closing.is_some() => self.view(closing, Some(last), last),
            None => Value::Null,
        };
        let mut fields = explanation(counterexample, self.sources);
        fields["views"] = views.into();
        fields["closing"] = closing;
        fields["loop"] = json!(counterexample.loop_start);
        fields
    }

    /// A step and the state that it leads to.
    fn view(&mut self, step: Option<&Move>, before: Option<&Fields>, fields: &Fields) -> Value {
        let rows = fields.iter().map(|(name, value)| {
            let old = before.map_or(Some(value), |before| value_of(before, name));
            let changes = changes(name, old, value);
            let note = |change: &Change<'_>| match change {
                Change::Becomes { path, .. } if path == name => change.parts()[2].clone(),
                _ => change.to_string(),
            };
            let changes = Value::from_iter(changes.iter().map(note));
            json!({ "name": name, "pieces": marked(old, value), "changes": changes })
        });
        let events = step.iter().flat_map(|step| &step.events);
        json!({
            "action": step.map(|step| &step.name),
            "location": self.location(step.and_then(|step| step.span)),
            "events": Value::from_iter(events.map(|event| self.event(event))),
            "rows": Value::from_iter(rows),
        })
    }

    fn event(&mut self, event: &Event) -> Value {
        let transfer = event.transfer.as_ref().map(
            |it| json!({ "isSend": it.is_send, "channel": it.channel, "message": it.message }),
        );
        json!({
            "process": event.process,
            "statement": event.statement,
            "location": self.location(Some(event.span)),
            "transfer": transfer,
        })
    }
}
