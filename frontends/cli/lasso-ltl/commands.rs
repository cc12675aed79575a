//! Answers each subcommand.

use std::io::{self, Write};
use std::path::Path;

use lasso_diagnostics::{FileId, Problem, Sources, Span, read_text};
use lasso_driver::check_certificate;
use lasso_engine::automata::{satisfying_word, translate, translate_to_buchi};
use lasso_engine::base::limits::TooLarge;
use lasso_engine::ltl::Formula;
use lasso_ltl::{Names, formats, parse_formula, parse_queries, parse_system};
use lasso_report::Exit;
use lasso_report::console::{print_text, show_report, write_file};

use crate::certificate::{Holding, certify};
use crate::flags::{Check, Command, Format};

pub fn run(command: Command) -> Exit {
    let mut inputs = Inputs::default();
    inputs
        .run(command)
        .unwrap_or_else(|Failure(exit, problem)| {
            show_report(problem.report(&inputs.sources));
            exit
        })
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
                let (answers, holding) = self.check(&check)?;
                return Ok(match certify(&check, holding) {
                    Ok(verdict) => {
                        deliver(check.file.as_deref(), &answers).or(deliver(None, &verdict))
                    }
                    Err(exit) => exit,
                });
            }
            Command::Certify { certificate } => match check_certificate(&certificate) {
                Ok(verdict) => verdict + "\n",
                Err(exit) => return Ok(exit),
            },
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

    fn check(&mut self, check: &Check) -> Result<(String, Holding), Failure> {
        let (system, formulas) = (self.read(&check.system)?, self.read(&check.formulas)?);
        let mut system = parse_system(&self.sources, system)?;
        let (mut output, mut claims) = (String::new(), Vec::new());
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
            if answer.holds() {
                claims.push((self.sources.snippet(query.span).trim().to_owned(), query));
            }
        }
        let graph = system.graph;
        Ok((output, Holding { graph, claims }))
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
