//! `lasso-pml`: verifies a Promela model.

mod fairness;
mod flags;
mod language;
mod report;
mod trace;
mod verify;

use std::hash::{BuildHasher, RandomState};
use std::process::ExitCode;

use lasso_cli::{
    Company, Exit, Results, SavedTrace, parse_flags, print_line, print_running, run_main,
    show_report,
};
use lasso_diagnostics::{Problem, Sources, read_text};
use lasso_engine::base::identity::Identity;
use lasso_promela::{Goal, Program, Simulation, System};

use crate::flags::Flags;
use crate::trace::{Printer, heading};
use crate::verify::Verifier;

fn main() -> ExitCode {
    run_main(|company| {
        let flags: Flags = match parse_flags(std::env::args_os()) {
            Ok(flags) => flags,
            Err(exit) => return exit,
        };
        let mut sources = Sources::default();
        let mut results = Results::new("lasso-pml", &flags.model, &flags.results);
        let checked = flags.search.check_scratch();
        if let Err(exit) = checked.and_then(|()| company.join(&flags.search)) {
            return results.publish(exit);
        }
        let exit =
            run(&flags, company, &mut sources, &mut results).unwrap_or_else(|(problem, exit)| {
                show_report(problem.report(&sources));
                exit
            });
        results.publish(exit)
    })
}

fn run(
    flags: &Flags,
    company: &Company,
    sources: &mut Sources,
    results: &mut Results,
) -> Result<Exit, (Problem, Exit)> {
    let name = flags.model.display().to_string();
    let text = read_text(&flags.model).map_err(|error| {
        (
            Problem::new(
                "lasso::promela::file",
                format!("cannot read `{name}`: {error}"),
            ),
            Exit::BadModel,
        )
    })?;
    let file = sources.add(name, text);
    let (program, warnings) = lasso_promela::load(sources, file, &flags.input())
        .map_err(|problem| (problem, Exit::BadModel))?;
    if let Err(exit) = results.check_outputs(&[]) {
        return Ok(exit);
    }
    for warning in warnings {
        show_report(warning.report(sources).into_warning());
    }
    if flags.simulate {
        return Ok(simulate(flags, &program, sources));
    }
    let searches = flags
        .searches(&program)
        .map_err(|problem| (problem, Exit::BadConfig))?;
    let mut identity = Identity::default();
    for (name, text) in sources.texts() {
        identity.add(format!("the text of `{name}`"), text);
    }
    let settings = (
        &searches,
        &flags.fair,
        flags.results.continues,
        flags.checks_everything(),
        (program.counts_claim, program.stores_hidden),
    );
    let venue = match company.venue(&flags.search, identity, settings) {
        Ok(venue) => venue,
        Err(exit) => return Ok(exit),
    };
    let verifier = Verifier::new(flags, &venue, &program, sources, results);
    Ok(
        match flags.results.replay.as_deref().map(SavedTrace::read) {
            None => verifier.verify(searches),
            Some(Ok(saved)) => verifier.replay(&searches, &saved),
            Some(Err(exit)) => exit,
        },
    )
}

fn simulate(flags: &Flags, program: &Program, sources: &Sources) -> Exit {
    let seed = flags
        .seed
        .unwrap_or_else(|| RandomState::new().hash_one(()));
    print_line(format_args!("Simulating with seed {seed}."));
    let system = System::new(program, flags.question(Goal::Safety));
    let printer = Printer {
        system: &system,
        sources,
        is_full: false,
    };
    let mut simulation = match Simulation::new(&system, seed) {
        Ok(simulation) => simulation,
        Err(reason) => return report::fault(reason, sources).0,
    };
    printer.initial_state(&simulation.state);
    for number in (2..).take(flags.depth) {
        match simulation.advance() {
            Ok(Some(events)) => {
                print_running(heading(&format!("State {number}"), &events));
                printer.events(&events);
            }
            Ok(None) => {
                print_line("The run has ended. One run verifies nothing.");
                return Exit::Success;
            }
            Err(reason) => {
                let events = system.events(&simulation.state, None);
                printer.last_words(&simulation.state, &events, number);
                return report::fault(reason, sources).0;
            }
        }
    }
    print_line(format_args!(
        "The run was stopped after {} steps. One run verifies nothing.",
        flags.depth
    ));
    Exit::Success
}
