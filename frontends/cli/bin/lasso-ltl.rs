//! `lasso-ltl`: satisfiability, translation and model checking of LTL formulas.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand, ValueEnum};
use lasso_cli::{Exit, PlanFlags, parse_flags, print_text, run_main, show_report, write_file};
use lasso_diagnostics::{FileId, Problem, Sources, Span, read_text};
use lasso_engine::automata::{satisfying_word, translate, translate_to_buchi};
use lasso_engine::base::limits::TooLarge;
use lasso_engine::ltl::Formula;
use lasso_ltl::{Names, formats, parse_formula, parse_queries, parse_system};

/// Decides, translates and model-checks LTL formulas.
///
/// Formulas may be spelt as in Spot, in Spin or in textbooks: `G(a -> F b)`, `[](a -> <>b)` or
/// `□(a → ◇b)`. The exit code is 0 whenever there is an answer, whether yes or no.
#[derive(Parser)]
#[command(name = "lasso-ltl", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Say whether some word satisfies a formula, and show one
    Sat { formula: String },
    /// Say whether every word satisfies a formula, or show one that does not
    Valid { formula: String },
    /// Say whether two formulas are equivalent, or show a word on which they differ
    Equiv { first: String, second: String },
    /// Print an automaton that accepts the words of a formula
    Translate {
        formula: String,
        #[arg(long, value_enum, default_value_t = Format::Hoa)]
        format: Format,
    },
    /// Print 1 for each formula that holds of a transition system, and 0 for each that does not
    Check(Check),
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A generalised Büchi automaton in the Hanoi Omega-Automata format
    Hoa,
    /// The same automaton for Graphviz
    Dot,
    /// A Promela never claim
    Never,
}

#[derive(Args)]
struct Check {
    /// The transition system
    system: PathBuf,
    /// The formulas to check
    formulas: PathBuf,
    /// Before each answer, show the parsed formula, automata, product and counterexample
    #[arg(short, long)]
    details: bool,
    /// Write to this file instead of standard output
    #[arg(short, long)]
    file: Option<PathBuf>,
    #[command(flatten)]
    plan: PlanFlags,
}

/// Why there is no answer.
struct Failure(Exit, Problem);

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self(Exit::BadModel, problem)
    }
}

impl From<TooLarge> for Failure {
    fn from(error: TooLarge) -> Self {
        Self(Exit::Limit, too_large(&error))
    }
}

fn too_large(error: &TooLarge) -> Problem {
    Problem::new("lasso::limit", error.to_string())
}

#[derive(Default)]
struct Inputs {
    sources: Sources,
    names: Names,
}

impl Inputs {
    fn run(&mut self, command: Command) -> Result<Exit, Failure> {
        let answer = match command {
            Command::Sat { formula } => {
                let formula = self.formula(&formula)?;
                self.witness(&formula, "satisfiable", "unsatisfiable")?
            }
            Command::Valid { formula } => {
                let negation = Formula::negation(self.formula(&formula)?);
                self.witness(&negation, "not valid", "valid")?
            }
            Command::Equiv { first, second } => self.compare(&first, &second)?,
            Command::Translate { formula, format } => {
                let formula = self.formula(&formula)?;
                match format {
                    Format::Hoa => formats::hoa(&translate(&formula)?, &self.names),
                    Format::Dot => formats::dot(&translate(&formula)?, &self.names),
                    Format::Never => {
                        formats::never_claim(&translate_to_buchi(&formula)?, &self.names)
                    }
                }
            }
            Command::Check(check) => {
                let answers = self.check(&check)?;
                return Ok(deliver(check.file.as_deref(), &answers));
            }
        };
        Ok(deliver(None, &answer))
    }

    fn formula(&mut self, text: &str) -> Result<Formula, Problem> {
        let text = text.trim_start_matches('\u{feff}');
        let span = Span::new(self.sources.add("formula", text), 0, text.len());
        parse_formula(&self.sources, span, &mut self.names)
    }

    fn witness(&self, formula: &Formula, if_some: &str, if_none: &str) -> Result<String, TooLarge> {
        Ok(match satisfying_word(formula)? {
            Some(word) => format!("{if_some}\n{}\n", formats::word(&word, &self.names)),
            None => format!("{if_none}\n"),
        })
    }

    fn compare(&mut self, first: &str, second: &str) -> Result<String, Failure> {
        let (first, second) = (self.formula(first)?, self.formula(second)?);
        for (which, holds, fails) in [("first", &first, &second), ("second", &second, &first)] {
            let difference = Formula::and([holds.clone(), Formula::negation(fails.clone())]);
            if let Some(word) = satisfying_word(&difference)? {
                let word = formats::word(&word, &self.names);
                return Ok(format!(
                    "not equivalent\n{word}\nsatisfies only the {which}\n"
                ));
            }
        }
        Ok("equivalent\n".to_owned())
    }

    fn read(&mut self, path: &Path) -> Result<FileId, Problem> {
        let name = path.display().to_string();
        let text = read_text(path)
            .map_err(|error| Problem::new("lasso::io", format!("cannot read {name}: {error}")))?;
        Ok(self.sources.add(name, text))
    }

    fn check(&mut self, check: &Check) -> Result<String, Failure> {
        let (system, formulas) = (self.read(&check.system)?, self.read(&check.formulas)?);
        let mut system = parse_system(&self.sources, system)?;
        let mut output = String::new();
        for query in parse_queries(&self.sources, formulas, &mut system)? {
            let limit = |error| {
                Failure(
                    Exit::Limit,
                    too_large(&error).at(query.span, "this formula"),
                )
            };
            let answer = system.answer(&query, check.plan.route).map_err(limit)?;
            if check.plan.explain_plan {
                // Losing the explanation is no reason to withhold the answers.
                let _ = io::stderr().write_all(answer.plan().as_bytes());
            }
            if check.details {
                output += &answer.details().map_err(limit)?;
            }
            output += if answer.holds() { "1\n" } else { "0\n" };
        }
        Ok(output)
    }
}

fn deliver(file: Option<&Path>, answer: &str) -> Exit {
    let write = |output: &mut dyn Write| output.write_all(answer.as_bytes());
    match file {
        Some(path) => write_file(path, write).err().unwrap_or(Exit::Success),
        None => {
            print_text(write);
            Exit::Success
        }
    }
}

fn main() -> ExitCode {
    run_main(|_| {
        let mut inputs = Inputs::default();
        match parse_flags::<Cli>(std::env::args_os()).map(|cli| inputs.run(cli.command)) {
            Ok(Ok(exit)) | Err(exit) => exit,
            Ok(Err(Failure(exit, problem))) => {
                show_report(problem.report(&inputs.sources));
                exit
            }
        }
    })
}
