//! Explores a [`System`] and has the engine check the graph.
//!
//! The states need be neither `Send` nor serialisable, so they are explored here, on one thread,
//! and not by the engine's parallel search.

use std::hash::Hash;
use std::sync::Arc;

use indexmap::IndexSet;
use lasso_engine::graph::{self, Edge, Graph, StateId};
use lasso_engine::liveness::{Plan, Route};
use lasso_engine::model::atoms::{Atom, AtomSet};
use lasso_engine::verdict::path_check::violates;
use lasso_ltl::Names;

use crate::formula::enabled_name;
use crate::{Error, Formula, Lasso, Step, Steps, System, Verdict};

/// The explored part is checked at this many states, and whenever it has grown by the factor.
const FIRST_CHECK: usize = 1 << 12;
const CHECK_GROWTH: usize = 8;

impl<S: Hash + Eq> System<'_, S> {
    /// Explores the system and decides the property. A counterexample is evaluated against the
    /// formulas before it is returned. A violation is found even in an infinite system, if
    /// it has a lasso.
    ///
    /// # Errors
    /// If a name is not declared exactly once, or a limit is reached.
    pub fn check(&self, property: &Formula) -> Result<Verdict<S>, Error> {
        Search::new(self)?.check(property)
    }
}

struct Search<'a, S> {
    system: &'a System<'a, S>,
    actions: Names,
    /// The actions, then whether each is enabled, then the propositions.
    atoms: Names,
    states: IndexSet<Arc<S>>,
    graph: Graph,
}

impl<'a, S: Hash + Eq> Search<'a, S> {
    fn new(system: &'a System<'a, S>) -> Result<Self, Error> {
        let mut actions = Names::default();
        declare(&mut actions, system.actions.iter().cloned())?;
        let mut atoms = actions.clone();
        declare(
            &mut atoms,
            system.actions.iter().map(|action| enabled_name(action)),
        )?;
        declare(
            &mut atoms,
            system.propositions.iter().map(|(name, _)| name.clone()),
        )?;
        let states: IndexSet<Arc<S>> = system.initial.iter().cloned().collect();
        let mut graph = Graph::default();
        graph.initial = (0..states.len() as u32).map(StateId).collect();
        Ok(Self {
            system,
            actions,
            atoms,
            states,
            graph,
        })
    }

    fn check(mut self, property: &Formula) -> Result<Verdict<S>, Error> {
        let mut used = self.atoms.clone();
        let assumption = Formula::all(self.system.assumptions.clone()).renumbered(&mut used);
        let properties = [property.renumbered(&mut used)];
        if let Some(unknown) = used.iter().nth(self.atoms.iter().len()) {
            return Err(Error::UnknownName(unknown.to_owned()));
        }
        let plan =
            Plan::new(&assumption, &properties, Route::default()).map_err(Error::too_large)?;

        let limit = self.system.max_states;
        let mut pause = FIRST_CHECK;
        loop {
            while self.graph.state_count() < self.states.len().min(pause).min(limit) {
                self.expand_next()?;
            }
            if let Some((_, lasso)) = plan.find_violation(&self.graph).map_err(Error::too_large)? {
                let is_genuine = violates(&self.graph, &lasso, &assumption, &properties[0]);
                assert!(is_genuine, "a counterexample failed its replay");
                return Ok(Verdict::Violated(self.behaviour(&lasso)));
            }
            if self.graph.state_count() == self.states.len() {
                return Ok(Verdict::Holds);
            }
            if self.graph.state_count() == limit {
                return Err(Error::TooLarge(format!(
                    "the system has more than {limit} states"
                )));
            }
            pause = pause.saturating_mul(CHECK_GROWTH);
        }
    }

    fn expand_next(&mut self) -> Result<(), Error> {
        let number = self.graph.state_count();
        let state = &self.states[number];
        let mut steps = Steps {
            actions: &self.actions,
            found: Vec::new(),
            undeclared: None,
        };
        (self.system.step)(state, &mut steps);
        if let Some(name) = steps.undeclared {
            return Err(Error::UnknownName(name));
        }

        let action_count = self.system.actions.len() as u32;
        let taken = steps.found.iter().flat_map(|(actions, _)| actions.iter());
        let enabled = taken.map(|action| Atom(action_count + action.0));
        let propositions = self.system.propositions.iter().zip(2 * action_count..);
        let holding = propositions
            .filter(|((_, test), _)| test(state))
            .map(|(_, atom)| Atom(atom));
        let label = self
            .graph
            .state_labels
            .intern(&enabled.chain(holding).collect());

        let mut edge = |actions: &AtomSet, target: usize| Edge {
            // Numbers past the limit are never expanded, so they need not be told apart.
            target: StateId(u32::try_from(target).unwrap_or(u32::MAX)),
            label: self.graph.edge_labels.intern(actions),
        };
        let mut edges = Vec::new();
        for (actions, target) in steps.found {
            let known = self.states.get_index_of(&target);
            let target = known.unwrap_or_else(|| self.states.insert_full(Arc::new(target)).0);
            edges.push(edge(&actions, target));
        }
        if edges.is_empty() {
            edges.push(edge(&AtomSet::new(), number));
        }
        self.graph.push_state(label, edges);
        Ok(())
    }

    fn behaviour(&self, lasso: &graph::Lasso) -> Lasso<S> {
        let steps = lasso.steps().map(|(state, edge)| {
            let actions = self.graph.edge_labels.get(edge.label).iter();
            Step {
                state: self.states[state.0 as usize].clone(),
                actions: actions
                    .map(|action| self.actions.get(action).to_owned())
                    .collect(),
            }
        });
        Lasso {
            steps: steps.collect(),
            loop_start: lasso.stem.len(),
        }
    }
}

fn declare(names: &mut Names, more: impl Iterator<Item = String>) -> Result<(), Error> {
    for name in more {
        if names.find(&name).is_some() {
            return Err(Error::DuplicateName(name));
        }
        names.add(name);
    }
    Ok(())
}
