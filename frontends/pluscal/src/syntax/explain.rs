//! Says in PlusCal's terms why the grammar stopped at a token.

use itertools::Itertools;
use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::{Stop, Token};

use crate::error::problem;

/// Terminals that are worth naming when they could have come next, the most telling first.
const LANDMARKS: &str = ":= ; ) ] >> then do or begin } end if while with either macro procedure \
                         process define algorithm";

struct Mismatch<'a> {
    text: &'a str,
    tokens: &'a [Token],
    stop: &'a Stop,
}

pub fn mismatch(text: &str, tokens: &[Token], stop: &Stop, opening: Span) -> Problem {
    let mismatch = Mismatch { text, tokens, stop };
    let wanted = mismatch.wanted();
    let Some(found) = tokens.get(stop.token) else {
        let last = tokens.last().map_or(opening, |token| token.span);
        let message = format!("expected {wanted}, but the algorithm ends");
        let help = "every `{` needs its `}`, and every `begin` its `end`";
        return problem(message, last, "nothing of it follows this").help(help);
    };
    let message = format!("expected {wanted}, found `{}`", &text[found.span.range()]);
    let mut problem = problem(message, found.span, "unexpected");
    problem.help = mismatch.likely_slip(found).map(str::to_owned);
    problem
}

impl Mismatch<'_> {
    fn expects(&self, terminal: &str) -> bool {
        self.stop.expected.iter().any(|it| it == terminal)
    }

    fn previous(&self) -> &str {
        let previous = self.stop.token.checked_sub(1);
        previous.map_or("", |index| self.tokens[index].terminal)
    }

    fn wanted(&self) -> String {
        let can_end = |terminal| self.expects(terminal);
        let is_complete = [";", ")", "]", "}", ">>", "then", "do", "begin", "end"].map(can_end);
        if self.expects("other") && !is_complete.contains(&true) {
            return "an expression".to_owned();
        }
        if self.expects("skip") {
            let first = if self.expects(";") {
                "`;`"
            } else {
                "a statement"
            };
            let closers = ["}", "end"].into_iter().filter(|it| self.expects(it));
            let closers = String::from_iter(closers.map(|it| format!(" or `{it}`")));
            return format!("{first}{closers}");
        }
        let mut wanted = Vec::from_iter(LANDMARKS.split(' ').filter(|it| self.expects(it)));
        if self.expects("name") {
            // These two may be names.
            wanted.retain(|it| !matches!(*it, "macro" | "algorithm"));
        }
        if wanted.is_empty() && !self.expects("name") {
            wanted.extend(self.stop.expected.iter().map(String::as_str));
        }
        let is_name = self.expects("name") && !self.expects("other");
        let name = is_name.then(|| "a name".to_owned());
        let quoted = wanted.iter().map(|it| format!("`{it}`"));
        name.into_iter().chain(quoted).join(" or ")
    }

    fn likely_slip(&self, found: &Token) -> Option<&'static str> {
        let written = &self.text[found.span.range()];
        Some(match (self.previous(), written) {
            (_, "=") if self.expects(":=") => "an assignment is written `x := e`",
            (_, "::") => "a label has one colon",
            (_, ":=") if self.expects(";") => "a `;` is missing before this assignment",
            (_, "macro" | "define" | "procedure" | "variable" | "variables") => {
                "the order is: variables, `define`, macros, procedures, then processes or the body"
            }
            (_, "{") if self.expects("begin") => {
                "the syntax with braces has `{` right after the algorithm's name"
            }
            (_, "begin" | "then" | "do") if self.tokens[1].terminal == "{" => {
                "this algorithm is in the syntax with braces"
            }
            _ if self.expects("or") && !self.expects("end") && !self.expects("}") => {
                "`either` needs at least one `or`"
            }
            (_, "end" | "}") if self.expects("skip") => "`skip` is the statement that does nothing",
            ("}", _) if self.expects(";") => "a `;` is needed after `}` too",
            _ => return None,
        })
    }
}
