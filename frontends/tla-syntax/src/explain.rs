//! Says in TLA+ terms why the grammar stopped at a token, and guesses at the slip behind it.

use itertools::Itertools;
use lasso_diagnostics::{Problem, Span, closest};

use crate::error::SYNTAX;
use crate::layout::Layout;
use crate::tokens::Token;

const UNIT_KEYWORDS: [&str; 10] = [
    "ASSUME",
    "CONSTANT",
    "CONSTANTS",
    "EXTENDS",
    "INSTANCE",
    "LOCAL",
    "RECURSIVE",
    "THEOREM",
    "VARIABLE",
    "VARIABLES",
];

/// Terminals that are worth naming when they could have come next.
const LANDMARKS: [&str; 21] = [
    "==", ")", "]", "]_", "}", ">>", "THEN", "ELSE", "IN", "PROVE", "EXCEPT", "->", "|->", "<-",
    ":", ",", "_", "----", "MODULE", "OTHER", "QED",
];

struct Mismatch<'a> {
    text: &'a str,
    layout: &'a Layout,
    /// The index of the token that the grammar could not take.
    position: usize,
    expected: &'a [String],
}

pub fn mismatch(text: &str, layout: &Layout, position: usize, expected: &[String]) -> Problem {
    let mismatch = Mismatch {
        text,
        layout,
        position,
        expected,
    };
    let Some(found) = layout.tokens[position..]
        .iter()
        .find(|token| token.terminal != "end")
    else {
        return mismatch.early_end();
    };
    let (wanted, written) = (mismatch.wanted(), mismatch.written(found));
    if let Some(bullet) = mismatch.interrupted_list(found) {
        let problem = Problem::new(
            SYNTAX,
            format!("a bullet's item ends while it lacks {wanted}"),
        )
        .at(found.span, "this is not to the right of the bullet")
        .at(bullet.span, "the list starts here");
        return mismatch
            .with_opener(problem)
            .help("complete the item, or indent this line further");
    }
    if let Some((span, message, help)) = mismatch.earlier_slip() {
        return Problem::new(SYNTAX, message)
            .at(span, "written here")
            .help(help);
    }
    let message = format!("expected {wanted}, found `{written}`");
    let problem = Problem::new(SYNTAX, message).at(found.span, "unexpected");
    match mismatch.likely_slip(found) {
        Some(help) => problem.help(help),
        None => mismatch.with_opener(problem),
    }
}

impl Mismatch<'_> {
    fn written(&self, token: &Token) -> &str {
        match token.terminal {
            rule @ ("----" | "====") => rule,
            _ => &self.text[token.span.start as usize..token.span.end as usize],
        }
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.iter().any(|expected| expected == terminal)
    }

    fn wanted(&self) -> String {
        if self.expects("IF") {
            return "an expression".to_owned();
        }
        if self.expects("====") {
            return "a definition, a declaration or `====`".to_owned();
        }
        if self.expects("follower") {
            return "an operator or the end of the expression".to_owned();
        }
        let mut wanted = Vec::new();
        if self.expects("name") {
            wanted.push(
                if self.expects("RECURSIVE") {
                    "a definition"
                } else {
                    "a name"
                }
                .to_owned(),
            );
        }
        let landmarks = LANDMARKS
            .into_iter()
            .filter(|terminal| self.expects(terminal));
        wanted.extend(landmarks.map(|terminal| format!("`{terminal}`")));
        if !self.expects("infix") {
            let others = [r"\in", "=", "!"]
                .into_iter()
                .filter(|terminal| self.expects(terminal));
            wanted.extend(others.map(|terminal| format!("`{terminal}`")));
        }
        match wanted.as_slice() {
            [] if self.expects("infix") => "an operator".to_owned(),
            [] => self
                .expected
                .iter()
                .map(|terminal| format!("`{terminal}`"))
                .join(" or "),
            [only] => only.clone(),
            [most @ .., last] => format!("{} or {last}", most.join(", ")),
        }
    }

    fn early_end(&self) -> Problem {
        let last = self
            .layout
            .tokens
            .last()
            .map_or_else(Span::default, |token| token.span);
        if self.expects("====") {
            return Problem::new(SYNTAX, "the module is never closed")
                .at(last, "the file ends after this")
                .help("end the module with a line of at least four `=`: `====`");
        }
        let message = format!("expected {}, found the end of the file", self.wanted());
        self.with_opener(Problem::new(SYNTAX, message).at(last, "the file ends after this"))
    }

    /// The first bullet of the list, if the token's column ended one of its items too soon.
    fn interrupted_list(&self, found: &Token) -> Option<&Token> {
        let bullet = &self.layout.tokens[self.layout.contexts[self.position].list?];
        (found.column <= bullet.column).then_some(bullet)
    }

    fn with_opener(&self, problem: Problem) -> Problem {
        let Some(opener) = self.layout.contexts[self.position].unfinished else {
            return problem;
        };
        let opener = &self.layout.tokens[opener];
        let partner = match opener.terminal {
            "(" => ")",
            "[" | "[|->" => "]",
            "{" | "{:" => "}",
            "<<" => ">>",
            "IF" => "THEN",
            "THEN" => "ELSE",
            "LET" => "IN",
            _ => return problem,
        };
        if !self.expects(partner) {
            return problem;
        }
        let written = self.written(opener);
        problem
            .at(opener.span, "still open")
            .help(format!("this `{written}` needs its `{partner}`"))
    }

    /// The token so many places before the unexpected one.
    fn before(&self, distance: usize) -> Option<&Token> {
        self.layout.tokens.get(self.position.checked_sub(distance)?)
    }

    /// Slips that are valid as far as they go: `Init = x` could begin a definition of `=`.
    fn earlier_slip(&self) -> Option<(Span, &'static str, &'static str)> {
        let (first, second) = (self.before(2)?, self.before(1)?);
        if (first.terminal, second.terminal) == ("!", "=") {
            return Some((
                first.span.to(second.span),
                "TLA+ has no `!=`",
                "write `#` or `/=`",
            ));
        }
        let equals = match (first.terminal, second.terminal) {
            ("=", "name") if self.expects("==") => first,
            ("name", "=") if self.expected == ["name"] => second,
            _ => return None,
        };
        Some((
            equals.span,
            "expected `==`, found `=`",
            "a definition is written `Name == …`",
        ))
    }

    fn likely_slip(&self, found: &Token) -> Option<String> {
        let previous = self.before(1)?;
        let follows = |terminal| {
            self.before(2)
                .is_some_and(|token| token.terminal == terminal)
        };
        if self.expects("==") {
            if found.terminal == "=" {
                return Some("a definition is written with `==`, as in `Name == …`".to_owned());
            }
            let keyword = closest(self.written(previous), UNIT_KEYWORDS)?;
            return Some(format!("did you mean `{keyword}`?"));
        }
        let help = match (previous.terminal, found.terminal) {
            (_, "==") if self.expects("====") && !follows("==") && self.starts_line(previous) => {
                "the definition before this one is incomplete"
            }
            (_, "==") if !self.starts_line(previous) => {
                "equality is written `=`; `==` defines a name"
            }
            (_, "EXTENDS") => "`EXTENDS` comes once, directly after the module's header",
            (_, ")" | "]" | "}" | ">>") if self.expects("====") => "nothing is open here",
            (",", _) if found.terminal != "name" => "is the comma before this one too many?",
            _ => return None,
        };
        Some(help.to_owned())
    }

    fn starts_line(&self, token: &Token) -> bool {
        self.text[..token.span.start as usize]
            .trim_end_matches([' ', '\t'])
            .ends_with('\n')
    }
}
