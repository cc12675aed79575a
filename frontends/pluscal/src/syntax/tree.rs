//! Builds the syntax tree from the grammar's parse tree.

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::{Terminals, Token, string_value};
use pest::iterators::Pairs;

use super::ast::{
    Algorithm, Assignment, Binding, Block, Jump, Kind, Label, Macro, Modifier, Name, Routine,
    Statement, StatementKind, Strength,
};
use super::expression::Expression;
use super::nesting::{MAX_NESTING, too_deep};
use crate::error::problem;
use crate::sections::Sections;

#[derive(pest_derive::Parser)]
#[grammar = "syntax/pluscal.pest"]
pub struct Grammar;

type Node<'a> = pest::iterators::Pair<'a, Rule>;

fn required<'a>(children: &mut Pairs<'a, Rule>) -> Node<'a> {
    children.next().expect("the grammar requires this child")
}

fn optional<'a>(children: &mut Pairs<'a, Rule>, rule: Rule) -> Option<Node<'a>> {
    children.peek().filter(|child| child.as_rule() == rule)?;
    children.next()
}

fn fairness(children: &mut Pairs<Rule>) -> Option<Strength> {
    let weak = optional(children, Rule::weak).map(|_| Strength::Weak);
    weak.or_else(|| optional(children, Rule::strong).map(|_| Strength::Strong))
}

pub struct Builder<'a> {
    text: &'a str,
    tokens: &'a [Token],
    terminals: &'a Terminals,
    /// Each with the token that follows it.
    pub expressions: Vec<Vec<Token>>,
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token], terminals: &'a Terminals) -> Self {
        Self {
            text,
            tokens,
            terminals,
            expressions: Vec::new(),
        }
    }

    /// For a node that is empty, the token after it.
    fn first_token(&self, node: &Node) -> Token {
        self.tokens[self.terminals.tokens_in(node.as_span()).start]
    }

    fn span(&self, node: &Node) -> Span {
        let indices = self.terminals.tokens_in(node.as_span());
        (self.first_token(node).span).to(self.tokens[indices.end - 1].span)
    }

    fn name(&self, node: &Node) -> Name {
        let span = self.span(node);
        let text = match (node.as_rule(), &self.text[span.range()]) {
            (Rule::string, literal) => string_value(literal),
            (_, word) => word.to_owned(),
        };
        Name { text, span }
    }

    fn expression(&mut self, node: Node) -> Expression {
        let indices = self.terminals.tokens_in(node.as_span());
        if node.as_rule() == Rule::expression {
            let with_follower = &self.tokens[indices.start..=indices.end];
            self.expressions.push(with_follower.to_vec());
        }
        Expression::new(self.text, &self.tokens[indices])
    }

    pub fn algorithm(&mut self, node: Node, sections: &Sections) -> Result<Algorithm, Problem> {
        let mut children = node.into_inner();
        let header = sections.opening.to(self.span(&required(&mut children)));
        let mut algorithm = Algorithm {
            header,
            end: self.tokens[self.tokens.len() - 1].span,
            is_fair: sections.is_fair,
            variables: self.bindings(required(&mut children).into_inner()),
            definitions: optional(&mut children, Rule::definitions)
                .filter(|it| !it.as_str().is_empty())
                .map(|it| self.expression(it)),
            macros: Vec::new(),
            routines: Vec::new(),
        };
        for child in children {
            let (rule, mut parts) = (child.as_rule(), child.into_inner());
            let routine = match rule {
                Rule::c_macro | Rule::p_macro => {
                    algorithm.macros.push(self.definition_of_macro(parts)?);
                    continue;
                }
                Rule::c_procedure | Rule::p_procedure => self.procedure(parts)?,
                Rule::c_process | Rule::p_process => self.process(parts)?,
                _ => {
                    algorithm.is_fair |= fairness(&mut parts).is_some();
                    let text = String::new();
                    self.routine(Kind::Main, Name { text, span: header }, header, parts)?
                }
            };
            algorithm.routines.push(routine);
        }
        Ok(algorithm)
    }

    fn bindings(&mut self, nodes: Pairs<Rule>) -> Vec<Binding> {
        nodes.map(|node| self.binding(node)).collect()
    }

    fn binding(&mut self, node: Node) -> Binding {
        let (span, mut children) = (self.span(&node), node.into_inner());
        Binding {
            name: self.name(&required(&mut children)),
            is_member: optional(&mut children, Rule::member).is_some(),
            value: children.next().map(|it| self.expression(it)),
            span,
        }
    }

    fn definition_of_macro(&mut self, mut children: Pairs<Rule>) -> Result<Macro, Problem> {
        let name = self.name(&required(&mut children));
        let parameters = std::iter::from_fn(|| optional(&mut children, Rule::name));
        Ok(Macro {
            name,
            parameters: parameters.map(|it| self.name(&it)).collect(),
            body: self.block(required(&mut children), 0)?,
        })
    }

    fn procedure(&mut self, mut children: Pairs<Rule>) -> Result<Routine, Problem> {
        let head = required(&mut children);
        let (header, mut parts) = (self.span(&head), head.into_inner());
        let name = self.name(&required(&mut parts));
        Ok(Routine {
            parameters: self.bindings(parts),
            variables: self.bindings(required(&mut children).into_inner()),
            ..self.routine(Kind::Procedure, name, header, children)?
        })
    }

    fn process(&mut self, mut children: Pairs<Rule>) -> Result<Routine, Problem> {
        let head = required(&mut children);
        let (header, mut parts) = (self.span(&head), head.into_inner());
        let fairness = fairness(&mut parts);
        let binding = self.binding(required(&mut parts));
        let kind = Kind::Process {
            id: binding.value.expect("the grammar requires a value"),
            is_set: binding.is_member,
            fairness,
        };
        Ok(Routine {
            variables: self.bindings(required(&mut children).into_inner()),
            ..self.routine(kind, binding.name, header, children)?
        })
    }

    fn routine(
        &mut self,
        kind: Kind,
        name: Name,
        header: Span,
        mut body: Pairs<Rule>,
    ) -> Result<Routine, Problem> {
        Ok(Routine {
            kind,
            name,
            header,
            parameters: Vec::new(),
            variables: Vec::new(),
            body: self.block(required(&mut body), 0)?,
            end: self.first_token(&required(&mut body)).span,
        })
    }

    fn block(&mut self, node: Node, depth: usize) -> Result<Block, Problem> {
        let mut block = Block::new();
        for statement in node.into_inner() {
            let mut children = statement.into_inner();
            let label = optional(&mut children, Rule::label).map(|it| self.label(it));
            let (first, node) = (block.len(), required(&mut children));
            if node.as_rule() == Rule::c_compound {
                block.extend(self.block(required(&mut node.into_inner()), depth)?);
            } else {
                block.push(self.statement(node, depth)?);
            }
            if let (Some(outer), Some(inner)) = (&label, &block[first].label) {
                let message = "this statement has two labels";
                return Err(problem(message, inner.span, "the second").at(outer.span, "the first"));
            }
            if label.is_some() {
                block[first].label = label;
            }
        }
        Ok(block)
    }

    fn label(&self, node: Node) -> Label {
        let (span, mut children) = (self.span(&node), node.into_inner());
        Label {
            name: self.name(&required(&mut children)),
            modifier: children.next().map(|sign| match sign.as_rule() {
                Rule::plus => Modifier::Plus,
                _ => Modifier::Minus,
            }),
            span,
        }
    }

    fn statement(&mut self, node: Node, depth: usize) -> Result<Statement, Problem> {
        let (first, mut span) = (self.first_token(&node), self.span(&node));
        let (rule, mut children) = (node.as_rule(), node.clone().into_inner());
        if depth >= MAX_NESTING {
            return Err(too_deep(first.span));
        }
        let kind = match rule {
            Rule::c_if | Rule::p_if => return self.conditional(first, children, depth),
            Rule::c_with | Rule::p_with => return self.with(first, children, depth),
            Rule::c_while | Rule::p_while => {
                let test = required(&mut children);
                span = self.head(first, &test);
                let test = self.expression(test);
                StatementKind::While(test, self.block(required(&mut children), depth + 1)?)
            }
            Rule::c_either | Rule::p_either => {
                span = first.span;
                let branches = children.map(|branch| self.block(branch, depth + 1));
                StatementKind::Either(branches.collect::<Result<_, _>>()?)
            }
            Rule::wait => StatementKind::Await(self.expression(required(&mut children))),
            Rule::print => StatementKind::Print(self.expression(required(&mut children))),
            Rule::assert => StatementKind::Assert(self.expression(required(&mut children))),
            Rule::skip => StatementKind::Skip,
            Rule::goto | Rule::go_back => StatementKind::Jump(self.jump(node)),
            Rule::call => StatementKind::Call {
                procedure: self.name(&required(&mut children)),
                arguments: self.arguments(required(&mut children)),
                then: children.next().map(|jump| self.jump(jump)),
            },
            Rule::macro_call => {
                let name = self.name(&required(&mut children));
                StatementKind::MacroCall(name, self.arguments(required(&mut children)))
            }
            _ => StatementKind::Assign(children.map(|it| self.assignment(it)).collect()),
        };
        Ok(unlabelled(kind, first, span))
    }

    /// From the keyword to the end of the node, and of a parenthesis after it.
    fn head(&self, keyword: Token, last: &Node) -> Span {
        let follower = self.tokens[self.terminals.tokens_in(last.as_span()).end];
        match follower.terminal {
            ")" => keyword.span.to(follower.span),
            _ => keyword.span.to(self.span(last)),
        }
    }

    /// An `elsif` becomes an `if` in the other branch.
    fn conditional(
        &mut self,
        keyword: Token,
        mut children: Pairs<Rule>,
        depth: usize,
    ) -> Result<Statement, Problem> {
        let test = required(&mut children);
        let span = self.head(keyword, &test);
        if depth >= MAX_NESTING {
            return Err(too_deep(span));
        }
        let test = self.expression(test);
        let then = self.block(required(&mut children), depth + 1)?;
        let otherwise = match children.peek() {
            None => Block::new(),
            Some(test) if test.as_rule() == Rule::expression => {
                let keyword = self.tokens[self.terminals.tokens_in(test.as_span()).start - 1];
                vec![self.conditional(keyword, children, depth + 1)?]
            }
            Some(branch) => self.block(branch, depth + 1)?,
        };
        if then.is_empty() && otherwise.is_empty() {
            let problem = problem(
                "this `if` has no statements",
                span,
                "all branches are empty",
            );
            return Err(problem.help("`skip` does nothing"));
        }
        let kind = StatementKind::If(test, [then, otherwise]);
        Ok(unlabelled(kind, keyword, span))
    }

    /// Each name gets a `with` of its own.
    fn with(
        &mut self,
        keyword: Token,
        mut children: Pairs<Rule>,
        depth: usize,
    ) -> Result<Statement, Problem> {
        let binding = required(&mut children);
        let span = self.head(keyword, &binding);
        if depth >= MAX_NESTING {
            return Err(too_deep(span));
        }
        let binding = self.binding(binding);
        let body = match children.len() {
            1 => self.block(required(&mut children), depth + 1)?,
            _ => vec![self.with(keyword, children, depth + 1)?],
        };
        let kind = StatementKind::With(binding, body);
        Ok(unlabelled(kind, keyword, span))
    }

    fn jump(&self, node: Node) -> Jump {
        let target = node.into_inner().next();
        target.map_or(Jump::Return, |label| Jump::Goto(self.name(&label)))
    }

    fn arguments(&mut self, node: Node) -> Vec<Expression> {
        node.into_inner().map(|it| self.expression(it)).collect()
    }

    fn assignment(&mut self, node: Node) -> Assignment {
        let mut children = node.into_inner();
        Assignment {
            variable: self.name(&required(&mut children)),
            path: optional(&mut children, Rule::path).map(|it| self.expression(it)),
            value: self.expression(required(&mut children)),
        }
    }
}

fn unlabelled(kind: StatementKind, first: Token, span: Span) -> Statement {
    Statement {
        label: None,
        kind,
        span,
        column: first.column + 1,
        expanded_at: None,
    }
}
