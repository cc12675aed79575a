//! Looks for a counterexample to an inductive invariant, on the configuration's constants. That is
//! all of `--inductive`, and what `--prove` does first.

use std::num::NonZeroUsize;

use lasso_diagnostics::Problem;
use lasso_driver::Run;
use lasso_engine::check::{Resources, check_with};
use lasso_engine::liveness::Route;
use lasso_engine::ltl::Formula;
use lasso_engine::verdict::replay::Trace;
use lasso_engine::verdict::{Outcome, Task, Undecided, Verdict};
use lasso_report::console::{print_line, show_undecided};
use lasso_report::{Exit, Finding, Language};
use lasso_tla::{Extent, Loaded, Model, Reason, Sampler, Start, Waived};

use crate::algorithm::Algorithms;
use crate::fault;
use crate::flags::Flags;
use crate::language::Tla;
use crate::log_report::counted;
use crate::messages::Messages;

/// The most assignments to the variables that are gone through to list an invariant's states.
const MAX_LISTED: u64 = 10_000_000;
const DEFAULT_SAMPLES: u64 = 20_000;
/// How many states are expanded before a proof, since that is only an attempt.
const MAX_SEARCHED: u64 = 1_000_000;

pub struct Induction<'a, 'r> {
    pub flags: &'a Flags,
    pub messages: &'a Messages,
    pub loaded: &'a Loaded,
    pub run: &'a mut Run<'r>,
    pub invariant: &'a str,
}

/// What has come of listing an invariant's states, if no counterexample has.
enum Listing {
    Whole,
    GivenUp,
    /// With the reason.
    Impossible(String),
}

impl Induction<'_, '_> {
    fn refuse(&self, problem: Problem, exit: Exit) -> Exit {
        self.messages.problem(self.loaded.report(problem));
        exit
    }

    fn say(&mut self, sentence: &str) {
        print_line(sentence);
        self.run.results.note(sentence);
    }

    /// The model, if there is exactly one.
    pub fn subject<'m>(&self, model: Option<&'m Model>) -> Result<&'m Model, Exit> {
        let model = model.ok_or_else(|| {
            let message = "the configuration names no behavior to prove an invariant of";
            self.refuse(Problem::new("lasso::proof", message), Exit::BadConfig)
        })?;
        if self.loaded.algorithms.have_other_translation {
            let message = "an algorithm and its stored translation differ";
            let help = "choose one with `--pluscal`, or run `--translate`";
            return Err(self.refuse(
                Problem::new("lasso::proof", message).help(help),
                Exit::BadModel,
            ));
        }
        Ok(model)
    }

    fn variant(&self, model: &Model, start: Start) -> Result<Model, Exit> {
        let variant = model.for_induction(self.invariant, start);
        variant.map_err(|problem| self.refuse(*problem, Exit::BadConfig))
    }

    /// `--inductive`.
    pub fn check(mut self, model: Option<&Model>) -> Result<Exit, Exit> {
        let model = self.subject(model)?;
        let from_init = self.variant(model, Start::Init)?;
        let (name, implied) = (self.invariant, from_init.invariant_names());
        let row = format!("{name} is inductive");
        self.run.results.expect(&row);
        let consequences = implied.iter().filter(|it| *it != name);
        let consequences = Vec::from_iter(consequences.map(|it| format!("{name} implies {it}")));
        consequences
            .iter()
            .for_each(|it| self.run.results.expect(it));
        let exit = match self.decide(model, &from_init) {
            Ok(true) => {
                for row in consequences.iter().chain([&row]) {
                    self.run.results.decide(row, Finding::Holds);
                }
                let scope = if model.has_constraints() {
                    "constants and constraints"
                } else {
                    "constants"
                };
                self.say(&format!(
                    "{name} is inductive, for the configuration's {scope}."
                ));
                Exit::Success
            }
            Ok(false) => {
                self.run
                    .results
                    .leave_undecided("only some states were sampled");
                Exit::Success
            }
            Err(exit) => exit,
        };
        self.run.results.leave_undecided("the check stopped early");
        self.run.results.print_verdicts();
        Ok(self.run.results.deny_warnings(exit))
    }

    /// Whether all of the invariant's states have been checked.
    fn decide(&mut self, model: &Model, from_init: &Model) -> Result<bool, Exit> {
        let (name, samples) = (self.invariant, self.flags.proof.samples);
        let mut sampler = from_init.sampler(self.flags.seed());
        let initiation = self.run.watch(|| sampler.check_initiation());
        if let Some((reason, trace)) = initiation.counterexample {
            return Err(self.report(from_init, Start::Init, &reason, &trace));
        }
        self.heed_stop()?;
        let count = counted(initiation.states as usize, "initial state");
        self.say(&format!("{name} holds in the {count}."));
        let obstacle = match (samples, sampler.extent()) {
            (Some(1..), _) => "`--samples` asks for that".to_owned(),
            (None, Extent::Infinite) => "a variable's type is infinite".to_owned(),
            (None, Extent::Finite(size)) if size > MAX_LISTED => too_many(size),
            _ => match self.list(model, None)? {
                Listing::Impossible(why) => why,
                listing => return Ok(matches!(listing, Listing::Whole)),
            },
        };
        self.say(&format!(
            "The states of {name} are sampled, since {obstacle}."
        ));
        let wanted = samples
            .filter(|&count| count > 0)
            .unwrap_or(DEFAULT_SAMPLES);
        self.sample(from_init, &mut sampler, wanted).map(|()| false)
    }

    /// Before a proof: looks among the invariant's states, and then among the reachable ones.
    pub fn look_for_counterexample(&mut self, model: &Model) -> Result<(), Exit> {
        let from_init = self.variant(model, Start::Init)?;
        if self.flags.proof.no_search {
            return Ok(());
        }
        let mut sampler = from_init.sampler(self.flags.seed());
        if let Extent::Finite(size @ MAX_LISTED..) = sampler.extent() {
            print_line(format_args!(
                "The states of {} are sampled, since {}.",
                self.invariant,
                too_many(size)
            ));
            if self
                .run
                .watch(|| sampler.check_initiation())
                .counterexample
                .is_none()
            {
                self.sample(&from_init, &mut sampler, DEFAULT_SAMPLES)?;
            }
        } else if let Listing::Impossible(why) = self.list(model, Some(MAX_SEARCHED))? {
            print_line(format_args!(
                "No search for a counterexample to induction, since {why}."
            ));
        }
        match self.search(&from_init, Some(MAX_SEARCHED)).verdict {
            Verdict::Fault { reason, trace } => {
                Err(self.report(&from_init, Start::Init, &reason, &trace))
            }
            Verdict::Undecided(Undecided::Limit(_)) | Verdict::Holds | Verdict::Violated { .. } => {
                Ok(())
            }
            Verdict::Undecided(undecided) => Err(show_undecided(&undecided)),
        }
    }

    fn heed_stop(&mut self) -> Result<(), Exit> {
        match self.run.start_limits().budget().cause_to_stop() {
            Some(cause) => Err(show_undecided(&Undecided::Limit(cause.to_string()))),
            None => Ok(()),
        }
    }

    fn sample(
        &mut self,
        model: &Model,
        sampler: &mut Sampler<'_>,
        wanted: u64,
    ) -> Result<(), Exit> {
        let sampled = self.run.watch(|| sampler.sample(wanted));
        if let Some((reason, trace)) = sampled.counterexample {
            return Err(self.report(model, Start::Invariant, &reason, &trace));
        }
        let (count, seed) = (
            counted(sampled.states as usize, "sample"),
            self.flags.seed(),
        );
        self.say(&format!(
            "No counterexample to induction among {count}, with seed {seed}. This proves nothing."
        ));
        self.heed_stop()
    }

    fn search(&mut self, model: &Model, state_limit: Option<u64>) -> Outcome<Reason> {
        let task = Task {
            assumption: Formula::constant(true),
            properties: Vec::new(),
            route: Route::default(),
            workers: match model.is_sequential() {
                true => NonZeroUsize::MIN,
                false => self.flags.search.workers(),
            },
            state_limit,
        };
        let (waived, progress) = (Waived::default(), self.run.start_limits());
        let pass = model.whole_pass(&waived);
        (self.run).watch(|| check_with(&Resources::default(), &pass, &task, &progress))
    }

    /// Takes every step from every state of the invariant.
    fn list(&mut self, model: &Model, state_limit: Option<u64>) -> Result<Listing, Exit> {
        let model = self.variant(model, Start::Invariant)?;
        let outcome = self.search(&model, state_limit);
        match outcome.verdict {
            // Before a proof, an error in a step is left for Lean to judge.
            Verdict::Fault {
                reason: Reason::Evaluation(_, why) | Reason::Assertion(why),
                trace,
            } if trace.states.is_empty() || state_limit.is_some() => {
                Ok(Listing::Impossible(why.message))
            }
            Verdict::Fault { reason, trace } => {
                Err(self.report(&model, Start::Invariant, &reason, &trace))
            }
            Verdict::Undecided(Undecided::Limit(_)) if state_limit.is_some() => {
                Ok(Listing::GivenUp)
            }
            Verdict::Undecided(undecided) => Err(show_undecided(&undecided)),
            Verdict::Holds | Verdict::Violated { .. } => {
                let (name, states) = (self.invariant, outcome.counts.distinct);
                self.say(&format!(
                    "No counterexample to induction among the {states} states of {name}."
                ));
                Ok(Listing::Whole)
            }
        }
    }

    fn report(&mut self, model: &Model, start: Start, reason: &Reason, trace: &Trace) -> Exit {
        let (loaded, name, explainer) = (self.loaded, self.invariant, model.explainer());
        let tla = &Tla {
            loaded,
            model,
            algorithms: Algorithms::new(&loaded.algorithms.outlines, loaded.sources(), &explainer),
            explainer,
            messages: self.messages,
            style: self.flags.trace_style(),
        };
        let fault = match (reason, start) {
            (Reason::Invariant(broken), Start::Invariant) => {
                fault::announce_induction(tla, name, broken)
            }
            _ => fault::announce(tla, reason),
        };
        let results = &mut *self.run.results;
        let culprit = tla.explainer.culprit(reason, trace);
        if !trace.states.is_empty() {
            results.add_error_trace(tla, &fault.property, &fault.headline, trace, |to| {
                if let Some(culprit) = culprit.clone() {
                    to.blame(culprit, false);
                }
            });
        }
        if let Reason::Invariant(broken) = reason {
            let row = if broken == name {
                format!("{name} is inductive")
            } else {
                format!("{name} implies {broken}")
            };
            results.decide(&row, Finding::Violated);
        }
        if let (Start::Invariant, Some(culprit), Some((action, _))) =
            (start, culprit, trace.step_from(0))
        {
            let action = tla.step(&trace.states[0].words, action).name;
            print_line(format_args!(
                "{action} breaks `{}`. State 1 need not be reachable.\n",
                culprit.bare()
            ));
        }
        fault.exit
    }
}

fn too_many(size: u64) -> String {
    match size {
        u64::MAX => "the types allow over 1e19 states".to_owned(),
        _ => format!("the types allow {:.1e} states", size as f64),
    }
}
