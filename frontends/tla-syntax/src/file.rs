//! Finds the modules of a file, and takes each through the passes.

use std::ops::Range;

use indexmap::IndexSet;
use lasso_diagnostics::{FileId, Problem, Span};

use crate::error::SYNTAX;
use crate::tokens::{self, Token};
use crate::{ast, tree};

/// Enough for the deepest nesting that `layout` lets through. Untouched pages cost nothing.
const STACK_BYTES: usize = 128 << 20;

/// Parses the modules of a file, and ignores the text around them.
pub fn parse(file: FileId, text: &str) -> Result<ast::File, Problem> {
    let mut modules = Vec::new();
    let mut words: Vec<Vec<String>> = Vec::new();
    let mut offset = 0;
    while let Some(start) = tokens::find_module(text, offset) {
        let parsed = tokens::read_module(file, text, start).and_then(|tokens| {
            let module = stacker::grow(STACK_BYTES, || tree::parse_module(text, &tokens))?;
            Ok((module, tokens))
        });
        let is_named = |word: &String| word == header_name(&text[start..]);
        match parsed {
            Ok((module, tokens)) => {
                modules.push(module);
                words.push(distinct_words(text, &tokens));
                offset = tokens
                    .last()
                    .map_or(text.len(), |last| last.span.end as usize);
            }
            // Notes below a module may quote a piece of another. It matters only if it is used.
            Err(_) if !modules.is_empty() && !words.iter().flatten().any(is_named) => break,
            Err(problem) => return Err(problem),
        }
    }
    if modules.is_empty() {
        return Err(Problem::new(SYNTAX, "this file holds no module")
            .at(Span::new(file, 0, 0), "no header from here on")
            .help("a module starts with `---- MODULE Name ----` and ends with `====`"));
    }
    Ok(ast::File { modules, words })
}

/// Checks the syntax of an expression that stands in another language's text. The last token is the
/// one that follows it.
pub fn check_expression(text: &str, tokens: &[Token]) -> Result<(), Problem> {
    stacker::grow(STACK_BYTES, || tree::check_expression(text, tokens))
}

/// From the first module's header to the last one's `====`, or to the end of the text if the first
/// cannot be read.
pub fn extent_of_modules(text: &str) -> Option<Range<usize>> {
    let start = tokens::find_module(text, 0)?;
    let end_from = |offset: usize| {
        let header = tokens::find_module(text, offset)?;
        let tokens = tokens::read_module(FileId::default(), text, header).ok()?;
        Some(tokens.last()?.span.end as usize)
    };
    let ends = std::iter::successors(end_from(start), |&end| end_from(end));
    Some(start..ends.last().unwrap_or(text.len()))
}

fn header_name(header: &str) -> &str {
    let words = header.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words
        .filter(|word| !word.is_empty())
        .nth(1)
        .unwrap_or_default()
}

fn distinct_words(text: &str, tokens: &[Token]) -> Vec<String> {
    let written = |token: &Token| &text[token.span.start as usize..token.span.end as usize];
    let words: IndexSet<&str> = tokens.iter().map(written).collect();
    words.into_iter().map(str::to_owned).collect()
}
