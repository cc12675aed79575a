//! Names the steps of `Next` after the operators that make them, and counts them by name.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use lasso_diagnostics::Span;
use lasso_engine::base::words::Word;
use lasso_engine::model::ActionId;

use crate::code::{Definition, DefinitionId, SharedClosure, Signature};
use crate::eval::{Eval, Evaluation, Evaluator, Flow, Mode, Runtime};
use crate::spec::Checks;
use crate::state::Patch;
use crate::value::Permanent;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    pub name: String,
    /// Each parameter with its argument, which is missing if it is an action or an operator.
    pub(crate) arguments: Vec<(String, Option<Permanent>)>,
    pub span: Span,
    pub name_span: Span,
    pub module: String,
}

impl Action {
    pub(crate) fn of(definition: &Definition) -> Self {
        let Definition {
            name,
            name_span,
            module,
            body,
            ..
        } = definition;
        let (name, module) = (name.clone(), module.clone());
        Self {
            name,
            arguments: Vec::new(),
            span: body.span,
            name_span: *name_span,
            module,
        }
    }

    /// A formula that is no call goes by the name of the definition that it stands in.
    pub(crate) fn at(span: Span, runtime: &Runtime) -> Self {
        let holds = |Span { file, start, end }: Span| {
            file == span.file && start <= span.start && span.end <= end
        };
        let holders = runtime
            .program
            .definitions
            .iter()
            .filter(|definition| holds(definition.body.span));
        let innermost =
            holders.min_by_key(|definition| definition.body.span.end - definition.body.span.start);
        Self {
            span,
            ..Self::of(innermost.expect("all code stands in some definition"))
        }
    }
}

#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Coverage {
    pub generated: u64,
    pub distinct: u64,
}

/// An `ActionId` is an index here, plus one. Only the names of pieces have a coverage.
type Table = Arc<Mutex<IndexMap<Action, Option<Coverage>>>>;

pub struct Actions {
    runtime: &'static Runtime,
    next: SharedClosure,
    table: Table,
    has_cut: AtomicBool,
}

fn lock(table: &Table) -> MutexGuard<'_, IndexMap<Action, Option<Coverage>>> {
    table.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Actions {
    pub fn new(runtime: &'static Runtime, checks: &Checks) -> Self {
        Self {
            runtime,
            next: checks.next.expect("a model has a `Next`"),
            table: Table::default(),
            has_cut: AtomicBool::new(false),
        }
    }

    /// A constraint has left out a step or an initial state.
    #[inline]
    pub fn note_cut(&self) {
        // Reading first keeps the workers from fighting over the cache line.
        if !self.has_cut.load(Ordering::Relaxed) {
            self.has_cut.store(true, Ordering::Relaxed);
        }
    }

    pub fn has_cut(&self) -> bool {
        self.has_cut.load(Ordering::Relaxed)
    }

    fn named(&self, name: Option<DefinitionId>) -> Action {
        match name {
            Some(id) => Action::of(self.runtime.program.definition(id)),
            None => Action::at(self.next.code.span, self.runtime),
        }
    }

    fn id(&self, action: Action, coverage: Option<Coverage>) -> ActionId {
        let mut table = lock(&self.table);
        let entry = table.entry(action);
        let id = ActionId(entry.index() as u32 + 1);
        entry.or_insert(coverage);
        id
    }

    pub fn of_piece(&self, name: Option<DefinitionId>) -> ActionId {
        self.id(self.named(name), Some(Coverage::default()))
    }

    /// `None` for the default id, which a step has when it could not be replayed.
    pub fn get(&self, id: ActionId) -> Option<Action> {
        lock(&self.table)
            .get_index((id.0 as usize).checked_sub(1)?)
            .map(|(action, _)| action.clone())
    }

    /// Evaluates `Next` as it is written, and gives each step's patches, their width and its
    /// action. That is named with its arguments, unless all steps are to have one `action`.
    pub fn steps(
        &self,
        evaluator: &mut Evaluator,
        source: &[Word],
        action: Option<ActionId>,
        each: &mut dyn FnMut(&[Patch], usize, ActionId) -> Flow,
    ) -> Eval<()> {
        let mut patches = Vec::new();
        let result = evaluator.run(Mode::State, [source, &[]], |ev| {
            ev.keep_trail(self.next.code.span);
            ev.enumerate(&[self.next], &mut |ev| {
                patches.clear();
                ev.write_assignment(&mut patches)?;
                let id = action.unwrap_or_else(|| self.id(self.current(ev), None));
                Ok(each(&patches, ev.reader.packing.word_count(), id))
            })
        });
        result.map(|_| ())
    }

    fn current<'a>(&self, ev: &mut Evaluation<'a>) -> Action {
        let Some((id, env)) = ev.current_action() else {
            return self.named(None);
        };
        let parameters = &self.runtime.program.definition(id).parameters;
        let argument = |(index, (name, arity)): (usize, &Signature)| {
            let read = |ev: &mut Evaluation<'a>| {
                let value = ev.local_value(env, parameters.len() - 1 - index)?;
                Ok(ev.runtime.pool.intern(value))
            };
            (
                name.clone(),
                (*arity == 0).then(|| ev.attempt(read).ok()).flatten(),
            )
        };
        Action {
            arguments: parameters.iter().enumerate().map(argument).collect(),
            ..self.named(Some(id))
        }
    }

    pub fn tally(&self) -> Tally {
        Tally {
            generated: vec![0; lock(&self.table).len()],
            table: self.table.clone(),
        }
    }

    pub fn count_discovery(&self, action: ActionId) {
        if let Some(coverage) = &mut lock(&self.table)[action.0 as usize - 1] {
            coverage.distinct += 1;
        }
    }

    /// For the action with this name whose text starts at this offset.
    pub fn add_coverage(&self, name: &str, start: u32, more: Coverage) {
        let mut table = lock(&self.table);
        let named = table
            .iter_mut()
            .filter(|(it, _)| it.name == name && it.span.start == start);
        if let Some(coverage) = named.filter_map(|(_, coverage)| coverage.as_mut()).next() {
            coverage.generated += more.generated;
            coverage.distinct += more.distinct;
        }
    }

    /// The counts since the last call.
    pub fn take_coverage(&self) -> Vec<(Action, Coverage)> {
        let take = |(action, coverage): (&Action, &mut Option<Coverage>)| {
            Some((action.clone(), std::mem::take(coverage.as_mut()?)))
        };
        lock(&self.table).iter_mut().filter_map(take).collect()
    }
}

/// One worker's counts of steps, which join the totals when the worker ends.
pub struct Tally {
    generated: Vec<u64>,
    table: Table,
}

impl Tally {
    #[inline]
    pub fn count(&mut self, action: ActionId, steps: u32) {
        self.generated[action.0 as usize - 1] += u64::from(steps);
    }
}

impl Drop for Tally {
    fn drop(&mut self) {
        for (coverage, generated) in lock(&self.table).values_mut().zip(&self.generated) {
            coverage
                .iter_mut()
                .for_each(|coverage| coverage.generated += generated);
        }
    }
}
