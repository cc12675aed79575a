//! The C preprocessor, as far as models use it. Every token keeps a span in the user's text.

mod condition;
pub mod macros;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use lasso_diagnostics::{FileId, Problem, Sources, Span, read_text};
use rustc_hash::{FxHashMap, FxHashSet};

use self::macros::Macros;
use super::lexer::{Gap, Kind, MAX_TOKENS, Token, join, spell, too_many_tokens};
use super::{PREPROCESS, SYNTAX, lexer};

const MAX_INCLUDE_DEPTH: usize = 64;
const MAX_INCLUDES: usize = 10_000;
const DIRECTIVES: [&str; 12] = [
    "define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else", "endif", "error",
    "warning", "pragma",
];

pub struct Preprocessor<'a> {
    sources: &'a mut Sources,
    include_folders: &'a [PathBuf],
    macros: Macros,
    includes: usize,
    /// The files that have said `#pragma once`.
    included_once: FxHashSet<PathBuf>,
    /// The macros that still stand as `-D` gave them, each with its setting.
    settings: FxHashMap<Rc<str>, String>,
    pub output: Vec<Token>,
    pub warnings: Vec<Problem>,
}

/// An `#if` that is still open.
struct Conditional {
    span: Span,
    is_active: bool,
    /// A branch has been taken, or the whole conditional is skipped.
    is_settled: bool,
    has_else: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(sources: &'a mut Sources, include_folders: &'a [PathBuf]) -> Self {
        let (output, warnings) = (Vec::new(), Vec::new());
        Self {
            sources,
            include_folders,
            macros: Macros::default(),
            includes: 0,
            included_once: FxHashSet::default(),
            settings: FxHashMap::default(),
            output,
            warnings,
        }
    }

    /// `NAME` or `NAME=value`, as given to `-D`.
    pub fn define(&mut self, setting: &str) -> Result<(), Problem> {
        let (name, value) = setting.split_once('=').unwrap_or((setting, "1"));
        let file = self.sources.add("-D", format!("#define {name} {value}"));
        let name: Rc<str> = name.split('(').next().unwrap_or(name).trim().into();
        self.settings.remove(&name);
        self.read(file, 0)?;
        self.settings.insert(name, setting.to_owned());
        Ok(())
    }

    /// Appends an `ltl` block that holds this formula.
    pub fn formula(&mut self, name: &str, formula: &str) -> Result<(), Problem> {
        let file = self.sources.add("--formula", formula);
        let mut body = self.macros.expand(&lexer::tokens(file, formula)?)?;
        if let Some(brace) = body.iter().find(|token| token.is("{") || token.is("}")) {
            return Err(Problem::new(SYNTAX, "a formula has no braces")
                .at(brace.span, "group with parentheses"));
        }
        let (start, end) = (
            Span::new(file, 0, 0),
            Span::new(file, formula.len(), formula.len()),
        );
        self.output.extend([
            Token::new(Kind::Word, "ltl", start),
            Token::new(Kind::Word, name, start),
            Token::new(Kind::Symbol, "{", start),
        ]);
        self.output.append(&mut body);
        self.output.push(Token::new(Kind::Symbol, "}", end));
        Ok(())
    }

    pub fn read(&mut self, file: FileId, depth: usize) -> Result<(), Problem> {
        let tokens = lexer::tokens(file, self.sources.text(file))?;
        let mut conditionals: Vec<Conditional> = Vec::new();
        // A macro's arguments may run over several lines, so text is expanded in stretches.
        let mut text = Vec::new();
        for line in tokens.chunk_by(|_, next| next.gap != Gap::Line) {
            let is_active = conditionals
                .last()
                .is_none_or(|innermost| innermost.is_active);
            match line {
                [hash, name, rest @ ..] if hash.is("#") => {
                    self.emit(&std::mem::take(&mut text))?;
                    let span = join(hash.span, name.span);
                    let directive = Token {
                        span,
                        ..name.clone()
                    };
                    if !self.conditional(&mut conditionals, &directive, rest)? && is_active {
                        self.directive(&directive, rest, depth)?;
                    }
                }
                [hash] if hash.is("#") => {}
                _ if is_active => text.extend_from_slice(line),
                _ => {}
            }
        }
        match conditionals.last() {
            Some(open) => Err(problem(
                "this conditional is never closed",
                open.span,
                "needs `#endif`",
            )),
            None => self.emit(&text),
        }
    }

    fn emit(&mut self, text: &[Token]) -> Result<(), Problem> {
        for mut token in self.macros.expand(text)? {
            if token.is("__LINE__") {
                token.kind = Kind::Number;
                token.text = self.sources.start_of(token.span).line.to_string().into();
            }
            self.output.push(token);
        }
        match self.output.get(MAX_TOKENS) {
            Some(excess) => Err(too_many_tokens(excess.span)),
            None => Ok(()),
        }
    }

    /// Follows the directive and returns true, if it is of the `#if` family.
    fn conditional(
        &mut self,
        open: &mut Vec<Conditional>,
        directive: &Token,
        rest: &[Token],
    ) -> Result<bool, Problem> {
        let span = directive.span;
        match &*directive.text {
            "if" | "ifdef" | "ifndef" => {
                let is_settled = open.last().is_some_and(|outer| !outer.is_active);
                open.push(Conditional {
                    span,
                    is_active: false,
                    is_settled,
                    has_else: false,
                });
            }
            "elif" | "else" | "endif" => {}
            _ => return Ok(false),
        }
        let mut current = open
            .pop()
            .ok_or_else(|| problem("no `#if` is open", span, "unmatched"))?;
        if directive.is("endif") {
            return Ok(true);
        }
        if current.has_else {
            return Err(problem(
                "this branch comes after `#else`",
                span,
                "expected `#endif`",
            ));
        }
        current.has_else = directive.is("else");
        current.is_active = !current.is_settled && self.holds(directive, rest)?;
        current.is_settled |= current.is_active;
        open.push(current);
        Ok(true)
    }

    fn holds(&mut self, directive: &Token, condition: &[Token]) -> Result<bool, Problem> {
        match &*directive.text {
            "else" => return Ok(true),
            "ifdef" => {
                return Ok(self
                    .macros
                    .is_defined(&macro_name(directive, condition)?.text));
            }
            "ifndef" => {
                return Ok(!self
                    .macros
                    .is_defined(&macro_name(directive, condition)?.text));
            }
            _ => {}
        }
        let truth = |value, span| Token::new(Kind::Number, if value { "1" } else { "0" }, span);
        let mut tokens = Vec::new();
        let mut rest = condition;
        while let [first, after @ ..] = rest {
            let (name, after) = match after {
                [open, name, close, after @ ..]
                    if first.is("defined") && open.is("(") && close.is(")") =>
                {
                    (Some(name), after)
                }
                [name, after @ ..] if first.is("defined") => (Some(name), after),
                _ => (None, after),
            };
            let is_defined = name.map(|name| self.macros.is_defined(&name.text));
            tokens.push(is_defined.map_or_else(|| first.clone(), |value| truth(value, first.span)));
            rest = after;
        }
        condition::holds(&self.macros.expand(&tokens)?, directive.span)
    }

    fn directive(
        &mut self,
        directive: &Token,
        rest: &[Token],
        depth: usize,
    ) -> Result<(), Problem> {
        let span = directive.span;
        match &*directive.text {
            "define" => self.define_macro(macro_name(directive, rest)?, &rest[1..])?,
            "undef" => {
                let name = &macro_name(directive, rest)?.text;
                self.macros.undefine(name);
                self.settings.remove(name);
            }
            "include" => self.include(span, rest, depth)?,
            "error" => return Err(problem(spell(rest), span, "the model stops here")),
            "warning" => self
                .warnings
                .push(problem(spell(rest), span, "the model warns here")),
            "pragma" if rest.first().is_some_and(|word| word.is("once")) => {
                let path = Path::new(self.sources.name(span.file));
                self.included_once.insert(real_path(path));
            }
            // None of these changes what a model means.
            "pragma" | "line" | "ident" => {}
            _ if directive.kind == Kind::Number => {}
            unknown => {
                let problem = problem(format!("`#{unknown}` is not a directive"), span, "unknown");
                return Err(problem.suggest(unknown, DIRECTIVES));
            }
        }
        Ok(())
    }

    fn define_macro(&mut self, name: &Token, rest: &[Token]) -> Result<(), Problem> {
        let has_changed = self.macros.define(name, rest)?;
        if has_changed && let Some(setting) = self.settings.remove(&name.text) {
            let message = format!(
                "`{}` is redefined, which overrides `-D{setting}`",
                name.text
            );
            let help = format!("put this between `#ifndef {}` and `#endif`", name.text);
            self.warnings
                .push(problem(message, name.span, "this definition wins").help(help));
        }
        Ok(())
    }

    fn include(&mut self, span: Span, rest: &[Token], depth: usize) -> Result<(), Problem> {
        self.includes += 1;
        if depth >= MAX_INCLUDE_DEPTH || self.includes > MAX_INCLUDES {
            let message = format!(
                "includes pass the limit of {MAX_INCLUDE_DEPTH} levels or {MAX_INCLUDES} files"
            );
            return Err(problem(message, span, "does this file include itself?"));
        }
        let written = match rest.first() {
            Some(first) if first.kind == Kind::Word => spell(&self.macros.expand(rest)?),
            _ => spell(rest),
        };
        let name = written
            .strip_prefix(['"', '<'])
            .and_then(|name| name.split(['"', '>']).next());
        let name = name.ok_or_else(|| problem("expected a file name", span, "write `\"file\"`"))?;
        let span = rest.iter().fold(span, |span, token| join(span, token.span));
        let beside = Path::new(self.sources.name(span.file)).with_file_name(name);
        let elsewhere = self.include_folders.iter().map(|folder| folder.join(name));
        let path = [beside]
            .into_iter()
            .chain(elsewhere)
            .find(|path| path.is_file());
        let path = path.ok_or_else(|| {
            problem(format!("cannot find `{name}`"), span, "included here")
                .help("files are sought beside the including file, then in each `-I` folder")
        })?;
        if self.included_once.contains(&real_path(&path)) {
            return Ok(());
        }
        let text = read_text(&path).map_err(|error| {
            problem(
                format!("cannot read `{name}`: {error}"),
                span,
                "included here",
            )
        })?;
        let file = self.sources.add(path.display().to_string(), text);
        self.read(file, depth + 1)
    }
}

/// The same for every path that leads to the file.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn macro_name<'a>(directive: &Token, rest: &'a [Token]) -> Result<&'a Token, Problem> {
    let name = rest.first().filter(|name| name.kind == Kind::Word);
    name.ok_or_else(|| problem("expected the name of a macro", directive.span, "after this"))
}

fn problem(message: impl Into<String>, span: Span, label: &str) -> Problem {
    Problem::new(PREPROCESS, message).at(span, label)
}
