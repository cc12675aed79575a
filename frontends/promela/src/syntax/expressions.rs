//! Builds expressions and formulas from the parse tree, by precedence climbing.

use lasso_diagnostics::Problem;

use super::SYNTAX;
use super::ast::{Expr, ExprKind, Field, Pattern, Reference, Remote, Temporal};
use super::lexer::{Kind, Token, join, unescape};
use super::tree::{Builder, Children, Node, Rule, only_child, optional, required};
use crate::arithmetic::{Binary, Unary};

/// Later passes recurse over the tree, in which `a + b + c` is two levels deep.
const MAX_DEPTH: usize = 10_000;

/// `[]` takes a whole comparison, but no `U` or `&&`.
const TEMPORAL_OPERAND: u8 = 5;
const UNARY_OPERAND: u8 = u8::MAX;

enum Infix {
    Plain(Binary),
    Temporal(Temporal),
}

/// The meaning and the precedence of an operator. All associate to the left, as in Spin.
fn infix(symbol: &str) -> (Infix, u8) {
    use Infix::Plain;
    match symbol {
        "->" | "implies" => (Infix::Temporal(Temporal::Implies), 1),
        "<->" | "equivalent" => (Infix::Temporal(Temporal::Equivalent), 1),
        "||" | r"\/" => (Plain(Binary::Or), 2),
        "&&" | r"/\" => (Plain(Binary::And), 3),
        "U" | "until" | "stronguntil" => (Infix::Temporal(Temporal::Until), 4),
        "W" | "weakuntil" => (Infix::Temporal(Temporal::WeakUntil), 4),
        "V" | "release" => (Infix::Temporal(Temporal::Release), 4),
        "|" => (Plain(Binary::BitOr), 5),
        "^" => (Plain(Binary::BitXor), 6),
        "&" => (Plain(Binary::BitAnd), 7),
        "==" => (Plain(Binary::Equal), 8),
        "!=" => (Plain(Binary::NotEqual), 8),
        "<" => (Plain(Binary::Less), 9),
        "<=" => (Plain(Binary::LessOrEqual), 9),
        ">" => (Plain(Binary::Greater), 9),
        ">=" => (Plain(Binary::GreaterOrEqual), 9),
        "<<" => (Plain(Binary::ShiftLeft), 10),
        ">>" => (Plain(Binary::ShiftRight), 10),
        "+" => (Plain(Binary::Add), 11),
        "-" => (Plain(Binary::Subtract), 11),
        "*" => (Plain(Binary::Multiply), 12),
        "/" => (Plain(Binary::Divide), 12),
        "%" => (Plain(Binary::Remainder), 12),
        other => unreachable!("`{other}` is not an infix terminal"),
    }
}

impl Builder {
    pub fn expressions<'a>(
        &self,
        nodes: impl Iterator<Item = Node<'a>>,
    ) -> Result<Vec<Expr>, Problem> {
        nodes.map(|node| self.expression(node)).collect()
    }

    pub fn expression(&self, node: Node) -> Result<Expr, Problem> {
        let span = self.span(&node);
        let first = self.first_token(&node);
        let mut children = node.clone().into_inner();
        let kind = match node.as_rule() {
            Rule::expression => return self.operation(node),
            Rule::number => ExprKind::Constant(number(first)?),
            Rule::negative => ExprKind::Constant(number(self.last_token(&node))?.wrapping_neg()),
            Rule::variable => {
                let reference = self.reference(required(&mut children))?;
                match children.next() {
                    Some(poll) => {
                        let symbol = self.first_token(&poll);
                        ExprKind::Poll(self.pattern(reference, symbol, poll.into_inner())?)
                    }
                    None => ExprKind::Reference(reference),
                }
            }
            Rule::parenthesised => match <Box<[Expr; 3]>>::try_from(self.expressions(children)?) {
                Ok(parts) => ExprKind::Conditional(parts),
                Err(mut only) => only.remove(0).kind,
            },
            Rule::call => ExprKind::Call(
                self.name(&node),
                Box::new(self.expression(only_child(node))?),
            ),
            Rule::run => {
                let proctype = self.name(&required(&mut children));
                let arguments = std::iter::from_fn(|| optional(&mut children, Rule::expression));
                let arguments = self.expressions(arguments)?;
                let priority = self.wrapped(&mut children, Rule::priority)?.map(Box::new);
                ExprKind::Run {
                    proctype,
                    arguments,
                    priority,
                }
            }
            Rule::remote => {
                let pid = self.wrapped(&mut children, Rule::index)?.map(Box::new);
                let remote = Remote {
                    proctype: self.name(&node),
                    pid,
                };
                match required(&mut children) {
                    label if label.as_rule() == Rule::name => {
                        ExprKind::RemoteLabel(remote, self.name(&label))
                    }
                    variable => ExprKind::RemoteVariable(remote, self.reference(variable)?),
                }
            }
            rule => unreachable!("{rule:?} is not an expression"),
        };
        Ok(Expr { kind, span })
    }

    fn operation(&self, node: Node) -> Result<Expr, Problem> {
        let start = self.first_token(&node).span;
        let mut parts = node.into_inner();
        let is_operator = |part: &Node| matches!(part.as_rule(), Rule::infix | Rule::prefix);
        let outer_depth = self.depth.get();
        self.depth
            .set(outer_depth + parts.clone().filter(is_operator).count());
        if self.depth.get() > MAX_DEPTH {
            let message = format!("this expression is over the limit of {MAX_DEPTH} operators");
            return Err(Problem::new(SYNTAX, message).at(start, "it starts here"));
        }
        let expr = self.climb(&mut parts, 0);
        self.depth.set(outer_depth);
        expr
    }

    /// Takes an operand, and the operators after it that have at least this precedence.
    fn climb(&self, parts: &mut Children, least: u8) -> Result<Expr, Problem> {
        let mut left = match optional(parts, Rule::prefix) {
            Some(prefix) => self.prefixed(self.first_token(&prefix), parts)?,
            None => self.expression(required(parts))?,
        };
        while let Some(symbol) = parts.peek() {
            let (operator, precedence) = infix(&self.first_token(&symbol).text);
            if precedence < least {
                break;
            }
            parts.next();
            let right = self.climb(parts, precedence + 1)?;
            let span = join(left.span, right.span);
            let kind = match operator {
                Infix::Plain(operator) => {
                    ExprKind::Binary(operator, Box::new(left), Box::new(right))
                }
                Infix::Temporal(operator) => ExprKind::Temporal(operator, vec![left, right]),
            };
            left = Expr { kind, span };
        }
        Ok(left)
    }

    fn prefixed(&self, symbol: &Token, parts: &mut Children) -> Result<Expr, Problem> {
        let temporal = match &*symbol.text {
            "[]" | "always" => Some(Temporal::Always),
            "<>" | "eventually" => Some(Temporal::Eventually),
            "X" | "next" => Some(Temporal::Next),
            _ => None,
        };
        let operand = self.climb(parts, temporal.map_or(UNARY_OPERAND, |_| TEMPORAL_OPERAND))?;
        let span = join(symbol.span, operand.span);
        let unary = |operator, operand| Expr {
            kind: ExprKind::Unary(operator, Box::new(operand)),
            span,
        };
        Ok(match (temporal, &*symbol.text) {
            (Some(operator), _) => Expr {
                kind: ExprKind::Temporal(operator, vec![operand]),
                span,
            },
            (_, "!") => unary(Unary::Not, operand),
            (_, "!!") => unary(Unary::Not, unary(Unary::Not, operand)),
            (_, "-") => unary(Unary::Negate, operand),
            _ => unary(Unary::Complement, operand),
        })
    }

    pub fn reference(&self, node: Node) -> Result<Reference, Problem> {
        let span = self.span(&node);
        let mut children = node.into_inner();
        let mut parts = Vec::new();
        while let Some(name) = children.next() {
            parts.push((self.name(&name), self.wrapped(&mut children, Rule::index)?));
        }
        Ok(Reference { parts, span })
    }

    pub fn pattern(
        &self,
        channel: Reference,
        symbol: &Token,
        fields: Children,
    ) -> Result<Pattern, Problem> {
        let fields = fields.map(|field| match field.as_rule() {
            Rule::reference => self.reference(field).map(Field::Named),
            _ => self.expression(field).map(Field::Value),
        });
        Ok(Pattern {
            channel,
            fields: fields.collect::<Result<_, _>>()?,
            is_random: symbol.is("??"),
        })
    }
}

/// A literal of up to 32 bits, which may fill the sign bit.
fn number(token: &Token) -> Result<i32, Problem> {
    let text = &*token.text;
    let value = match (token.kind, text.strip_prefix("0x")) {
        (Kind::Word, _) => Some(u32::from(text != "false")),
        (Kind::Character, _) => match *unescape(text).as_bytes() {
            [byte] => Some(u32::from(byte)),
            _ => None,
        },
        (_, Some(digits)) => u32::from_str_radix(digits, 16).ok(),
        (_, None) => text.parse().ok(),
    };
    value.map(u32::cast_signed).ok_or_else(|| {
        Problem::new(
            SYNTAX,
            format!("`{text}` is not a number of at most 32 bits"),
        )
        .at(token.span, "written here")
    })
}
