//! Runs the searches that the flags ask for, and gathers a verdict for each property.

use std::path::Path;

use lasso_cli::{
    Exit, Finding, Replayed, Results, SavedTrace, Vacuity, explain_plan, print_line, replay,
    spare_advice, state_graph, suggestion_advice, warn, warn_of_untaken, watch,
};
use lasso_diagnostics::{Sources, Span};
use lasso_engine::check::Resources;
use lasso_engine::explain::{Suggestion, suggest_fairness};
use lasso_engine::model::listing::list_states;
use lasso_engine::verdict::space::Space;
use lasso_engine::verdict::{Task, Verdict};
use lasso_promela::{Fairness, Goal, Program, Question, Reduction, System};

use crate::fairness;
use crate::flags::{ASSERTIONS, Flags, Search};
use crate::report;
use crate::trace::Printer;

/// No tool could draw more.
const MAX_DRAWN_STATES: usize = 100_000;

pub struct Verifier<'a> {
    flags: &'a Flags,
    venue: &'a Resources,
    program: &'a Program,
    sources: &'a Sources,
    results: &'a mut Results,
    /// From the first search that covered every run: proctype, place and text.
    unreached: Option<Vec<(String, Span, String)>>,
    /// That of the first search that failed.
    exit: Exit,
}

impl<'a> Verifier<'a> {
    pub fn new(
        flags: &'a Flags,
        venue: &'a Resources,
        program: &'a Program,
        sources: &'a Sources,
        results: &'a mut Results,
    ) -> Self {
        results.sources = sources.clone();
        Self {
            flags,
            venue,
            program,
            sources,
            results,
            unreached: None,
            exit: Exit::Success,
        }
    }

    fn printer<'s>(&self, system: &'s System<'s>) -> Printer<'s>
    where
        'a: 's,
    {
        Printer {
            system,
            sources: self.sources,
            is_full: self.flags.results.full_trace,
        }
    }

    fn task(&self, system: &System<'_>, goal: Goal) -> Task {
        let mut task = system.task(self.flags.search.workers());
        task.route = self.flags.search.plan.route;
        if goal != Goal::Safety {
            task.assumption = fairness::assumption(&self.flags.fair, &system.actors());
        }
        task
    }

    pub fn verify(mut self, searches: Vec<Search>) -> Exit {
        let subjects = searches.iter().flat_map(Search::subjects);
        subjects.for_each(|subject| self.results.expect(subject));
        let continues = self.flags.results.continues;
        let mut is_done_with_assertions = false;
        for mut search in searches {
            search.question.checks_assertions &= !is_done_with_assertions;
            let exit = self.search(&search);
            if exit != Exit::Success && search.subject_of(exit).is_none() {
                break;
            }
            is_done_with_assertions |=
                search.question.goal == Goal::Safety || exit == Exit::Assertion;
            let sequel = search.sequel(exit, continues);
            let sequel = sequel.filter(|_| continues || self.flags.checks_everything());
            if sequel.is_some_and(|sequel| self.search(&sequel) == Exit::System) {
                break;
            }
        }
        self.close()
    }

    fn search(&mut self, search: &Search) -> Exit {
        let (goal, wishes) = (search.question.goal, &self.flags.results);
        print_line(format_args!("Checking {}.", search.title));
        let mut system = System::new(self.program, search.question);
        let task = Task {
            state_limit: search.state_limit,
            ..self.task(&system, goal)
        };
        if self.flags.search.plan.explain_plan && goal != Goal::Safety {
            explain_plan(&task, &|atom| system.atom_name(atom, self.sources));
        }
        let progress = self.flags.search.progress();
        let outcome = watch(&progress, || system.check(self.venue, &task, &progress));
        if system.has_false_exclusion {
            warn(
                "two processes use a channel that an `xr` or `xs` gives to one: these are ignored",
            );
        }
        let printer = self.printer(&system);
        let is_lasso = matches!(outcome.verdict, Verdict::Violated { .. });
        let (exit, counterexample) = report::verdict(outcome.verdict, search, &task, &printer);
        report::counts(outcome.counts);
        self.results.count(&search.title, outcome.counts);
        self.results.counterexamples.extend(counterexample);
        self.note(search, exit);
        if exit == Exit::Success {
            self.note_unreached(goal, &system);
        }
        if let Some(space) = outcome.space.filter(|_| exit == Exit::Success) {
            self.review_pass(search, &printer, &task, &space);
        }
        if is_lasso && wishes.suggest_fairness {
            self.suggest_fairness(search);
        }
        exit
    }

    fn note(&mut self, search: &Search, exit: Exit) {
        if self.exit == Exit::Success {
            self.exit = exit;
        }
        if let Some(subject) = search.subject_of(exit) {
            self.results.decide(subject, Finding::Violated);
        }
        for subject in search.subjects().filter(|_| exit == Exit::Success) {
            let finding = match (subject, search.question.goal) {
                (ASSERTIONS, Goal::Never(_)) => {
                    let reason = "they hold as far as the claim lets runs go";
                    Finding::Undecided(Some(reason.to_owned()))
                }
                _ => Finding::Holds,
            };
            self.results.decide(subject, finding);
        }
    }

    fn note_unreached(&mut self, goal: Goal, system: &System<'_>) {
        // A claim cuts runs off, so what it leaves unreached says little about the model.
        if !matches!(goal, Goal::Never(_)) && self.unreached.is_none() {
            let own =
                |(proctype, span, text): (&str, _, &str)| (proctype.into(), span, text.into());
            self.unreached = Some(system.unreached().into_iter().map(own).collect());
        }
    }

    fn review_pass(&mut self, search: &Search, printer: &Printer<'_>, task: &Task, space: &Space) {
        let (title, wishes) = (&search.title, &self.flags.results);
        let vacuity = Vacuity { language: printer };
        if !wishes.no_warnings && vacuity.check_premises(task, space, 0, title) {
            self.results.qualify(title);
        }
        if wishes.suggest_fairness {
            let advice = spare_advice(printer, task, space, 0, title);
            advice.into_iter().for_each(|it| self.results.advise(it));
        }
    }

    fn suggest_fairness(&mut self, search: &Search) {
        let mut question = Question {
            checks_assertions: false,
            // Any will do: it makes the search show which processes can move, and which do.
            fairness: Some(Fairness::Weak),
            ..search.question
        };
        // A reduced search runs a claim's closure in its place, whose runs may not be the claim's.
        if let Goal::Never(_) = question.goal {
            question.reduction = question.reduction.min(Reduction::Variables);
        }
        let system = System::new(self.program, question);
        let (task, progress) = (
            self.task(&system, question.goal),
            self.flags.search.progress(),
        );
        let families = Vec::from_iter(system.actors().into_iter().map(|actor| vec![actor]));
        let suggest = || suggest_fairness(&system, &task, 0, &families, &progress);
        let suggestion = watch(&progress, suggest);
        let spell = |strengths: &[_]| vec![fairness::as_flags(strengths)];
        let advice = suggestion_advice(&search.title, &suggestion, "process", spell);
        self.results.advise(advice);
        if let Ok(Suggestion::Hopeless(trace)) = &suggestion {
            let headline = format!("A run violates {}, however fair it is.", search.title);
            let lasso = report::lasso(&headline, search, &task, trace, &self.printer(&system));
            self.results.counterexamples.push(lasso);
        }
    }

    fn close(self) -> Exit {
        let question = Question {
            checks_assertions: false,
            checks_end_states: false,
            reduction: Reduction::None,
            ..self.flags.question(Goal::Safety)
        };
        let mut exit = self.exit;
        if let Some(path) = &self.flags.results.dump_dot
            && let (Err(failure), Exit::Success) = (self.draw(question, path), exit)
        {
            exit = failure;
        }
        self.print_unreached();
        let exit = self.results.deny_warnings(exit);
        if exit == Exit::Success {
            print_line("Model checking completed. No error has been found.");
        }
        self.results.leave_undecided(match self.exit {
            Exit::Assertion | Exit::Deadlock => "the search stopped early; --continue goes on",
            Exit::Property => "no search for them finished; --safety checks them",
            Exit::StepEvaluation => "an error stopped the search",
            _ => "the search did not finish",
        });
        self.results.print_verdicts();
        exit
    }

    fn draw(&self, question: Question, path: &Path) -> Result<(), Exit> {
        let system = System::new(self.program, question);
        let nodes = list_states(&system, MAX_DRAWN_STATES);
        if nodes.len() == MAX_DRAWN_STATES {
            warn(&format!(
                "the graph has only the first {MAX_DRAWN_STATES} states"
            ));
        }
        let printer = self.printer(&system);
        let graph = state_graph(&printer, &nodes, |state| printer.shown(state), "");
        self.results.write(path, &graph)
    }

    fn print_unreached(&self) {
        let Some(unreached) = self.unreached.as_ref().filter(|it| !it.is_empty()) else {
            return;
        };
        print_line("Statements that no run reaches:");
        for (proctype, span, text) in unreached {
            let (file, line) = (
                self.sources.name(span.file),
                self.sources.start_of(*span).line,
            );
            print_line(format_args!("  {proctype} {file}:{line}  {text}"));
        }
        print_line("");
        // A stretch of lines with an assertion in it is one that no run is meant to get to.
        let line = |span: Span| self.sources.start_of(span).line;
        let stretches = unreached.chunk_by(|one, next| line(one.1).abs_diff(line(next.1)) <= 1);
        let suspect =
            stretches.filter(|it| !it.iter().any(|(_, _, text)| text.starts_with("assert")));
        let suspect = Vec::from_iter(
            suspect
                .flatten()
                .map(|(_, span, text)| (text.clone(), *span)),
        );
        if !self.flags.results.no_warnings {
            warn_of_untaken("statement", &suspect, self.sources);
        }
    }

    /// Replays a trace in the search that found it.
    pub fn replay(mut self, searches: &[Search], saved: &SavedTrace) -> Exit {
        let is_its = |search: &Search| {
            search
                .subjects()
                .any(|it| saved.property.as_deref() == Some(it))
        };
        let index = searches.iter().position(is_its).unwrap_or(0);
        let (search, earlier) = (&searches[index], &searches[..index]);
        let mut question = search.question;
        question.reduction = question.reduction.min(Reduction::Variables);
        question.checks_assertions &= earlier.iter().all(|it| it.question.goal != Goal::Safety);
        print_line(format_args!("Replaying against {}.", search.title));
        let system = System::new(self.program, question);
        let (task, printer) = (self.task(&system, question.goal), self.printer(&system));
        let verdict = match replay(&system, &task, &printer, saved) {
            Replayed::Failed(verdict) => verdict,
            Replayed::Over(exit) => return exit,
        };
        let (exit, counterexample) = report::verdict(verdict, search, &task, &printer);
        self.results.counterexamples.extend(counterexample);
        search
            .subject_of(exit)
            .inspect(|it| self.results.expect(it));
        self.note(search, exit);
        exit
    }
}
