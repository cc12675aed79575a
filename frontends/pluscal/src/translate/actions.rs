//! Writes a step as an action. A variable that the step has assigned is primed from then on.

use std::collections::BTreeSet;

use lasso_diagnostics::{Problem, Span};

use super::shape::Shape;
use super::steps::{Effect, EffectKind, Step, Update, Value};
use super::writer::{Text, plain};
use super::{ASSERTION_FAILURE, DEFAULT_VALUE, PC, STACK};
use crate::error::problem;
use crate::syntax::ast::{Binding, Kind, Routine, Statement};
use crate::syntax::expression::Expression;

/// Indices of variables.
type Variables = BTreeSet<usize>;

/// The process that a piece of the algorithm is written for.
#[derive(Clone, Copy)]
pub enum Actor<'a> {
    /// Variables are written as they are.
    Nobody,
    Parameter,
    Single(&'a Expression),
    /// Any one of this set.
    Chosen(&'a Expression),
}

impl<'a> Actor<'a> {
    pub fn of(routine: &'a Routine, shape: &Shape<'_>) -> Self {
        match &routine.kind {
            _ if shape.takes_self(routine) => Self::Parameter,
            Kind::Process { id, .. } => Self::Single(id),
            _ => Self::Nobody,
        }
    }

    pub fn write(self, out: &mut Text) {
        match self {
            Self::Nobody => {}
            Self::Parameter => out.push("self"),
            Self::Single(id) => out.expression(id, &plain),
            Self::Chosen(ids) => {
                out.push(r"CHOOSE self \in ");
                out.expression(ids, &plain);
                out.push(" : TRUE");
            }
        }
    }

    pub fn subscript(self, out: &mut Text) {
        if !matches!(self, Self::Nobody) {
            out.push("[");
            self.write(out);
            out.push("]");
        }
    }

    /// For a name in an expression. `pc` and `stack` get their subscripts from the user.
    pub fn subscript_local(self, out: &mut Text, name: &str, shape: &Shape<'_>) {
        let variable = shape.variables.get_full(name);
        if variable.is_some_and(|(index, _, &is_function)| is_function && index >= shape.globals) {
            self.subscript(out);
        }
    }
}

pub struct ActionWriter<'a> {
    pub shape: &'a Shape<'a>,
    pub actor: Actor<'a>,
    /// The offset at which each line of the algorithm's file starts.
    pub line_starts: &'a [usize],
}

/// A list of conjuncts, whose bullets stand in one column.
struct Bullets {
    column: usize,
    is_empty: bool,
}

impl Bullets {
    fn here(out: &Text) -> Self {
        Self {
            column: out.column(),
            is_empty: true,
        }
    }

    fn add(&mut self, out: &mut Text, bullet: &str) {
        if !std::mem::take(&mut self.is_empty) {
            out.new_line(self.column);
        }
        out.push(bullet);
    }
}

const AND: &str = r"/\ ";

impl ActionWriter<'_> {
    pub fn write(&self, out: &mut Text, step: &Step<'_>) -> Result<(), Problem> {
        let (mark, mut list) = (out.mark(), Bullets::here(out));
        if self.shape.has_pc {
            list.add(out, AND);
            let guard = out.mark();
            out.push(PC);
            self.actor.subscript(out);
            out.push(&format!(" = \"{}\"", step.label.name.text));
            out.attribute(guard, step.label.span);
        }
        let all = Variables::from_iter(0..self.shape.variables.len());
        self.conjuncts(out, list, &step.effects, &mut Variables::new(), &all)?;
        out.attribute(mark, step.parts[0]);
        Ok(())
    }

    /// Those of the `wanted` variables that the effects do not assign are kept as they are.
    fn conjuncts(
        &self,
        out: &mut Text,
        mut list: Bullets,
        effects: &[Effect<'_>],
        primed: &mut Variables,
        wanted: &Variables,
    ) -> Result<(), Problem> {
        for effect in effects.iter().filter(|it| !self.is_omitted(it)) {
            list.add(out, AND);
            let mark = out.mark();
            self.effect(out, effect, primed)?;
            out.attribute(mark, effect.statement.span);
        }
        if list.is_empty {
            list.add(out, r"/\ TRUE");
        }
        let kept = wanted.difference(primed);
        let kept = Vec::from_iter(kept.filter_map(|&it| self.shape.variables.get_index(it)));
        if !kept.is_empty() {
            list.add(out, AND);
        }
        match kept[..] {
            [] => {}
            [(only, _)] => out.push(&format!("{only}' = {only}")),
            _ => {
                out.push("UNCHANGED << ");
                let names = kept.iter().map(|(name, _)| (**name, None));
                out.fill(names, ", ", self.shape.options.line_width());
                out.push(" >>");
            }
        }
        Ok(())
    }

    /// An assignment to `pc`, where there is none.
    fn is_omitted(&self, effect: &Effect<'_>) -> bool {
        let is_jump = |it: &[Update<'_>]| matches!(it[0].value, Value::Label(_));
        !self.shape.has_pc && matches!(&effect.kind, EffectKind::Assign(all) if is_jump(all))
    }

    fn add_assigned(&self, effects: &[Effect<'_>], found: &mut Variables) {
        for effect in effects {
            match &effect.kind {
                EffectKind::Assign(updates) => {
                    let index = |it: &Update<'_>| self.shape.variables.get_index_of(it.variable);
                    found.extend(updates.iter().filter_map(index));
                }
                EffectKind::If(_, branches) => {
                    branches.iter().for_each(|it| self.add_assigned(it, found));
                }
                EffectKind::Either(branches) => {
                    branches.iter().for_each(|it| self.add_assigned(it, found));
                }
                EffectKind::With(_, body) => self.add_assigned(body, found),
                _ => {}
            }
        }
    }

    fn suffix<'s>(&'s self, primed: &'s Variables) -> impl Fn(&mut Text, &str) + 's {
        move |out, name| {
            let index = self.shape.variables.get_index_of(name);
            if index.is_some_and(|index| primed.contains(&index)) {
                out.push("'");
            }
            self.actor.subscript_local(out, name, self.shape);
        }
    }

    fn effect(
        &self,
        out: &mut Text,
        effect: &Effect<'_>,
        primed: &mut Variables,
    ) -> Result<(), Problem> {
        let column = out.column();
        match &effect.kind {
            EffectKind::Assign(updates) => self.assign(out, updates, primed, effect.statement)?,
            EffectKind::If(test, branches) => {
                out.push("IF ");
                out.expression(test, &self.suffix(primed));
                self.branches(out, branches, primed, &|out, index| {
                    out.new_line(column + 3);
                    out.push(["THEN ", "ELSE "][index]);
                })?;
            }
            EffectKind::Either(branches) => {
                self.branches(out, branches, primed, &|out, index| {
                    if index > 0 {
                        out.new_line(column);
                    }
                    out.push(r"\/ ");
                })?
            }
            EffectKind::With(binding, body) => {
                self.binder(out, binding, primed);
                out.new_line(column + 2);
                self.conjuncts(out, Bullets::here(out), body, primed, &Variables::new())?;
            }
            EffectKind::Await(test) => out.expression(test, &self.suffix(primed)),
            EffectKind::Print(value) => {
                out.push("PrintT(");
                out.expression(value, &self.suffix(primed));
                out.push(")");
            }
            EffectKind::Assert(test) => {
                out.push("Assert(");
                out.expression(test, &self.suffix(primed));
                out.push(",");
                out.new_line(column + "Assert(".len());
                out.push(&format!("\"{}\")", self.failure(effect.statement)));
            }
            EffectKind::Skip => out.push("TRUE"),
        }
        Ok(())
    }

    /// Each branch keeps the variables that only the others assign.
    fn branches(
        &self,
        out: &mut Text,
        branches: &[Vec<Effect<'_>>],
        primed: &mut Variables,
        start: &dyn Fn(&mut Text, usize),
    ) -> Result<(), Problem> {
        let mut assigned = Variables::new();
        branches
            .iter()
            .for_each(|it| self.add_assigned(it, &mut assigned));
        for (index, branch) in branches.iter().enumerate() {
            start(out, index);
            self.conjuncts(
                out,
                Bullets::here(out),
                branch,
                &mut primed.clone(),
                &assigned,
            )?;
        }
        primed.append(&mut assigned);
        Ok(())
    }

    fn binder(&self, out: &mut Text, binding: &Binding, primed: &Variables) {
        let [start, middle, end] = match binding.is_member {
            true => [r"\E ", r" \in ", ":"],
            false => ["LET ", " == ", " IN"],
        };
        out.push(start);
        out.push_from(&binding.name.text, binding.name.span);
        out.push(middle);
        if let Some(value) = &binding.value {
            out.expression(value, &self.suffix(primed));
        }
        out.push(end);
    }

    fn failure(&self, statement: &Statement) -> String {
        let place = |span: Span, column: u32| {
            let line = self
                .line_starts
                .partition_point(|&it| it <= span.start as usize);
            format!("line {line}, column {column}")
        };
        let own = place(statement.span, statement.column);
        match statement
            .expanded_at
            .map(|(span, column)| place(span, column))
        {
            Some(call) => format!("{ASSERTION_FAILURE}{own} of macro called at {call}."),
            None => format!("{ASSERTION_FAILURE}{own}."),
        }
    }

    fn assign(
        &self,
        out: &mut Text,
        updates: &[Update<'_>],
        primed: &mut Variables,
        statement: &Statement,
    ) -> Result<(), Problem> {
        let groups = Vec::from_iter(updates.chunk_by(|one, other| one.variable == other.variable));
        let (mut list, mut assigned) = (Bullets::here(out), Variables::new());
        for &group in &groups {
            let name = group[0].variable;
            let is_ambiguous = group.len() > 1 && group.iter().any(|it| it.path.is_none());
            let index = self.shape.variables.get_index_of(name);
            let Some(index) = index.filter(|it| !is_ambiguous && !primed.contains(it)) else {
                let message = format!("`{name}` is assigned twice in one step");
                let help = "`||` may join assignments to different parts of a variable";
                return Err(problem(message, statement.span, "here").help(help));
            };
            if groups.len() > 1 {
                list.add(out, AND);
            }
            self.update(out, group, primed);
            assigned.insert(index);
        }
        primed.append(&mut assigned);
        Ok(())
    }

    /// The updates are all of one variable.
    fn update(&self, out: &mut Text, updates: &[Update<'_>], primed: &Variables) {
        let name = updates[0].variable;
        let is_function = self.shape.variables[name];
        out.push(&format!("{name}' = "));
        if let (
            [
                Update {
                    path: None, value, ..
                },
            ],
            false,
        ) = (updates, is_function)
        {
            return self.value(out, value, primed);
        }
        out.push(&format!("[{name} EXCEPT "));
        let column = out.column();
        for (index, update) in updates.iter().enumerate() {
            if index > 0 {
                out.push(",");
                out.new_line(column);
            }
            out.push("!");
            if is_function {
                self.actor.subscript(out);
            }
            if let Some(path) = update.path {
                out.expression(path, &self.suffix(primed));
            }
            out.push(" = ");
            self.value(out, &update.value, primed);
        }
        out.push("]");
    }

    fn value(&self, out: &mut Text, value: &Value<'_>, primed: &Variables) {
        match *value {
            Value::Written(Some(expression)) => out.operand(expression, &self.suffix(primed)),
            Value::Written(None) => out.push(DEFAULT_VALUE),
            Value::Label(label) => out.push(&format!("\"{label}\"")),
            Value::Saved(field) => {
                self.of_stack(out, "Head");
                out.push(&format!(".{field}"));
            }
            Value::Popped => self.of_stack(out, "Tail"),
            Value::Pushed(procedure, return_to) => self.push_frame(out, procedure, return_to),
        }
    }

    fn of_stack(&self, out: &mut Text, operator: &str) {
        out.push(&format!("{operator}({STACK}"));
        self.actor.subscript(out);
        out.push(")");
    }

    fn push_frame(&self, out: &mut Text, procedure: &Routine, return_to: Option<&str>) {
        let start = out.column();
        out.push("<< [ ");
        let column = out.column();
        out.push(&format!("procedure |-> \"{}\",", procedure.name.text));
        out.new_line(column);
        out.push(&format!("{PC:9} |-> "));
        let label = return_to.map_or(Value::Saved(PC), Value::Label);
        self.value(out, &label, &Variables::new());
        for local in procedure.variables.iter().chain(&procedure.parameters) {
            out.push(",");
            out.new_line(column);
            out.push(&format!("{0:9} |-> {0}", local.name.text));
            self.actor.subscript(out);
        }
        out.push(" ] >>");
        out.new_line(start);
        out.push(r"\o ");
        if return_to.is_some() {
            out.push(STACK);
            self.actor.subscript(out);
        } else {
            self.of_stack(out, "Tail");
        }
    }
}
