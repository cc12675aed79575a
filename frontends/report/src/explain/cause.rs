//! Which part of a property fails, and where in the trace.

use lasso_diagnostics::{Quote, Sources, Span};
use lasso_engine::explain::{Condition, Standing, When, blame};
use lasso_engine::ltl::Formula;
use lasso_engine::verdict::replay::Trace;

use crate::language::Language;

#[derive(Clone, Debug)]
pub struct Cause {
    /// The conjunct that is false.
    pub conjunct: Quote,
    pub sentence: String,
    /// The position that the sentence is about.
    pub position: usize,
    /// Further lines, such as the values of its operands.
    pub details: Vec<String>,
}

impl Cause {
    pub fn at_the_end(conjunct: Quote, length: usize, is_about_a_step: bool) -> Self {
        let place = if is_about_a_step {
            format!("of the step to state {length}")
        } else {
            format!("in state {length}")
        };
        Self {
            sentence: format!("`{}` is false {place}.", conjunct.bare()),
            conjunct,
            position: length.saturating_sub(1),
            details: Vec::new(),
        }
    }

    pub fn of_lasso(language: &dyn Language, property: &Formula, trace: &Trace) -> Option<Self> {
        let loop_start = trace.loop_start()?;
        let blame = blame(property, &trace.letters, loop_start);
        let conjunct = language.quote(&blame.conjunct);
        let Some(culprit) = language.quote(&blame.culprit) else {
            return conjunct.map(|conjunct| Self {
                sentence: format!("`{}` is false of this behavior.", conjunct.bare()),
                conjunct,
                position: 0,
                details: Vec::new(),
            });
        };
        let (When::At(position) | When::From(position) | When::Recurring(position)) = blame.when;
        let state = position + 1;
        let truth = if blame.truth { "true" } else { "false" };
        let standing = Condition::of(&blame.culprit)
            .filter(|_| !blame.truth)
            .map(|condition| condition.actor.standing(&trace.letters, loop_start));
        let failure = match (blame.when, standing) {
            (_, Some(Standing::Intermittent { enabled, .. })) => format!(
                "is false: its action is enabled in state {}, and never taken in the loop",
                enabled + 1
            ),
            (_, Some(_)) => {
                "is false: its action is enabled throughout the loop, and never taken".to_owned()
            }
            (When::At(0), _) if blame.culprit.depth() > 1 => format!("is {truth} of this behavior"),
            (When::At(_), _) => format!("is {truth} in state {state}"),
            (When::From(0), _) if blame.truth => "always holds".to_owned(),
            (When::From(0), _) => "never holds".to_owned(),
            (When::From(_), _) if blame.truth => format!("always holds from state {state} on"),
            (When::From(_), _) => format!("never holds from state {state} on"),
            (When::Recurring(_), _) => {
                format!("is {truth} in state {state}, each time round the loop")
            }
        };
        let trigger = blame.trigger.and_then(|(premise, at)| {
            let premise = language.quote(&premise)?;
            let premise = premise.bare();
            Some(format!("`{premise}` holds in state {}, but ", at + 1))
        });
        let trigger = trigger.unwrap_or_default();
        Some(Self {
            sentence: format!("{trigger}`{}` {failure}.", culprit.bare()),
            conjunct: conjunct.unwrap_or(culprit),
            position,
            details: Vec::new(),
        })
    }

    pub fn span(&self) -> Option<Span> {
        self.conjunct.span
    }

    /// As in `n = b, m = a`.
    pub fn bindings(&self) -> String {
        let bindings = self.conjunct.bindings.iter();
        Vec::from_iter(bindings.map(|(name, value)| format!("{name} = {value}"))).join(", ")
    }

    pub fn lines(&self, sources: &Sources) -> Vec<String> {
        let place = self
            .span()
            .map(|span| format!("at {}", sources.position(span)));
        let bindings = Some(self.bindings()).filter(|text| !text.is_empty());
        let bindings = bindings.map(|bindings| format!("with {bindings}"));
        let context = Vec::from_iter(place.into_iter().chain(bindings)).join(", ");
        let context =
            Some(format!("  The conjunct is {context}.")).filter(|_| self.span().is_some());
        let sentence = format!("  {}", self.sentence);
        let details = self.details.iter().map(|line| format!("  {line}"));
        [sentence]
            .into_iter()
            .chain(context)
            .chain(details)
            .collect()
    }
}
