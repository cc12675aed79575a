//! Says why a search stopped at a state, in TLC's words and with its exit codes.

use lasso_driver::Fault;
use lasso_report::Exit;
use lasso_tla::{Reason, Stage};

use crate::language::Tla;
use crate::messages::Code;

/// The row of the table of verdicts. No definition can have this name.
pub const DEADLOCK: &str = "no deadlock";

pub fn announce(tla: &Tla<'_>, reason: &Reason) -> Fault {
    let (code, headline, exit) = describe(reason);
    let problem = match reason {
        Reason::Assertion(problem) | Reason::Evaluation(_, problem) => Some(problem),
        _ => None,
    };
    if let Some(problem) = problem {
        tla.messages.problem(tla.loaded.report(*problem.clone()));
    }
    // To a tool, such a problem is the error which the trace belongs to.
    if problem.is_none() || !tla.messages.is_tool {
        tla.messages.error(code, &headline);
    }
    let violated = violated_property(reason);
    Fault {
        exit,
        headline,
        property: violated.unwrap_or("no error").to_owned(),
        is_violation: violated.is_some(),
    }
}

/// For a search that has started from every state of an invariant, reachable or not.
pub fn announce_induction(tla: &Tla<'_>, invariant: &str, broken: &str) -> Fault {
    let headline = match invariant == broken {
        true => {
            format!("{invariant} is not inductive: a step leads from it to a state outside it.")
        }
        false => format!("{invariant} does not imply {broken}."),
    };
    tla.messages.error(Code::General, &headline);
    Fault {
        exit: Exit::Invariant,
        headline,
        property: broken.to_owned(),
        is_violation: false,
    }
}

fn violated_property(reason: &Reason) -> Option<&str> {
    match reason {
        Reason::Deadlock => Some(DEADLOCK),
        Reason::Invariant(name) | Reason::InitialProperty(name) | Reason::ActionProperty(name) => {
            Some(name)
        }
        Reason::Assertion(_) | Reason::Periodic(_) | Reason::Evaluation(..) => None,
        Reason::Asymmetry(_) => None,
    }
}

fn describe(reason: &Reason) -> (Code, String, Exit) {
    match reason {
        Reason::Deadlock => (
            Code::Deadlock,
            "Deadlock reached.".to_owned(),
            Exit::Deadlock,
        ),
        Reason::Invariant(name) => (
            Code::InvariantViolated,
            format!("Invariant {name} is violated."),
            Exit::Invariant,
        ),
        Reason::InitialProperty(name) => (
            Code::General,
            format!("Property {name} is violated by the initial state."),
            Exit::Property,
        ),
        Reason::ActionProperty(name) => (
            Code::ActionPropertyViolated,
            format!("Action property {name} is violated."),
            Exit::Property,
        ),
        Reason::Assertion(_) => (
            Code::General,
            "An assertion failed.".to_owned(),
            Exit::Assertion,
        ),
        Reason::Periodic(name) => (
            Code::General,
            format!("{name} is false, which stops the search unfinished."),
            Exit::Assumption,
        ),
        Reason::Asymmetry(_) => unreachable!("a search with less symmetry follows"),
        Reason::Evaluation(stage, problem) => {
            let (what, exit) = match stage {
                Stage::Behaviour => ("the specification", Exit::StepEvaluation),
                Stage::Invariant => ("an invariant", Exit::InvariantEvaluation),
                Stage::Property => ("a property", Exit::PropertyEvaluation),
            };
            let exit = if problem.code == "lasso::limit" {
                Exit::Limit
            } else {
                exit
            };
            (Code::General, format!("Evaluating {what} failed."), exit)
        }
    }
}
