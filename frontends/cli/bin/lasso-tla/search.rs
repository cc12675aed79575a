//! Searches, simulates or replays a model, and reports what comes of it.

use std::io::Write;
use std::num::NonZeroUsize;

use lasso_cli::{
    Exit, Finding, Language, Replayed, Results, SavedTrace, explain_plan, replay, show_report,
    state_graph, write_file,
};
use lasso_engine::base::budget::Stop;
use lasso_engine::base::progress::{Counts, Progress};
use lasso_engine::check::{Resources, check_with};
use lasso_engine::search::simulate::{Recorder, Simulation, simulate_recording};
use lasso_engine::verdict::replay::Trace;
use lasso_engine::verdict::{Outcome, Task, Undecided, Verdict};
use lasso_tla::{Action, Coverage, Pass, Reason, Refusal, Waived};

use crate::behaviors::BehaviorFiles;
use crate::flags::Flags;
use crate::messages::{Code, now};
use crate::report::{DEADLOCK, Reporter, bullet, violated_name};

pub struct Search<'a> {
    pub flags: &'a Flags,
    pub venue: Resources,
    pub is_leader: bool,
    pub progress: &'a Progress,
    pub reporter: Reporter<'a>,
    pub results: &'a mut Results,
}

/// What one run through the model's passes found.
pub struct Round<'a> {
    pub outcome: Outcome<Reason>,
    pub task: Task,
    /// The names of the task's properties.
    pub properties: Vec<&'a str>,
    pub coverage: Vec<(Action, Coverage)>,
    /// Every state and step has been checked for safety.
    is_safe: bool,
    /// Why a file of the simulation could not be written.
    lost_output: Option<Exit>,
}

impl<'a> Round<'a> {
    fn was_ended_on_purpose(&self) -> bool {
        matches!(
            self.outcome.verdict,
            Verdict::Undecided(Undecided::Stopped {
                cause: Stop::Requested,
                ..
            })
        )
    }

    /// The temporal properties that are known to hold, each with its index.
    pub fn holding_properties(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let count = match (&self.outcome.verdict, self.outcome.is_exhaustive) {
            (Verdict::Holds, true) => self.properties.len(),
            (Verdict::Violated { property, .. }, true) => *property,
            _ => 0,
        };
        self.properties.iter().copied().enumerate().take(count)
    }
}

impl<'a> Search<'a> {
    pub fn run(&mut self) -> Result<Exit, Box<Refusal>> {
        let Reporter {
            messages,
            loaded,
            language,
            ..
        } = self.reporter;
        let wishes = &self.flags.results;
        self.results.sources = language.sources().clone();
        messages.tell_tool(Code::ComputingInitial, "Computing initial states...");
        if let Some(path) = &wishes.replay {
            return Ok(SavedTrace::read(path).map_or_else(|exit| exit, |it| self.replay(&it)));
        }
        self.rows().for_each(|name| self.results.expect(name));
        let (last, mut exit) = self.rounds();
        if !self.is_leader {
            return Ok(exit);
        }
        if !wishes.no_warnings {
            loaded.take_warnings().into_iter().for_each(show_report);
        }
        if last.outcome.is_exhaustive && !wishes.no_warnings {
            self.warn_of_vacuity(&last);
        }
        if let Some(space) = last
            .outcome
            .space
            .as_ref()
            .filter(|_| wishes.suggest_fairness)
        {
            self.find_spare_fairness(&last, space);
        }
        let counts = last.outcome.counts;
        if let (Err(failure), Exit::Success) =
            (last.lost_output.map_or(self.dump(counts), Err), exit)
        {
            exit = failure;
        }
        if exit == Exit::Success {
            loaded.check_afterwards(language.model, counts)?;
        } else if let Err(refusal) = loaded.check_postconditions(counts) {
            messages.problem(refusal.report);
        }
        let exit = self.results.deny_warnings(exit);
        self.close(&last, exit);
        Ok(exit)
    }

    /// Deadlock, and each name in the configuration.
    fn rows(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let explainer = &self.reporter.language.explainer;
        let names = explainer.property_names().iter().map(String::as_str);
        let deadlock = explainer.checks_deadlock().then_some(DEADLOCK);
        deadlock.into_iter().chain(names)
    }

    /// The last round, and the exit of the first that failed.
    fn rounds(&mut self) -> (Round<'a>, Exit) {
        let mut waived = Waived::default();
        let mut exit = Exit::Success;
        loop {
            let round = self.round(&waived);
            let own_exit = self.report(&round, exit == Exit::Success);
            if exit == Exit::Success {
                exit = own_exit;
            }
            self.note_verdicts(&round);
            if let Verdict::Violated { property, .. } = round.outcome.verdict
                && self.flags.results.suggest_fairness
            {
                self.suggest_fairness(&round, property);
            }
            match violated_name(&round).filter(|_| self.flags.results.continues) {
                Some(_) if is_deadlock(&round) => waived.deadlock = true,
                Some(name) => waived.names.push(name.to_owned()),
                None => return (round, exit),
            }
        }
    }

    fn note_verdicts(&mut self, round: &Round<'_>) {
        if let Some(name) = violated_name(round) {
            self.results.decide(name, Finding::Violated);
        }
        let temporal = self.reporter.loaded.temporal_properties();
        let is_only_safety = |name: &&str| temporal.iter().all(|(other, _)| other != name);
        let safe = self.rows().filter(is_only_safety).filter(|_| round.is_safe);
        for name in safe.chain(round.holding_properties().map(|(_, name)| name)) {
            self.results.decide(name, Finding::Holds);
        }
    }

    fn close(&mut self, last: &Round<'_>, exit: Exit) {
        let (messages, counts) = (self.reporter.messages, last.outcome.counts);
        if exit == Exit::Success && matches!(last.outcome.verdict, Verdict::Holds) {
            if !self.flags.simulate {
                messages.success();
            }
        } else if last.was_ended_on_purpose() {
            let note = "The search was ended on purpose, so no property has been shown to hold.";
            messages.say(Code::General, note);
        }
        if self.flags.coverage {
            self.reporter.coverage(&last.coverage, counts);
        }
        if self.flags.simulate {
            self.simulation_counts(counts, exit);
        } else {
            messages.counts(counts);
            self.results.count("all", counts);
        }
        self.results.leave_undecided(match last.outcome.verdict {
            _ if self.flags.simulate => "only random behaviors were tried",
            _ if last.was_ended_on_purpose() => "the search was ended on purpose",
            _ if violated_name(last).is_some() => "the search stopped early; --continue goes on",
            Verdict::Fault { .. } => "an error stopped the search",
            _ => "the search did not finish",
        });
        if !messages.is_tool {
            self.results.print_verdicts();
        }
    }

    fn task(&self, pass: &Pass<'_>, waived: &Waived) -> (Task, Vec<&'a str>) {
        let (loaded, model) = (self.reporter.loaded, self.reporter.language.model);
        let is_checked = |name: &String| pass.is_temporal && !waived.names.contains(name);
        let checked = loaded
            .temporal_properties()
            .iter()
            .filter(|(name, _)| is_checked(name));
        let (names, properties) = checked
            .map(|(name, formula)| (name.as_str(), formula.clone()))
            .unzip();
        let search = &self.flags.search;
        let workers = if model.is_sequential() {
            NonZeroUsize::MIN
        } else {
            search.workers()
        };
        let task = Task {
            assumption: loaded.assumption(),
            properties,
            route: search.plan.route,
            workers,
            state_limit: None,
        };
        if search.plan.explain_plan && pass.is_temporal {
            explain_plan(&task, &|atom| model.atom_name(atom));
        }
        (task, names)
    }

    fn round(&self, waived: &Waived) -> Round<'a> {
        let (messages, model) = (self.reporter.messages, self.reporter.language.model);
        model.restart();
        if let Some(simulation) = self.flags.simulation() {
            return self.simulate(simulation, waived);
        }
        let run = |pass: &Pass<'_>| {
            self.run_pass(pass, waived, |task| {
                let outcome = check_with(&self.venue, pass, task, self.progress);
                heeding_exit(outcome, model.has_asked_to_exit())
            })
        };
        let passes = model.passes(waived);
        let mut first = run(&passes[0]);
        let (Verdict::Holds, Some(unreduced)) = (&first.outcome.verdict, passes.get(1)) else {
            return first;
        };
        first.outcome.space = None;
        let mut second = model.repeat(|| run(unreduced));
        let states = std::mem::replace(&mut second.outcome.counts, first.outcome.counts).distinct;
        let note = format!(
            "Temporal properties were checked without SYMMETRY, on {states} distinct states."
        );
        messages.say(Code::General, note);
        Round {
            coverage: first.coverage,
            // A property that is not symmetric may still fail here.
            is_safe: !matches!(second.outcome.verdict, Verdict::Fault { .. }),
            ..second
        }
    }

    fn run_pass(
        &self,
        pass: &Pass<'_>,
        waived: &Waived,
        search: impl FnOnce(&Task) -> Outcome<Reason>,
    ) -> Round<'a> {
        let (messages, model) = (self.reporter.messages, self.reporter.language.model);
        let (task, properties) = self.task(pass, waived);
        let outcome = messages.watch(self.progress, || search(&task));
        messages.initial_states(outcome.counts);
        Round {
            is_safe: outcome.is_exhaustive,
            outcome,
            task,
            properties,
            coverage: model.take_coverage(),
            lost_output: None,
        }
    }

    fn simulate(&self, simulation: Simulation, waived: &Waived) -> Round<'a> {
        let language = self.reporter.language;
        let prefix = self.flags.behavior_files.as_ref();
        let files = prefix.map(|prefix| BehaviorFiles::new(prefix, language));
        let record = files.as_ref().map(|files| |trace: &Trace| files.add(trace));
        let recorder = record.as_ref().map(|record| record as Recorder<'_>);
        let pass = language.model.whole_pass(waived);
        let round = self.run_pass(&pass, waived, |task| {
            simulate_recording(&pass, task, simulation, self.progress, recorder)
        });
        Round {
            lost_output: files.as_ref().and_then(|it| it.failure.get().copied()),
            ..round
        }
    }

    fn replay(&mut self, saved: &SavedTrace) -> Exit {
        let (language, waived) = (self.reporter.language, Waived::default());
        let mut pass = language.model.whole_pass(&waived);
        // Only then does it offer stuttering steps, which a saved trace may have.
        pass.is_temporal = true;
        let (task, properties) = self.task(&pass, &waived);
        let verdict = match replay(&pass, &task, language, saved) {
            Replayed::Failed(verdict) => verdict,
            Replayed::Over(exit) => return exit,
        };
        let round = Round {
            outcome: Outcome {
                verdict,
                counts: Counts::default(),
                is_exhaustive: false,
                space: None,
            },
            task,
            properties,
            coverage: Vec::new(),
            is_safe: false,
            lost_output: None,
        };
        if let Some(name) = violated_name(&round) {
            self.results.expect(name);
            self.results.decide(name, Finding::Violated);
        }
        self.report(&round, true)
    }

    fn report(&mut self, round: &Round<'_>, is_first: bool) -> Exit {
        let (messages, model) = (self.reporter.messages, self.reporter.language.model);
        let Outcome {
            verdict, counts, ..
        } = &round.outcome;
        let is_temporal = !round.properties.is_empty()
            && !self.flags.simulate
            && matches!(verdict, Verdict::Holds | Verdict::Violated { .. });
        if is_temporal {
            let space = if counts.queued == 0 {
                "complete"
            } else {
                "current"
            };
            let size = format!("{} total distinct states at ({})", counts.distinct, now());
            messages.progress(*counts);
            messages.tell_tool(
                Code::CheckingTemporal,
                format!("Checking temporal properties for the {space} state space with {size}"),
            );
        }
        if round.was_ended_on_purpose() {
            return Exit::Success;
        }
        let (exit, counterexample) = self.reporter.verdict(round);
        self.results.counterexamples.extend(counterexample);
        if is_temporal {
            messages.tell_tool(
                Code::CheckedTemporal,
                format!("Finished checking temporal properties at {}", now()),
            );
        }
        if let (true, Verdict::Fault { trace, .. } | Verdict::Violated { trace, .. }) =
            (is_first, verdict)
        {
            model.publish_counterexample(trace);
            let write = |output: &mut dyn Write| model.write_counterexample(trace, output);
            if let Some(path) = &self.flags.dump_trace
                && let Err(failure) = write_file(path, write)
            {
                return failure;
            }
        }
        exit
    }

    fn dump(&self, counts: Counts) -> Result<(), Exit> {
        let (dump, dump_dot) = (&self.flags.dump, &self.flags.results.dump_dot);
        if dump.is_none() && dump_dot.is_none() {
            return Ok(());
        }
        let language = self.reporter.language;
        let nodes = language.model.graph(counts.distinct as usize);
        if let Some(path) = dump {
            let states = nodes.iter().zip(1..).map(|(node, number)| {
                let fields = language.variables(&node.words);
                let lines = fields
                    .iter()
                    .map(|(name, value)| format!("{}{name} = {value}\n", bullet(&fields)));
                format!("State {number}:\n{}\n", String::from_iter(lines))
            });
            self.results.write(path, &String::from_iter(states))?;
        }
        let Some(path) = dump_dot else {
            return Ok(());
        };
        let graph = state_graph(language, &nodes, |state| language.variables(state), "/\\ ");
        self.results.write(path, &graph)
    }

    fn simulation_counts(&self, counts: Counts, exit: Exit) {
        let mut text = format!("The number of states generated: {}\n", counts.generated);
        text += &format!("Simulation using seed {} and aril 0", self.flags.seed());
        if exit == Exit::Success {
            text += &format!(
                "\nNone of {} random behaviors failed. Others may.",
                counts.distinct
            );
        }
        self.reporter.messages.say(Code::SimulationCounts, text);
    }
}

/// Specifications ask to exit in place of failing, so even a finished search then shows nothing.
fn heeding_exit(outcome: Outcome<Reason>, has_asked: bool) -> Outcome<Reason> {
    if !has_asked || !matches!(outcome.verdict, Verdict::Holds) {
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

fn is_deadlock(round: &Round<'_>) -> bool {
    matches!(
        round.outcome.verdict,
        Verdict::Fault {
            reason: Reason::Deadlock,
            ..
        }
    )
}
