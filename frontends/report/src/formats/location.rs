//! A place in the user's text, as every JSON format gives it.

use lasso_diagnostics::{Location, Sources, Span};
use serde_json::{Value, json};

pub fn range(file: &str, start: Location, end: Location) -> Value {
    json!({
        "file": file,
        "line": start.line,
        "column": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    })
}

pub fn location(span: Option<Span>, sources: &Sources) -> Value {
    span.map_or(Value::Null, |span| {
        let span = sources.origin(span);
        range(
            sources.name(span.file),
            sources.start_of(span),
            sources.end_of(span),
        )
    })
}
