//! Finds what `a.b[i]` names, through parameters and definitions.

use lasso_diagnostics::{Datum, Problem, Span};
use lasso_symbolic::Lit;

use super::instances::shown;
use super::{Entity, Lowerer, NAME, Scope, TYPE};
use crate::error::{Lowered, problem};
use crate::syntax::ast::{Expr, Kind};
use crate::value::{Faults, Item, Value};
use crate::word::Word;

/// Full names, each with the condition under which it is meant. They need not be declared, since
/// a variable's own name may hold a dot.
type Places = Vec<(Lit, String)>;

impl<'a> Lowerer<'a> {
    /// For `e[A]` in a formula: `e`, and the scope of the trace `A`.
    fn in_trace(&self, expression: &'a Expr, scope: Scope) -> Option<(&'a Expr, Scope)> {
        let (Kind::Index(parts), None) = (&expression.kind, scope.instance) else {
            return None;
        };
        let Kind::Name(trace) = &parts[1].kind else {
            return None;
        };
        let instance = Some(*self.traces.get(trace.as_str())?);
        Some((&parts[0], Scope { instance, ..scope }))
    }

    fn places(&mut self, place: &'a Expr, scope: Scope, faults: &mut Faults) -> Lowered<Places> {
        if let Some((inner, scope)) = self.in_trace(place, scope) {
            return self.places(inner, scope, faults);
        }
        let owner = scope.instance.map_or("", |it| &self.instances[it].place);
        match &place.kind {
            Kind::Name(name) if name == "self" => Ok(vec![(Lit::TRUE, owner.to_owned())]),
            Kind::Name(name) => Ok(vec![(Lit::TRUE, format!("{owner}.{name}"))]),
            Kind::Field(whole, field) => {
                let wholes = self.targets(whole, scope, faults)?.into_iter();
                Ok(wholes
                    .map(|(when, it)| (when, format!("{it}.{}", field.text)))
                    .collect())
            }
            Kind::Index(parts) => self.elements(parts, scope, faults),
            _ => Err(problem(TYPE, "this has no parts", place.span, "here")),
        }
    }

    /// The same, but an alias of a place gives way to that.
    fn targets(&mut self, place: &'a Expr, scope: Scope, faults: &mut Faults) -> Lowered<Places> {
        self.descend(place.span)?;
        let mut targets = Places::new();
        for (when, name) in self.places(place, scope, faults)? {
            match self.entities.get(&name) {
                Some(&(Entity::Alias(body, instance), _)) if body.is_place() => {
                    let instance = Some(instance);
                    let inner = self.targets(body, Scope { instance, ..scope }, faults)?;
                    let inner = inner.into_iter();
                    targets.extend(inner.map(|(also, it)| (self.circuit.and(when, also), it)));
                }
                _ => targets.push((when, name)),
            }
        }
        self.depth -= 1;
        Ok(targets)
    }

    fn elements(
        &mut self,
        parts: &'a [Expr; 2],
        scope: Scope,
        faults: &mut Faults,
    ) -> Lowered<Places> {
        let [array, index] = parts;
        let arrays = self.targets(array, scope, faults)?;
        if let (None, Kind::Name(name)) = (scope.instance, &index.kind) {
            let problem = problem(
                NAME,
                format!("there is no trace `{name}`"),
                index.span,
                "here",
            );
            return Err(problem.suggest(name, self.traces.keys().copied()).into());
        }
        let value = self.value(index, scope)?;
        faults.include(&mut self.circuit, &value.faults, Lit::TRUE);
        let (word, mut elements) = (self.integer_of(&value, index.span)?, Places::new());
        for (when, name) in arrays {
            let bounds = match (self.entities.get(&name), word.as_constant()) {
                (Some(&(Entity::Array(bounds), _)), _) => bounds,
                (None, Some(only)) => [only, only],
                (None, None) => return Err(self.unknown(&name, array.span)),
                _ => return Err(problem(TYPE, "this is no array", array.span, "here")),
            };
            let is_inside = word.is_within(bounds, &mut self.circuit);
            let fails = self.circuit.and(when, !is_inside);
            faults.add(
                &mut self.circuit,
                index.span,
                "the index is outside the array",
                fails,
            );
            let [low, high] =
                [word.low, word.high].map(|it| it.clamp(bounds[0].into(), bounds[1].into()) as i64);
            for at in low..=high {
                let is_here = word.equals(&Word::constant(at), &mut self.circuit);
                elements.push((self.circuit.and(when, is_here), format!("{name}[{at}]")));
            }
        }
        Ok(elements)
    }

    /// For a name that is declared or defined.
    pub(super) fn fixed_place(&mut self, place: &'a Expr, scope: Scope) -> Lowered<String> {
        only(
            self.places(place, scope, &mut Faults::default())?,
            place.span,
        )
    }

    /// `None` if it names something else.
    pub(super) fn variable_at(&mut self, place: &'a Expr, scope: Scope) -> Lowered<Option<usize>> {
        let name = only(
            self.targets(place, scope, &mut Faults::default())?,
            place.span,
        )?;
        match self.entities.get(&name) {
            Some(&(Entity::Variable(index), _)) => Ok(Some(index)),
            Some(_) => Ok(None),
            None => Err(self.unknown(&name, place.span)),
        }
    }

    pub(super) fn value_at(&mut self, place: &'a Expr, scope: Scope) -> Lowered<Value> {
        if let Some((inner, scope)) = self.in_trace(place, scope) {
            return self.value(inner, scope);
        }
        let (mut faults, mut cases) = (Faults::default(), Vec::new());
        for (when, name) in self.places(place, scope, &mut faults)? {
            cases.push((when, self.value_of(name, place, scope)?));
        }
        let mut value = self.select(cases, place.span)?;
        value.faults.include(&mut self.circuit, &faults, Lit::TRUE);
        Ok(value)
    }

    fn value_of(&mut self, name: String, place: &'a Expr, scope: Scope) -> Lowered<Value> {
        match (self.entities.get(&name), &place.kind) {
            (Some(&(Entity::Variable(index), _)), _) => Ok(self.read(index, scope.is_next)),
            (Some(&(Entity::Alias(body, instance), span)), _) => {
                let key = (name, scope.is_next);
                if let Some(known) = self.values.get(&key) {
                    let message = format!("`{}` is defined by itself", shown(&key.0));
                    return known
                        .clone()
                        .ok_or_else(|| problem(NAME, message, span, "here"));
                }
                self.values.insert(key.clone(), None);
                let instance = Some(instance);
                let value = self.value(body, Scope { instance, ..scope })?;
                self.values.insert(key, Some(value.clone()));
                Ok(value)
            }
            (Some(_), _) => {
                let what = "a whole array or instance as a value";
                Err(Problem::unsupported(what, place.span).into())
            }
            (None, Kind::Name(symbol)) if self.symbols.contains(symbol) => {
                Ok(self.item_of(&Datum::Name(symbol.clone())).into())
            }
            (None, _) => match self.is_running(&name).filter(|_| !scope.is_next) {
                Some(is_running) => Ok(Item::Boolean(is_running).into()),
                None => Err(self.unknown(&name, place.span)),
            },
        }
    }

    /// For the name `running` of an instance.
    fn is_running(&mut self, name: &str) -> Option<Lit> {
        let owner = name.strip_suffix(".running")?;
        let instance = self.instances.iter().position(|it| it.place == owner)?;
        self.instances[instance]
            .scheduler
            .map(|_| self.runs(instance))
    }

    /// That the instance's process takes the next step.
    pub(super) fn runs(&mut self, instance: usize) -> Lit {
        let instance = &self.instances[instance];
        let process = instance.process;
        (instance.scheduler).map_or(Lit::TRUE, |it| self.has_index(it, process))
    }

    fn unknown(&self, place: &str, span: Span) -> Box<Problem> {
        let (owner, name) = place.rsplit_once('.').unwrap_or_default();
        let message = format!("`{}` is not declared", shown(place));
        let problem = problem(NAME, message, span, "unknown name");
        let siblings = self
            .entities
            .keys()
            .filter_map(|it| it.strip_prefix(owner)?.strip_prefix('.'));
        let mut known = Vec::from_iter(siblings.chain(self.symbols.iter().map(String::as_str)));
        known.sort_unstable();
        Box::new(if place.starts_with('.') {
            problem.help(format!("a variable needs its trace, as in `{name}[A]`"))
        } else if name.contains('-') {
            problem.help("a name may hold `-`; to subtract, put spaces around it")
        } else {
            problem.suggest(name, known)
        })
    }
}

fn only(mut places: Places, span: Span) -> Lowered<String> {
    match places.pop() {
        Some((Lit::TRUE, name)) if places.is_empty() => Ok(name),
        _ => Err(problem(
            TYPE,
            "here an index must be a constant inside the array",
            span,
            "here",
        )),
    }
}
