//! `--observe`: secrecy, and refinement without a mapping.

use std::num::NonZeroUsize;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use lasso_diagnostics::{Datum, Problem};
use lasso_engine::base::progress::Progress;
use lasso_engine::base::words::{same_state, trimmed};
use lasso_engine::check::{Resources, check_with};
use lasso_engine::graph::{Graph, StateId};
use lasso_engine::inclusion::{Observed, Unmatched, find_unmatched, is_matched};
use lasso_engine::ltl::Formula;
use lasso_engine::model::listing::steps_from;
use lasso_engine::verdict::replay::{Trace, TraceState};
use lasso_engine::verdict::space::Space;
use lasso_engine::verdict::{Task, Verdict};
use lasso_report::console::{show_problem, show_undecided};
use lasso_report::{Exit, Finding, Results};
use lasso_tla::{Loaded, Model, Reason, Waived};

use crate::algorithm::Algorithms;
use crate::language::Tla;
use crate::messages::{Code, Messages};

/// One of the two specifications.
struct Side<'a> {
    loaded: &'a Loaded,
    model: Model,
    messages: &'a Messages,
}

pub struct Observation<'a> {
    outer: Side<'a>,
    inner: Side<'a>,
    view: &'a str,
    secret: Option<&'a str>,
    workers: NonZeroUsize,
    progress: Arc<Progress>,
}

impl<'a> Side<'a> {
    fn new(loaded: &'a Loaded, messages: &'a Messages, must_match: bool) -> Result<Self, Exit> {
        let refuse = |problem: Problem| {
            messages.problem(loaded.report(problem));
            Exit::BadConfig
        };
        let model = loaded
            .model()
            .map_err(|refusal| messages.refuse(*refusal))?;
        let message = "the configuration names no behavior to observe";
        let model = model.ok_or_else(|| refuse(Problem::new("lasso::tla::config", message)))?;
        Ok(Self {
            model: model
                .for_observation(must_match)
                .map_err(|it| refuse(*it))?,
            loaded,
            messages,
        })
    }

    fn fail(&self, problem: Problem, exit: Exit) -> Exit {
        self.messages.problem(self.loaded.report(problem));
        exit
    }

    fn explore(&self, workers: NonZeroUsize, progress: &Progress) -> Result<Space, Exit> {
        let task = Task {
            assumption: Formula::constant(true),
            properties: Vec::new(),
            route: Default::default(),
            workers,
            state_limit: None,
        };
        let resources = Resources {
            keeps_graph: true,
            ..Resources::default()
        };
        let outcome = self
            .model
            .revisit(|pass| check_with(&resources, pass, &task, progress));
        match (outcome.verdict, outcome.space) {
            (Verdict::Undecided(undecided), _) => Err(show_undecided(&undecided)),
            (
                Verdict::Fault {
                    reason: Reason::Assertion(it) | Reason::Evaluation(_, it),
                    ..
                },
                _,
            ) => Err(self.fail(*it, Exit::StepEvaluation)),
            (_, space) => space.ok_or_else(|| internal("a search kept no graph")),
        }
    }

    fn values(
        &self,
        name: &str,
        space: &Space,
        states: impl Iterator<Item = StateId>,
    ) -> Result<Vec<Datum>, Exit> {
        let mut observe = self
            .model
            .observer(name)
            .map_err(|it| self.fail(*it, Exit::BadConfig))?;
        let values = states.map(|state| observe(space, state));
        (values.collect::<Result<_, _>>()).map_err(|it| self.fail(*it, Exit::PropertyEvaluation))
    }

    /// Numbers them, so that equal values of either specification have one number.
    fn views(
        &self,
        name: &str,
        space: &Space,
        known: &mut IndexSet<Datum>,
    ) -> Result<Vec<u32>, Exit> {
        let mut observe = self
            .model
            .observer(name)
            .map_err(|it| self.fail(*it, Exit::BadConfig))?;
        let number = |state| match observe(space, StateId(state)) {
            Ok(view) => Ok(known.insert_full(view.normalised()).0 as u32),
            Err(problem) => Err(self.fail(*problem, Exit::PropertyEvaluation)),
        };
        (0..space.state_count()).map(number).collect()
    }

    /// Takes each step again, without caches.
    fn trace(&self, space: &Space, path: &[StateId]) -> Option<Trace> {
        let mut trace = space.trace_to(&self.model.whole_pass(&Waived::default()), path[0])?;
        for pair in path.windows(2) {
            let steps = self
                .model
                .revisit(|pass| steps_from(pass, space.state(pair[0])));
            let step = steps
                .into_iter()
                .find(|it| same_state(it.key(), trimmed(space.state(pair[1]))))?;
            trace.states.push(TraceState {
                action: Some(step.action),
                words: step.words,
            });
        }
        Some(trace)
    }
}

fn internal(message: &str) -> Exit {
    let problem = Problem::new("lasso::internal", message);
    show_problem(problem.help("this is a bug in Lasso: please report it"));
    Exit::Other
}

fn graph_of(space: &Space) -> Result<&Graph, Exit> {
    space
        .graph
        .as_ref()
        .ok_or_else(|| internal("a search kept no graph"))
}

impl<'a> Observation<'a> {
    /// What is wrong with the names or the configurations is reported before any search.
    pub fn new(
        [outer, inner]: [&'a Loaded; 2],
        (view, secret): (&'a str, Option<&'a str>),
        messages: &'a Messages,
        (workers, progress): (NonZeroUsize, Arc<Progress>),
    ) -> Result<Self, Exit> {
        let (outer, inner) = (
            Side::new(outer, messages, false)?,
            Side::new(inner, messages, true)?,
        );
        let secrets = secret.map(|name| (&inner, name));
        for (side, name) in [(&outer, view), (&inner, view)].into_iter().chain(secrets) {
            drop(
                side.model
                    .observer(name)
                    .map_err(|it| side.fail(*it, Exit::BadConfig))?,
            );
        }
        Ok(Self {
            outer,
            inner,
            view,
            secret,
            workers,
            progress,
        })
    }

    /// Its row in the table of verdicts.
    pub fn title(&self) -> String {
        match self.secret {
            Some(secret) => format!("{} hides {secret}", self.view),
            None => format!("{} is matched", self.view),
        }
    }

    /// The inner initial states, by their secret if there is one.
    fn starts(&self, space: &Space) -> Result<IndexMap<Option<Datum>, Vec<StateId>>, Exit> {
        let initial = &graph_of(space)?.initial;
        let Some(secret) = self.secret.filter(|_| !initial.is_empty()) else {
            return Ok(IndexMap::from([(None, initial.clone())]));
        };
        let mut starts = IndexMap::<_, Vec<_>>::new();
        let secrets = self.inner.values(secret, space, initial.iter().copied())?;
        for (value, &state) in secrets.into_iter().zip(initial) {
            starts.entry(Some(value)).or_default().push(state);
        }
        Ok(starts)
    }

    pub fn check(&self, tla: &Tla<'_>, results: &mut Results) -> Result<(), Exit> {
        let explore = |side: &Side<'_>| side.explore(self.workers, &self.progress);
        let (outer, inner, mut known) = (
            explore(&self.outer)?,
            explore(&self.inner)?,
            IndexSet::new(),
        );
        let outer_views = self.outer.views(self.view, &outer, &mut known)?;
        let inner_views = self.inner.views(self.view, &inner, &mut known)?;
        let sides = [
            (graph_of(&outer)?, &outer_views),
            (graph_of(&inner)?, &inner_views),
        ];
        let sides = sides.map(|(graph, views)| Observed { graph, views });
        let (secrets, starts): (Vec<_>, Vec<_>) = self.starts(&inner)?.into_iter().unzip();
        let found = find_unmatched(sides, &starts, self.progress.budget()).map_err(|cause| {
            show_problem(Problem::new("lasso::limit", cause.to_string()));
            Exit::Limit
        })?;
        let Some(Unmatched { path, start }) = found else {
            results.decide(&self.title(), Finding::Holds);
            return Ok(());
        };
        let trace = self
            .outer
            .trace(&outer, &path)
            .filter(|_| !is_matched(sides, &path, &starts[start]));
        let trace = trace.ok_or_else(|| internal("a counterexample did not survive its replay"))?;
        let mut seen = self.outer.values(self.view, &outer, path.into_iter())?;
        seen.dedup();
        self.report(tla, (&trace, &seen), secrets[start].as_ref(), results);
        Err(Exit::Property)
    }

    fn report(
        &self,
        tla: &Tla<'_>,
        (trace, seen): (&Trace, &[Datum]),
        secret: Option<&Datum>,
        results: &mut Results,
    ) {
        let (
            title,
            view,
            Side {
                loaded,
                model,
                messages,
            },
        ) = (self.title(), self.view, &self.outer);
        let headline = match self.secret.zip(secret) {
            Some((name, value)) => format!("{view} leaks that {name} did not start as {value}."),
            None => format!("No behavior of the other specification shows the same {view}."),
        };
        messages.error(Code::General, &headline);
        let explainer = model.explainer();
        let tla = Tla {
            algorithms: Algorithms::new(&loaded.algorithms.outlines, loaded.sources(), &explainer),
            model,
            explainer,
            ..*tla
        };
        results.add_error_trace(&tla, &title, &headline, trace, |_| {});
        let values = String::from_iter(seen.iter().map(|it| format!("\n  {it}")));
        let text = format!("{view} takes these values, and only the last has no match:{values}\n");
        messages.say(Code::General, text);
        results.decide(&title, Finding::Violated);
    }
}
