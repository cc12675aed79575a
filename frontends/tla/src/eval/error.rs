//! Evaluation errors, which gather their place and their chain of calls as they unwind.

use lasso_diagnostics::{Problem, Sources, Span};

use super::Evaluation;
use crate::code::{DefinitionId, Program, is_built_in};
use crate::value::{Kind, Mismatch, Permanent, Value};

/// How many calls are shown at each end of a long chain.
const CALLS_SHOWN: usize = 6;

pub type Eval<T> = Result<T, Box<Failure>>;

#[derive(Debug)]
pub struct Failure {
    problem: Problem,
    /// For the innermost expression, once that is known.
    label: String,
    /// Innermost first.
    calls: Vec<(DefinitionId, Span)>,
    pub is_assertion: bool,
    /// Values of different kinds met in the very test that failed, not in code that it called.
    pub is_mismatch: bool,
    /// Set if this is no error, but an operator would tell these symmetric values apart.
    pub ordered_points: Option<Vec<Permanent>>,
}

impl Failure {
    #[cold]
    pub fn new(message: impl Into<String>, label: impl Into<String>, help: &str) -> Box<Self> {
        let problem = Problem::new("lasso::tla::evaluation", message).help(help);
        Box::new(Self {
            label: label.into(),
            ..*Self::of(problem)
        })
    }

    #[cold]
    pub fn of(problem: Problem) -> Box<Self> {
        Box::new(Self {
            problem,
            label: "here".to_owned(),
            calls: Vec::new(),
            is_assertion: false,
            is_mismatch: false,
            ordered_points: None,
        })
    }

    #[cold]
    pub fn mismatch(message: String, label: &str, help: &str) -> Box<Self> {
        let mut failure = Self::new(message, label, help);
        failure.is_mismatch = true;
        failure
    }

    #[cold]
    pub fn limit(message: impl Into<String>, help: &str) -> Box<Self> {
        Self::of(Problem::new("lasso::limit", message).help(help))
    }

    #[cold]
    pub fn at(mut self: Box<Self>, span: Span) -> Box<Self> {
        self.is_mismatch = false;
        if self.problem.labels.is_empty() {
            self.problem
                .labels
                .push((span, std::mem::take(&mut self.label)));
        }
        self
    }

    #[cold]
    pub fn in_call(mut self: Box<Self>, callee: DefinitionId, span: Span) -> Box<Self> {
        self.calls.push((callee, span));
        self
    }

    /// Points at the user's own text, even where the error arose in a built-in module.
    pub(super) fn into_problem(self, program: &Program, sources: &Sources) -> Problem {
        let Failure {
            mut problem, calls, ..
        } = self;
        let is_users = |span: Span| !is_built_in(sources.name(span.file));
        let calls: Vec<_> = calls
            .into_iter()
            .filter(|&(_, span)| is_users(span))
            .collect();
        if let (Some((place, _)), Some(&(_, call))) = (problem.labels.first_mut(), calls.first())
            && !is_users(*place)
        {
            *place = call;
        }
        let mut lines: Vec<String> = problem.help.take().into_iter().collect();
        let hidden = CALLS_SHOWN..calls.len().saturating_sub(CALLS_SHOWN);
        for (index, &(callee, span)) in calls.iter().enumerate() {
            if !hidden.contains(&index) {
                let name = &program.definition(callee).name;
                lines.push(format!("in `{name}`, used at {}", sources.position(span)));
            } else if index == hidden.start {
                lines.push(format!("... {} more calls ...", hidden.len()));
            }
        }
        Problem {
            help: (!lines.is_empty()).then(|| lines.join("\n")),
            ..problem
        }
    }
}

impl<'a> Evaluation<'a> {
    /// `wanted` is a noun with its article.
    #[cold]
    pub fn expected(&self, wanted: &str, found: Value<'a>) -> Box<Failure> {
        let found = self.show(found).briefly();
        let help = "check the operands, and any guard that should have ruled this value out";
        Failure::new(
            format!("expected {wanted}, but found {found}"),
            format!("needs {wanted}"),
            help,
        )
    }

    #[cold]
    pub fn incomparable(&self, Mismatch(left, right): Mismatch<'a>) -> Box<Failure> {
        let [left, right] = [left, right].map(|value| self.show(value).briefly());
        let help = "TLA+ does not say whether values of different kinds are equal; \
                    a model value can be compared with anything";
        let message = format!("cannot compare {left} with {right}");
        Failure::mismatch(message, "compared here", help)
    }

    #[cold]
    pub fn overflow(&self) -> Box<Failure> {
        let help = "integers range from -2^63 to 2^63 - 1; bound the model so that they stay there";
        Failure::new("the result does not fit in 64 bits", "overflows", help)
    }

    #[inline]
    pub fn integer_of(&self, value: Value<'a>) -> Eval<i64> {
        value
            .as_integer()
            .ok_or_else(|| self.expected("an integer", value))
    }

    #[inline]
    pub fn boolean_of(&self, value: Value<'a>) -> Eval<bool> {
        value
            .as_boolean()
            .ok_or_else(|| self.expected("TRUE or FALSE", value))
    }

    /// The value as TLC prints it.
    pub fn printed(&mut self, value: Value<'a>) -> Eval<String> {
        let value = if value.is(Kind::Interval) {
            value
        } else {
            self.settle(value)?
        };
        Ok(self.show(value).to_string())
    }

    pub fn text_of(&self, value: Value<'a>) -> Eval<String> {
        let text = self.runtime.symbols.text(value);
        text.map(String::from)
            .ok_or_else(|| self.expected("a string", value))
    }
}
