//! The searches that the flags ask for, and the properties that each decides.

use lasso_diagnostics::Problem;
use lasso_promela::{FORMULA_NAME, Goal, Program, Question, System};
use lasso_report::Exit;

use crate::flags::Flags;

pub const ASSERTIONS: &str = "assertions";
const END_STATES: &str = "end states";

const USAGE: &str = "lasso::promela::usage";

/// A model that is known to be wrong may well be infinite, and is not worth a long wait.
const FOLLOW_UP_STATES: u64 = 1_000_000;

/// One search, and what to call its goal.
#[derive(Debug)]
pub struct Query {
    pub title: String,
    pub question: Question,
    /// Set for a search that only fills a gap in the verdicts.
    pub state_limit: Option<u64>,
}

impl Query {
    /// The properties that it decides.
    pub fn properties(&self) -> impl Iterator<Item = &str> {
        let question = self.question;
        let properties = [
            question.checks_assertions.then_some(ASSERTIONS),
            question.checks_end_states.then_some(END_STATES),
            (question.goal != Goal::Safety).then_some(self.title.as_str()),
        ];
        properties.into_iter().flatten()
    }

    /// The property that is violated if it ends like this.
    pub fn violated_by(&self, exit: Exit) -> Option<&str> {
        match exit {
            Exit::Assertion => Some(ASSERTIONS),
            Exit::Deadlock => Some(END_STATES),
            Exit::Property => Some(&self.title),
            _ => None,
        }
    }

    /// A search stops at its first error. This one decides what that left open.
    pub fn follow_up(&self, exit: Exit, is_unbounded: bool) -> Option<Self> {
        let mut question = self.question;
        let title = match exit {
            Exit::Deadlock if question.checks_assertions => "assertions alone",
            Exit::Assertion if question.checks_end_states => "end states alone",
            Exit::Assertion if question.checks_assertions && question.goal != Goal::Safety => {
                &self.title
            }
            _ => return None,
        };
        question.checks_assertions &= exit != Exit::Assertion;
        question.checks_end_states &= exit != Exit::Deadlock;
        Some(Self {
            title: title.to_owned(),
            question,
            state_limit: (!is_unbounded).then_some(FOLLOW_UP_STATES),
        })
    }
}

impl Flags {
    fn check_pids(&self, program: &Program) -> Result<(), Problem> {
        let pids = self.fair.iter().flat_map(|fair| fair.pids.iter().flatten());
        let Some(&highest) = pids.max() else {
            return Ok(());
        };
        let count = System::new(program, self.question(Goal::Safety))
            .actors()
            .len();
        if usize::from(highest) < count {
            return Ok(());
        }
        let message = format!("`--fair` names pid {highest}, which no process can have");
        Err(Problem::new(USAGE, message)
            .help("pids start at 0, and a trace shows each in brackets"))
    }

    pub fn queries(&self, program: &Program) -> Result<Vec<Query>, Problem> {
        self.check_pids(program)?;
        let named: Vec<(&str, Goal)> = program
            .formula_goals()
            .chain(program.claim_goals())
            .collect();
        let mut goals = Vec::from_iter(self.safety.then_some(Goal::Safety));
        let formula = self.formula.as_ref().map(|_| FORMULA_NAME);
        for name in self.ltl.iter().map(String::as_str).chain(formula) {
            let found = named.iter().find(|(known, _)| *known == name);
            goals.push(found.ok_or_else(|| no_such_property(name, &named))?.1);
        }
        if self.never && program.claim_goals().next().is_none() {
            return Err(Problem::new(USAGE, "the model has no never claim")
                .help("an `ltl` block is checked with `--ltl NAME`, or with no flag at all"));
        }
        goals.extend(
            program
                .claim_goals()
                .filter(|_| self.never)
                .map(|(_, goal)| goal),
        );
        goals.extend(self.accept.then_some(Goal::Accept));
        goals.extend(self.non_progress.then_some(Goal::NonProgress));
        if self.checks_everything() {
            goals.push(Goal::Safety);
            goals.extend(
                named
                    .iter()
                    .map(|&(_, goal)| goal)
                    .chain(program.label_goals()),
            );
        }
        let query = |goal| {
            let name = named
                .iter()
                .find(|(_, known)| *known == goal)
                .map_or("", |(name, _)| name);
            let title = match goal {
                Goal::Safety => "safety".to_owned(),
                Goal::Formula(_) if name == FORMULA_NAME => "the formula".to_owned(),
                Goal::Formula(_) => format!("ltl {name}"),
                Goal::Never(_) => format!("claim {name}"),
                Goal::Accept => "accept labels".to_owned(),
                Goal::NonProgress => "progress labels".to_owned(),
            };
            Query {
                title,
                question: self.question(goal),
                state_limit: None,
            }
        };
        Ok(goals.into_iter().map(query).collect())
    }
}

fn no_such_property(name: &str, named: &[(&str, Goal)]) -> Problem {
    let names: Vec<&str> = named.iter().map(|&(name, _)| name).collect();
    let help = match names.as_slice() {
        [] => "it has none; give one with `--formula`".to_owned(),
        names => format!("it has: {}", names.join(", ")),
    };
    Problem::new(
        USAGE,
        format!("the model has no `ltl` block or claim `{name}`"),
    )
    .help(help)
    .suggest(name, names)
}
