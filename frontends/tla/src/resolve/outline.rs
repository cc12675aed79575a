//! What a module contributes to TLC's order of strings: its imports, its tokens and its strings.

use lasso_tla_syntax::ast::{
    Bound, DefinitionBody, Expr, ExprKind, Hypothesis, Module, Selector, Unit,
};

use crate::stdlib::Library;

#[derive(Default)]
pub struct Outline {
    pub extends: Vec<&'static str>,
    pub instances: Vec<&'static str>,
    /// As they are written, so a string has its quotes.
    pub tokens: Vec<&'static str>,
    /// In the order in which SANY analyses them.
    pub strings: Vec<&'static str>,
}

enum Node {
    Unit(&'static Unit),
    Expr(&'static Expr),
}

impl Outline {
    pub fn of_module(module: &'static Module, tokens: &'static [String]) -> Self {
        let mut outline = Self {
            tokens: tokens.iter().map(String::as_str).collect(),
            ..Self::default()
        };
        let mut inner_modules = Vec::new();
        let mut pending = outline.enter(module);
        pending.reverse();
        while let Some(node) = pending.pop() {
            let parts = match node {
                Node::Unit(Unit::Module(inner)) => {
                    inner_modules.push(inner.name.text.as_str());
                    outline.enter(inner)
                }
                Node::Unit(unit) => outline.unit(unit).into_iter().map(Node::Expr).collect(),
                Node::Expr(expression) => outline.expression(expression),
            };
            pending.extend(parts.into_iter().rev());
        }
        for imports in [&mut outline.extends, &mut outline.instances] {
            imports.retain(|name| !inner_modules.contains(name));
        }
        outline
    }

    /// That of the module which TLC would read in place of the built-in one.
    pub fn of_library(library: &Library) -> Self {
        let mut outline = Self::default();
        for line in library.original_words() {
            let mut words = line.split_whitespace().peekable();
            match words.next_if(|word| ["EXTENDS", "INSTANCE"].contains(word)) {
                Some("EXTENDS") => outline.extends.extend(words),
                Some(_) => outline.instances.extend(words),
                None => outline.tokens.extend(words),
            }
        }
        let content = |token: &&'static str| token.strip_prefix('"')?.strip_suffix('"');
        outline.strings = outline.tokens.iter().filter_map(content).collect();
        outline
    }

    fn enter(&mut self, module: &'static Module) -> Vec<Node> {
        let names = module.extends.iter().map(|name| name.text.as_str());
        self.extends.extend(names);
        module.units.iter().map(Node::Unit).collect()
    }

    fn unit(&mut self, unit: &'static Unit) -> Vec<&'static Expr> {
        let instance = match unit {
            Unit::Definition { definition, .. } => match &definition.body {
                DefinitionBody::Operator(body) => return vec![body],
                DefinitionBody::Function(bounds, body) => return bound(bounds, body),
                DefinitionBody::Instance(instance) => instance,
            },
            Unit::Instance { instance, .. } => instance,
            Unit::Assumption { body, .. } | Unit::Theorem { body, .. } => return vec![body],
            _ => return Vec::new(),
        };
        self.instances.push(&instance.module.text);
        instance.substitutions.iter().map(|pair| &pair.1).collect()
    }

    fn expression(&mut self, expression: &'static Expr) -> Vec<Node> {
        let mut nodes = Vec::new();
        match &expression.kind {
            ExprKind::String(text) => self.strings.push(text),
            ExprKind::Let(units, _) => nodes.extend(units.iter().map(Node::Unit)),
            _ => {}
        }
        nodes.extend(operands(expression).into_iter().map(Node::Expr));
        nodes
    }
}

fn bound(bounds: &'static [Bound], body: &'static Expr) -> Vec<&'static Expr> {
    bounds.iter().flat_map(|it| &it.set).chain([body]).collect()
}

/// From left to right, except that in `{e : x \in S}` the sets come first.
fn operands(expression: &'static Expr) -> Vec<&'static Expr> {
    use ExprKind::*;
    match &expression.kind {
        Integer(_) | Decimal | String(_) | At => Vec::new(),
        Apply(_, items) | And(items) | Or(items) | Set(items) | Tuple(items) => {
            items.iter().collect()
        }
        Path(selectors) => selectors.iter().flat_map(arguments).collect(),
        If(guard, then, otherwise) => vec![guard, then, otherwise],
        Case { arms, other } => {
            let arms = arms.iter().flat_map(|(guard, arm)| [guard, arm]);
            arms.chain(other.as_deref()).collect()
        }
        Let(_, body) | Lambda(_, body) | Labelled { body, .. } => vec![body],
        Quantified(_, bounds, body) | Map(body, bounds) | Function(bounds, body) => {
            bound(bounds, body)
        }
        Choose(only, body) | Filter(only, body) => bound(std::slice::from_ref(only), body),
        Record(fields) | RecordSet(fields) => fields.iter().map(|field| &field.1).collect(),
        FunctionSet(left, right) | Index(left, right) => vec![left, right],
        Except(function, updates) => {
            let parts = updates
                .iter()
                .flat_map(|it| it.path.iter().chain([&it.value]));
            [&**function].into_iter().chain(parts).collect()
        }
        Subscripted {
            action, subscript, ..
        } => {
            let mut both: Vec<&Expr> = vec![action, subscript];
            both.sort_by_key(|operand| operand.span.start);
            both
        }
        AssumeProve { hypotheses, goal } => {
            let facts = hypotheses.iter().filter_map(|hypothesis| match hypothesis {
                Hypothesis::New(_, set) => set.as_ref(),
                Hypothesis::Fact(fact) => Some(fact),
            });
            facts.chain([&**goal]).collect()
        }
    }
}

fn arguments(selector: &Selector) -> &[Expr] {
    match selector {
        Selector::Name(_, args) | Selector::Arguments(args) => args,
        _ => &[],
    }
}
