//! Reads ARI: a logically constrained rewrite system over the integers, with an entry point.

use std::collections::HashMap;

use itertools::Itertools;
use lasso_diagnostics::{FileId, Problem, Span};
use lasso_its_checker::Polynomial;
use pest::Parser;
use pest::iterators::Pair;

use crate::condition::{Condition, Relation, multiply, numeral};
use crate::program::{Draft, Origin, Parsed, Scope};
use crate::syntax::{check_nesting, explain, mistake, span};

#[derive(pest_derive::Parser)]
#[grammar = "ari.pest"]
struct Grammar;

struct Expression<'a> {
    span: Span,
    /// `None` for a list.
    symbol: Option<&'a str>,
    items: Vec<Expression<'a>>,
}

impl<'a> Expression<'a> {
    fn new(pair: Pair<'a, Rule>, file: FileId) -> Self {
        let (span, symbol) = (span(file, &pair), pair.as_str());
        let symbol = (pair.as_rule() == Rule::symbol).then_some(symbol);
        let items = pair.into_inner().filter(|it| it.as_rule() != Rule::close);
        Self {
            span,
            symbol,
            items: items.map(|it| Self::new(it, file)).collect(),
        }
    }

    fn name(&self) -> Result<&'a str, Problem> {
        let symbol = self
            .symbol
            .ok_or_else(|| mistake("expected a name", self.span))?;
        Ok(symbol.trim_matches('|'))
    }

    /// A bare symbol has no arguments.
    fn application(&self) -> Result<(&'a str, &[Self]), Problem> {
        match self.items.split_first() {
            Some((head, arguments)) => Ok((head.name()?, arguments)),
            None => Ok((self.name()?, &[])),
        }
    }

    fn numeral(&self) -> Option<&'a str> {
        let digits = self.symbol.map(|it| it.strip_prefix('-').unwrap_or(it))?;
        let is_number = !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit());
        self.symbol.filter(|_| is_number)
    }
}

pub fn parse(text: &str, file: FileId) -> Result<Parsed, Problem> {
    check_nesting(text, file, b';', b"|\"")?;
    let describe = |rule: &Rule| match rule {
        Rule::close => "`)`",
        Rule::symbol => "a name",
        _ => "`(`",
    };
    let lists =
        Grammar::parse(Rule::file, text).map_err(|it| explain(&it, text, file, describe))?;
    let (mut parsed, mut arities) = (Parsed::default(), HashMap::new());
    for list in lists.filter(|it| it.as_rule() == Rule::list) {
        let (name, list) = (
            format!("line {}", list.line_col().0),
            Expression::new(list, file),
        );
        match list.application()? {
            ("format", [format, ..]) => expect(format, "LCTRS", "a format")?,
            ("theory", [theory]) => expect(theory, "Ints", "a theory")?,
            ("meta-info", _) => {}
            ("fun", [name, sort]) => {
                arities.insert(name.name()?, arity(sort)?);
                parsed.builder.declare(name.name()?, 0);
            }
            ("entrypoint", [name]) => {
                if parsed
                    .start
                    .replace((name.name()?.to_owned(), name.span))
                    .is_some()
                {
                    return Err(mistake("there is a second start", name.span));
                }
            }
            ("rule", [left, right, options @ ..]) => {
                let draft = rule(
                    [left, right],
                    options,
                    Origin {
                        span: list.span,
                        name,
                    },
                    &arities,
                )?;
                parsed.builder.add(draft)?;
            }
            (word @ ("format" | "theory" | "fun" | "entrypoint" | "rule"), _) => {
                return Err(mistake(
                    format!("`{word}` has the wrong number of parts"),
                    list.span,
                ));
            }
            (word, _) => {
                return Err(Problem::unsupported(
                    format!("`{word}`"),
                    list.items[0].span,
                ));
            }
        }
    }
    Ok(parsed)
}

fn expect(expression: &Expression<'_>, only: &str, what: &str) -> Result<(), Problem> {
    match expression.symbol == Some(only) {
        true => Ok(()),
        false => Err(Problem::unsupported(
            format!("{what} other than `{only}`"),
            expression.span,
        )),
    }
}

fn arity(sort: &Expression<'_>) -> Result<usize, Problem> {
    let ("->", [arguments @ .., _]) = sort.application()? else {
        return sort.name().map(|_| 0);
    };
    arguments
        .iter()
        .try_for_each(|it| expect(it, "Int", "a sort"))?;
    Ok(arguments.len())
}

type Arities<'a> = HashMap<&'a str, usize>;

fn call<'a, 'e>(
    side: &'e Expression<'a>,
    arities: &Arities<'_>,
) -> Result<(&'a str, &'e [Expression<'a>]), Problem> {
    let (name, arguments) = side.application()?;
    match arities.get(name) {
        Some(&arity) if arity == arguments.len() => Ok((name, arguments)),
        Some(arity) => Err(mistake(
            format!("`{name}` takes {arity} arguments"),
            side.span,
        )),
        None => {
            let problem = mistake(format!("`{name}` is not declared by `fun`"), side.span);
            Err(problem.suggest(name, arities.keys().copied()))
        }
    }
}

fn rule(
    [left, right]: [&Expression<'_>; 2],
    options: &[Expression<'_>],
    origin: Origin,
    arities: &Arities<'_>,
) -> Result<Draft, Problem> {
    let ((from, parameters), (to, arguments)) = (call(left, arities)?, call(right, arities)?);
    let mut reader = Reader {
        scope: Scope::new(parameters.len()),
        arities,
    };
    for parameter in parameters {
        reader.parameter(parameter)?;
    }
    let mut guard = Condition(vec![reader.scope.matching.clone()]);
    for option in options.chunks(2) {
        match (option[0].name()?, option.get(1)) {
            (":guard", Some(written)) => {
                guard = guard.and(reader.condition(written, true)?, origin.span)?
            }
            (":cost" | ":var", Some(_)) => {}
            _ => return Err(mistake("expected `:guard` and a condition", option[0].span)),
        }
    }
    Ok(Draft {
        arguments: arguments.iter().map(|it| reader.number(it)).try_collect()?,
        from: from.to_owned(),
        parameters: reader.scope.parameters,
        to: to.to_owned(),
        guard,
        origin,
    })
}

struct Reader<'a> {
    scope: Scope,
    arities: &'a Arities<'a>,
}

impl Reader<'_> {
    fn parameter(&mut self, parameter: &Expression<'_>) -> Result<(), Problem> {
        if parameter.symbol.is_some() && parameter.numeral().is_none() {
            self.scope.name_parameter(parameter.name()?);
            return Ok(());
        }
        let value = self.number(parameter)?;
        if value.as_constant().is_none() {
            return Err(Problem::unsupported(
                "an expression on the left of a rule",
                parameter.span,
            ));
        }
        self.scope.match_parameter(&value);
        Ok(())
    }

    /// That the expression is true, or with `holds` off that it is false.
    fn condition(
        &mut self,
        expression: &Expression<'_>,
        holds: bool,
    ) -> Result<Condition, Problem> {
        let (span, (operator, operands)) = (expression.span, expression.application()?);
        let relation = match (operator, operands) {
            ("true" | "false", []) => {
                return Ok(Condition::constant((operator == "true") == holds));
            }
            ("not", [operand]) => return self.condition(operand, !holds),
            ("and" | "or", _) => {
                let parts = operands.iter().map(|it| self.condition(it, holds));
                return join(parts, (operator == "and") == holds, span);
            }
            ("=>", [premise, conclusion]) => {
                let parts = [
                    self.condition(premise, !holds),
                    self.condition(conclusion, holds),
                ];
                return join(parts, !holds, span);
            }
            ("exists", [bindings, body]) if holds => return self.exists(bindings, body),
            ("exists", _) => return Err(Problem::unsupported("`exists` under a negation", span)),
            ("<", [_, _, ..]) => Relation::Less,
            ("<=", [_, _, ..]) => Relation::AtMost,
            ("=", [_, _, ..]) => Relation::Equal,
            ("distinct", [_, _]) => Relation::Unequal,
            (">=", [_, _, ..]) => Relation::AtLeast,
            (">", [_, _, ..]) => Relation::Greater,
            _ => {
                return Err(Problem::unsupported(
                    format!("this use of `{operator}` as a condition"),
                    span,
                ));
            }
        };
        let relation = if holds { relation } else { relation.negated() };
        let values: Vec<_> = operands.iter().map(|it| self.number(it)).try_collect()?;
        join(
            values
                .windows(2)
                .map(|it| Ok(Condition::compare(&it[0], relation, &it[1]))),
            holds,
            span,
        )
    }

    fn exists(
        &mut self,
        bindings: &Expression<'_>,
        body: &Expression<'_>,
    ) -> Result<Condition, Problem> {
        let mut names = Vec::new();
        if bindings.symbol.is_some() {
            return Err(mistake(
                "expected a list of names with their sorts",
                bindings.span,
            ));
        }
        for binding in &bindings.items {
            let (name, [sort]) = binding.application()? else {
                return Err(mistake("expected a name and its sort", binding.span));
            };
            expect(sort, "Int", "a sort")?;
            self.scope.bind(name);
            names.push(name);
        }
        let condition = self.condition(body, true);
        names.into_iter().for_each(|name| self.scope.unbind(name));
        condition
    }

    fn number(&mut self, expression: &Expression<'_>) -> Result<Polynomial, Problem> {
        let (span, (operator, operands)) = (expression.span, expression.application()?);
        if let Some(digits) = expression.numeral() {
            return numeral(digits, span);
        }
        let is_word = expression.symbol.is_some_and(|it| {
            !it.trim_start_matches('-')
                .starts_with(|it: char| it.is_ascii_digit())
        });
        if is_word && !matches!(operator, "true" | "false") && !self.arities.contains_key(operator)
        {
            return Ok(self.scope.variable(operator));
        }
        let ("+" | "-" | "*", [first, rest @ ..]) = (operator, operands) else {
            return Err(Problem::unsupported(
                format!("this use of `{operator}` as a number"),
                span,
            ));
        };
        let first = self.number(first)?;
        if operator == "-" && rest.is_empty() {
            return Ok(-&first);
        }
        rest.iter()
            .try_fold(first, |value, next| match (operator, self.number(next)?) {
                ("+", next) => Ok(value + &next),
                ("-", next) => Ok(value - &next),
                (_, next) => multiply(&value, &next, span),
            })
    }
}

fn join(
    parts: impl IntoIterator<Item = Result<Condition, Problem>>,
    needs_all: bool,
    span: Span,
) -> Result<Condition, Problem> {
    let mut parts = parts.into_iter();
    let first = parts
        .next()
        .unwrap_or_else(|| Ok(Condition::constant(needs_all)))?;
    parts.try_fold(first, |whole, part| match needs_all {
        true => whole.and(part?, span),
        false => whole.or(part?, span),
    })
}
