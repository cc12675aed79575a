//! A model as a system over bits, with what is needed to speak of it in its own names.

use std::ops::Range;
use std::sync::Arc;

use lasso_diagnostics::{Datum, Fields, Problem, Span};
use lasso_engine::ltl::Formula;
use lasso_symbolic::{Bit, Circuit, Ctl, Lit, State, System};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub(crate) enum Domain {
    Range([i64; 2]),
    Listed(Arc<[Datum]>),
}

impl Domain {
    pub fn last_index(&self) -> u64 {
        match self {
            Self::Range([low, high]) => high.abs_diff(*low),
            Self::Listed(values) => values.len() as u64 - 1,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// An `IVAR`, or the choice of a process. Its value in a state is that for the next step.
    pub is_input: bool,
    /// They spell the index of its value.
    pub bits: Range<Bit>,
    pub(crate) domain: Domain,
}

impl Variable {
    pub fn value(&self, state: &[bool]) -> Datum {
        let digits = self.bits.clone().rev();
        let index = digits.fold(0, |index, bit| 2 * index + u64::from(state[bit]));
        let index = index.min(self.domain.last_index());
        match &self.domain {
            Domain::Range([low, _]) => Datum::Integer(low.wrapping_add_unsigned(index)),
            Domain::Listed(values) => values[index as usize].clone(),
        }
    }

    /// Returns whether the value is one of its type.
    pub fn set(&self, state: &mut State, value: &Datum) -> bool {
        let index = match (&self.domain, value) {
            (Domain::Range([low, high]), Datum::Integer(value)) => {
                (low..=high).contains(&value).then(|| value.abs_diff(*low))
            }
            (Domain::Range(_), _) => None,
            // Other tools write a symbolic constant as a string.
            (Domain::Listed(values), Datum::Text(text)) => {
                let name = Datum::Name(text.clone());
                (0..).zip(&**values).find(|it| *it.1 == name).map(|it| it.0)
            }
            (Domain::Listed(values), _) => {
                (0..).zip(&**values).find(|it| it.1 == value).map(|it| it.0)
            }
        };
        for (place, bit) in self.bits.clone().enumerate() {
            state[bit] = index.unwrap_or(0) >> place & 1 == 1;
        }
        index.is_some()
    }
}

/// What a literal is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Start,
    AnyState,
    Step,
}

/// An expression that has no value, or an assignment of one outside the type.
#[derive(Clone, Debug)]
pub struct Fault {
    pub moment: Moment,
    pub when: Lit,
    pub span: Span,
    pub message: &'static str,
}

impl Fault {
    pub fn problem(&self) -> Problem {
        Problem::new("lasso::smv::evaluation", self.message).at(self.span, "here")
    }
}

#[derive(Clone, Debug)]
pub struct Constraint {
    pub moment: Moment,
    pub literal: Lit,
    pub span: Span,
}

#[derive(Default)]
pub struct Model {
    pub variables: Vec<Variable>,
    /// The variable that says which process runs, if there are any.
    pub scheduler: Option<usize>,
    /// Without fairness. Where an expression fails, its constraint holds.
    pub system: System,
    pub fairness: System,
    /// The same as in `system`, as they were written.
    pub constraints: Vec<Constraint>,
    pub faults: Vec<Fault>,
    pub specifications: Vec<Specification>,
}

impl Model {
    pub fn fields(&self, state: &[bool]) -> Fields {
        let variables = self.variables.iter();
        variables
            .map(|it| (it.name.clone(), it.value(state)))
            .collect()
    }

    /// Without the inputs.
    pub fn state_bits(&self) -> Vec<Bit> {
        let variables = self.variables.iter().filter(|it| !it.is_input);
        variables.flat_map(|it| it.bits.clone()).collect()
    }

    pub fn fair_system(&self) -> System {
        System::product([&self.system, &self.fairness])
    }
}

pub struct Specification {
    /// No other has the same.
    pub title: String,
    pub span: Span,
    pub property: Property,
}

pub enum Property {
    Invariant(Lit),
    /// With the system that follows its past operators.
    Ltl(Formula, System),
    Ctl(Arc<Ctl>),
    Delay {
        is_longest: bool,
        from: Lit,
        to: Lit,
    },
}

/// Where the subformulas were written. They are kept, since their addresses are the keys.
#[derive(Default)]
pub struct Quotes(FxHashMap<usize, (Span, Formula)>);

impl Quotes {
    pub(crate) fn add(&mut self, formula: &Formula, span: Span) {
        self.0.insert(formula.identity(), (span, formula.clone()));
    }

    pub fn span_of(&self, formula: &Formula) -> Option<Span> {
        self.0.get(&formula.identity()).map(|it| it.0)
    }
}

pub struct Plain {
    pub circuit: Circuit,
    pub model: Model,
    pub quotes: Quotes,
}

pub struct Quantified {
    pub name: String,
    pub is_universal: bool,
    pub model: Model,
}

pub struct Hyper {
    pub circuit: Circuit,
    /// With at most one alternation.
    pub traces: Vec<Quantified>,
    pub body: Formula,
    pub span: Span,
    /// Those of the body.
    pub faults: Vec<Fault>,
    pub quotes: Quotes,
}
