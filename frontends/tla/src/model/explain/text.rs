//! The text of an expression, with something else in place of the variables bound outside it.

use itertools::Itertools;
use lasso_diagnostics::{Quote, Sources, Span};

use crate::code::{Closure, Code, Level, Op};
use crate::eval::Evaluation;
use crate::value::Value;

/// A longer value is named beside the quote, and not put into it.
const MAX_INLINE_VALUE: usize = 32;
const MAX_QUOTE: usize = 160;
/// How far an argument is followed back through the calls that passed it on.
const MAX_CALLS: usize = 4;

/// A use of a variable that is bound outside an expression.
#[derive(Clone, Copy)]
pub struct Mention {
    pub code: &'static Code,
    /// How many binders of the expression stand above it.
    pub depth: u32,
    /// The local that it is, or is a component of, as the expression numbers them.
    pub local: u32,
}

/// In the order of the text.
pub fn mentions(whole: &'static Code, sources: &Sources) -> Vec<Mention> {
    let Span { file, start, end } = whole.span;
    let (mut found, mut pending) = (Vec::new(), vec![(whole, 0)]);
    while let Some((code, depth)) = pending.pop() {
        let Some(index) = local_of(code) else {
            let count = code.args.len();
            let deeper = |(index, arg)| (arg, depth + code.op.locals_bound(index, count));
            pending.extend(code.args.iter().enumerate().map(deeper));
            continue;
        };
        let span = code.span;
        let is_written = span.file == file
            && start <= span.start
            && span.end <= end
            && is_word(name_at(span, sources));
        if let Some(local) = index.checked_sub(depth).filter(|_| is_written) {
            found.push(Mention { code, depth, local });
        }
    }
    found.sort_by_key(|mention| mention.code.span.start);
    found.dedup_by_key(|mention| mention.code.span.start);
    found
}

fn local_of(code: &Code) -> Option<u32> {
    match code.op {
        Op::Local(index) | Op::Parameter(index) => Some(index),
        Op::Component { .. } => local_of(&code.args[0]),
        _ => None,
    }
}

/// A span takes in the parentheses around its expression.
pub fn name_at(span: Span, sources: &Sources) -> &str {
    let is_wrapping = |it: char| it.is_whitespace() || "()".contains(it);
    sources.snippet(span).trim_matches(is_wrapping)
}

pub fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}

/// The text, in parentheses if an operator beside it could take it apart.
pub fn as_operand(text: String) -> String {
    let is_closed = |(open, close): (&str, &str)| {
        let inner = text
            .strip_prefix(open)
            .and_then(|rest| rest.strip_suffix(close));
        inner.is_some_and(|inner| !inner.contains(close))
    };
    let brackets = [
        ("\"", "\""),
        ("<<", ">>"),
        ("{", "}"),
        ("[", "]"),
        ("(", ")"),
    ];
    let is_selection = |it: char| it.is_alphanumeric() || "_.[]".contains(it);
    if text.chars().all(is_selection) || brackets.into_iter().any(is_closed) {
        text
    } else {
        format!("({text})")
    }
}

pub fn rewritten(
    code: &'static Code,
    sources: &Sources,
    mut replace: impl FnMut(Mention) -> Option<String>,
) -> String {
    let (mut text, mut rest) = (String::new(), code.span);
    for mention in mentions(code, sources) {
        if let Some(replacement) = replace(mention) {
            let Span { start, end, .. } = mention.code.span;
            text += sources.snippet(Span { end: start, ..rest });
            text += &replacement;
            rest.start = end;
        }
    }
    text + sources.snippet(rest)
}

/// Without line comments and runs of blanks, except in strings.
pub fn on_one_line(text: &str) -> String {
    let mut words = Vec::new();
    for line in text.lines() {
        let (mut word, mut in_string) = (String::new(), false);
        let mut characters = line.chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '\\' if in_string => word.extend([character].into_iter().chain(characters.next())),
                '\\' if characters.peek() == Some(&'*') => break,
                _ if character.is_whitespace() && !in_string => {
                    words.push(std::mem::take(&mut word));
                }
                _ => {
                    in_string ^= character == '"';
                    word.push(character);
                }
            }
        }
        words.push(word);
    }
    words.iter().filter(|word| !word.is_empty()).join(" ")
}

pub fn quote<'a>(ev: &mut Evaluation<'a>, formula: Closure<'a>) -> Quote {
    let mut bindings = Vec::new();
    let mut text = on_one_line(&with_values(ev, formula, MAX_CALLS, &mut bindings));
    if let Some((end, _)) = text.char_indices().nth(MAX_QUOTE) {
        text.replace_range(end.., "...");
    }
    Quote {
        text,
        span: Some(formula.code.span),
        bindings: bindings.into_iter().unique().collect(),
    }
}

fn with_values<'a>(
    ev: &mut Evaluation<'a>,
    formula: Closure<'a>,
    calls: usize,
    bindings: &mut Vec<(String, String)>,
) -> String {
    let sources = &ev.runtime.sources;
    rewritten(formula.code, sources, |Mention { code, depth, .. }| {
        // The expression's own binders get cells that nothing reads.
        let env = (0..depth).fold(formula.env, |env, _| ev.heap.bind(env, Value::FALSE));
        if (Closure { code, env }).level() > Level::Constant {
            let argument = ev.unfold(code, env)?;
            let text = with_values(ev, argument, calls.checked_sub(1)?, bindings);
            return Some(as_operand(text));
        }
        let value = ev.attempt(|ev| ev.eval(code, env)).ok()?;
        let (name, value) = (name_at(code.span, sources), ev.show(value).briefly());
        bindings.push((name.to_owned(), value.clone()));
        (value.len() <= MAX_INLINE_VALUE).then(|| as_operand(value))
    })
}
