//! Finds the statements that need a label, and adds the labels or reports them all.

use lasso_diagnostics::{Problem, Span};
use rustc_hash::FxHashSet;

use super::STACK;
use crate::error::{CODE, problem};
use crate::options::Options;
use crate::syntax::ast::{Algorithm, Jump, Label, Name, Statement, StatementKind, statements_in};

const DEFAULT_ROOT: &str = "Lbl_";

/// The variables that the current step may have assigned.
type Assigned = FxHashSet<String>;

struct Labeller {
    root: String,
    number: usize,
    written: FxHashSet<String>,
    /// Each with the reason for it.
    added: Vec<(Name, String)>,
    /// Those of all procedures.
    frame_variables: Vec<String>,
    routine: String,
    /// The outermost `with` around the current statement.
    with: Option<Span>,
}

/// Returns the labels that were added.
pub fn add(algorithm: &mut Algorithm, options: &Options) -> Result<Vec<Name>, Problem> {
    let statements = algorithm
        .routines
        .iter()
        .flat_map(|it| statements_in(&it.body));
    let labels = statements.filter_map(|it| Some(it.label.as_ref()?.name.text.clone()));
    let locals = algorithm.procedures().flat_map(|it| it.locals());
    let mut labeller = Labeller {
        root: (options.label_root.as_deref().unwrap_or(DEFAULT_ROOT)).to_owned(),
        number: 0,
        written: labels.collect(),
        added: Vec::new(),
        frame_variables: locals.map(|it| it.name.text.clone()).collect(),
        routine: String::new(),
        with: None,
    };
    let has_processes = algorithm.has_processes();
    let procedure_count = algorithm.procedures().count();
    // Processes are numbered before procedures, but procedures before the only body.
    let split = if has_processes { procedure_count } else { 0 };
    let (later, earlier) = algorithm.routines.split_at_mut(split);
    for routine in earlier.iter_mut().chain(later) {
        labeller.routine.clone_from(&routine.name.text);
        let reason = Some("it is the first statement of its body");
        labeller.block(&mut routine.body, reason, &mut Assigned::default())?;
    }
    let may_add = options.adds_labels || (!has_processes && labeller.written.is_empty());
    if may_add || labeller.added.is_empty() {
        return Ok(labeller.added.into_iter().map(|(name, _)| name).collect());
    }
    Err(missing(labeller.added))
}

fn missing(mut places: Vec<(Name, String)>) -> Problem {
    places.sort_by_key(|(name, _)| name.span.start);
    let message = match places.len() {
        1 => "a statement needs a label".to_owned(),
        count => format!("{count} statements need a label"),
    };
    let labels = places.into_iter().map(|(name, reason)| (name.span, reason));
    Problem {
        labels: labels.collect(),
        ..Problem::new(CODE, message).help(
            "a step runs from one label to the next: write `name:` before the statement, \
             or have the labels added with `PlusCal options (label)`",
        )
    }
}

impl Labeller {
    /// `reason` is why the first statement needs a label. Returns whether the block holds a label
    /// or a jump, so that the step may not reach its end.
    fn block(
        &mut self,
        block: &mut [Statement],
        mut reason: Option<&'static str>,
        assigned: &mut Assigned,
    ) -> Result<bool, Problem> {
        let (at_start, mut has_label) = (assigned.clone(), false);
        for statement in block {
            if let (Some(label), Some(with)) = (&statement.label, self.with) {
                let problem = problem("a `with` cannot hold a label", label.span, "a label");
                return Err(problem.at(with, "all of this is part of one step"));
            }
            if let Some(reason) = reason {
                self.require(statement, reason)?;
            }
            if statement.label.is_some() {
                assigned.clear();
            }
            reason = self.statement(statement, &at_start, assigned)?;
            has_label |= statement.label.is_some();
        }
        Ok(has_label || reason.is_some())
    }

    /// Returns why the statement after it needs a label.
    fn statement(
        &mut self,
        statement: &mut Statement,
        at_start_of_block: &Assigned,
        assigned: &mut Assigned,
    ) -> Result<Option<&'static str>, Problem> {
        let (own, follower): (Vec<String>, _) = match &statement.kind {
            StatementKind::If(..) | StatementKind::Either(_) => {
                return self.branches(statement, assigned);
            }
            StatementKind::With(..) => return self.with(statement, at_start_of_block, assigned),
            StatementKind::While(..) => {
                self.require(statement, "each round of a `while` is a new step")?;
                assigned.clear();
                self.block(
                    &mut statement.blocks_mut()[0],
                    None,
                    &mut Assigned::default(),
                )?;
                return Ok(None);
            }
            StatementKind::Assign(assignments) => {
                let variables = assignments.iter().map(|it| it.variable.text.clone());
                (variables.collect(), None)
            }
            StatementKind::Jump(Jump::Goto(_)) => (Vec::new(), Some("it follows a `goto`")),
            StatementKind::Jump(Jump::Return) => (self.frame(true), Some("it follows a `return`")),
            StatementKind::Call {
                procedure, then, ..
            } => {
                let sets_own = procedure.text == self.routine || matches!(then, Some(Jump::Return));
                let reason = match then {
                    None => "it follows a `call`",
                    Some(Jump::Goto(_)) => "it follows a `goto`",
                    Some(Jump::Return) => "it follows a `return`",
                };
                (self.frame(sets_own), Some(reason))
            }
            _ => return Ok(None),
        };
        if let Some(variable) = own.iter().find(|it| assigned.contains(*it)) {
            let reason = match follower {
                None => format!("it assigns `{variable}` a second time in one step"),
                Some(_) => format!("it resets `{variable}`, which this step has assigned"),
            };
            self.require(statement, &reason)?;
            assigned.clear();
        }
        assigned.extend(own);
        Ok(follower)
    }

    /// What a call or a return assigns.
    fn frame(&self, with_variables: bool) -> Vec<String> {
        let variables = self.frame_variables.iter().filter(|_| with_variables);
        variables.cloned().chain([STACK.to_owned()]).collect()
    }

    fn branches(
        &mut self,
        statement: &mut Statement,
        assigned: &mut Assigned,
    ) -> Result<Option<&'static str>, Problem> {
        let (before, mut is_cut) = (std::mem::take(assigned), false);
        for branch in statement.blocks_mut() {
            let mut in_branch = before.clone();
            is_cut |= self.block(branch, None, &mut in_branch)?;
            assigned.extend(in_branch);
        }
        Ok(is_cut.then_some(match statement.kind {
            StatementKind::If(..) => "it follows an `if` that holds a label or a jump",
            _ => "it follows an `either` that holds a label or a jump",
        }))
    }

    fn with(
        &mut self,
        statement: &mut Statement,
        at_start_of_block: &Assigned,
        assigned: &mut Assigned,
    ) -> Result<Option<&'static str>, Problem> {
        let follower = |has_jump: bool| has_jump.then_some("it follows a `with` that holds a jump");
        if self.with.is_some() {
            return self
                .block(&mut statement.blocks_mut()[0], None, assigned)
                .map(follower);
        }
        let mut inside = Assigned::default();
        self.with = Some(statement.place());
        let has_jump = self.block(&mut statement.blocks_mut()[0], None, &mut inside)?;
        self.with = None;
        // The standard translator goes by the start of the block, even if a label has come since.
        let is_again = |it: &&String| assigned.contains(*it) || at_start_of_block.contains(*it);
        if let Some(variable) = inside.iter().filter(is_again).min() {
            self.require(statement, &format!("it assigns `{variable}` again"))?;
            assigned.clear();
        }
        assigned.extend(inside);
        Ok(follower(has_jump))
    }

    fn require(&mut self, statement: &mut Statement, reason: &str) -> Result<(), Problem> {
        let span = statement.place();
        if let Some(with) = self.with {
            let message = "this statement needs a label, which a `with` cannot hold";
            let problem = problem(message, statement.span, reason);
            return Err(problem.at(with, "all of this is part of one step"));
        }
        if statement.label.is_some() {
            return Ok(());
        }
        let text = loop {
            self.number += 1;
            let text = format!("{}{}", self.root, self.number);
            if !self.written.contains(&text) {
                break text;
            }
        };
        let name = Name { text, span };
        let reason = match statement.expanded_at {
            Some(_) => format!("in this macro: {reason}"),
            None => reason.to_owned(),
        };
        self.added.push((name.clone(), reason));
        statement.label = Some(Label {
            name,
            modifier: None,
            span,
        });
        Ok(())
    }
}
