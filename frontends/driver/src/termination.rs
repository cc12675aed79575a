//! `--terminates`: decides the system that a front end has extracted, and says what carries over.
//!
//! The system can follow every behaviour of the model, so its termination is the model's. An
//! infinite run of it counts only if the model checker finds one too, or if its rules are exact.

use clap::{Args, value_parser};
use lasso_engine::verdict::{Undecided, Verdict as Searched};
use lasso_its::{Explanation, Extraction, rejected};
use lasso_its_prover::{Verdict, Witness, decide};
use lasso_report::console::{print_line, show_problem, show_undecided};
use lasso_report::explain::Advice;
use lasso_report::{Exit, Finding, Subject};

use crate::certifier::CertificateFlags;
use crate::run::Run;
use crate::strategy::OF_THE_USUAL_SEARCH;

/// The row in the table of verdicts.
pub const TERMINATION: &str = "termination";

/// These are about a search of the states.
const NOT_WITH_TERMINATES: [&str; 2] = ["hunt", "search_order"];

const STOPS_EARLY: &str = "A behavior may still stop early, as in a deadlock or at an error.";
const CHECKED: &str = "The checked certificate covers the extracted system, not the extraction.";

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Termination")]
pub struct TerminationFlags {
    /// Prove that no behavior takes infinitely many steps, whatever the integer constants are
    #[arg(long, conflicts_with_all = NOT_WITH_TERMINATES)]
    #[arg(conflicts_with_all = OF_THE_USUAL_SEARCH)]
    pub terminates: bool,
    /// Let each method of that proof do this many times its usual work
    #[arg(long, value_name = "N", default_value_t = 1, requires = "terminates")]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    effort: u32,
}

/// Each name, with a value in decimal.
pub type Constants = [(String, String)];

/// What the model checker says of the constants of an infinite run.
pub enum Confirmation {
    /// It has found one too, and has shown it.
    Confirmed,
    /// With the reason, as the rest of a sentence about the model checker.
    Unconfirmed(&'static str),
    /// The model has an error with those constants, which the run may have passed over.
    Failed,
}

impl Confirmation {
    /// The most states that it looks at.
    pub const MAX_STATES: u64 = 200_000;

    /// Of a search for an infinite run, which is the subject's only property.
    pub fn of<R>(
        verdict: Searched<R>,
        subject: Subject<'_>,
        run: &mut Run<'_>,
    ) -> Result<Self, Exit> {
        Ok(Self::Unconfirmed(match verdict {
            Searched::Violated { property, trace } => {
                let headline = "The model checker confirms a behavior that never ends.";
                print_line(format_args!("Error: {headline}"));
                run.results.add_lasso(subject, property, headline, &trace);
                return Ok(Self::Confirmed);
            }
            Searched::Holds => "finds no fair, endless behavior with those constants",
            Searched::Fault { .. } => return Ok(Self::Failed),
            Searched::Undecided(Undecided::Limit(_)) => {
                "finds no cycle among the states that it tries"
            }
            Searched::Undecided(undecided) => return Err(show_undecided(&undecided)),
        }))
    }
}

impl TerminationFlags {
    pub fn decide(
        &self,
        extraction: &Extraction,
        certificates: &CertificateFlags,
        run: &mut Run<'_>,
        confirm: impl FnOnce(&Constants, &mut Run<'_>) -> Result<Confirmation, Exit>,
    ) -> Result<Exit, Exit> {
        let (program, progress) = (&extraction.program, run.start_limits());
        run.results.expect(TERMINATION);
        let summary = format!(
            "Extracted an integer transition system of {} rules.",
            program.system.rules.len()
        );
        say(run, "extraction", summary, extraction.notes.clone());
        let must_stop = || progress.budget().cause_to_stop().is_some();
        let (exit, certificate) = match decide(&program.system, self.effort, &must_stop) {
            Verdict::Terminates(certificate) => {
                let mut lines = Explanation::of_termination(program, &certificate).lines;
                lines.extend([STOPS_EARLY, CHECKED].map(str::to_owned));
                say(
                    run,
                    "terminates",
                    "No behavior takes infinitely many steps.".to_owned(),
                    lines,
                );
                (Exit::Success, certificate)
            }
            Verdict::Diverges(certificate, witness) => {
                match refute(extraction, &witness, run, confirm)? {
                    Exit::Property => (Exit::Property, certificate),
                    undecided => return Ok(undecided),
                }
            }
            Verdict::Unknown => return Ok(give_up(run, "no method has found a proof")),
            Verdict::Stopped => return Ok(give_up(run, "the search did not finish")),
            Verdict::Rejected(reason) => {
                show_problem(rejected(reason));
                return Err(Exit::Other);
            }
        };
        let certified = certificates.deliver(certificate.bytes(), progress.budget());
        let certified = certified.map_err(|failure| exit.or(failure))?;
        let finding = if exit == Exit::Success {
            Finding::Holds
        } else {
            Finding::Violated
        };
        run.results.decide(TERMINATION, finding);
        run.results.print_verdicts();
        run.results.add_certified(&certified.unwrap_or_default());
        run.results.certified().iter().for_each(print_line);
        Ok(run.results.deny_warnings(exit))
    }
}

fn say(run: &mut Run<'_>, kind: &'static str, summary: String, lines: Vec<String>) {
    run.results.advise(Advice {
        property: TERMINATION.to_owned(),
        kind,
        summary,
        lines,
    });
}

fn give_up(run: &mut Run<'_>, reason: &str) -> Exit {
    run.results.leave_undecided(reason);
    run.results.print_verdicts();
    Exit::Limit
}

fn refute(
    extraction: &Extraction,
    witness: &Witness,
    run: &mut Run<'_>,
    confirm: impl FnOnce(&Constants, &mut Run<'_>) -> Result<Confirmation, Exit>,
) -> Result<Exit, Exit> {
    let program = &extraction.program;
    let constants = Vec::from_iter(extraction.constants.iter().filter_map(|&variable| {
        let value = witness.start[variable as usize].as_ref()?;
        Some((
            program
                .notation(program.system.starts[0])
                .variable(variable),
            value.to_string(),
        ))
    }));
    let shown = Vec::from_iter(
        constants
            .iter()
            .map(|(name, value)| format!("{name} = {value}")),
    );
    let summary = match shown.is_empty() {
        true => "The extracted system has an infinite run.".to_owned(),
        false => format!(
            "The extracted system has an infinite run, for {}.",
            shown.join(", ")
        ),
    };
    say(
        run,
        "diverges",
        summary,
        Explanation::of_divergence(program, witness).lines,
    );
    let why = match confirm(&constants, run)? {
        Confirmation::Confirmed => return Ok(Exit::Property),
        Confirmation::Failed => {
            return Ok(give_up(
                run,
                "the model checker meets an error with those constants",
            ));
        }
        Confirmation::Unconfirmed(why) => why,
    };
    if !witness
        .rules()
        .iter()
        .all(|rule| extraction.is_exact[*rule])
    {
        return Ok(give_up(
            run,
            &format!(
                "that run may be unfair or due to the abstraction, and the model checker {why}"
            ),
        ));
    }
    let lines = vec![format!("The model checker {why}."), CHECKED.to_owned()];
    let summary = "Nothing in that run is abstracted, so it is a behavior that never ends.";
    say(run, "exact", summary.to_owned(), lines);
    Ok(Exit::Property)
}
