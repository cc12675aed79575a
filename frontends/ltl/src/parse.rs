//! From text to a formula.

use std::ops::Range;

use lasso_diagnostics::{Problem, Sources, Span};
use lasso_engine::ltl::Formula;
use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};
use pest::iterators::Pair;

use crate::names::{Names, unquoted};

/// Only parentheses make the parser recurse.
const MAX_PARENTHESES: usize = 500;
const STACK_BYTES: usize = 16 << 20;

const SYNTAX: &str = "lasso::ltl::syntax";

#[derive(pest_derive::Parser)]
#[grammar = "ltl.pest"]
struct Grammar;

/// Parses the text at `span`. New names are added to `names`, unless those are closed.
pub fn parse_formula(sources: &Sources, span: Span, names: &mut Names) -> Result<Formula, Problem> {
    let text = sources.snippet(span);
    let mut builder = Builder {
        origin: span,
        names,
    };
    if let Some(offset) = too_deep_at(text) {
        let message = format!("parentheses are nested deeper than the limit of {MAX_PARENTHESES}");
        return Err(Problem::new(SYNTAX, message).at(builder.span(offset, offset + 1), "here"));
    }
    stacker::grow(STACK_BYTES, || {
        let read = |rule| Grammar::parse(rule, text).map(|mut pairs| pairs.next().expect("a root"));
        let root = match (read(Rule::spaced), read(Rule::tight)) {
            (Ok(spaced), Ok(tight)) if builder.prefers_tight(&spaced, &tight) => tight,
            (Ok(root), _) | (_, Ok(root)) => root,
            (Err(error), Err(_)) => return Err(builder.syntax_error(text, error)),
        };
        builder.formula(root.into_inner().next().expect("the root holds a formula"))
    })
}

fn too_deep_at(text: &str) -> Option<usize> {
    let (mut depth, mut in_quotes, mut escaped) = (0, false, false);
    text.bytes().position(|byte| {
        match byte {
            _ if std::mem::take(&mut escaped) => {}
            b'\\' => escaped = in_quotes,
            b'"' => in_quotes = !in_quotes,
            b'(' if !in_quotes => depth += 1,
            b')' if !in_quotes => depth -= usize::from(depth > 0),
            _ => {}
        }
        depth > MAX_PARENTHESES
    })
}

struct Builder<'a> {
    origin: Span,
    names: &'a mut Names,
}

impl Builder<'_> {
    fn span(&self, start: usize, end: usize) -> Span {
        let offset = self.origin.start as usize;
        Span::new(self.origin.file, offset + start, offset + end)
    }

    /// Capitals split a word only if that gives likelier names: known ones or, where any name
    /// will do, a letter with digits, as in textbooks.
    fn prefers_tight(&self, spaced: &Pair<'_, Rule>, tight: &Pair<'_, Rule>) -> bool {
        let is_likely = |name: &str| match self.names.is_closed() {
            true => self.names.find(name).is_some(),
            false => name.chars().skip(1).all(|next| next.is_ascii_digit()),
        };
        let words = |root: &Pair<'_, Rule>| -> Vec<(Range<usize>, bool)> {
            let names = root
                .clone()
                .into_inner()
                .flatten()
                .filter(|p| p.as_rule() == Rule::name);
            names
                .map(|p| {
                    (
                        p.as_span().start()..p.as_span().end(),
                        is_likely(p.as_str()),
                    )
                })
                .collect()
        };
        let (whole, pieces) = (words(spaced), words(tight));
        let is_whole = |piece: &Range<usize>| {
            let index = whole.binary_search_by_key(&piece.start, |(word, _)| word.start);
            index.is_ok_and(|index| whole[index].0 == *piece)
        };
        let splits_well = pieces
            .iter()
            .all(|(piece, likely)| *likely || is_whole(piece));
        splits_well && !whole.iter().all(|&(_, likely)| likely)
    }

    fn formula(&mut self, pair: Pair<'_, Rule>) -> Result<Formula, Problem> {
        let rule = pair.as_rule();
        match rule {
            Rule::top | Rule::bottom => return Ok(Formula::constant(rule == Rule::top)),
            Rule::name => return self.atom(pair.as_str(), &pair),
            Rule::quoted => return self.atom(&unquoted(pair.as_str()), &pair),
            _ => {}
        }
        let mut operators = Vec::new();
        let mut operands = Vec::new();
        for part in pair
            .into_inner()
            .filter(|part| part.as_rule() != Rule::close)
        {
            match meaning(part.as_rule()) {
                Some(operator) => operators.push(operator),
                None => operands.push(self.formula(part)?),
            }
        }
        match rule {
            Rule::conjunction => return Ok(Formula::and(operands)),
            Rule::disjunction => return Ok(Formula::or(operands)),
            _ => {}
        }
        // All other operators group to the right.
        let mut pop = || {
            operands
                .pop()
                .expect("the grammar gives each operator its operands")
        };
        let last = pop();
        Ok(operators
            .into_iter()
            .rfold(last, |right, operator| match operator {
                Meaning::Prefix(apply) => apply(right),
                Meaning::Infix(apply) => apply(pop(), right),
            }))
    }

    fn atom(&mut self, name: &str, pair: &Pair<'_, Rule>) -> Result<Formula, Problem> {
        if self.names.is_closed() && self.names.find(name).is_none() {
            let span = self.span(pair.as_span().start(), pair.as_span().end());
            let message = format!("the system has no proposition `{name}`");
            return Err(Problem::new("lasso::ltl::unknown_name", message)
                .at(span, "not declared")
                .help("a name that starts with F, G or X goes in double quotes")
                .suggest(name, self.names.iter()));
        }
        Ok(Formula::atom(self.names.add(name)))
    }

    fn syntax_error(&self, text: &str, error: Error<Rule>) -> Problem {
        let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
        let expected = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } => &positives[..],
            ErrorVariant::CustomError { .. } => &[],
        };
        let label = if expected.contains(&Rule::close) {
            "expected an operator or `)`"
        } else if expected.contains(&Rule::and) {
            "expected an operator"
        } else {
            "expected a formula"
        };
        let (message, span) = match text[start..].chars().next() {
            Some(found) => (
                format!("unexpected `{found}`"),
                start..start + found.len_utf8(),
            ),
            None => {
                let last = text
                    .trim_end()
                    .char_indices()
                    .next_back()
                    .map_or(0, |(at, _)| at);
                (
                    "the formula ends too soon".to_owned(),
                    last..text.trim_end().len(),
                )
            }
        };
        Problem::new(SYNTAX, message)
            .at(self.span(span.start, span.end), label)
            .help(
                "operators are ! & | -> <-> X F G U R W M; other text goes in double quotes, \
             as in \"x > 1\"",
            )
    }
}

enum Meaning {
    Prefix(fn(Formula) -> Formula),
    Infix(fn(Formula, Formula) -> Formula),
}

fn meaning(rule: Rule) -> Option<Meaning> {
    use Meaning::{Infix, Prefix};
    Some(match rule {
        Rule::not => Prefix(Formula::negation),
        Rule::next => Prefix(Formula::next),
        Rule::always => Prefix(Formula::always),
        Rule::eventually => Prefix(Formula::eventually),
        Rule::iff => Infix(Formula::iff),
        Rule::implies => Infix(Formula::implies),
        Rule::leads_to => {
            Infix(|a, b| Formula::always(Formula::implies(a, Formula::eventually(b))))
        }
        Rule::xor => Infix(|a, b| Formula::negation(Formula::iff(a, b))),
        Rule::or => Infix(|a, b| Formula::or([a, b])),
        Rule::and => Infix(|a, b| Formula::and([a, b])),
        Rule::until => Infix(Formula::until),
        Rule::weak_until => Infix(Formula::weak_until),
        Rule::release => Infix(Formula::release),
        Rule::strong_release => Infix(Formula::strong_release),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed_with(text: &str, mut names: Names) -> Result<String, String> {
        let mut sources = Sources::default();
        let span = Span::new(sources.add("formula", text), 0, text.len());
        let formula = parse_formula(&sources, span, &mut names).map_err(|error| error.message)?;
        Ok(names.formula(&formula))
    }

    fn parsed(text: &str) -> Result<String, String> {
        parsed_with(text, Names::default())
    }

    #[test]
    fn every_spelling_has_its_meaning_and_prints_back() {
        for (text, expected) in [
            ("GFa -> XXb", "G F a -> X X b"),
            ("[]<>a && !(b || c) V d", "G F a & (!(b | c) R d)"),
            ("□◇a ∧ ¬b ∨ ○⊤ → ⊥", "((G F a & !b) | X true) -> false"),
            (r"~a /\ b \/ ()c <=> 1", "((!a & b) | X c) <-> true"),
            (
                "always (a implies eventually b until c)",
                "G (a -> (F b U c))",
            ),
            ("a U b W c M d & e", "(a U (b W (c M d))) & e"),
            ("a -> b -> c xor d | e", "a -> (b -> !(c <-> (d | e)))"),
            ("a ~> b", "G (a -> F b)"),
            (
                "False | TRUE | Fa | falsehood",
                "false | true | F a | falsehood",
            ),
            ("cU(!a)", "c U !a"),
            ("aUXb & ready", "(a U X b) & ready"),
            ("isReady U Done", r#""isReady" U "Done""#),
            ("next U next a & release", "(next U X a) & release"),
            ("G next & not", "G next & not"),
            ("\tG\r\n(été)", r#"G "été""#),
            (
                r#"F "x > \"1\" \\ (" & "true""#,
                r#"F "x > \"1\" \\ (" & "true""#,
            ),
        ] {
            assert_eq!(parsed(text).as_deref(), Ok(expected), "{text}");
            assert_eq!(parsed(expected).as_deref(), Ok(expected));
        }
    }

    #[test]
    fn known_names_decide_whether_capitals_are_operators() {
        let mut names = Names::default();
        for name in ["red", "green", "isUp", "is", "p"] {
            names.add(name);
        }
        names.close();
        assert_eq!(
            parsed_with("redUgreen", names.clone()).unwrap(),
            "red U green"
        );
        assert_eq!(parsed_with("FisUp", names.clone()).unwrap(), "F \"isUp\"");
        assert!(
            parsed_with("redUblue", names)
                .unwrap_err()
                .contains("no proposition")
        );
    }

    #[test]
    fn faulty_text_is_refused() {
        for text in [
            "",
            "a &",
            "(a",
            "a)",
            "a b",
            "G",
            "\"a",
            "a > 1",
            "2",
            "a & é é",
        ] {
            assert!(parsed(text).is_err(), "{text}");
        }
    }

    #[test]
    fn only_parentheses_are_limited() {
        let nested = |depth: usize| format!("{}a{}", "(".repeat(depth), ")".repeat(depth));
        assert_eq!(parsed(&nested(500)).unwrap(), "a");
        assert!(parsed(&nested(501)).unwrap_err().contains("limit of 500"));
        assert!(parsed(&format!("{}a", "!a U X".repeat(20_000))).is_ok());
    }
}
