//! The command line, and the searches that it asks for.

use std::path::PathBuf;

use clap::Parser;
use lasso_cli::{Exit, ResultFlags, SearchFlags};
use lasso_diagnostics::Problem;
use lasso_promela::{FORMULA_NAME, Fairness, Goal, Input, Program, Question, Reduction, System};

use crate::fairness::Fair;

pub const ASSERTIONS: &str = "assertions";
const END_STATES: &str = "end states";

const USAGE: &str = "lasso::promela::usage";

/// A model that is known to be wrong may well be infinite, and is not worth a long wait.
const SEQUEL_STATES: u64 = 1_000_000;

/// Verifies a Promela model.
///
/// With no flag that picks a property, it checks assertions, end states, every `ltl` block and
/// never claim, and the `accept` and `progress` labels if there are any.
#[derive(Parser)]
#[command(name = "lasso-pml", version)]
pub struct Flags {
    pub model: PathBuf,

    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,

    /// Also look here for included files
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,

    /// Check assertions and end states
    #[arg(long, help_heading = "Properties")]
    safety: bool,

    /// Check this ltl block or named never claim
    #[arg(long, value_name = "NAME", help_heading = "Properties")]
    ltl: Vec<String>,

    /// Check this formula, written as in an ltl block
    #[arg(
        long,
        value_name = "LTL",
        allow_hyphen_values = true,
        help_heading = "Properties"
    )]
    formula: Option<String>,

    /// Check the never claims
    #[arg(long, help_heading = "Properties")]
    never: bool,

    /// Look for a run that passes an accept label for ever
    #[arg(long, help_heading = "Properties")]
    accept: bool,

    /// Look for an endless run that stops passing progress labels
    #[arg(long, help_heading = "Properties")]
    non_progress: bool,

    /// Consider only the runs that are fair to each process, or to those with these pids
    ///
    /// `weak`: a process that can always move does move. `strong`: a process that can move again
    /// and again does move. May be repeated, as in `--fair weak --fair strong:1,2`.
    #[arg(long, value_name = "weak|strong[:PIDS]", help_heading = "Properties")]
    pub fair: Vec<Fair>,

    /// Ignore the assertions of processes
    #[arg(long, help_heading = "Properties")]
    no_assert: bool,

    /// Ignore invalid end states
    #[arg(long, help_heading = "Properties")]
    no_deadlock: bool,

    /// Count the claim or formula in `_nr_pr`, as Spin does
    #[arg(long, help_heading = "Properties")]
    count_claim: bool,

    /// Leave every hidden variable out of the state, as Spin does, even if that may miss runs
    #[arg(long, help_heading = "Search")]
    trust_hidden: bool,

    /// Store every state, as Spin does with all its optimisations off
    #[arg(long, help_heading = "Search")]
    no_reduce: bool,

    #[command(flatten, next_help_heading = "Search")]
    pub search: SearchFlags,

    #[command(flatten)]
    pub results: ResultFlags,

    /// Show one random run, and verify nothing
    #[arg(
        long,
        help_heading = "Simulation",
        conflicts_with_all = ["ltl", "formula", "never", "accept", "non_progress", "fair"],
        conflicts_with_all = ["html", "trace_out"]
    )]
    pub simulate: bool,

    /// Seed of the random run [default: a new one, which is printed]
    #[arg(
        long,
        value_name = "N",
        requires = "simulate",
        help_heading = "Simulation"
    )]
    pub seed: Option<u64>,

    /// Stop the random run after this many steps
    #[arg(
        long,
        value_name = "N",
        default_value_t = 10_000,
        requires = "simulate",
        help_heading = "Simulation"
    )]
    pub depth: usize,
}

/// One search, and what to call its goal.
#[derive(Debug)]
pub struct Search {
    pub title: String,
    pub question: Question,
    /// Set for a search that only fills a gap in the verdicts.
    pub state_limit: Option<u64>,
}

impl Search {
    /// The properties that it decides.
    pub fn subjects(&self) -> impl Iterator<Item = &str> {
        let question = self.question;
        let subjects = [
            question.checks_assertions.then_some(ASSERTIONS),
            question.checks_end_states.then_some(END_STATES),
            (question.goal != Goal::Safety).then_some(self.title.as_str()),
        ];
        subjects.into_iter().flatten()
    }

    /// The property that is violated if it ends like this.
    pub fn subject_of(&self, exit: Exit) -> Option<&str> {
        match exit {
            Exit::Assertion => Some(ASSERTIONS),
            Exit::Deadlock => Some(END_STATES),
            Exit::Property => Some(&self.title),
            _ => None,
        }
    }

    /// A search stops at its first error. This one decides what that left open.
    pub fn sequel(&self, exit: Exit, is_unbounded: bool) -> Option<Self> {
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
            state_limit: (!is_unbounded).then_some(SEQUEL_STATES),
        })
    }
}

impl Flags {
    pub fn input(&self) -> Input {
        Input {
            defines: self.defines.clone(),
            include_folders: self.include_folders.clone(),
            formula: self.formula.clone(),
            counts_claim: self.count_claim,
            // `--no-reduce` promises Spin's counts. A simulation misses nothing more for it.
            trusts_hidden: (self.trust_hidden || self.no_reduce) && !self.simulate,
        }
    }

    pub fn question(&self, goal: Goal) -> Question {
        Question {
            goal,
            checks_assertions: !self.no_assert,
            checks_end_states: goal == Goal::Safety && !self.no_deadlock,
            // This only has the moves shown. The assumption is made for each process by itself.
            fairness: (!self.fair.is_empty()).then_some(Fairness::Weak),
            reduction: if self.no_reduce || self.simulate {
                Reduction::None
            } else {
                Reduction::Full
            },
        }
    }

    /// Whether no flag picks a property.
    pub fn checks_everything(&self) -> bool {
        let picks = [self.safety, self.never, self.accept, self.non_progress];
        !picks.contains(&true) && self.ltl.is_empty() && self.formula.is_none()
    }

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

    pub fn searches(&self, program: &Program) -> Result<Vec<Search>, Problem> {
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
        let search = |goal| {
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
            Search {
                title,
                question: self.question(goal),
                state_limit: None,
            }
        };
        Ok(goals.into_iter().map(search).collect())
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
