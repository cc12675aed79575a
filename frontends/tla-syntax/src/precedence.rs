//! Groups a flat list of operators and operands by precedence (Dijkstra's shunting yard).

use lasso_diagnostics::{Problem, Span};

use crate::ast::{Expr, ExprKind, Name};
use crate::error::SYNTAX;
use crate::operators::{Fixity, NEGATION, Operator};
use crate::tree::{Builder, Node, Rule};

/// Later passes recurse over the tree, in which `a + b + c` is two levels deep.
const MAX_DEPTH: usize = 10_000;

/// An operator that waits for its last operand.
struct Pending {
    operator: &'static Operator,
    span: Span,
    operands: Vec<Expr>,
}

impl Pending {
    fn apply(mut self, last: Expr) -> Expr {
        let span = self
            .operands
            .first()
            .map_or(self.span, |first| first.span)
            .to(last.span);
        self.operands.push(last);
        let kind = match self.operator.name() {
            r"/\" => ExprKind::And(self.operands),
            r"\/" => ExprKind::Or(self.operands),
            name => ExprKind::Apply(
                Name {
                    text: name.to_owned(),
                    span: self.span,
                },
                self.operands,
            ),
        };
        Expr { kind, span }
    }
}

/// Whether a chain of this operator is one node with many operands.
fn is_variadic(operator: &Operator) -> bool {
    matches!(operator.name(), r"/\" | r"\/" | r"\X")
}

impl Builder<'_> {
    pub fn operation(&self, node: Node) -> Result<Expr, Problem> {
        let outer_depth = self.depth.get();
        self.depth.set(outer_depth + self.height(&node));
        if self.depth.get() > MAX_DEPTH {
            let message =
                format!("this expression is deeper than the limit of {MAX_DEPTH} operators");
            return Err(Problem::new(SYNTAX, message)
                .at(self.first_token(&node).span, "it starts here")
                .help("split it into several definitions"));
        }
        let mut pending: Vec<Pending> = Vec::new();
        let mut operand = None;
        for part in node.into_inner() {
            operand = match (part.as_rule(), operand) {
                (Rule::prefix, _) => {
                    let (operator, span) = (self.operator(&part), self.span(&part));
                    pending.push(Pending {
                        operator,
                        span,
                        operands: Vec::new(),
                    });
                    None
                }
                (Rule::infix, Some(left)) => {
                    push_infix(&mut pending, left, self.operator(&part), self.span(&part))?;
                    None
                }
                (_, Some(left)) => Some(self.suffixed(left, part)?),
                (rule, None) => {
                    if let (Rule::labelled, Some(outer)) = (rule, pending.last()) {
                        self.check_label(&part, outer)?;
                    }
                    Some(self.expression(part)?)
                }
            };
        }
        self.depth.set(outer_depth);
        let last = operand.expect("an expression ends with an operand");
        Ok(pending
            .into_iter()
            .rfold(last, |operand, operator| operator.apply(operand)))
    }

    fn operator(&self, node: &Node) -> &'static Operator {
        match (node.as_rule(), self.first_token(node)) {
            (Rule::prefix, token) if token.terminal == "-" => &NEGATION,
            (_, token) => token.operator.expect("a symbol's token has its operator"),
        }
    }

    /// Bounds the levels that this list adds: its longest run of operators between junctions.
    fn height(&self, node: &Node) -> usize {
        let (mut longest, mut run) = (0, 0);
        for part in node.clone().into_inner() {
            match part.as_rule() {
                Rule::infix if matches!(self.operator(&part).name(), r"/\" | r"\/") => run = 0,
                Rule::infix | Rule::prefix | Rule::postfix | Rule::index | Rule::field => run += 1,
                _ => {}
            }
            longest = longest.max(run);
        }
        longest + 1
    }

    fn suffixed(&self, left: Expr, suffix: Node) -> Result<Expr, Problem> {
        let span = left.span.to(self.span(&suffix));
        let kind = match suffix.as_rule() {
            Rule::postfix => ExprKind::Apply(self.name(&suffix), vec![left]),
            _ => ExprKind::Index(Box::new(left), Box::new(self.index(suffix)?)),
        };
        Ok(Expr { kind, span })
    }

    /// A label takes all that follows, which must not regroup it: `a * label:: b + c`.
    fn check_label(&self, labelled: &Node, outer: &Pending) -> Result<(), Problem> {
        let body = labelled
            .clone()
            .into_inner()
            .next_back()
            .into_iter()
            .flat_map(Node::into_inner);
        let mut infixes = body.filter(|part| part.as_rule() == Rule::infix);
        match infixes.find(|infix| !self.operator(infix).binds_tighter_than(outer.operator)) {
            None => Ok(()),
            Some(infix) => Err(
                Problem::new(SYNTAX, "this label changes how the operators group")
                    .at(
                        self.first_token(labelled).span,
                        "the label takes all that follows",
                    )
                    .at(self.span(&infix), "including this operator")
                    .help("put the label and its expression in parentheses"),
            ),
        }
    }
}

fn push_infix(
    pending: &mut Vec<Pending>,
    mut left: Expr,
    operator: &'static Operator,
    span: Span,
) -> Result<(), Problem> {
    while let Some(mut earlier) = pending.pop_if(|it| !operator.binds_tighter_than(it.operator)) {
        let is_chain = earlier.operator == operator && operator.fixity == Fixity::Associative;
        if is_chain && is_variadic(operator) {
            earlier.operands.push(left);
            pending.push(earlier);
            return Ok(());
        }
        if !is_chain && !earlier.operator.binds_tighter_than(operator) {
            return Err(conflict(&earlier, operator, span));
        }
        left = earlier.apply(left);
    }
    pending.push(Pending {
        operator,
        span,
        operands: vec![left],
    });
    Ok(())
}

fn conflict(earlier: &Pending, later: &Operator, span: Span) -> Problem {
    let (first, second) = (earlier.operator.name(), later.name());
    let help = match earlier.operator.fixity {
        Fixity::Prefix => format!("write `{first} (a {second} b)` or `({first} a) {second} b`"),
        _ => format!("write `(a {first} b) {second} c` or `a {first} (b {second} c)`"),
    };
    let help = match second {
        r"/\" | r"\/" => format!("{help}; if this is a bullet, align it with the rest of its list"),
        _ => help,
    };
    Problem::new(
        SYNTAX,
        format!("`{first}` followed by `{second}` needs parentheses"),
    )
    .at(span, "neither this")
    .at(earlier.span, "nor this binds tighter")
    .help(help)
}
