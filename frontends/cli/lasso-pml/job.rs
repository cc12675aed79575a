//! One search of a program, for the answer to one query.

use std::num::NonZeroUsize;

use lasso_diagnostics::Sources;
use lasso_driver::{Evidence, FairnessWording, Fault, Hunting, Job, Review, Searcher, Witness};
use lasso_engine::explain::{has_only_initial_premises, suggest_fairness};
use lasso_engine::model::Model;
use lasso_engine::verdict::replay::Trace;
use lasso_engine::verdict::{Outcome, Task};
use lasso_promela::{Fairness, Goal, Program, Question, Reason, Reduction, System};
use lasso_report::console::{count_lines, print_line, warn};
use lasso_report::{Counterexample, Exit, Finding, Results, Subject};

use crate::flags::Flags;
use crate::hunt::take_turns;
use crate::language::Promela;
use crate::queries::{ASSERTIONS, Query};
use crate::{fairness, fault};

/// What all the searches of a run have in common.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub flags: &'a Flags,
    pub program: &'a Program,
    pub sources: &'a Sources,
}

impl<'a> Inputs<'a> {
    pub fn compile(self, question: Question) -> Promela<'a> {
        Promela {
            system: System::new(self.program, question),
            sources: self.sources,
            is_full: self.flags.results.full_trace,
        }
    }
}

pub struct Search<'a> {
    inputs: Inputs<'a>,
    pub query: Query,
    pub promela: Promela<'a>,
    task: Task,
    /// The title, if the goal is a temporal property.
    names: Vec<String>,
    /// A replay has no figures to show.
    has_searched: bool,
    /// In a hunt, the other searches. The one that finds something takes the place of this one.
    pub others: Vec<Self>,
}

impl<'a> Search<'a> {
    pub fn new(inputs: Inputs<'a>, query: Query, searcher: &Searcher<'_>) -> Self {
        let promela = inputs.compile(query.question);
        let own = promela.system.task(NonZeroUsize::MIN);
        let mut task = searcher.task(own.assumption, own.properties);
        task.state_limit = query.state_limit;
        let mut names = Vec::new();
        if query.question.goal != Goal::Safety {
            task.assumption = fairness::assumption(&inputs.flags.fair, &promela.system.actors());
            names.push(query.title.clone());
        }
        Self {
            inputs,
            query,
            promela,
            task,
            names,
            has_searched: false,
            others: Vec::new(),
        }
    }

    /// The same goal, in a search that shows what each process could do.
    fn with_fairness(&self, searcher: &Searcher<'_>) -> Self {
        let mut question = Question {
            checks_assertions: false,
            // Any will do: it makes the search show which processes can move, and which do.
            fairness: Some(Fairness::Weak),
            ..self.query.question
        };
        // A reduced search runs a claim's closure in its place, whose runs may not be the claim's.
        if let Goal::Never(_) = question.goal {
            question.reduction = question.reduction.min(Reduction::Variables);
        }
        let query = Query {
            title: self.query.title.clone(),
            question,
            state_limit: None,
        };
        Self::new(self.inputs, query, searcher)
    }
}

impl<'a> Job for Search<'a> {
    type Reason = Reason;
    type Model = System<'a>;

    fn model(&self) -> &System<'a> {
        &self.promela.system
    }

    fn subject(&self) -> Subject<'_> {
        Subject {
            language: &self.promela,
            task: &self.task,
            names: &self.names,
        }
    }

    /// The system searches again by itself if a reduction proves unjustified.
    fn search(&mut self, searcher: &Searcher<'_>) -> Outcome<Reason> {
        searcher.prepare(self.subject());
        let system = &mut self.promela.system;
        let outcome =
            searcher.explore(|resources, progress| system.check(resources, &self.task, progress));
        if system.has_false_exclusion {
            warn(
                "two processes use a channel that an `xr` or `xs` gives to one: these are ignored",
            );
        }
        self.has_searched = true;
        outcome
    }

    fn hunt(&mut self, searcher: &Searcher<'_>, hunting: &Hunting) -> Outcome<Reason> {
        let mut others = std::mem::take(&mut self.others);
        let searches = Vec::from_iter([&*self].into_iter().chain(&others));
        let (index, outcome) = take_turns(&searches, searcher, hunting);
        if let Some(other) = index.checked_sub(1) {
            *self = others.swap_remove(other);
        }
        outcome
    }

    fn announce_violation(&self, _: usize) -> String {
        let title = &self.query.title;
        let headline = match self.query.question.goal {
            Goal::Accept => "A run passes an accept label for ever.".to_owned(),
            Goal::NonProgress => "A run goes on for ever without progress.".to_owned(),
            Goal::Never(_) => format!("A run is accepted by {title}."),
            Goal::Formula(_) | Goal::Safety => format!("A run violates {title}."),
        };
        print_line(format_args!("Error: {headline}"));
        headline
    }

    fn announce_fault(&self, reason: &Reason) -> Fault {
        let (exit, headline) = fault::announce(reason, self.inputs.sources);
        let violated = self.query.violated_by(exit);
        let property = violated.or(self.query.properties().last());
        Fault {
            exit,
            headline,
            property: property.unwrap_or(&self.query.title).to_owned(),
            is_violation: violated.is_some(),
        }
    }

    fn explain_fault(&self, _: &Reason, trace: &Trace, to: &mut Counterexample) {
        let last = trace.states.last();
        to.closing = last.and_then(|last| self.promela.move_of(&last.words, None));
    }

    fn conclude(&self, outcome: &Outcome<Reason>, exit: Exit, results: &mut Results) -> Exit {
        if self.has_searched {
            count_lines(outcome.counts).into_iter().for_each(print_line);
            print_line("");
            results.count(&self.query.title, outcome.counts);
        }
        if exit != Exit::Success || !outcome.is_exhaustive {
            return exit;
        }
        for property in self.query.properties() {
            let finding = match (property, self.query.question.goal) {
                (ASSERTIONS, Goal::Never(_)) => {
                    let reason = "they hold as far as the claim lets runs go";
                    Finding::Undecided(Some(reason.to_owned()))
                }
                _ => Finding::Holds,
            };
            results.decide(property, finding);
        }
        exit
    }

    fn certify(&self, witness: Witness<'_>) -> Result<(), Exit> {
        let (query, model) = (&self.query, self.model());
        // A claim cuts runs off, so its search does not decide the assertions.
        let has_claim = matches!(query.question.goal, Goal::Never(_));
        let is_safety = |name: &&str| *name != query.title && !has_claim;
        let hidden = "States that differ only in `hidden` variables count as one.";
        witness.certify(Evidence {
            model,
            safety: Vec::from_iter(query.properties().filter(is_safety).map(str::to_owned)),
            notes: Vec::from_iter(model.has_keys().then(|| hidden.to_owned())),
            specification: None,
        })
    }

    fn warn(&self, review: &mut Review<'_>) {
        // A premise might become true only after a cut.
        let properties = &self.task.properties;
        if !self.model().cuts_runs_off() || properties.iter().all(has_only_initial_premises) {
            review.check_premises();
        }
    }

    fn suggest_fairness(&self, property: usize, review: &mut Review<'_>) {
        let fair = self.with_fairness(review.searcher);
        let actors = fair.model().actors().into_iter();
        let families = Vec::from_iter(actors.map(|actor| vec![actor]));
        let wording = FairnessWording {
            actor: "process",
            spell: &|strengths| vec![fairness::as_flags(strengths)],
            headline: format!("A run violates {}, however fair it is.", self.query.title),
        };
        review.suggest_fairness(fair.subject(), property, wording, |progress| {
            suggest_fairness(fair.model(), &fair.task, property, &families, progress)
        });
    }
}
