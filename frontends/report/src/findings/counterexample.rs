//! A violation with its trace and its explanation, in the user's words. Every format shows this.

use std::sync::Arc;

use lasso_diagnostics::{Fields, Quote, Span};
use lasso_engine::base::budget::{Budget, SpillList};
use lasso_engine::verdict::Task;
use lasso_engine::verdict::replay::{Ending, Trace};
use serde::{Deserialize, Serialize};

use crate::console::{HEADING, paint, print_line};
use crate::explain::{Cause, LoopReview};
use crate::language::{Language, Move};

#[derive(Clone, Debug)]
pub struct Counterexample {
    /// Its row in the table of verdicts.
    pub property: String,
    pub headline: String,
    pub frames: SpillList<Frame>,
    pub loop_start: Option<usize>,
    /// The step from the last state to the start of the loop, or into the error that ends the
    /// trace. `None` for stuttering.
    pub closing: Option<Move>,
    /// What is shown after that step, if the language says.
    pub(crate) after_closing: Option<Fields>,
    /// If false, the loop closes only up to a view.
    pub is_exact: bool,
    /// It was not found breadth first.
    pub may_have_shorter: bool,
    pub(crate) cause: Option<Cause>,
    pub(crate) review: LoopReview,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    /// The step that led here. `None` for stuttering.
    pub step: Option<Move>,
    pub variables: Fields,
    alias: Option<Fields>,
    /// Where each process is, if the language says.
    pub(crate) positions: Vec<(String, Span)>,
}

impl Frame {
    pub fn shown(&self) -> &Fields {
        self.alias.as_ref().unwrap_or(&self.variables)
    }
}

impl Counterexample {
    pub(crate) fn new(
        language: &dyn Language,
        property: &str,
        headline: &str,
        trace: &Trace,
        budget: Arc<Budget>,
    ) -> Self {
        let step_from = |position: usize| {
            let (action, _) = trace.step_from(position)?;
            Some(language.step(&trace.states[position].words, action))
        };
        let (mut aliases, mut frames) = (language.aliases(trace), SpillList::new(budget));
        for (position, state) in trace.states.iter().enumerate() {
            let variables = language.variables(&state.words);
            frames.push(&Frame {
                step: match position.checked_sub(1) {
                    None => Some(language.initial_move()),
                    Some(before) => step_from(before),
                },
                positions: language.positions(&variables),
                variables,
                alias: aliases.next(),
            });
        }
        Self {
            property: property.to_owned(),
            headline: headline.to_owned(),
            frames,
            after_closing: aliases.next(),
            loop_start: trace.loop_start(),
            closing: trace.states.len().checked_sub(1).and_then(step_from),
            is_exact: !matches!(
                trace.ending,
                Ending::Loops {
                    is_exact: false,
                    ..
                }
            ),
            may_have_shorter: trace.may_have_shorter,
            cause: None,
            review: LoopReview::default(),
        }
    }

    /// Explains a lasso that violates the task's property with this index.
    pub(crate) fn explain_lasso(
        &mut self,
        language: &dyn Language,
        task: &Task,
        property: usize,
        trace: &Trace,
    ) {
        self.cause = Cause::of_lasso(language, &task.properties[property], trace);
        self.review = LoopReview::new(language, &task.assumption, trace);
    }

    /// Names the part of a safety property that is false at the end of the trace.
    pub fn blame(&mut self, culprit: Quote, is_about_a_step: bool) {
        self.cause = Some(Cause::at_the_end(
            culprit,
            self.frames.len(),
            is_about_a_step,
        ));
    }

    /// Says in the language's own words what fails in the last state.
    pub fn explain(&mut self, conjunct: Quote, sentence: String, details: Vec<String>) {
        self.cause = Some(Cause {
            conjunct,
            sentence,
            position: self.frames.len().saturating_sub(1),
            details,
        });
    }

    /// What follows the trace on standard output. Unless `is_full`, long lists are cut short.
    pub(crate) fn print_explanation(&self, language: &dyn Language, is_full: bool) {
        let cause = self.cause.iter();
        let cause = cause.map(|cause| ("What fails:", cause.lines(language.sources())));
        for (title, lines) in cause.chain(self.review.sections(is_full)) {
            print_line(paint(HEADING, title));
            lines.into_iter().for_each(print_line);
            print_line("");
        }
    }
}
