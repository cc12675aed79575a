//! A TLA+ specification as an integer transition system.
//!
//! The strings, Booleans and model values of a state are its location, and its integers and the
//! lengths of its sequences are the variables. Each way through `Next` that changes the state is a
//! rule, and so is one that changes nothing in an algorithm that is not done. Whatever is not
//! understood may have any value.

mod behaviour;
mod evaluator;
mod scope;
mod value;

use std::collections::HashMap;

use itertools::Itertools;
use lasso_diagnostics::{Datum, Problem, Span};
use lasso_its::{Extraction, Origin};
use lasso_tla::{Parametric, Role};

use self::behaviour::{Parts, parts};
use self::evaluator::Evaluator;
use self::scope::Env;
use self::value::{Key, Shape, Value, entry_name, length_name};
use crate::assembly::{Assembly, Step};
use crate::path::{Flow, Stop};

type Control = Vec<Shape>;

/// The constants that are configured as integers are left open, but for those in `fixed`. It
/// also gives the temporal formula by which the model checker can confirm an infinite run.
pub fn extract(
    spec: &Parametric,
    fixed: &[&str],
    is_algorithm: bool,
) -> Result<(Extraction, String), Problem> {
    let declared = spec
        .program
        .definitions
        .iter()
        .filter(|it| it.role == Role::Constant);
    let configured =
        declared.filter_map(|it| Some((it.name.clone(), spec.configured.get(&it.name)?)));
    let (open, kept): (Vec<_>, Vec<_>) = configured
        .partition(|(name, it)| matches!(it, Datum::Integer(_)) && !fixed.contains(&&**name));
    let open = Vec::from_iter(open.into_iter().map(|(name, _)| name));
    let (mut assembly, mut constants) = (Assembly::new(&open), HashMap::new());
    constants.extend(
        open.iter()
            .map(|it| (it.clone(), Value::Integer(assembly.variable(it.clone())))),
    );
    constants.extend(
        kept.iter()
            .filter_map(|(name, it)| Some((name.clone(), Key::of(it)?.value()))),
    );

    let variables = &spec.program.variables[..spec.program.root_variables];
    let mut extractor = Extractor {
        spec,
        parts: parts(spec)?,
        counter: variables
            .iter()
            .position(|it| it.name == "pc")
            .filter(|_| is_algorithm && spec.program.by_name.contains_key("Next")),
        names: variables.iter().map(|it| it.name.clone()).collect(),
        evaluator: Evaluator::new(spec, constants),
        assembly,
    };
    extractor.explore()?;
    let formula = extractor.formula();
    let Extractor {
        names, assembly, ..
    } = extractor;
    let notes = (scope(&open, &kept), abstracted(&names, &assembly));
    let extraction =
        assembly.finish(|it| describe(&names, it), open.len(), notes, &spec.sources)?;
    Ok((extraction, formula))
}

fn scope(open: &[String], kept: &[(String, &Datum)]) -> Vec<String> {
    let mut notes = vec![match open {
        [] => "There is no integer constant to leave open.".to_owned(),
        _ => format!(
            "Left open, as any integers that meet the assumptions: {}.",
            open.join(", ")
        ),
    }];
    if !kept.is_empty() {
        let kept = kept
            .iter()
            .map(|(name, value)| format!("{name} = {value}"))
            .join(", ");
        notes.push(format!("Fixed: {kept}."));
    }
    notes.push(
        "The configuration's constraints, and its replacements of standard operators, play no part."
            .to_owned(),
    );
    notes
}

fn leaves<'a>(names: &[String], control: &'a Control) -> Vec<(String, &'a Shape)> {
    names
        .iter()
        .zip(control)
        .flat_map(|(name, shape)| shape.leaves(name))
        .collect()
}

fn abstracted(names: &[String], assembly: &Assembly<Control>) -> Vec<String> {
    let all = assembly.controls.iter().flat_map(|it| leaves(names, it));
    let described = all.filter_map(|(name, shape)| match shape {
        Shape::Sequence => Some(format!("{name}, by its length")),
        Shape::Unknown => Some(format!("{name}, as any value")),
        _ => None,
    });
    described.unique().collect()
}

fn describe(names: &[String], control: &Control) -> String {
    let known = leaves(names, control)
        .into_iter()
        .filter_map(|(name, shape)| match shape {
            Shape::Known(key) => Some(format!("{name} = {}", key.text())),
            _ => None,
        });
    match Vec::from_iter(known) {
        none if none.is_empty() => "any state".to_owned(),
        known => known.join(" /\\ "),
    }
}

struct Extractor<'a> {
    spec: &'a Parametric,
    parts: Parts,
    names: Vec<String>,
    /// Which variable is an algorithm's `pc`.
    counter: Option<usize>,
    evaluator: Evaluator<'a>,
    assembly: Assembly<Control>,
}

impl Extractor<'_> {
    fn explore(&mut self) -> Result<(), Problem> {
        let mut from = None;
        loop {
            match from.map(|it| self.step(it)).unwrap_or_else(|| self.start()) {
                Ok(step) => self.assembly.add(from, &self.evaluator.path, step)?,
                Err(Stop::Impossible) => {}
                Err(Stop::Refused(problem)) => return Err(*problem),
            }
            if !self.evaluator.path.advance() {
                from = Some(from.map_or(0, |it| it + 1));
            }
            if from == Some(self.assembly.controls.len()) {
                return Ok(());
            }
        }
    }

    fn start(&mut self) -> Flow<Step<Control>> {
        self.evaluator.begin(vec![None; self.names.len()]);
        for &id in &self.spec.assumptions {
            self.evaluator.assume(
                &self.spec.program.definition(id).body,
                &Env::default(),
                true,
            )?;
        }
        for (code, env) in &self.parts.init {
            self.evaluator.assume(code, env, true)?;
        }
        let span = self.parts.init.first().unwrap_or(&self.parts.next).0.span;
        let name = "the initial predicate".to_owned();
        let state = self.completed(0, span);
        Ok(self.arrival(&state, Origin { span, name }, true))
    }

    fn step(&mut self, from: usize) -> Flow<Step<Control>> {
        let shapes = self
            .names
            .clone()
            .into_iter()
            .zip(self.assembly.controls[from].clone());
        let before = Vec::from_iter(shapes.map(|(name, shape)| self.instance(&shape, name)));
        self.evaluator
            .begin(before.iter().cloned().map(Some).collect());
        let (next, env) = &self.parts.next;
        self.evaluator.assume(next, env, true)?;
        let origin = match self
            .evaluator
            .action
            .map(|it| self.spec.program.definition(it))
        {
            Some(action) => Origin {
                span: action.name_span,
                name: action.name.clone(),
            },
            None => Origin {
                span: next.span,
                name: "the next-state action".to_owned(),
            },
        };
        let after = self.completed(1, origin.span);
        // Every specification may stutter for ever, but an algorithm that spins has not ended.
        let spins = self.is_running(from) && self.evaluator.path.flip()?;
        let tuple = |values: &[Value]| {
            Value::Function((1..).map(Key::Integer).zip(values.to_vec()).collect())
        };
        self.evaluator
            .equate(&tuple(&before), &tuple(&after), spins, origin.span)?;
        Ok(self.arrival(&after, origin, !spins))
    }

    fn is_running(&self, control: usize) -> bool {
        let done = Shape::Known(Key::field("Done"));
        let places = self
            .counter
            .map(|it| self.assembly.controls[control][it].leaves("pc"));
        places.is_some_and(|places| places.iter().any(|(_, it)| **it != done))
    }

    /// That in the end no step changes anything, and no algorithm spins.
    fn formula(&self) -> String {
        let all = format!("<<{}>>", self.names.join(", "));
        let rests = format!("<>[][FALSE]_{all}");
        let done = match self.counter.zip(self.assembly.controls.first()) {
            None => return rests,
            Some((counter, first)) if matches!(first[counter], Shape::Known(_)) => r#"pc = "Done""#,
            Some(_) => r#"pc \in [DOMAIN pc -> {"Done"}]"#,
        };
        format!(r"{rests} /\ []<>({done} \/ ~(ENABLED Next) \/ ENABLED <<Next>>_{all})")
    }

    /// One of the evaluator's states. A variable that has no value may have any.
    fn completed(&mut self, state: usize, span: Span) -> Vec<Value> {
        let values = std::mem::take(&mut self.evaluator.states[state]).into_iter();
        values
            .map(|it| it.unwrap_or_else(|| self.evaluator.unknown(span)))
            .collect()
    }

    fn arrival(&self, state: &[Value], origin: Origin, is_exact: bool) -> Step<Control> {
        let mut values = Vec::new();
        let shapes = self
            .names
            .iter()
            .zip(state)
            .map(|(name, it)| Shape::of(it, name, 0, &mut values));
        Step {
            target: shapes.collect(),
            values,
            origin,
            is_exact: is_exact && self.parts.admits_every_run,
        }
    }

    /// Any value of the shape.
    fn instance(&mut self, shape: &Shape, name: String) -> Value {
        match shape {
            Shape::Integer => Value::Integer(self.assembly.variable(name)),
            Shape::Known(key) => key.value(),
            Shape::Function(pairs) => {
                let entry = |(key, it): &(Key, Shape)| {
                    (key.clone(), self.instance(it, entry_name(&name, key)))
                };
                Value::Function(pairs.iter().map(entry).collect())
            }
            Shape::Sequence => Value::Sequence(
                self.assembly.variable(length_name(&name)),
                self.evaluator.identity(),
            ),
            Shape::Unknown => Value::Unknown(self.evaluator.identity()),
        }
    }
}
