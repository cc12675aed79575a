//! Says why the grammar stopped at a token, and guesses at the slip behind it.

use itertools::Itertools;
use lasso_diagnostics::{Problem, Span, closest};

use super::SYNTAX;
use super::terminals::{Terminal, partner};

const LEADING_WORDS: [&str; 14] = [
    "active", "assert", "atomic", "d_step", "goto", "init", "inline", "ltl", "never", "printf",
    "printm", "proctype", "select", "typedef",
];

/// `position` is the index of the terminal that the grammar could not take.
pub fn mismatch(
    terminals: &[Terminal],
    position: usize,
    expected: &[String],
    start: Span,
) -> Problem {
    if let Some(problem) = wrong_closer(terminals, position) {
        return problem;
    }
    let expects = |terminal: &str| expected.iter().any(|expected| expected == terminal);
    let found = terminals.get(position);
    let previous = terminals[..position].last();
    let opener = match (found, previous) {
        (Some(found), _) => found.inside,
        (None, Some(last)) => unclosed_after(terminals, last),
        (None, None) => None,
    };
    let opener = opener.map(|index| &terminals[index]);
    let closer = opener.and_then(|opener| partner(opener.terminal));
    let wanted = wanted(&expects, closer);
    let problem = match found {
        Some(found) if found.terminal == "stray" => return stray(found),
        Some(found) => Problem::new(
            SYNTAX,
            format!("expected {wanted}, found `{}`", found.token.text),
        )
        .at(found.token.span, "unexpected"),
        None => Problem::new(
            SYNTAX,
            format!("expected {wanted}, found the end of the text"),
        )
        .at(
            previous.map_or(start, |last| last.token.span),
            "the text ends after this",
        ),
    };
    let found_terminal = found.map_or("", |found| found.terminal);
    let is_closer = matches!(
        found_terminal,
        "" | ")" | "]" | "}" | "fi" | "od" | ";" | "::"
    );
    if let (Some(opener), Some(closer)) = (opener, closer.filter(|&it| is_closer && expects(it))) {
        let help = format!("this `{}` needs its `{closer}`", opener.terminal);
        return problem.at(opener.token.span, "still open").help(help);
    }
    match likely_slip(&terminals[..position], found_terminal, closer) {
        Some(help) => problem.help(help),
        None => problem,
    }
}

/// The grammar looks ahead for any closer, so it may stop just after one that does not fit.
fn wrong_closer(terminals: &[Terminal], position: usize) -> Option<Problem> {
    let found = terminals[..position].last()?;
    let opener = &terminals[found.inside?];
    let closer = partner(opener.terminal)?;
    if found.terminal == "::" && closer == "}" {
        let problem = Problem::new(SYNTAX, "this option is outside any `if` or `do`");
        return Some(
            problem
                .at(found.token.span, "unexpected")
                .at(opener.token.span, "still open"),
        );
    }
    let is_wrong = matches!(found.terminal, "}" | "fi" | "od") && found.terminal != closer;
    is_wrong.then(|| {
        Problem::new(
            SYNTAX,
            format!("expected `{closer}`, found `{}`", found.terminal),
        )
        .at(found.token.span, "unexpected")
        .at(opener.token.span, "still open")
        .help(format!("this `{}` needs its `{closer}`", opener.terminal))
    })
}

fn unclosed_after(terminals: &[Terminal], last: &Terminal) -> Option<usize> {
    match last.inside {
        _ if partner(last.terminal).is_some() => Some(terminals.len() - 1),
        Some(index) if partner(terminals[index].terminal) == Some(last.terminal) => {
            terminals[index].inside
        }
        inside => inside,
    }
}

fn wanted(expects: &impl Fn(&str) -> bool, closer: Option<&str>) -> String {
    let mut wanted = Vec::new();
    let classes = [
        ("typedef", "a declaration or a proctype"),
        ("goto", "a statement"),
        ("run", "an expression"),
        ("eval", "a variable, a constant or `eval(…)`"),
        ("type", "a type"),
        ("name", "a name"),
        ("string", "a string"),
        ("number", "a number"),
    ];
    let class = classes.into_iter().find(|(terminal, _)| expects(terminal));
    let ends_statement = expects(";") && !expects("goto") && !expects("typedef");
    if let Some((_, class)) = class.filter(|_| !ends_statement) {
        wanted.push(class.to_owned());
    }
    let mut landmarks: Vec<&str> = closer
        .into_iter()
        .chain(ends_statement.then_some(";"))
        .collect();
    if !landmarks.iter().any(|terminal| expects(terminal)) && wanted.is_empty() {
        landmarks = vec!["::", "(", "{", "..", ":", "@", "in", "of", "proctype", ","];
    }
    landmarks.retain(|terminal| expects(terminal));
    wanted.extend(landmarks.iter().map(|terminal| format!("`{terminal}`")));
    if wanted.is_empty() {
        "an operator".to_owned()
    } else {
        wanted.iter().join(" or ")
    }
}

fn stray(found: &Terminal) -> Problem {
    let (message, help) = match &*found.token.text {
        "\"" => (
            "this string is never closed".to_owned(),
            "close it with `\"` on the same line",
        ),
        "#" => (
            "`#` is out of place".to_owned(),
            "a directive starts its line",
        ),
        "..." => (
            "`...` is out of place".to_owned(),
            "a range is written `low .. high`",
        ),
        operator @ ("[]" | "<>" | "<->" | r"/\" | r"\/") => (
            format!("`{operator}` is allowed only in a formula"),
            "write temporal properties as `ltl name { … }`",
        ),
        other => (
            format!(
                "the character `{}` is not part of Promela",
                other.escape_debug()
            ),
            "it may appear only in comments and strings",
        ),
    };
    Problem::new(SYNTAX, message)
        .at(found.token.span, "here")
        .help(help)
}

fn likely_slip(before: &[Terminal], found: &str, closer: Option<&str>) -> Option<String> {
    let recent_names = before
        .iter()
        .rev()
        .take(2)
        .take_while(|it| it.terminal == "name");
    let mut keywords = recent_names.filter_map(|name| closest(&name.token.text, LEADING_WORDS));
    if let Some(keyword) = keywords.next() {
        return Some(format!("did you mean `{keyword}`?"));
    }
    let previous = before.last()?;
    Some(match (previous.terminal, found) {
        ("if" | "do", _) => "each option starts with `::`".to_owned(),
        ("name", "(") => format!(
            "no inline or macro is called `{0}`; a proctype is started with `run {0}(…)`",
            previous.token.text
        ),
        (_, "=") if closer == Some(")") => "equality is written `==`".to_owned(),
        (_, "return") => "`return` needs an inline that is called as `x = name(…)`".to_owned(),
        ("{" | "::", "}" | "::" | "fi" | "od") => "write `skip` to do nothing".to_owned(),
        _ => return None,
    })
}
