//! One search of a specification, for all that has not been found violated before.

use std::cell::OnceCell;
use std::io::Write;

use lasso_diagnostics::Span;
use lasso_driver::{FairnessWording, Fault, Hunting, Job, Reach, Review, Searcher, Witness};
use lasso_engine::base::budget::Stop;
use lasso_engine::search::hunt;
use lasso_engine::search::simulate::{Recorder, Simulation};
use lasso_engine::verdict::replay::Trace;
use lasso_engine::verdict::{Outcome, Task, Undecided, Verdict};
use lasso_report::console::{print_note, show_report, write_file};
use lasso_report::explain::{Vacuity, warn_of_untaken};
use lasso_report::{Counterexample, Exit, Finding, Language, Results, Subject};
use lasso_tla::{Action, Coverage, Pass, Reason, Waived};

use crate::behaviors::BehaviorFiles;
use crate::fault::{self, DEADLOCK};
use crate::flags::Flags;
use crate::language::Tla;
use crate::messages::Code;
use crate::symmetry::{self, SymmetryFlag};
use crate::{certificate, coverage};

pub struct Search<'a> {
    flags: &'a Flags,
    tla: &'a Tla<'a>,
    pub waived: &'a Waived,
    /// The current pass, with its task and the names of that task's properties.
    pass: Pass<'a>,
    task: Task,
    names: Vec<String>,
    pub coverage: Vec<(Action, Coverage)>,
    /// The labels of algorithms at which no process ever is, if that is known.
    pub unreached: OnceCell<Vec<Span>>,
    /// Every state and step has been checked for safety.
    is_safe: bool,
    /// Why a file of the simulation could not be written.
    pub lost_output: Option<Exit>,
}

/// Deadlock, and each name in the configuration.
pub fn properties<'a>(tla: &'a Tla<'_>) -> impl Iterator<Item = &'a str> {
    let names = tla.explainer.property_names().iter().map(String::as_str);
    let deadlock = tla.explainer.checks_deadlock().then_some(DEADLOCK);
    deadlock.into_iter().chain(names)
}

impl<'a> Search<'a> {
    pub fn new(
        flags: &'a Flags,
        tla: &'a Tla<'a>,
        waived: Waived,
        searcher: &Searcher<'_>,
    ) -> Self {
        // A pass borrows it. Like all that a run loads, it is never freed.
        let waived = &*Box::leak(Box::new(waived));
        let mut search = Self {
            flags,
            tla,
            waived,
            pass: tla.model.whole_pass(waived),
            task: searcher.task(tla.loaded.assumption(), Vec::new()),
            names: Vec::new(),
            coverage: Vec::new(),
            unreached: OnceCell::new(),
            is_safe: false,
            lost_output: None,
        };
        search.select(search.pass);
        search
    }

    pub fn for_replay(flags: &'a Flags, tla: &'a Tla<'a>, searcher: &Searcher<'_>) -> Self {
        let mut search = Self::new(flags, tla, Waived::default(), searcher);
        // Only then does it offer stuttering steps, which a saved trace may have.
        search.pass.is_temporal = true;
        search
    }

    fn select(&mut self, pass: Pass<'a>) {
        let all = self.tla.loaded.temporal_properties().iter();
        let checked = all.filter(|(name, _)| pass.is_temporal && !self.waived.names.contains(name));
        (self.names, self.task.properties) = checked.cloned().unzip();
        self.pass = pass;
    }

    /// Runs the pass with this index, or else the last, until it has a symmetry that holds.
    fn search_soundly(&mut self, index: usize, searcher: &Searcher<'_>) -> Outcome<Reason> {
        let (model, flags) = (self.tla.model, self.flags);
        loop {
            let warnings = model.take_symmetry_warnings().into_iter();
            for warning in warnings.filter(|_| !flags.results.no_warnings) {
                show_report(self.tla.loaded.report(warning).into_warning());
            }
            let passes = match flags.results.certificates.is_wanted() {
                true => vec![model.pass_with_stuttering(self.waived)],
                false => model.passes(self.waived),
            };
            let pass = passes[index.min(passes.len() - 1)];
            if flags.symmetry() == Some(SymmetryFlag::Auto) && index == 0 {
                print_note(format!("Searching with {}.", pass.symmetry_in_words()));
            } else if index == 1 && !pass.is_temporal {
                print_note("The checkpoint's search trusted SYMMETRY, so it is checked again.");
            }
            let outcome = match flags.symmetry().is_none() && !model.declares_symmetry() {
                true => symmetry::with_hint(model, || self.search_pass(pass, searcher)),
                false => self.search_pass(pass, searcher),
            };
            let cause = match &outcome.verdict {
                Verdict::Fault {
                    reason: Reason::Asymmetry(cause),
                    ..
                } => Some(&**cause),
                Verdict::Undecided(Undecided::Internal(_)) if pass.has_symmetry() => None,
                _ => return outcome,
            };
            model.retreat(&pass, cause);
            model.take_coverage();
            model.restart();
        }
    }

    /// A specification asks to exit in place of failing, so even a whole search then shows nothing.
    fn search_pass(&mut self, pass: Pass<'a>, searcher: &Searcher<'_>) -> Outcome<Reason> {
        self.select(pass);
        let outcome = searcher.search(&self.pass, self.subject());
        if !self.tla.model.has_asked_to_exit() || !matches!(outcome.verdict, Verdict::Holds) {
            return outcome;
        }
        let (cause, counts) = (Stop::Requested, outcome.counts);
        Outcome {
            verdict: Verdict::Undecided(Undecided::Stopped { cause, counts }),
            counts,
            is_exhaustive: false,
            space: None,
        }
    }

    /// For postconditions, and for `--dump-trace`.
    fn publish_counterexample(&self, trace: &Trace) -> Result<(), Exit> {
        let model = self.tla.model;
        model.publish_counterexample(trace);
        let write = |output: &mut dyn Write| model.write_counterexample(trace, output);
        match &self.flags.dump_trace {
            Some(path) => write_file(path, write),
            None => Ok(()),
        }
    }

    fn warn_of_vacuity(&self, review: &mut Review<'_>) {
        let (language, explainer) = (self.tla, &self.tla.explainer);
        if !self.names.is_empty()
            && let Some(constraints) = explainer.cutting_constraints()
        {
            Vacuity { language }.cut_by(&constraints);
        }
        if !review.check_fairness(&language.model.whole_pass(&Waived::default())) {
            review.check_premises();
        }
        if let Some(space) = review.space {
            let in_invariants = explainer.idle_premises(&self.task, space);
            for (name, span) in in_invariants.unwrap_or_default() {
                review.idle_premise(name, span);
            }
        }
        let untaken = explainer.untaken(&self.coverage);
        warn_of_untaken("action", &untaken, language.sources());
    }
}

impl<'a> Job for Search<'a> {
    type Reason = Reason;
    type Model = Pass<'a>;

    fn model(&self) -> &Pass<'a> {
        &self.pass
    }

    fn subject(&self) -> Subject<'_> {
        Subject {
            language: self.tla,
            task: &self.task,
            names: &self.names,
        }
    }

    /// A search that finds its symmetry broken is followed by one with less.
    fn search(&mut self, searcher: &Searcher<'_>) -> Outcome<Reason> {
        let model = self.tla.model;
        let mut first = self.search_soundly(0, searcher);
        (self.coverage, self.is_safe) = (model.take_coverage(), first.is_exhaustive);
        if !matches!(first.verdict, Verdict::Holds) || model.passes(self.waived).len() == 1 {
            return first;
        }
        first.space = None;
        let was_trusting = model.passes(self.waived)[0].continues_trusting;
        let mut second = model.repeat(|| self.search_soundly(1, searcher));
        // The figures to report are those of the first pass.
        let coverage = model.take_coverage();
        if self.pass.is_temporal {
            let states = std::mem::replace(&mut second.counts, first.counts).distinct;
            let note = symmetry::liveness_note(&self.pass, states);
            self.tla.messages.say(Code::General, note);
        } else {
            self.coverage = coverage;
        }
        // The first pass may have continued one that trusted a false symmetry.
        self.is_safe = second.is_exhaustive || self.is_safe && !was_trusting;
        second
    }

    fn simulate(&mut self, searcher: &Searcher<'_>, simulation: Simulation) -> Outcome<Reason> {
        let prefix = self.flags.behavior_files.as_ref();
        let files = prefix.map(|prefix| BehaviorFiles::new(prefix, self.tla));
        let record = files.as_ref().map(|files| |trace: &Trace| files.add(trace));
        let recorder = record.as_ref().map(|record| record as Recorder<'_>);
        self.pass = self.pass.for_simulation();
        let outcome = searcher.simulate(&self.pass, self.subject(), simulation, recorder);
        self.coverage = self.tla.model.take_coverage();
        self.lost_output = files.as_ref().and_then(|it| it.failure.get().copied());
        outcome
    }

    fn hunt(&mut self, searcher: &Searcher<'_>, hunting: &Hunting) -> Outcome<Reason> {
        let actions = self.tla.model.search_actions();
        let reach = |coverage: &hunt::Coverage| {
            let missing = actions
                .iter()
                .filter(|(id, _)| !coverage.actions.contains(&id.0));
            Reach {
                noun: "actions",
                total: actions.len(),
                missing: missing.map(|(_, action)| action.name.clone()).collect(),
            }
        };
        searcher.prepare(self.subject());
        let trials = hunting.next_trial()..u64::MAX;
        hunting.run(searcher, (&self.pass, self.subject()), trials, &reach)
    }

    fn announce_violation(&self, property: usize) -> String {
        let headline = format!("Temporal property {} was violated.", self.names[property]);
        self.tla.messages.error(Code::TemporalViolated, &headline);
        headline
    }

    fn announce_fault(&self, reason: &Reason) -> Fault {
        fault::announce(self.tla, reason)
    }

    fn explain_fault(&self, reason: &Reason, trace: &Trace, to: &mut Counterexample) {
        if let Some(culprit) = self.tla.explainer.culprit(reason, trace) {
            to.blame(culprit, matches!(reason, Reason::ActionProperty(_)));
        }
    }

    fn conclude(&self, outcome: &Outcome<Reason>, exit: Exit, results: &mut Results) -> Exit {
        if self.is_safe {
            let temporal = self.tla.loaded.temporal_properties();
            let is_only_safety = |name: &&str| temporal.iter().all(|(other, _)| other != name);
            for name in properties(self.tla).filter(is_only_safety) {
                results.decide(name, Finding::Holds);
            }
        }
        if self.flags.coverage
            && let Some(space) = outcome.space.as_ref().filter(|_| outcome.is_exhaustive)
            && let Some(labels) = coverage::unreached(self.tla, &self.coverage, &self.task, space)
        {
            self.unreached.get_or_init(|| labels);
        }
        let is_first = self.waived.names.is_empty() && !self.waived.deadlock;
        match &outcome.verdict {
            Verdict::Fault { trace, .. } | Verdict::Violated { trace, .. } if is_first => {
                self.publish_counterexample(trace).err().unwrap_or(exit)
            }
            _ => exit,
        }
    }

    fn certify(&self, witness: Witness<'_>) -> Result<(), Exit> {
        certificate::certify(self.flags, self.tla, witness)
    }

    fn suggest_fairness(&self, property: usize, review: &mut Review<'_>) {
        let (name, explainer) = (&self.names[property], &self.tla.explainer);
        let wording = FairnessWording {
            actor: "action",
            spell: &|strengths| self.tla.algorithms.advice(strengths, explainer),
            headline: format!("{name} is violated, however fair the behavior is."),
        };
        review.suggest_fairness(self.subject(), property, wording, |progress| {
            explainer.suggest_fairness(&self.task, property, progress)
        });
    }

    fn warn(&self, review: &mut Review<'_>) {
        let warnings = self.tla.loaded.take_warnings();
        warnings.into_iter().for_each(show_report);
        if review.is_exhaustive {
            self.warn_of_vacuity(review);
        }
    }
}
