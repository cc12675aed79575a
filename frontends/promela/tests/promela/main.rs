//! Checks small models through the library.

mod channels;
mod expressions;
mod generator;
mod labels;
mod preprocessor;
mod properties;
mod reduction;
mod rerun;
mod savings;
mod semantics;
mod sizing;
mod spin;

use std::num::NonZeroUsize;

use lasso_diagnostics::{Problem, Sources};
use lasso_engine::base::progress::Progress;
use lasso_engine::verdict::Verdict;
use lasso_promela::{Goal, Input, Program, Question, Reason, Reduction, System};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    Holds,
    Assertion,
    Deadlock,
    Property,
    Error,
}

/// Explores every state, and checks nothing.
const COUNT: Question = Question {
    goal: Goal::Safety,
    checks_assertions: false,
    checks_end_states: false,
    fairness: None,
    reduction: Reduction::None,
};
const ASSERTIONS: Question = Question {
    checks_assertions: true,
    ..COUNT
};
const END_STATES: Question = Question {
    checks_end_states: true,
    ..COUNT
};

fn load(text: &str) -> Result<Program, Problem> {
    load_with(text, &Input::default()).map(|(program, _)| program)
}

/// Also gives the warnings.
fn load_with(text: &str, input: &Input) -> Result<(Program, Vec<Problem>), Problem> {
    let mut sources = Sources::default();
    let file = sources.add("model.pml", text);
    lasso_promela::load(&mut sources, file, input)
}

/// The answer for a goal with the assertions, and for `Safety` the end states too. It must be the
/// same with and without reductions.
#[track_caller]
fn decide(program: &Program, goal: Goal) -> Answer {
    let [plain, reduced] = [Reduction::None, Reduction::Full].map(|reduction| {
        let question = Question {
            goal,
            checks_end_states: goal == Goal::Safety,
            reduction,
            ..ASSERTIONS
        };
        ask(program, question).0
    });
    assert_eq!(plain, reduced);
    plain
}

#[track_caller]
fn answer(text: &str, goal: Goal) -> Answer {
    decide(&load(text).unwrap(), goal)
}

fn claim(program: &Program) -> Goal {
    program.claim_goals().next().unwrap().1
}

/// Also gives the number of distinct states.
fn ask(program: &Program, question: Question) -> (Answer, u64) {
    let mut system = System::new(program, question);
    let outcome = system.check(
        &Default::default(),
        &system.task(NonZeroUsize::MIN),
        &Progress::default(),
    );
    let answer = match outcome.verdict {
        Verdict::Holds => Answer::Holds,
        Verdict::Violated { .. } => Answer::Property,
        Verdict::Fault { reason, .. } => match reason {
            Reason::Assertion(_) => Answer::Assertion,
            Reason::InvalidEndState => Answer::Deadlock,
            Reason::Claim(_) => Answer::Property,
            Reason::Error(_) | Reason::Limit(_) => Answer::Error,
        },
        Verdict::Undecided(why) => panic!("{why}"),
    };
    (answer, outcome.counts.distinct)
}

/// The seeds from `LASSO_SEEDS`, written `first..end`, or else this many.
fn seeds(default: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("LASSO_SEEDS") else {
        return 0..default;
    };
    let (first, end) = range.split_once("..").expect("LASSO_SEEDS is `first..end`");
    first.parse().unwrap()..end.parse().unwrap()
}
