//! Reads the format of KoAT.

use lasso_diagnostics::{FileId, Problem, Span};
use lasso_its_checker::Polynomial;
use pest::Parser;

use crate::condition::{Condition, Relation, multiply, numeral, raise};
use crate::program::{Draft, Origin, Parsed, Scope};
use crate::syntax::{check_nesting, explain, mistake, span};

#[derive(pest_derive::Parser)]
#[grammar = "koat.pest"]
struct Grammar;

type Pair<'a> = pest::iterators::Pair<'a, Rule>;

pub fn parse(text: &str, file: FileId) -> Result<Parsed, Problem> {
    check_nesting(text, file, b'#', &[])?;
    let sections =
        Grammar::parse(Rule::file, text).map_err(|it| explain(&it, text, file, describe))?;
    let mut parsed = Parsed::default();
    for section in sections {
        match section.as_rule() {
            Rule::start => {
                let name = first(section);
                let start = (name.as_str().to_owned(), span(file, &name));
                if parsed.start.replace(start).is_some() {
                    return Err(mistake("there is a second start", span(file, &name)));
                }
            }
            Rule::rules => {
                for written in section.into_inner() {
                    add_rule(written, file, &mut parsed)?;
                }
            }
            _ => {}
        }
    }
    Ok(parsed)
}

fn describe(expected: &Rule) -> &'static str {
    match expected {
        Rule::EOI | Rule::start | Rule::rules => "a section, such as `(RULES …)`",
        Rule::rule | Rule::call | Rule::calls | Rule::com => "a location",
        Rule::arrow => "`->`",
        Rule::close => "`)`",
        Rule::relation => "a comparison",
        Rule::plus | Rule::minus | Rule::times | Rule::division => "an operator",
        Rule::name => "a name",
        _ => "an expression",
    }
}

fn parts(pair: Pair<'_>) -> impl Iterator<Item = Pair<'_>> {
    pair.into_inner().filter(|it| it.as_rule() != Rule::close)
}

fn first(pair: Pair<'_>) -> Pair<'_> {
    parts(pair).next().expect("the grammar requires a part")
}

/// `Com_n` starts `n` calls, and a run is infinite if one of them is.
fn add_rule(pair: Pair<'_>, file: FileId, parsed: &mut Parsed) -> Result<(), Problem> {
    let line = format!("line {}", pair.line_col().0);
    let (whole, sides) = (span(file, &pair), Vec::from_iter(parts(pair)));
    let left = Vec::from_iter(parts(sides[0].clone()));
    let mut reader = Reader {
        file,
        scope: Scope::new(left.len() - 1),
    };
    for parameter in &left[1..] {
        reader.parameter(parameter)?;
    }
    let mut guard = Condition(vec![reader.scope.matching.clone()]);
    if let Some(written) = sides.get(3) {
        guard = guard.and(reader.condition(written.clone())?, whole)?;
    }
    let calls = match sides[2].as_rule() {
        Rule::calls => Vec::from_iter(parts(sides[2].clone()).skip(1)),
        _ => vec![sides[2].clone()],
    };
    parsed.builder.declare(left[0].as_str(), 0);
    for call in calls {
        let arguments = parts(call.clone()).skip(1).map(|it| reader.number(it));
        parsed.builder.add(Draft {
            arguments: arguments.collect::<Result<_, _>>()?,
            from: left[0].as_str().to_owned(),
            parameters: reader.scope.parameters.clone(),
            to: first(call).as_str().to_owned(),
            guard: guard.clone(),
            origin: Origin {
                span: whole,
                name: line.clone(),
            },
        })?;
    }
    Ok(())
}

/// Skips the levels of precedence that have nothing to combine.
fn innermost(mut pair: Pair<'_>) -> Pair<'_> {
    loop {
        let mut inner = parts(pair.clone());
        match (inner.next(), inner.next()) {
            (Some(only), None) => pair = only,
            _ => return pair,
        }
    }
}

struct Reader {
    file: FileId,
    scope: Scope,
}

impl Reader {
    fn parameter(&mut self, pair: &Pair<'_>) -> Result<(), Problem> {
        let pair = innermost(pair.clone());
        if pair.as_rule() == Rule::name {
            self.scope.name_parameter(pair.as_str());
            return Ok(());
        }
        let (place, value) = (span(self.file, &pair), self.number(pair)?);
        if value.as_constant().is_none() {
            return Err(Problem::unsupported(
                "an expression on the left of a rule",
                place,
            ));
        }
        self.scope.match_parameter(&value);
        Ok(())
    }

    fn condition(&mut self, pair: Pair<'_>) -> Result<Condition, Problem> {
        let pair = innermost(pair);
        let (place, mut operands) = (span(self.file, &pair), parts(pair.clone()));
        match (pair.as_rule(), pair.as_str()) {
            (Rule::guard, _) => operands.try_fold(Condition::constant(false), |any, next| {
                any.or(self.condition(next)?, place)
            }),
            (Rule::conjunction, _) => operands.try_fold(Condition::constant(true), |all, next| {
                all.and(self.condition(next)?, place)
            }),
            (Rule::comparison, _) => {
                let operands = Vec::from_iter(operands);
                let (left, right) = (
                    self.number(operands[0].clone())?,
                    self.number(operands[2].clone())?,
                );
                Ok(Condition::compare(
                    &left,
                    relation(operands[1].as_str()),
                    &right,
                ))
            }
            (Rule::name, "TRUE" | "true") => Ok(Condition::constant(true)),
            (Rule::name, "FALSE" | "false") => Ok(Condition::constant(false)),
            _ => Err(mistake("expected a condition, but this is a number", place)),
        }
    }

    fn number(&mut self, pair: Pair<'_>) -> Result<Polynomial, Problem> {
        let pair = innermost(pair);
        let place = span(self.file, &pair);
        match pair.as_rule() {
            Rule::number => numeral(pair.as_str(), place),
            Rule::name => Ok(self.scope.variable(pair.as_str())),
            Rule::sum | Rule::product => self.chain(pair, place),
            Rule::signed => {
                let mut signs = Vec::from_iter(parts(pair));
                let value = self.number(signs.pop().expect("signs have an operand"))?;
                let minuses = signs
                    .iter()
                    .filter(|it| it.as_rule() == Rule::minus)
                    .count();
                Ok(if minuses % 2 == 1 { -&value } else { value })
            }
            Rule::power => {
                let operands = Vec::from_iter(parts(pair));
                raise(
                    &self.number(operands[0].clone())?,
                    &self.number(operands[1].clone())?,
                    place,
                )
            }
            _ => Err(mistake("expected a number, but this is a condition", place)),
        }
    }

    /// From left to right.
    fn chain(&mut self, pair: Pair<'_>, place: Span) -> Result<Polynomial, Problem> {
        let parts = Vec::from_iter(parts(pair));
        let mut value = self.number(parts[0].clone())?;
        for link in parts[1..].chunks(2) {
            let operand = self.number(link[1].clone())?;
            value = match link[0].as_rule() {
                Rule::plus => value + &operand,
                Rule::minus => value - &operand,
                Rule::times => multiply(&value, &operand, place)?,
                _ => {
                    let problem = Problem::unsupported("division", span(self.file, &link[0]));
                    return Err(problem.help("name the quotient, as in `2*Q <= A && A <= 2*Q + 1`"));
                }
            };
        }
        Ok(value)
    }
}

fn relation(symbol: &str) -> Relation {
    match symbol {
        "<" => Relation::Less,
        "<=" | "=<" => Relation::AtMost,
        "!=" => Relation::Unequal,
        ">=" => Relation::AtLeast,
        ">" => Relation::Greater,
        _ => Relation::Equal,
    }
}
