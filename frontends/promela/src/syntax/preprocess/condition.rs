//! Evaluates the condition of an `#if` by the rules of C, which are not Promela's: it has `? :`,
//! and its numbers have 64 bits and may be unsigned.

use lasso_diagnostics::{Problem, Span};

use super::problem;
use crate::syntax::lexer::{Kind, Token, unescape};

const MAX_DEPTH: usize = 1_000;

/// From the loosest to the tightest.
const PRECEDENCES: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Copy)]
struct Number {
    bits: i64,
    is_unsigned: bool,
}

impl Number {
    fn truth(value: bool) -> Self {
        Self {
            bits: value.into(),
            is_unsigned: false,
        }
    }

    fn is_true(self) -> bool {
        self.bits != 0
    }

    fn widened(self, is_unsigned: bool) -> i128 {
        if is_unsigned {
            self.bits.cast_unsigned().into()
        } else {
            self.bits.into()
        }
    }
}

/// Macros and `defined` must have been replaced. A name that is left counts as 0.
pub fn holds(tokens: &[Token], directive: Span) -> Result<bool, Problem> {
    let mut parser = Parser {
        rest: tokens,
        previous: directive,
        depth: 0,
    };
    let value = parser.conditional(true)?;
    match parser.rest {
        [] => Ok(value.is_true()),
        _ => Err(parser.expected("an operator")),
    }
}

/// Its methods take `is_evaluated`, which is false in an operand that `&&`, `||` or `? :` skips.
struct Parser<'a> {
    rest: &'a [Token],
    previous: Span,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn take_if(&mut self, is_wanted: impl Fn(&Token) -> bool) -> Option<&'a Token> {
        let (token, rest) = self.rest.split_first().filter(|it| is_wanted(it.0))?;
        (self.rest, self.previous) = (rest, token.span);
        Some(token)
    }

    fn take(&mut self, symbols: &[&str]) -> Option<&'a Token> {
        self.take_if(|token| symbols.contains(&&*token.text))
    }

    fn require(&mut self, symbol: &str) -> Result<(), Problem> {
        match self.take(&[symbol]) {
            Some(_) => Ok(()),
            None => Err(self.expected(&format!("`{symbol}`"))),
        }
    }

    fn expected(&self, wanted: &str) -> Problem {
        match self.rest.first() {
            Some(found) => {
                let message = format!("expected {wanted}, found `{}`", found.text);
                problem(message, found.span, "unexpected")
            }
            None => {
                let message = format!("expected {wanted}, found the end of the line");
                problem(message, self.previous, "the condition ends after this")
            }
        }
    }

    fn nested(
        &mut self,
        parse: fn(&mut Self, bool) -> Result<Number, Problem>,
        is_evaluated: bool,
    ) -> Result<Number, Problem> {
        if self.depth == MAX_DEPTH {
            let message = format!("this is nested deeper than the limit of {MAX_DEPTH} levels");
            return Err(problem(message, self.previous, "the limit is reached here"));
        }
        self.depth += 1;
        let value = parse(self, is_evaluated);
        self.depth -= 1;
        value
    }

    fn conditional(&mut self, is_evaluated: bool) -> Result<Number, Problem> {
        let test = self.binary(0, is_evaluated)?;
        if self.take(&["?"]).is_none() {
            return Ok(test);
        }
        let then = self.nested(Self::conditional, is_evaluated && test.is_true())?;
        self.require(":")?;
        let otherwise = self.nested(Self::conditional, is_evaluated && !test.is_true())?;
        Ok(Number {
            is_unsigned: then.is_unsigned || otherwise.is_unsigned,
            ..if test.is_true() { then } else { otherwise }
        })
    }

    fn binary(&mut self, precedence: usize, is_evaluated: bool) -> Result<Number, Problem> {
        let Some(symbols) = PRECEDENCES.get(precedence) else {
            return self.operand(is_evaluated);
        };
        let mut left = self.binary(precedence + 1, is_evaluated)?;
        while let Some(symbol) = self.take(symbols) {
            let is_settled = symbol.is(if left.is_true() { "||" } else { "&&" });
            let right = self.binary(precedence + 1, is_evaluated && !is_settled)?;
            if is_evaluated && !right.is_true() && (symbol.is("/") || symbol.is("%")) {
                return Err(problem("division by zero", symbol.span, "the divisor is 0"));
            }
            left = apply(&symbol.text, left, right);
        }
        Ok(left)
    }

    fn operand(&mut self, is_evaluated: bool) -> Result<Number, Problem> {
        if self.take(&["("]).is_some() {
            let value = self.nested(Self::conditional, is_evaluated)?;
            return self.require(")").map(|()| value);
        }
        if let Some(symbol) = self.take(&["!", "!!", "-", "+", "~"]) {
            let value = self.nested(Self::operand, is_evaluated)?;
            let with = |bits| Number { bits, ..value };
            return Ok(match &*symbol.text {
                "!" => Number::truth(!value.is_true()),
                "!!" => Number::truth(value.is_true()),
                "-" => with(value.bits.wrapping_neg()),
                "~" => with(!value.bits),
                _ => value,
            });
        }
        let is_atom = |it: &Token| matches!(it.kind, Kind::Word | Kind::Number | Kind::Character);
        let token = self.take_if(is_atom);
        let token = token.ok_or_else(|| self.expected("a number"))?;
        literal(token).ok_or_else(|| {
            let message = format!("`{}` is not a number of at most 64 bits", token.text);
            problem(message, token.span, "written here")
        })
    }
}

fn apply(symbol: &str, left: Number, right: Number) -> Number {
    let is_shift = matches!(symbol, "<<" | ">>");
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
    let (a, b) = (left.widened(is_unsigned), right.widened(is_unsigned));
    let distance = b.clamp(0, 64);
    let value = match symbol {
        "||" => return Number::truth(a != 0 || b != 0),
        "&&" => return Number::truth(a != 0 && b != 0),
        "==" => return Number::truth(a == b),
        "!=" => return Number::truth(a != b),
        "<" => return Number::truth(a < b),
        "<=" => return Number::truth(a <= b),
        ">" => return Number::truth(a > b),
        ">=" => return Number::truth(a >= b),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "<<" => a << distance,
        ">>" => a >> distance,
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b).unwrap_or(0),
        _ => a.checked_rem(b).unwrap_or(0),
    };
    Number {
        bits: value as i64,
        is_unsigned,
    }
}

fn literal(token: &Token) -> Option<Number> {
    let zero = Number::truth(false);
    match token.kind {
        Kind::Word => Some(zero),
        Kind::Character => match *unescape(&token.text).as_bytes() {
            [byte] => Some(Number {
                bits: byte.into(),
                ..zero
            }),
            _ => None,
        },
        _ => {
            let text = token.text.to_lowercase();
            let digits = text.trim_end_matches(['u', 'l']);
            let (digits, radix) = match digits.as_bytes() {
                [b'0', b'x', ..] => (&digits[2..], 16),
                [b'0', b'b', ..] => (&digits[2..], 2),
                [b'0', ..] => (digits, 8),
                _ => (digits, 10),
            };
            let bits = u64::from_str_radix(digits, radix).ok()?.cast_signed();
            let is_unsigned = bits < 0 || text.contains('u');
            Some(Number { bits, is_unsigned })
        }
    }
}
