//! Says in SMV's terms why the grammar stopped.

use indexmap::IndexSet;
use lasso_diagnostics::{FileId, Problem, Span};
use pest::error::{Error, ErrorVariant, InputLocation};

use super::grammar::Rule;
use crate::error::problem;

pub fn mismatch(file: FileId, text: &str, error: &Error<Rule>) -> Box<Problem> {
    let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => &positives[..],
        ErrorVariant::CustomError { .. } => &[],
    };
    let mut wanted = IndexSet::<_>::from_iter(expected.iter().filter_map(|&it| description(it)));
    if wanted.contains("an expression") {
        wanted.shift_remove("a name");
    }
    let wanted = match Vec::from_iter(wanted).join(" or ") {
        text if text.is_empty() => "something else".to_owned(),
        text => text,
    };
    let rest = &text[start..];
    let Some(first) = rest.chars().next() else {
        let end = text.trim_end().len();
        let message = format!("expected {wanted}, but the file ends");
        return problem(
            "lasso::smv::syntax",
            message,
            Span::new(file, end, end),
            "here",
        );
    };
    let word = rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_');
    let found = &rest[..word.unwrap_or(rest.len()).max(first.len_utf8())];
    let span = Span::new(file, start, start + found.len());
    let message = format!("expected {wanted}, found `{}`", found.escape_debug());
    let mut problem = problem("lasso::smv::syntax", message, span, "unexpected");
    let help = match first {
        '#' => "Lasso runs no preprocessor; run it first, as with `cpp -P`",
        '=' if expected.contains(&Rule::becomes) => "an assignment is written `:=`",
        _ if !first.is_ascii() => "outside comments, SMV uses only ASCII",
        _ => return problem,
    };
    problem.help = Some(help.to_owned());
    problem
}

fn description(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::module | Rule::module_word => "`MODULE`",
        Rule::variables_word => "a section such as `VAR`",
        Rule::binder | Rule::quantifier => "`forall` or `exists`",
        Rule::name | Rule::place => "a name",
        Rule::boolean_type => "a type",
        Rule::expression | Rule::group => "an expression",
        Rule::extreme => "`MIN` or `MAX`",
        Rule::semicolon => "`;`",
        Rule::colon => "`:`",
        Rule::becomes => "`:=`",
        Rule::comma => "`,`",
        Rule::dot => "`.`",
        Rule::closing_paren => "`)`",
        Rule::closing_bracket => "`]`",
        Rule::closing_brace => "`}`",
        Rule::esac_word => "`esac`",
        Rule::of_word => "`of`",
        Rule::and => "an operator",
        _ => return None,
    })
}
