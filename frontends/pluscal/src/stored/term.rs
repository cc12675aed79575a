//! A normal form of TLA+, in which the outputs of all versions of the translator are equal.

use std::cmp::Ordering;
use std::ops::Range;

use itertools::Itertools;
use lasso_diagnostics::Span;
use lasso_tla_syntax::ast::{
    Bound, Definition, DefinitionBody, Expr, ExprKind, Instance, Name, Parameter, Selector,
    Subscripted, Unit,
};

use crate::translate::ASSERTION_FAILURE;

const AND: &str = r"/\";
const OR: &str = r"\/";
const UNCHANGED: &str = "UNCHANGED";
const TUPLE: &str = "<<>>";

/// Only the head and the parts count when two are compared.
#[derive(Clone)]
pub struct Term {
    pub head: String,
    pub parts: Vec<Term>,
    pub span: Span,
    /// That of a failed assertion, which holds a line number.
    pub message: Option<String>,
    is_fairness: bool,
}

impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.head, &self.parts).cmp(&(&other.head, &other.parts))
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Term {}

fn term(head: impl Into<String>, parts: Vec<Term>, span: Span) -> Term {
    Term {
        head: head.into(),
        parts,
        span,
        message: None,
        is_fairness: false,
    }
}

/// What the unit declares or defines in the range, with its name if it has one.
pub fn of_unit(unit: &Unit, range: &Range<usize>) -> Vec<(Option<String>, Span, Term)> {
    let is_wanted = |span: Span| range.contains(&(span.start as usize));
    let named = |name: &Name, term| (Some(name.text.clone()), name.span, term);
    let declared = |keyword: &str, it: &Parameter| {
        let name = Some(format!("{keyword} {}", it.name.text));
        (name, it.name.span, parameter(it))
    };
    let mut found = match unit {
        Unit::Variables(names) => Vec::from_iter(
            names
                .iter()
                .map(|it| (Some(format!("VARIABLE {}", it.text)), it.span, name(it))),
        ),
        Unit::Constants(all) => all.iter().map(|it| declared("CONSTANT", it)).collect(),
        Unit::Recursive(all) => all.iter().map(|it| declared("RECURSIVE", it)).collect(),
        Unit::Definition { local, definition } if is_wanted(definition.name.span) => {
            vec![named(&definition.name, of_definition(definition, *local))]
        }
        Unit::Instance { local, instance } => {
            vec![(None, instance.span, of_instance(instance, *local))]
        }
        Unit::Assumption { body, .. } => {
            vec![(None, body.span, term("ASSUME", vec![of(body)], body.span))]
        }
        _ => Vec::new(),
    };
    found.retain(|(_, span, _)| is_wanted(*span));
    found
}

fn name(name: &Name) -> Term {
    term(&name.text, Vec::new(), name.span)
}

fn parameter(parameter: &Parameter) -> Term {
    let Parameter { name, arity } = parameter;
    term(format!("{}/{arity}", name.text), Vec::new(), name.span)
}

fn of_definition(definition: &Definition, is_local: bool) -> Term {
    let span = definition.name.span;
    let mut body = match &definition.body {
        DefinitionBody::Operator(body) => of(body),
        DefinitionBody::Function(bounds, body) => binder("[]==", bounds, body, span),
        DefinitionBody::Instance(instance) => of_instance(instance, false),
    };
    if definition.name.text == "vars" && body.head == TUPLE {
        body.parts.sort();
    }
    let parameters = definition.parameters.iter().map(parameter);
    let head = format!("{} == {is_local}", definition.name.text);
    term(head, parameters.chain([body]).collect(), span)
}

fn of_instance(instance: &Instance, is_local: bool) -> Term {
    let pairs = instance.substitutions.iter();
    let parts = pairs.flat_map(|(replaced, value)| [name(replaced), of(value)]);
    let local = if is_local { "LOCAL " } else { "" };
    let head = format!("{local}INSTANCE {}", instance.module.text);
    term(head, parts.collect(), instance.span)
}

fn binder(head: &str, bounds: &[Bound], body: &Expr, span: Span) -> Term {
    let bound = |bound: &Bound| {
        let head = format!("bound {} {}", bound.is_tuple, bound.names.len());
        let parts = bound.names.iter().map(name).chain(bound.set.iter().map(of));
        term(head, parts.collect(), bound.names[0].span)
    };
    let parts = bounds.iter().map(bound).chain([of(body)]);
    term(head, parts.collect(), span)
}

fn of(expression: &Expr) -> Term {
    use ExprKind::*;
    let span = expression.span;
    let node = |head: &str, parts: &mut dyn Iterator<Item = &Expr>| {
        term(head, parts.map(of).collect(), span)
    };
    let fields = |head: &str, fields: &[(Name, Expr)]| {
        let parts = fields
            .iter()
            .flat_map(|(key, value)| [name(key), of(value)]);
        term(head, parts.collect(), span)
    };
    match &expression.kind {
        Integer(value) => term(format!("#{value:?}"), Vec::new(), span),
        // It has no value, in any translation.
        Decimal => term("#.", Vec::new(), span),
        String(text) if text.starts_with(ASSERTION_FAILURE) => Term {
            message: Some(text.clone()),
            ..term(ASSERTION_FAILURE, Vec::new(), span)
        },
        String(text) => term(format!("\"{text}"), Vec::new(), span),
        Apply(name, arguments) => application(node(&name.text, &mut arguments.iter())),
        Path(selectors) => term(
            "!",
            selectors.iter().map(|it| selector(it, span)).collect(),
            span,
        ),
        And(items) => conjunction(items.iter().map(of), span),
        Or(items) => disjunction(items.iter().map(of), span),
        If(test, then, otherwise) => node("IF", &mut [&**test, then, otherwise].into_iter()),
        Case { arms, other } => {
            let arms = arms.iter().flat_map(|(guard, value)| [guard, value]);
            node("CASE", &mut arms.chain(other.as_deref()))
        }
        Let(units, body) => {
            let units = units.iter().flat_map(|it| of_unit(it, &(0..usize::MAX)));
            let parts = units.map(|(_, _, term)| term).chain([of(body)]);
            term("LET", parts.collect(), span)
        }
        Lambda(names, body) => term(
            "LAMBDA",
            names.iter().map(name).chain([of(body)]).collect(),
            span,
        ),
        Quantified(kind, bounds, body) => {
            let mut whole = binder(&format!("\\{kind:?}"), bounds, body, span);
            whole.is_fairness = whole.parts.last().is_some_and(|it| it.is_fairness);
            whole
        }
        Choose(bound, body) => binder("CHOOSE", std::slice::from_ref(bound), body, span),
        Set(items) => node("{}", &mut items.iter()),
        Filter(bound, body) => binder("{\\in:}", std::slice::from_ref(bound), body, span),
        Map(body, bounds) => binder("{:\\in}", bounds, body, span),
        Tuple(items) => node(TUPLE, &mut items.iter()),
        Record(entries) => fields("[|->]", entries),
        RecordSet(entries) => fields("[:]", entries),
        Function(bounds, body) => function(binder("[\\in|->]", bounds, body, span)),
        FunctionSet(left, right) => node("[->]", &mut [&**left, right].into_iter()),
        Index(function, key) => node("_[_]", &mut [&**function, key].into_iter()),
        Except(function, updates) => {
            let update = |it: &lasso_tla_syntax::ast::Update| {
                node("!=", &mut it.path.iter().chain([&it.value]))
            };
            let parts = [of(function)].into_iter().chain(updates.iter().map(update));
            term("EXCEPT", parts.collect(), span)
        }
        At => term("@", Vec::new(), span),
        ExprKind::Subscripted {
            form,
            action,
            subscript,
        } => Term {
            is_fairness: !matches!(form, self::Subscripted::Square | self::Subscripted::Angle),
            ..node(
                &format!("_ {form:?}"),
                &mut [&**action, subscript].into_iter(),
            )
        },
        Labelled {
            name,
            parameters,
            body,
        } => {
            let parameters = parameters.iter().map(|it| &it.text).join(",");
            node(
                &format!("{}({parameters})::", name.text),
                &mut [&**body].into_iter(),
            )
        }
        AssumeProve { .. } => unreachable!("only a theorem has this form"),
    }
}

fn selector(selector: &Selector, span: Span) -> Term {
    let (head, arguments) = match selector {
        Selector::Name(name, arguments) => (name.text.clone(), &arguments[..]),
        Selector::Arguments(arguments) => ("()".to_owned(), &arguments[..]),
        other => (format!("!{other:?}"), &[][..]),
    };
    term(head, arguments.iter().map(of).collect(), span)
}

/// `x' = x` and `UNCHANGED <<x, y>>` become one term with the variables as its parts.
fn application(mut whole: Term) -> Term {
    let is_name = |term: &Term| term.parts.is_empty() && term.head != TUPLE;
    match (whole.head.as_str(), &mut whole.parts[..]) {
        ("=", [left, right])
            if left.head == "'" && is_name(right) && left.parts[..] == [right.clone()] =>
        {
            return term(UNCHANGED, vec![right.clone()], whole.span);
        }
        (UNCHANGED, [tuple]) if tuple.head == TUPLE && tuple.parts.iter().all(is_name) => {
            whole.parts = std::mem::take(&mut tuple.parts);
            whole.parts.sort();
        }
        _ => {}
    }
    whole
}

/// Before 2012, `pc` started as `[self \in ProcSet |-> CASE self \in S -> "a"]` with one process.
fn function(mut whole: Term) -> Term {
    if let [bound, body] = &mut whole.parts[..]
        && bound.parts.last().is_some_and(|it| it.head == "ProcSet")
        && let ("CASE", [_, label]) = (body.head.as_str(), &body.parts[..])
        && label.head.starts_with('"')
    {
        *body = label.clone();
    }
    whole
}

fn flattened(head: &str, items: impl Iterator<Item = Term>) -> impl Iterator<Item = Term> {
    items.flat_map(move |item| match item.head == head {
        true => item.parts,
        false => vec![item],
    })
}

/// The order of the conjuncts decides which error is met, so only these may move.
fn conjunction(items: impl Iterator<Item = Term>, span: Span) -> Term {
    let (mut parts, mut fairness, mut unchanged) = (Vec::new(), Vec::new(), Vec::new());
    for item in flattened(AND, items) {
        match item.head.as_str() {
            "TRUE" => {}
            UNCHANGED => unchanged.extend(item.parts),
            _ if item.is_fairness => fairness.push(item),
            _ => parts.push(item),
        }
    }
    let is_fairness = parts.is_empty() && !fairness.is_empty();
    fairness.sort();
    parts.append(&mut fairness);
    unchanged.sort();
    if let Some(first) = unchanged.first().map(|it| it.span) {
        parts.push(term(UNCHANGED, unchanged, first));
    }
    match parts.len() {
        0 => term("TRUE", parts, span),
        1 => parts.remove(0),
        _ => Term {
            is_fairness,
            ..term(AND, parts, span)
        },
    }
}

fn disjunction(items: impl Iterator<Item = Term>, span: Span) -> Term {
    let mut parts = Vec::from_iter(flattened(OR, items));
    match parts.len() {
        1 => parts.remove(0),
        _ => term(OR, parts, span),
    }
}

impl Term {
    /// Replaces the uses of an operator without parameters by the body of its definition.
    pub fn inline(&mut self, name: &str, definition: &Term) {
        match definition.parts.last() {
            Some(body) if self.head == name => *self = body.clone(),
            _ => (self.parts.iter_mut()).for_each(|part| part.inline(name, definition)),
        }
    }
}
