//! Cuts the bodies at their labels, and turns control flow into assignments to `pc` and `stack`.

use lasso_diagnostics::Span;
use rustc_hash::FxHashMap;

use super::{DONE, ERROR, PC, STACK};
use crate::syntax::ast::{
    Algorithm, Assignment, Binding, Jump, Label, Routine, Statement, StatementKind, statements_in,
};
use crate::syntax::expression::Expression;

pub struct Step<'a> {
    pub routine: usize,
    pub label: &'a Label,
    pub effects: Vec<Effect<'a>>,
    /// The stretches of text that it may run.
    pub parts: Vec<Span>,
}

pub struct Effect<'a> {
    pub kind: EffectKind<'a>,
    pub statement: &'a Statement,
}

pub enum EffectKind<'a> {
    /// All at once, sorted by variable.
    Assign(Vec<Update<'a>>),
    If(&'a Expression, [Vec<Effect<'a>>; 2]),
    Either(Vec<Vec<Effect<'a>>>),
    With(&'a Binding, Vec<Effect<'a>>),
    Await(&'a Expression),
    Print(&'a Expression),
    Assert(&'a Expression),
    Skip,
}

pub struct Update<'a> {
    pub variable: &'a str,
    pub path: Option<&'a Expression>,
    pub value: Value<'a>,
}

pub enum Value<'a> {
    /// `None` for a variable that is declared without one.
    Written(Option<&'a Expression>),
    Label(&'a str),
    /// A field of the frame on top of the stack.
    Saved(&'a str),
    /// The stack without its top.
    Popped,
    /// The stack with a frame for the procedure. Without a label to return to, that frame replaces
    /// the top one.
    Pushed(&'a Routine, Option<&'a str>),
}

pub fn entry(routine: &Routine) -> &str {
    let label = routine.body[0].label.as_ref();
    &label.expect("a body starts with a label").name.text
}

/// In the order of the standard translator, which decides the order of a search.
pub fn of(algorithm: &Algorithm) -> Vec<Step<'_>> {
    let procedures = algorithm.procedures();
    let procedures = FxHashMap::from_iter(procedures.map(|it| (it.name.text.as_str(), it)));
    let mut steps = Vec::new();
    for (index, routine) in algorithm.routines.iter().enumerate() {
        let mut cutter = Cutter {
            procedures: &procedures,
            index,
            routine,
            steps: &mut steps,
        };
        let last = if routine.is_procedure() { ERROR } else { DONE };
        cutter.labelled(&routine.body, last);
    }
    steps
}

/// The standard translator drops the other branch of such a loop.
pub fn is_always_true(test: &Expression) -> bool {
    test.is(&["TRUE"]) || test.is(&["(", "TRUE", ")"])
}

/// The statements before the first label, and the label at which control then is.
fn until_label<'a>(block: &'a [Statement], next: &'a str) -> (&'a [Statement], &'a str) {
    let mut statements = block.iter().enumerate();
    let first = statements.find_map(|(index, it)| Some((index, it.label.as_ref()?)));
    first.map_or((block, next), |(index, label)| {
        (&block[..index], &label.name.text)
    })
}

/// Whether control may leave it otherwise than at its end.
fn is_cut(statement: &Statement) -> bool {
    let is_jump =
        |it: &Statement| matches!(it.kind, StatementKind::Jump(_) | StatementKind::Call { .. });
    let mut inner = statement.blocks().iter().flat_map(|it| statements_in(it));
    is_jump(statement) || inner.any(|it| it.label.is_some() || is_jump(it))
}

struct Cutter<'c, 'a> {
    procedures: &'c FxHashMap<&'a str, &'a Routine>,
    index: usize,
    routine: &'a Routine,
    steps: &'c mut Vec<Step<'a>>,
}

impl<'a> Cutter<'_, 'a> {
    /// Adds a step for each label of the block, and for those that are nested after the first.
    fn labelled(&mut self, block: &'a [Statement], next: &'a str) {
        for (index, first) in block.iter().enumerate() {
            let Some(label) = &first.label else {
                continue;
            };
            let (rest, follower) = until_label(&block[index + 1..], next);
            let statements = &block[index..=index + rest.len()];
            let effects = match &first.kind {
                StatementKind::While(test, body) => {
                    let round = self.branch(first, body, Some(&label.name.text));
                    let exit = self.sequence(first, rest, Some(follower));
                    match is_always_true(test) {
                        true => round,
                        false => vec![effect(first, EffectKind::If(test, [round, exit]))],
                    }
                }
                _ => self.sequence(first, statements, Some(follower)),
            };
            self.steps.push(Step {
                routine: self.index,
                label,
                effects,
                parts: parts(label, statements),
            });
            if let StatementKind::While(test, body) = &first.kind {
                self.labelled(body, &label.name.text);
                self.nested(body, &label.name.text);
                if !is_always_true(test) {
                    self.nested(rest, follower);
                }
            } else {
                self.inside(&statements[rest.len()], follower);
            }
        }
    }

    /// Adds the steps that are nested before the block's first label.
    fn nested(&mut self, block: &'a [Statement], next: &'a str) {
        if let ([.., last], follower) = until_label(block, next) {
            self.inside(last, follower);
        }
    }

    fn inside(&mut self, statement: &'a Statement, next: &'a str) {
        let blocks = statement.blocks();
        if let StatementKind::If(..) = statement.kind {
            blocks.iter().for_each(|block| self.labelled(block, next));
            blocks.iter().for_each(|block| self.nested(block, next));
            return;
        }
        for block in blocks {
            self.nested(block, next);
            self.labelled(block, next);
        }
    }

    /// Without `next`, the step goes on after the statement that owns the block.
    fn branch(
        &self,
        owner: &'a Statement,
        block: &'a [Statement],
        next: Option<&'a str>,
    ) -> Vec<Effect<'a>> {
        match next.map(|next| until_label(block, next)) {
            Some((statements, next)) => self.sequence(owner, statements, Some(next)),
            None => self.sequence(owner, block, None),
        }
    }

    fn sequence(
        &self,
        owner: &'a Statement,
        statements: &'a [Statement],
        next: Option<&'a str>,
    ) -> Vec<Effect<'a>> {
        let mut effects = Vec::new();
        let mut add = |statement, next| {
            let kinds = self.statement(statement, next).into_iter();
            effects.extend(kinds.map(|kind| effect(statement, kind)));
        };
        match statements {
            [most @ .., last] if next.is_some() && is_cut(last) => {
                most.iter().for_each(|it| add(it, None));
                add(last, next);
            }
            _ => {
                statements.iter().for_each(|it| add(it, None));
                let last = statements.last().unwrap_or(owner);
                effects.extend(next.map(|next| effect(last, set(PC, Value::Label(next)))));
            }
        }
        effects
    }

    fn statement(&self, statement: &'a Statement, next: Option<&'a str>) -> Vec<EffectKind<'a>> {
        let branch = |block: &'a Vec<Statement>| self.branch(statement, block, next);
        vec![match &statement.kind {
            StatementKind::Assign(assignments) => assign(assignments.iter().map(update).collect()),
            StatementKind::If(test, blocks) => EffectKind::If(test, blocks.each_ref().map(branch)),
            StatementKind::Either(blocks) => {
                EffectKind::Either(blocks.iter().map(branch).collect())
            }
            StatementKind::With(binding, body) => EffectKind::With(binding, branch(body)),
            StatementKind::Await(test) => EffectKind::Await(test),
            StatementKind::Print(value) => EffectKind::Print(value),
            StatementKind::Assert(test) => EffectKind::Assert(test),
            StatementKind::Skip => EffectKind::Skip,
            StatementKind::Jump(Jump::Goto(label)) => set(PC, Value::Label(&label.text)),
            StatementKind::Jump(Jump::Return) => return self.return_from(),
            StatementKind::Call {
                procedure,
                arguments,
                then,
            } => {
                let return_to = match then {
                    None => next,
                    Some(Jump::Goto(label)) => Some(label.text.as_str()),
                    Some(Jump::Return) => None,
                };
                return self.call(
                    self.procedures[procedure.text.as_str()],
                    arguments,
                    return_to,
                );
            }
            StatementKind::While(..) => unreachable!("a `while` starts a step"),
            StatementKind::MacroCall(..) => unreachable!("macros have been expanded"),
        }]
    }

    fn return_from(&self) -> Vec<EffectKind<'a>> {
        let locals = self
            .routine
            .variables
            .iter()
            .chain(&self.routine.parameters);
        let saved = [PC]
            .into_iter()
            .chain(locals.map(|it| it.name.text.as_str()));
        let restored = saved.map(|variable| set(variable, Value::Saved(variable)));
        restored.chain([set(STACK, Value::Popped)]).collect()
    }

    /// Without a label to return to, it is a tail call. That restores the caller's variables, but
    /// not its parameters.
    fn call(
        &self,
        callee: &'a Routine,
        arguments: &'a [Expression],
        return_to: Option<&'a str>,
    ) -> Vec<EffectKind<'a>> {
        let parameters = callee.parameters.iter().zip(arguments);
        let mut updates = Vec::from_iter(
            parameters.map(|(it, value)| whole(&it.name.text, Value::Written(Some(value)))),
        );
        let keeps_frame = return_to.is_none() && std::ptr::eq(callee, self.routine);
        if !keeps_frame {
            updates.push(whole(STACK, Value::Pushed(callee, return_to)));
        }
        if !keeps_frame && return_to.is_none() {
            let own = self.routine.variables.iter().map(|it| &it.name.text);
            updates.extend(own.map(|variable| whole(variable, Value::Saved(variable))));
        }
        let initialise = |it: &'a Binding| set(&it.name.text, Value::Written(it.value.as_ref()));
        let passing = (!updates.is_empty()).then(|| assign(updates));
        (passing.into_iter())
            .chain(callee.variables.iter().map(initialise))
            .chain([set(PC, Value::Label(entry(callee)))])
            .collect()
    }
}

fn effect<'a>(statement: &'a Statement, kind: EffectKind<'a>) -> Effect<'a> {
    Effect { kind, statement }
}

fn update(assignment: &Assignment) -> Update<'_> {
    Update {
        variable: &assignment.variable.text,
        path: assignment.path.as_ref(),
        value: Value::Written(Some(&assignment.value)),
    }
}

fn whole<'a>(variable: &'a str, value: Value<'a>) -> Update<'a> {
    Update {
        variable,
        path: None,
        value,
    }
}

fn set<'a>(variable: &'a str, value: Value<'a>) -> EffectKind<'a> {
    EffectKind::Assign(vec![whole(variable, value)])
}

fn assign(mut updates: Vec<Update<'_>>) -> EffectKind<'_> {
    updates.sort_by_key(|update| update.variable);
    EffectKind::Assign(updates)
}

/// A stretch ends at each label inside the statements, and the next starts after its block.
fn parts(label: &Label, statements: &[Statement]) -> Vec<Span> {
    fn visit(statement: &Statement, parts: &mut Vec<Span>, is_open: &mut bool) {
        match parts.last_mut() {
            Some(last) if *is_open => last.end = last.end.max(statement.place().end),
            _ => parts.push(statement.place()),
        }
        *is_open = true;
        for block in statement.blocks() {
            let (own, _) = until_label(block, "");
            own.iter().for_each(|inner| visit(inner, parts, is_open));
            *is_open &= own.len() == block.len();
        }
    }
    let (mut parts, mut is_open) = (vec![label.span], true);
    for statement in statements {
        visit(statement, &mut parts, &mut is_open);
    }
    parts
}
