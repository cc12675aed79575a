//! Says why a configuration file does not parse.

use itertools::Itertools;
use lasso_diagnostics::{FileId, Problem, Span, closest};
use pest::error::{Error, ErrorVariant, InputLocation};

use super::{CONFIG, Rule};

const KEYWORDS: &str = "SPECIFICATION INIT NEXT CONSTANT CONSTANTS INVARIANT INVARIANTS PROPERTY \
    PROPERTIES CONSTRAINT CONSTRAINTS ACTION_CONSTRAINT ACTION_CONSTRAINTS SYMMETRY VIEW ALIAS \
    POSTCONDITION POSTCONDITIONS CHECK_DEADLOCK";

pub fn mismatch(file: FileId, text: &str, error: &Error<Rule>) -> Problem {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => positives.as_slice(),
        ErrorVariant::CustomError { .. } => &[],
    };
    let wanted = if expected.contains(&Rule::model_value) || expected.contains(&Rule::set) {
        "a value".to_owned()
    } else {
        expected
            .iter()
            .filter_map(|&rule| describe(rule))
            .unique()
            .join(" or ")
    };
    let before = text[..offset].trim_end();
    let previous = before.split_whitespace().next_back().unwrap_or_default();
    let previous_span = Span::new(file, before.len() - previous.len(), before.len());
    let found = text[offset..].split_whitespace().next();
    let problem = match found {
        Some(found) => Problem::new(CONFIG, format!("expected {wanted}, found `{found}`"))
            .at(Span::new(file, offset, offset + found.len()), "unexpected"),
        None => Problem::new(
            CONFIG,
            format!("expected {wanted}, found the end of the file"),
        )
        .at(previous_span, "the file ends after this"),
    };
    // Among constants, a misspelt keyword passes for the start of an assignment.
    let in_assignment = expected.contains(&Rule::equals);
    let suspect = if in_assignment {
        previous
    } else {
        found.unwrap_or_default()
    };
    match closest(suspect, KEYWORDS.split(' ')).filter(|&keyword| keyword != suspect) {
        Some(keyword) if in_assignment => problem
            .at(previous_span, "not a keyword")
            .help(format!("did you mean `{keyword}`?")),
        Some(keyword) => problem.help(format!("did you mean `{keyword}`?")),
        None if found.is_some_and(|found| found.starts_with(',')) => {
            problem.help("separate names and assignments with spaces or line breaks")
        }
        None if in_assignment => problem.help("write `Name = value` or `Name <- Definition`"),
        None => problem.help(
            "a configuration holds only names and literal values; \
             define anything else in the specification and name it here",
        ),
    }
}

fn describe(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::name | Rule::assignment => "a name",
        Rule::boolean => "`TRUE` or `FALSE`",
        Rule::integer => "a number",
        Rule::equals => "`=`",
        Rule::arrow => "`<-`",
        Rule::comma => "`,`",
        Rule::close_parenthesis => "`)`",
        Rule::close_bracket => "`]`",
        Rule::close_brace => "`}`",
        Rule::close_tuple => "`>>`",
        Rule::EOI | Rule::file => "a keyword such as `INVARIANT`",
        _ => return None,
    })
}
