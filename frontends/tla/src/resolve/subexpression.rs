//! Lowers paths: `I(a)!F(b)` through instances, and `F(a)!2!label(x)` into a definition's text.
//!
//! A subexpression becomes a definition of its own, whose parameters are all the parameters and
//! bound variables that the path passes.

use lasso_diagnostics::{Problem, Span};
use lasso_tla_syntax::ast::{Bound, Expr, ExprKind, Hypothesis, Name, Selector, Subscripted, Unit};

use super::apply::{bare_instance, check_arity};
use super::scope::{Binding, Scope, placeholders};
use super::{Resolved, Resolver, name_problem};
use crate::code::{Code, DefinitionId, Role};

/// The arguments that a path has gathered.
struct Arguments<'a> {
    given: Vec<Code>,
    /// Where the path is passed as an operator: what its bare parts take, in turn.
    supplied: std::vec::IntoIter<Code>,
    caller: &'a Scope,
}

/// A place in a definition's text.
struct Place {
    expression: &'static Expr,
    scope: Scope,
}

impl Resolver<'_> {
    pub(super) fn path(
        &mut self,
        selectors: &'static [Selector],
        supplied: Vec<Code>,
        span: Span,
        scope: &Scope,
    ) -> Resolved<Code> {
        let mut arguments = Arguments {
            given: vec![],
            supplied: supplied.into_iter(),
            caller: scope,
        };
        let Some((Selector::Name(name, args), rest)) = selectors.split_first() else {
            return Err(no_such_part(span).into());
        };
        let binding = scope.lookup(name)?;
        let (mut id, depth, rest) = self.member(binding, name, args, rest, &mut arguments)?;
        if !rest.is_empty() {
            let place = self.origin(id, span)?;
            let place = self.select(place, rest, span, &mut arguments)?;
            let parameters = placeholders(arguments.given.len());
            let text = self.loader.sources.snippet(span).to_owned();
            id = self.declare(&Name { text, span }, parameters, Role::Inner, scope)?;
            let body = self.expression(place.expression, &place.scope)?;
            self.set_body(id, body);
        }
        let excess = arguments.supplied.len();
        check_arity(
            name,
            arguments.given.len(),
            arguments.given.len() + excess,
            None,
        )?;
        Ok(scope.call(id, depth, arguments.given, span))
    }

    /// Follows instances to a definition. Returns it, the depth that the gathered arguments
    /// extend, and the rest of the path.
    fn member(
        &mut self,
        binding: &Binding,
        name: &Name,
        args: &'static [Expr],
        rest: &'static [Selector],
        arguments: &mut Arguments<'_>,
    ) -> Resolved<(DefinitionId, u32, &'static [Selector])> {
        // What a module without parameters defines does not depend on the instance's arguments.
        if matches!(binding, Binding::Operator { depth: 0, .. })
            || matches!(binding, Binding::Instance(instance) if instance.depth == 0)
        {
            arguments.given.clear();
        }
        let inherited = arguments.given.len() as u32;
        self.gather(name, args, &self.arities(binding), arguments)?;
        match (binding, rest) {
            (Binding::Operator { id, depth }, _) => Ok((*id, depth - inherited, rest)),
            (Binding::Named { id, position }, _) => Ok((*id, *position, rest)),
            (Binding::Instance(instance), [Selector::Name(member, args), rest @ ..]) => {
                let Some(entry) = instance.members.get(member.text.as_str()) else {
                    let message = format!("`{}` has no definition `{}`", name.text, member.text);
                    let problem = name_problem(message, member.span, "unknown name")
                        .help("an instance offers the module's definitions that are not `LOCAL`")
                        .suggest(&member.text, instance.members.keys().copied());
                    return Err(problem.into());
                };
                self.member(&entry.binding, member, args, rest, arguments)
            }
            (Binding::Instance(_), _) => Err(bare_instance(name).into()),
            _ => Err(no_such_part(name.span).into()),
        }
    }

    fn gather(
        &mut self,
        name: &Name,
        args: &'static [Expr],
        arities: &[usize],
        arguments: &mut Arguments<'_>,
    ) -> Resolved<()> {
        let before = arguments.given.len();
        if args.is_empty() {
            arguments
                .given
                .extend(arguments.supplied.by_ref().take(arities.len()));
            return check_arity(name, arities.len(), arguments.given.len() - before, None);
        }
        check_arity(name, arities.len(), args.len(), None)?;
        arguments
            .given
            .extend(self.arguments(args, arities, arguments.caller)?);
        Ok(())
    }

    fn origin(&self, id: DefinitionId, span: Span) -> Resolved<Place> {
        let (expression, scope) = self.origins.get(&id).ok_or_else(|| no_such_part(span))?;
        Ok(Place {
            expression,
            scope: scope.clone(),
        })
    }

    fn select(
        &mut self,
        mut place: Place,
        selectors: &'static [Selector],
        span: Span,
        arguments: &mut Arguments<'_>,
    ) -> Resolved<Place> {
        let missing = || Box::new(no_such_part(span));
        let binder = Name {
            text: "!".to_owned(),
            span,
        };
        let mut selectors = selectors.iter();
        while let Some(selector) = selectors.next() {
            let expression = unlabelled(place.expression);
            place = match selector {
                Selector::Body => place,
                Selector::Position(_) | Selector::Last => {
                    let part = match &expression.kind {
                        ExprKind::Case { arms, other } => {
                            let mut pairs: Vec<_> =
                                arms.iter().map(|(g, arm)| vec![g, arm]).collect();
                            pairs.extend(other.as_deref().map(|arm| vec![arm, arm]));
                            pick(&pairs, selector).and_then(|pair| pick(&pair, selectors.next()?))
                        }
                        _ => pick(&operands(expression), selector),
                    };
                    if let ExprKind::Let(units, _) = &expression.kind {
                        self.let_units(units, &mut place.scope, false)?;
                    }
                    Place {
                        expression: part.ok_or_else(missing)?,
                        ..place
                    }
                }
                Selector::Arguments(_) | Selector::Unapplied => {
                    let (names, expression) = bound_by(expression).ok_or_else(missing)?;
                    let args = if let Selector::Arguments(args) = selector {
                        &args[..]
                    } else {
                        &[]
                    };
                    self.gather(&binder, args, &vec![0; names.len()], arguments)?;
                    names
                        .into_iter()
                        .try_for_each(|name| place.scope.push_parameter(name, 0))?;
                    Place {
                        expression,
                        ..place
                    }
                }
                Selector::Name(name, args) => self.select_name(place, name, args, arguments)?,
            };
        }
        Ok(place)
    }

    /// A definition of the `LET` at this place, or a label below it.
    fn select_name(
        &mut self,
        mut place: Place,
        name: &Name,
        args: &'static [Expr],
        arguments: &mut Arguments<'_>,
    ) -> Resolved<Place> {
        let defines = |unit: &Unit| match unit {
            Unit::Definition { definition, .. } => definition.name.text == name.text,
            _ => false,
        };
        if let ExprKind::Let(units, _) = &unlabelled(place.expression).kind
            && units.iter().any(defines)
        {
            self.let_units(units, &mut place.scope, false)?;
            let binding = place.scope.lookup(name)?;
            self.gather(name, args, &self.arities(binding), arguments)?;
            let Binding::Operator { id, .. } = binding else {
                return Err(bare_instance(name).into());
            };
            return self.origin(*id, name.span);
        }
        let mut route = Vec::new();
        let (parameters, expression) = find_label(place.expression, &name.text, &mut route)
            .ok_or_else(|| no_such_part(name.span))?;
        self.gather(name, args, &vec![0; parameters.len()], arguments)?;
        // A label's parameters are the variables bound on the way to it.
        parameters
            .iter()
            .try_for_each(|name| place.scope.push_parameter(name, 0))?;
        for units in route {
            self.let_units(units, &mut place.scope, false)?;
        }
        Ok(Place {
            expression,
            ..place
        })
    }
}

fn no_such_part(span: Span) -> Problem {
    name_problem("this names no part of a definition", span, "no such part")
        .help("after `!` comes an instance's definition, a label, or an operand's position")
}

fn pick<T: Clone>(parts: &[T], selector: &Selector) -> Option<T> {
    match selector {
        Selector::Position(position) => parts.get(position.checked_sub(1)?).cloned(),
        Selector::Last => parts.last().cloned(),
        _ => None,
    }
}

fn unlabelled(mut expression: &'static Expr) -> &'static Expr {
    while let ExprKind::Labelled { body, .. } = &expression.kind {
        expression = body;
    }
    expression
}

/// Also collects the `LET`s around the label, outermost first.
fn find_label(
    expression: &'static Expr,
    label: &str,
    route: &mut Vec<&'static [Unit]>,
) -> Option<(&'static [Name], &'static Expr)> {
    let depth = route.len();
    match &expression.kind {
        ExprKind::Labelled {
            name,
            parameters,
            body,
        } => {
            return (name.text == label).then_some((parameters, body));
        }
        ExprKind::Let(units, _) => route.push(units),
        _ => {}
    }
    let mut parts = operands(expression)
        .into_iter()
        .chain(bound_by(expression).map(|(_, body)| body));
    let found = parts.find_map(|part| find_label(part, label, route));
    if found.is_none() {
        route.truncate(depth);
    }
    found
}

fn bounds_and_body(expression: &'static Expr) -> Option<(&'static [Bound], &'static Expr)> {
    match &expression.kind {
        ExprKind::Quantified(_, bounds, body)
        | ExprKind::Map(body, bounds)
        | ExprKind::Function(bounds, body) => Some((bounds, body)),
        ExprKind::Choose(bound, body) | ExprKind::Filter(bound, body) => {
            Some((std::slice::from_ref(bound), body))
        }
        _ => None,
    }
}

fn bound_by(expression: &'static Expr) -> Option<(Vec<&'static Name>, &'static Expr)> {
    if let ExprKind::Lambda(names, body) = &expression.kind {
        return Some((names.iter().collect(), body));
    }
    let (bounds, body) = bounds_and_body(expression)?;
    Some((bounds.iter().flat_map(|bound| &bound.names).collect(), body))
}

/// The parts that `!1`, `!2` and so on select.
fn operands(expression: &'static Expr) -> Vec<&'static Expr> {
    if let Some((bounds, _)) = bounds_and_body(expression) {
        return bounds
            .iter()
            .filter_map(|bound| bound.set.as_ref())
            .collect();
    }
    match &expression.kind {
        ExprKind::Apply(_, items)
        | ExprKind::And(items)
        | ExprKind::Or(items)
        | ExprKind::Set(items)
        | ExprKind::Tuple(items) => items.iter().collect(),
        ExprKind::If(guard, yes, no) => vec![guard, yes, no],
        ExprKind::Let(_, body) => vec![body],
        ExprKind::Case { arms, other } => arms
            .iter()
            .flat_map(|(guard, arm)| [guard, arm])
            .chain(other.as_deref())
            .collect(),
        ExprKind::Record(fields) | ExprKind::RecordSet(fields) => {
            fields.iter().map(|(_, entry)| entry).collect()
        }
        ExprKind::FunctionSet(left, right) | ExprKind::Index(left, right) => vec![left, right],
        ExprKind::Except(function, updates) => [&**function]
            .into_iter()
            .chain(updates.iter().map(|update| &update.value))
            .collect(),
        ExprKind::Subscripted {
            form,
            action,
            subscript,
        } => match form {
            Subscripted::Square | Subscripted::Angle => vec![action, subscript],
            Subscripted::WeakFairness | Subscripted::StrongFairness => vec![subscript, action],
        },
        ExprKind::AssumeProve { hypotheses, goal } => {
            let facts = hypotheses.iter().filter_map(|hypothesis| match hypothesis {
                Hypothesis::New(_, set) => set.as_ref(),
                Hypothesis::Fact(fact) => Some(fact),
            });
            facts.chain([&**goal]).collect()
        }
        _ => Vec::new(),
    }
}
