//! Prints verdicts and traces in TLC's words.

use lasso_cli::{Exit, count_lines, print_line, show_report, show_undecided};
use lasso_engine::check::Verdict;
use lasso_engine::explore::Counts;
use lasso_engine::model::ActionId;
use lasso_engine::replay::{Ending, Trace};
use lasso_tla::{Blame, Loaded, Model, Reason, Refusal, Stage};

pub fn refusal(refusal: Box<Refusal>) -> Exit {
    show_report(refusal.report);
    match refusal.blame {
        Blame::Model => Exit::BadModel,
        Blame::Config => Exit::BadConfig,
        Blame::Assumption => Exit::Assumption,
        Blame::Limit => Exit::Limit,
    }
}

pub fn success(counts: Counts) -> Exit {
    print_line("Model checking completed. No error has been found.");
    count_lines(counts).into_iter().for_each(print_line);
    Exit::Success
}

pub fn second_search(counts: Counts) {
    print_line(format_args!(
        "Temporal properties were checked without SYMMETRY, on {} distinct states.",
        counts.distinct
    ));
}

pub fn verdict(verdict: Verdict<Reason>, counts: Counts, loaded: &Loaded, model: &Model) -> Exit {
    let exit = match verdict {
        Verdict::Holds => return success(counts),
        Verdict::Undecided(undecided) => show_undecided(&undecided),
        Verdict::Violated { property, trace } => {
            let (name, _) = &loaded.temporal_properties()[property];
            print_line(format_args!(
                "Error: Temporal property {name} was violated."
            ));
            print_line("Error: The following behavior constitutes a counter-example:");
            print_trace(&trace, model);
            Exit::Property
        }
        Verdict::Fault { reason, trace } => {
            let exit = fault(reason, loaded);
            if !trace.states.is_empty() {
                print_line("Error: The behavior up to this point is:");
                print_trace(&trace, model);
            }
            exit
        }
    };
    count_lines(counts).into_iter().for_each(print_line);
    exit
}

fn fault(reason: Reason, loaded: &Loaded) -> Exit {
    let (headline, exit) = match &reason {
        Reason::Deadlock => ("Deadlock reached.".to_owned(), Exit::Deadlock),
        Reason::Invariant(name) => (format!("Invariant {name} is violated."), Exit::Invariant),
        Reason::InitialProperty(name) => (
            format!("Property {name} is violated by the initial state."),
            Exit::Property,
        ),
        Reason::ActionProperty(name) => (
            format!("Action property {name} is violated."),
            Exit::Property,
        ),
        Reason::Assertion(_) => ("An assertion failed.".to_owned(), Exit::Assertion),
        Reason::Stopped(cause) => (
            format!("The search was stopped by {cause}, unfinished."),
            Exit::Limit,
        ),
        Reason::Evaluation(stage, problem) => {
            let (what, exit) = match stage {
                Stage::Behaviour => ("the specification", Exit::StepEvaluation),
                Stage::Invariant => ("an invariant", Exit::InvariantEvaluation),
                Stage::Property => ("a property", Exit::PropertyEvaluation),
            };
            (
                format!("Evaluating {what} failed."),
                if problem.code == "lasso::limit" {
                    Exit::Limit
                } else {
                    exit
                },
            )
        }
    };
    if let Reason::Assertion(problem) | Reason::Evaluation(_, problem) = reason {
        show_report(loaded.report(*problem));
    }
    print_line(format_args!("Error: {headline}"));
    exit
}

fn print_trace(trace: &Trace, model: &Model) {
    let states: Vec<&[u64]> = trace.states.iter().map(|state| &state.words[..]).collect();
    let after_last = match trace.ending {
        Ending::Loops { index, .. } => index,
        Ending::Finite | Ending::Stutters => states.len() - 1,
    };
    for (index, fields) in model
        .describe(&states, states[after_last])
        .into_iter()
        .enumerate()
    {
        let label = match index {
            0 => "<Initial predicate>".to_owned(),
            _ => step_label(trace.states[index].action, model),
        };
        print_line(format_args!("State {}: {label}", index + 1));
        for (name, value) in &fields {
            print_line(format_args!(
                "{}{name} = {value}",
                if fields.len() > 1 { "/\\ " } else { "" }
            ));
        }
        print_line("");
    }
    match trace.ending {
        Ending::Finite => {}
        Ending::Stutters => print_line(format_args!("State {}: Stuttering", states.len() + 1)),
        Ending::Loops {
            index,
            action,
            is_exact,
        } => {
            print_line(format_args!(
                "Back to state {}: {}\n",
                index + 1,
                step_label(action, model)
            ));
            if !is_exact {
                print_line("This behavior holds together only up to the VIEW.");
            }
        }
    }
}

fn step_label(action: Option<ActionId>, model: &Model) -> String {
    match action.map(|id| model.action(id)) {
        None => "Stuttering".to_owned(),
        Some(None) => "<Action>".to_owned(),
        Some(Some(action)) => format!(
            "<{} {}>",
            model.action_name(&action),
            model.location(&action)
        ),
    }
}
