//! Builds expressions, with NuSMV's precedence.

use lasso_diagnostics::{FileId, Problem, Span};
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::ast::{Binary, Expr, Kind, Name};
use super::grammar::{Children, Node, Rule};
use super::nesting::{MAX_DEPTH, too_deep};
use crate::error::{Lowered, problem};

pub struct Builder {
    file: FileId,
    operators: PrattParser<Rule>,
}

fn tree(kind: Kind, span: Span) -> Lowered<Expr> {
    let operands = kind.operands();
    let depth = 1 + operands.iter().map(|it| it.depth).max().unwrap_or(0);
    if depth as usize > MAX_DEPTH {
        return Err(too_deep(MAX_DEPTH, span));
    }
    let is_operator = matches!(kind, Kind::Temporal(..) | Kind::Bounded(..));
    Ok(Expr {
        is_temporal: is_operator || operands.iter().any(|it| it.is_temporal),
        kind,
        span,
        depth,
    })
}

impl Builder {
    pub fn new(file: FileId) -> Self {
        let left = |rule| Op::infix(rule, Assoc::Left);
        let operators = PrattParser::new()
            .op(Op::infix(Rule::implies, Assoc::Right))
            .op(left(Rule::iff))
            .op(Op::infix(Rule::choice, Assoc::Right))
            .op(left(Rule::or))
            .op(left(Rule::and))
            .op(left(Rule::until))
            .op(Op::prefix(Rule::temporal) | Op::prefix(Rule::bounded))
            .op(left(Rule::comparison))
            .op(left(Rule::member))
            .op(left(Rule::union))
            .op(left(Rule::range))
            .op(left(Rule::shift))
            .op(left(Rule::sum))
            .op(left(Rule::product))
            .op(Op::prefix(Rule::not) | Op::prefix(Rule::negative))
            .op(Op::postfix(Rule::field) | Op::postfix(Rule::index));
        Self { file, operators }
    }

    /// Without the blanks and comments that the grammar skipped after it.
    pub fn span(&self, node: &Node<'_>) -> Span {
        let (start, text) = (node.as_span().start(), node.as_str());
        Span::new(self.file, start, start + text.trim_end().len())
    }

    pub fn name(&self, node: &Node<'_>) -> Name {
        Name {
            text: node.as_str().to_owned(),
            span: self.span(node),
        }
    }

    /// For an `expression` or a `place`.
    pub fn expression(&self, node: Node<'_>) -> Lowered<Expr> {
        self.chain(Children::of(node).collect())
    }

    pub fn expressions<'a>(&self, nodes: impl Iterator<Item = Node<'a>>) -> Lowered<Vec<Expr>> {
        nodes.map(|it| self.expression(it)).collect()
    }

    fn chain(&self, nodes: Vec<Node<'_>>) -> Lowered<Expr> {
        if let Some(last) = nodes.get(4 * MAX_DEPTH) {
            return Err(too_deep(MAX_DEPTH, self.span(last)));
        }
        (self.operators)
            .map_primary(|node| self.primary(node))
            .map_prefix(|operator, operand| self.prefix(operator, operand?))
            .map_postfix(|operand, operator| self.postfix(operand?, operator))
            .map_infix(|left, operator, right| self.infix(left?, operator, right?))
            .parse(nodes.into_iter())
    }

    fn integer(&self, node: &Node<'_>) -> Lowered<i64> {
        let message = "this number does not fit into 64 bits";
        let too_large = |_| problem("lasso::smv::syntax", message, self.span(node), "too large");
        node.as_str().parse().map_err(too_large)
    }

    fn primary(&self, node: Node<'_>) -> Lowered<Expr> {
        let (span, mut children) = (self.span(&node), Children::of(node.clone()));
        let kind = match node.as_rule() {
            Rule::integer => Kind::Integer(self.integer(&node)?),
            Rule::truth => Kind::Boolean(node.as_str() == "TRUE"),
            Rule::name => Kind::Name(node.as_str().to_owned()),
            Rule::group => {
                let inner = self.expression(children.required())?;
                return Ok(Expr { span, ..inner });
            }
            Rule::set => Kind::Set(self.expressions(children)?),
            Rule::case => Kind::Case(self.expressions(children)?),
            Rule::next => Kind::Next(Box::new(self.expressions(children.skip(1))?.remove(0))),
            Rule::call => {
                let name = self.name(&children.required());
                Kind::Call(name, self.expressions(Children::of(children.required()))?)
            }
            _ => return Err(Problem::unsupported("a word constant", span).into()),
        };
        tree(kind, span)
    }

    fn prefix(&self, operator: Node<'_>, operand: Expr) -> Lowered<Expr> {
        let span = self.span(&operator).to(operand.span);
        let (rule, mut children) = (operator.as_rule(), Children::of(operator));
        let kind = match rule {
            Rule::not => Kind::Not(Box::new(operand)),
            Rule::negative => Kind::Negative(Box::new(operand)),
            Rule::temporal => Kind::Temporal(self.name(&children.required()), vec![operand]),
            _ => {
                let [name, low, high] = [(); 3].map(|()| children.required());
                let bounds = [self.integer(&low)?, self.integer(&high)?];
                Kind::Bounded(self.name(&name), bounds, Box::new(operand))
            }
        };
        tree(kind, span)
    }

    fn postfix(&self, operand: Expr, operator: Node<'_>) -> Lowered<Expr> {
        let span = operand.span.to(self.span(&operator));
        let (rule, inner) = (operator.as_rule(), Children::of(operator).required());
        if rule == Rule::field {
            return tree(Kind::Field(Box::new(operand), self.name(&inner)), span);
        }
        // In `A [p & q U r]`, the `U` binds loosest.
        let mut nodes = Vec::from_iter(Children::of(inner));
        let until = (nodes.iter()).position(|it| it.as_rule() == Rule::until && it.as_str() == "U");
        let kind = match (&operand.kind, until) {
            (Kind::Name(quantifier), Some(until)) if quantifier == "A" || quantifier == "E" => {
                let goal = self.chain(nodes.split_off(until).split_off(1))?;
                let (text, span) = (format!("{quantifier}U"), operand.span);
                Kind::Temporal(Name { text, span }, vec![self.chain(nodes)?, goal])
            }
            _ => Kind::Index(Box::new([operand, self.chain(nodes)?])),
        };
        tree(kind, span)
    }

    fn infix(&self, left: Expr, operator: Node<'_>, right: Expr) -> Lowered<Expr> {
        let span = left.span.to(right.span);
        let binary = match (operator.as_rule(), operator.as_str().trim_end()) {
            (Rule::choice, _) => {
                let then = self.expression(Children::of(operator).required())?;
                let otherwise = tree(Kind::Boolean(true), right.span)?;
                return tree(Kind::Case(vec![left, then, otherwise, right]), span);
            }
            (Rule::until, _) => {
                return tree(
                    Kind::Temporal(self.name(&operator), vec![left, right]),
                    span,
                );
            }
            (_, "&") => Binary::And,
            (_, "|") => Binary::Or,
            (_, "xor") => Binary::Xor,
            (_, "xnor" | "<->") => Binary::Iff,
            (_, "->") => Binary::Implies,
            (_, "=") => Binary::Equal,
            (_, "!=") => Binary::Unequal,
            (_, "<") => Binary::Less,
            (_, "<=") => Binary::AtMost,
            (_, ">") => Binary::Greater,
            (_, ">=") => Binary::AtLeast,
            (_, "in") => Binary::In,
            (_, "union") => Binary::Union,
            (_, "..") => Binary::Range,
            (_, "+") => Binary::Plus,
            (_, "-") => Binary::Minus,
            (_, "*") => Binary::Times,
            (_, "/") => Binary::Divide,
            (_, "mod") => Binary::Remainder,
            (_, other) => {
                let what = format!("the word operator `{other}`");
                return Err(Problem::unsupported(what, self.span(&operator)).into());
            }
        };
        tree(Kind::Binary(binary, Box::new([left, right])), span)
    }
}
