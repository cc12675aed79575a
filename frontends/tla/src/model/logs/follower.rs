//! A specification and a log, as the model that the engine follows.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use lasso_diagnostics::{Problem, Quote, Span};
use lasso_engine::search::follow::{LoggedModel, Node, Place};
use rustc_hash::FxBuildHasher;

use super::actions::NamedActions;
use super::blame::{Blamer, Expectation, Obstacle, action_name, in_words};
use super::file::{LogFile, Malformed};
use super::line::{Call, Line, Vocabulary, unknown};
use super::pattern::Matcher;
use super::select::select;
use super::trace_spec::TraceSpec;
use crate::code::{SharedClosure, Thunk};
use crate::eval::{Eval, Evaluation, Flow};
use crate::model::Model;
use crate::model::unpacked::{State, Unpacked, successors};
use crate::spec::Named;
use crate::value::Permanent;

/// Who says what a line means.
pub enum Reading {
    Ours,
    /// With the index of the line of each of its entries.
    Spec(TraceSpec, Vec<Option<usize>>),
}

pub struct Follower<'m> {
    model: &'m Model,
    pub file: &'m LogFile,
    pub reading: Reading,
    pub unpacked: Unpacked,
    actions: NamedActions,
    initial_name: String,
    next: SharedClosure,
    /// What every step and every state must satisfy beside `Next`.
    step_tests: Vec<SharedClosure>,
    state_tests: Vec<Named>,
    /// The actions that a log may leave out. With none, any.
    unlogged: Vec<Call>,
    states: IndexSet<State, FxBuildHasher>,
    /// The line that was parsed last, and its index.
    current: (Option<usize>, Line),
    found: Vec<State>,
}

impl<'m> Follower<'m> {
    pub fn new(model: &'m Model, file: &'m LogFile, reading: Reading) -> Self {
        let checks = model.checks;
        let (mut step_tests, mut state_tests) =
            (checks.step_filters.clone(), checks.state_filters.clone());
        // A constraint bounds a search, and says nothing of the system. But a trace specification
        // may need one to bound the steps that it makes up.
        if let Reading::Spec(..) = reading {
            step_tests.extend(checks.action_constraints.iter().cloned());
            state_tests.extend(checks.constraints.iter().cloned());
        }
        let next = checks.next.expect("a model has a `Next`");
        // A composition of actions has them as its arguments.
        let parts = std::iter::successors(next.env().split(), |(_, outer)| outer.split());
        let parts = parts
            .filter_map(|(cell, _)| Thunk::of(cell))
            .map(|thunk| thunk.code());
        let roots = Vec::from_iter([next.code].into_iter().chain(parts));
        Self {
            model,
            file,
            reading,
            unpacked: Unpacked::new(model.runtime),
            actions: NamedActions::new(model.runtime.program, &roots),
            next,
            initial_name: model.initial_action().name,
            step_tests: step_tests.iter().map(|named| named.formula).collect(),
            state_tests,
            unlogged: Vec::new(),
            states: IndexSet::default(),
            current: (None, Line::default()),
            found: Vec::new(),
        }
    }

    pub fn allow_unlogged(&mut self, name: &str) -> Result<(), Malformed> {
        let what = "`--unlogged-actions` names no action of the specification by";
        let action = self
            .actions
            .find(name)
            .ok_or_else(|| unknown(what, name, self.actions.names()))?;
        self.unlogged.push(Call {
            action,
            arguments: Vec::new(),
        });
        Ok(())
    }

    fn parse(&self, index: usize, ignored: &mut BTreeSet<String>) -> Result<Line, Malformed> {
        let program = self.model.runtime.program;
        let vocabulary = Vocabulary {
            actions: &self.actions,
            variables: &program.variables[..program.root_variables],
            initial: &self.initial_name,
        };
        vocabulary.line(self.file, index, ignored)
    }

    /// Reads every line, and gives the fields that mean nothing.
    pub fn read_through(&self) -> Result<BTreeSet<String>, Malformed> {
        let (mut ignored, mut says_something) = (BTreeSet::new(), false);
        for index in 0..self.file.len() {
            let line = self.parse(index, &mut ignored)?;
            if line.is_initial && index > 0 {
                let malformed =
                    Malformed::new("only the first line can describe the initial state");
                return Err(malformed
                    .help("give each run a file of its own")
                    .at(self.file.place(index)));
            }
            says_something |= !line.is_silent();
        }
        if !says_something && !ignored.is_empty() {
            let help = "a line has an `action`, its `args`, and a `state` with some variables";
            return Err(Malformed::new("no line names an action or a variable").help(help));
        }
        Ok(ignored)
    }

    /// Makes the line with this index the current one.
    fn turn_to(&mut self, lines: u32) {
        let index = lines as usize;
        self.unpacked.set_level(lines + 1);
        if matches!(self.reading, Reading::Ours)
            && self.current.0 != Some(index)
            && index < self.file.len()
        {
            let line = self.parse(index, &mut BTreeSet::new());
            self.current = (Some(index), line.expect("every line has been read before"));
        }
    }

    pub fn state(&self, place: Place) -> &[Permanent] {
        &self.states[place.state as usize]
    }

    fn matcher(&self) -> Matcher<'static> {
        Matcher {
            symbols: &self.model.runtime.symbols,
            is_exact: self.file.is_itf(),
        }
    }

    fn fits(&self, state: &[Permanent]) -> bool {
        let mut facts = self.current.1.facts.iter();
        facts.all(|(variable, pattern)| self.matcher().fits(pattern, state[*variable].get()))
    }

    /// `lines` counts unless the state itself tells.
    fn add(&mut self, state: State, mut lines: u32, places: &mut Vec<Place>) -> Eval<()> {
        if self
            .unpacked
            .first_false(&state, &self.state_tests)?
            .is_some()
        {
            return Ok(());
        }
        if let Reading::Spec(
            TraceSpec {
                position: Some(variable),
                ..
            },
            entries,
        ) = &self.reading
        {
            let index = self
                .unpacked
                .at(&state, |ev| ev.integer_of(state[*variable].get()))?;
            lines = index.saturating_sub(1).clamp(0, entries.len() as i64) as u32;
        }
        let state = self.states.insert_full(state).0 as u32;
        places.push(Place { lines, state });
        Ok(())
    }

    /// Adds to `found` the targets of the line's action, or of the unlogged one with this index.
    fn list_steps(&mut self, from: Place, unlogged: Option<usize>) -> Eval<()> {
        let (matcher, next) = (self.matcher(), self.next);
        let call = unlogged.map_or(self.current.1.call.as_ref(), |index| {
            self.unlogged.get(index)
        });
        self.unpacked.at(&self.states[from.state as usize], |ev| {
            for mut way in select(ev, next.get(), (&mut self.actions, matcher), call)?.ways {
                way.conjuncts
                    .extend(self.step_tests.iter().map(|test| test.get()));
                successors(ev, &way.conjuncts, &mut self.found)?;
            }
            Ok(())
        })
    }

    fn try_logged_steps(&mut self, from: Place, places: &mut Vec<Place>) -> Eval<()> {
        self.turn_to(from.lines);
        let line = &self.current.1;
        // A behaviour may stutter, and a line that names no action may have seen that.
        let may_stutter = matches!(self.reading, Reading::Ours) && line.call.is_none();
        if may_stutter && self.fits(self.state(from)) {
            places.push(Place {
                lines: from.lines + 1,
                ..from
            });
        }
        if line.is_initial {
            return Ok(());
        }
        self.list_steps(from, None)?;
        for state in std::mem::take(&mut self.found) {
            if self.fits(&state) {
                self.add(state, from.lines + 1, places)?;
            }
        }
        Ok(())
    }

    fn try_unlogged_steps(&mut self, from: Place, places: &mut Vec<Place>) -> Eval<()> {
        self.turn_to(from.lines);
        if self.current.1.is_initial {
            return Ok(());
        }
        for index in 0..self.unlogged.len().max(1) {
            self.list_steps(from, Some(index))?;
        }
        let found = std::mem::take(&mut self.found);
        found
            .into_iter()
            .try_for_each(|state| self.add(state, from.lines, places))
    }

    fn try_initial(&mut self, places: &mut Vec<Place>) -> Eval<()> {
        self.turn_to(0);
        let (mut states, mut enumerator) = (Vec::new(), Unpacked::new(self.model.runtime));
        let budget = self.model.runtime.host.progress.budget();
        enumerator.initial(&self.model.checks.init, &mut |state| {
            // One that does not fit is kept, to show what is wrong if none does.
            if !self.current.1.is_initial || states.is_empty() || self.fits(&state) {
                states.push(state);
            }
            if budget.cause_to_stop().is_some() {
                Flow::Stop
            } else {
                Flow::Found
            }
        })?;
        states
            .into_iter()
            .try_for_each(|state| self.add(state, 0, places))
    }

    /// Why the next line cannot follow this state.
    pub fn obstacles(&mut self, from: Place) -> Vec<Obstacle> {
        self.turn_to(from.lines);
        let (matcher, next) = (self.matcher(), self.next);
        let (line, state) = (&self.current.1, &self.states[from.state as usize]);
        let expectation = Expectation {
            facts: &line.facts,
            matcher,
            primes: self.unpacked.primes,
        };
        if line.is_initial {
            let contradiction = expectation.contradiction(|variable| Some(state[variable].get()));
            let variables = &self.model.runtime.program.variables;
            let init = self.model.initial_action();
            return Vec::from_iter(contradiction.map(|(variable, difference)| Obstacle {
                conjunct: Quote {
                    text: init.name,
                    span: Some(init.span),
                    bindings: Vec::new(),
                },
                complaint: format!("gives {}", in_words(&variables[variable].name, difference)),
                ..Obstacle::default()
            }));
        }
        self.unpacked.at(state, |ev| {
            let Ok(mut selection) = select(
                ev,
                next.get(),
                (&mut self.actions, matcher),
                line.call.as_ref(),
            ) else {
                return Vec::new();
            };
            for way in &mut selection.ways {
                way.conjuncts
                    .extend(self.step_tests.iter().map(|test| test.get()));
            }
            Blamer::new(expectation).obstacles(ev, selection)
        })
    }

    /// The action of a step that the search has taken. `None` if it stutters.
    pub fn step_name(&mut self, from: Place, to: Node) -> Option<(String, Span)> {
        self.turn_to(from.lines);
        let (matcher, next) = (self.matcher(), self.next);
        let calls = match to.unlogged {
            0 => vec![self.current.1.call.as_ref()],
            _ if self.unlogged.is_empty() => vec![None],
            _ => self.unlogged.iter().map(Some).collect(),
        };
        if from.state == to.place.state && calls[0].is_none() {
            return None;
        }
        let target = &self.states[to.place.state as usize];
        self.unpacked.at(&self.states[from.state as usize], |ev| {
            let selections = calls
                .iter()
                .map(|&call| select(ev, next.get(), (&mut self.actions, matcher), call));
            let ways = Vec::from_iter(selections.flatten().flat_map(|selection| selection.ways));
            ways.into_iter().find_map(|way| {
                let mut name = None;
                let mut note = |ev: &mut Evaluation<'_>| {
                    if ev.assignment()? != **target {
                        return Ok(Flow::Found);
                    }
                    let action = ev
                        .current_action()
                        .map(|(id, env)| action_name(ev, id, env));
                    name = Some(action.unwrap_or(("Next".to_owned(), next.code.span)));
                    Ok(Flow::Stop)
                };
                ev.keep_trail(next.code.span);
                let _ = match way.conjuncts[..] {
                    [only] => ev.enumerate_one(only, &mut note),
                    _ => ev.enumerate_all(&way.conjuncts, &mut note),
                };
                let own = way.action.map(|(id, env)| action_name(ev, id, env));
                name.map(|name| own.unwrap_or(name))
            })
        })
    }
}

impl LoggedModel for Follower<'_> {
    type Error = Box<Problem>;

    fn line_count(&self) -> u32 {
        match &self.reading {
            Reading::Ours => self.file.len() as u32,
            Reading::Spec(_, entries) => entries.len() as u32,
        }
    }

    fn initial(&mut self, places: &mut Vec<Place>) -> Result<(), Box<Problem>> {
        self.try_initial(places)
            .map_err(|it| self.unpacked.explain(*it))
    }

    fn logged_steps(&mut self, from: Place, places: &mut Vec<Place>) -> Result<(), Box<Problem>> {
        self.try_logged_steps(from, places)
            .map_err(|it| self.unpacked.explain(*it))
    }

    fn unlogged_steps(&mut self, from: Place, places: &mut Vec<Place>) -> Result<(), Box<Problem>> {
        self.try_unlogged_steps(from, places)
            .map_err(|it| self.unpacked.explain(*it))
    }
}
