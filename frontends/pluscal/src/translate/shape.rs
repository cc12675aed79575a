//! What the translation consists of: its variables, its optional parts, and who is fair.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::steps::Step;
use super::{DONE, PC, STACK};
use crate::options::{Fairness, Options};
use crate::syntax::ast::{
    Algorithm, Jump, Kind, Routine, Statement, StatementKind, Strength, statements_in,
};

pub struct Shape<'a> {
    pub algorithm: &'a Algorithm,
    pub options: &'a Options,
    pub has_pc: bool,
    /// Whether there is a `Termination`.
    pub can_terminate: bool,
    /// In the order of their declaration, each with whether it is a function of the processes.
    pub variables: IndexMap<&'a str, bool>,
    /// How many of them the `define` section sees.
    pub globals: usize,
    /// For each process, the procedures that it can reach.
    pub calls: Vec<Vec<usize>>,
}

impl<'a> Shape<'a> {
    /// `written` is the algorithm before its macros were expanded.
    pub fn new(written: &Algorithm, algorithm: &'a Algorithm, options: &'a Options) -> Self {
        let bodies = written.routines.iter().map(|it| &it.body);
        let bodies = bodies.chain(written.macros.iter().map(|it| &it.body));
        let statements = Vec::from_iter(bodies.flat_map(|body| statements_in(body)));
        let is_goto_done = |it: &&Statement| match &it.kind {
            StatementKind::Jump(Jump::Goto(label)) => label.text == DONE,
            _ => false,
        };
        let mentions_label = |it: &&Statement| {
            let has_modifier = it.label.as_ref().is_some_and(|it| it.modifier.is_some());
            has_modifier || matches!(it.jump(), Some(Jump::Goto(_)))
        };
        let has_stack = algorithm.procedures().next().is_some();
        let has_pc = options.is_before_1_5
            || has_stack
            || statements.iter().any(mentions_label)
            || !algorithm.routines.iter().all(is_one_endless_step);
        let is_endless = |it: &Routine| !it.is_procedure() && endless_loop(it).is_some();
        let can_terminate = options.is_before_1_5
            || statements.iter().any(is_goto_done)
            || !algorithm.routines.iter().any(is_endless);

        let has_processes = algorithm.has_processes();
        let globals = algorithm.variables.iter();
        let mut variables = IndexMap::from_iter(has_pc.then_some((PC, has_processes)));
        variables.extend(globals.map(|it| (it.name.text.as_str(), false)));
        variables.extend(has_stack.then_some((STACK, has_processes)));
        let globals = variables.len();
        for routine in &algorithm.routines {
            let is_function = match routine.kind {
                Kind::Process { is_set, .. } => is_set,
                _ => has_processes,
            };
            let names = routine.locals().map(|it| it.name.text.as_str());
            variables.extend(names.map(|name| (name, is_function)));
        }
        Self {
            algorithm,
            options,
            has_pc,
            can_terminate,
            variables,
            globals,
            calls: reachable_procedures(written),
        }
    }

    pub fn has_terminating(&self) -> bool {
        self.can_terminate && !self.options.omits_terminating
    }

    /// Without `pc`, the only step of a body goes by the body's name.
    pub fn action_name<'s>(&'s self, step: &'s Step<'_>) -> &'s str {
        let routine = &self.algorithm.routines[step.routine];
        match routine.kind {
            _ if self.has_pc => &step.label.name.text,
            Kind::Main => "Next",
            _ => &routine.name.text,
        }
    }

    /// Whether its actions have the parameter `self`.
    pub fn takes_self(&self, routine: &Routine) -> bool {
        match routine.kind {
            Kind::Process { is_set, .. } => is_set,
            _ => self.algorithm.has_processes(),
        }
    }

    pub fn fairness_of(&self, routine: &Routine) -> Option<Strength> {
        match (&routine.kind, self.options.default_fairness()) {
            (Kind::Procedure, _) => None,
            (Kind::Main, _) => self.is_fair_as_a_whole().then_some(Strength::Weak),
            (_, Some(Fairness::None)) => None,
            (Kind::Process { fairness, .. }, option) => fairness.or(match option {
                Some(Fairness::Weak) => Some(Strength::Weak),
                Some(Fairness::Strong) => Some(Strength::Strong),
                _ => None,
            }),
        }
    }

    /// Whether `Spec` has `WF_vars(Next)`.
    pub fn is_fair_as_a_whole(&self) -> bool {
        let (is_fair, has_processes) = (self.algorithm.is_fair, self.algorithm.has_processes());
        match self.options.default_fairness() {
            None => is_fair,
            Some(Fairness::None) => is_fair && !has_processes,
            Some(Fairness::Weak | Fairness::Strong) => is_fair || !has_processes,
            Some(Fairness::WeakNext) => true,
        }
    }
}

/// The body of the loop, if the routine is nothing but `while TRUE`.
fn endless_loop(routine: &Routine) -> Option<&[Statement]> {
    match &routine.body[..] {
        [only] => match &only.kind {
            StatementKind::While(test, body) if test.is(&["TRUE"]) => Some(body),
            _ => None,
        },
        _ => None,
    }
}

fn is_one_endless_step(routine: &Routine) -> bool {
    endless_loop(routine).is_some_and(|body| statements_in(body).all(|it| it.label.is_none()))
}

/// As in the standard translator, a call that stands in a macro does not count.
fn reachable_procedures(written: &Algorithm) -> Vec<Vec<usize>> {
    let names = written.procedures().map(|it| it.name.text.as_str());
    let indices = FxHashMap::from_iter(names.zip(0..));
    let direct = Vec::from_iter(written.routines.iter().map(|routine| {
        let callees = statements_in(&routine.body).filter_map(|it| match &it.kind {
            StatementKind::Call { procedure, .. } => indices.get(procedure.text.as_str()).copied(),
            _ => None,
        });
        IndexSet::<usize>::from_iter(callees)
    }));
    let closure = |(routine, own): (&Routine, &IndexSet<usize>)| {
        let (mut reached, mut visited) = (own.clone(), 0);
        while let (Some(&callee), false) = (reached.get_index(visited), routine.is_procedure()) {
            reached.extend(&direct[callee]);
            visited += 1;
        }
        Vec::from_iter(reached)
    };
    written.routines.iter().zip(&direct).map(closure).collect()
}
