//! What a front end supplies so that its results can be explained: names, spans and values.

use lasso_diagnostics::{Fields, Quote, Sources, Span};
use lasso_engine::base::words::Word;
use lasso_engine::explain::{Condition, Strength};
use lasso_engine::ltl::Formula;
use lasso_engine::model::ActionId;
use lasso_engine::model::atoms::Atom;
use lasso_engine::verdict::replay::Trace;
use serde::{Deserialize, Serialize};

pub trait Language: Sync {
    fn sources(&self) -> &Sources;

    /// The whole of a state.
    fn variables(&self, state: &[Word]) -> Fields;

    /// What a person is shown for each state of a trace, or nothing if that is its variables. One
    /// more item may follow, for the state after the step that closes the loop or that fails.
    fn aliases<'s>(&'s self, trace: &'s Trace) -> Box<dyn Iterator<Item = Fields> + 's>;

    fn initial_move(&self) -> Move;

    fn step(&self, source: &[Word], action: ActionId) -> Move;

    /// The actions or processes that could take a step from a state, given the one that is taken.
    fn enabled_actors(
        &self,
        source: &[Word],
        taken: Option<(ActionId, &[Word])>,
    ) -> Vec<EnabledActor>;

    fn atom_name(&self, atom: Atom) -> String;

    /// Where a part of a property or an assumption was written.
    fn origin(&self, formula: &Formula) -> Option<Span>;

    /// `None` for a formula that the user did not write.
    fn quote(&self, formula: &Formula) -> Option<Quote>;

    /// What a condition is fair to. `None` if that does not exist in the given state.
    fn actor(&self, condition: &Condition, state: &[Word]) -> Option<Quote>;

    /// How to be fair to an [`EnabledActor`], if the language has other words than `WF` and `SF`.
    fn fairness_to(&self, _actor: &str, _strength: Strength) -> Option<String> {
        None
    }

    /// The same, for the strong fairness that is written at this origin, if it were weak.
    fn weakened(&self, _origin: Span) -> Option<String> {
        None
    }

    /// Where each process is in the text, going by a state's variables.
    fn positions(&self, _variables: &Fields) -> Vec<(String, Span)> {
        Vec::new()
    }
}

/// A step, as a person knows it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Move {
    pub name: String,
    pub span: Option<Span>,
    /// Empty in a language without statements.
    pub events: Vec<Event>,
    pub labelled: Option<LabelledStep>,
}

/// A step that runs from one label of an algorithm to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LabelledStep {
    pub process: Option<String>,
    pub procedure: Option<String>,
    pub label: String,
    /// The stretches of text that it may run. There is at least one.
    pub parts: Vec<Span>,
}

impl LabelledStep {
    /// `process Worker(1), label enter`
    pub fn description(&self) -> String {
        let process = self.process.iter().map(|it| format!("process {it}, "));
        let procedure = self.procedure.iter().map(|it| format!("procedure {it}, "));
        String::from_iter(process.chain(procedure)) + "label " + &self.label
    }
}

/// One executed statement.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub process: String,
    pub span: Span,
    pub statement: String,
    /// It only moves control, and is reported only where it begins a step.
    pub is_jump: bool,
    pub transfer: Option<Transfer>,
}

/// A message on its way into a channel or out of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Transfer {
    pub is_send: bool,
    /// It is read, and stays in the channel.
    pub is_copy: bool,
    pub channel: String,
    pub message: String,
}

/// An action or a process that could take a step.
#[derive(Clone, Debug)]
pub struct EnabledActor {
    pub actor: String,
    pub is_taken: bool,
}
