//! `lasso-pml`: verifies a Promela model.

mod flags;
mod report;
mod summary;
mod trace;

use std::hash::{BuildHasher, RandomState};
use std::process::ExitCode;

use lasso_cli::{Exit, explain_plan, parse_flags, print_line, run_main, show_report, warn, watch};
use lasso_diagnostics::{Problem, Sources, read_text};
use lasso_engine::check::Verdict;
use lasso_engine::explore::Progress;
use lasso_promela::{Goal, Program, Simulation, System};

use crate::flags::{Flags, Search};
use crate::summary::Summary;
use crate::trace::Printer;

fn main() -> ExitCode {
    run_main(|| {
        let mut sources = Sources::default();
        match parse_flags::<Flags>(std::env::args_os()).map(|flags| run(&flags, &mut sources)) {
            Ok(Ok(exit)) | Err(exit) => exit,
            Ok(Err((problem, exit))) => {
                show_report(problem.report(&sources));
                exit
            }
        }
    })
}

fn run(flags: &Flags, sources: &mut Sources) -> Result<Exit, (Problem, Exit)> {
    let name = flags.model.display().to_string();
    let text = read_text(&flags.model).map_err(|error| {
        (
            Problem::new(
                "lasso::promela::file",
                format!("cannot read `{name}`: {error}"),
            ),
            Exit::Other,
        )
    })?;
    let file = sources.add(name, text);
    let (program, warnings) = lasso_promela::load(sources, file, &flags.input())
        .map_err(|problem| (problem, Exit::BadModel))?;
    for warning in warnings {
        show_report(warning.report(sources).into_warning());
    }
    if flags.simulate {
        return Ok(simulate(flags, &program, sources));
    }
    let searches = flags
        .searches(&program)
        .map_err(|problem| (problem, Exit::BadConfig))?;
    Ok(verify(flags, &program, searches, sources))
}

fn verify(flags: &Flags, program: &Program, searches: Vec<Search>, sources: &Sources) -> Exit {
    let mut summary = Summary::new(&searches);
    for mut search in searches {
        search.question.checks_assertions &= !summary.is_done_with_assertions();
        let exit = run_search(flags, program, &search, sources, &mut summary);
        if !summary.note(&search, exit) {
            break;
        }
        if let Some(sequel) = search.sequel(exit).filter(|_| flags.checks_everything()) {
            let exit = run_search(flags, program, &sequel, sources, &mut summary);
            summary.note(&sequel, exit);
        }
    }
    summary.print()
}

fn run_search(
    flags: &Flags,
    program: &Program,
    search: &Search,
    sources: &Sources,
    summary: &mut Summary,
) -> Exit {
    print_line(format_args!("Checking {}.", search.title));
    let mut system = System::new(program, search.question);
    system.state_limit = search.state_limit;
    let mut task = system.task(flags.search.workers);
    task.route = flags.search.plan.route;
    if flags.search.plan.explain_plan && search.question.goal != Goal::Safety {
        explain_plan(&task, &|atom| system.atom_name(atom, sources));
    }
    let progress = Progress::default();
    let outcome = watch(&progress, || system.check(&task, &progress));
    if system.has_false_exclusion {
        warn("two processes use a channel that an `xr` or `xs` gives to one: these are ignored");
    }
    let printer = Printer {
        system: &system,
        sources,
    };
    // A claim cuts runs off, so what it leaves unreached says little about the model.
    if matches!(outcome.verdict, Verdict::Holds) && !matches!(search.question.goal, Goal::Never(_))
    {
        summary.note_unreached(&printer);
    }
    report::outcome(outcome, search, &printer)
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
    };
    let mut simulation = match Simulation::new(&system, seed) {
        Ok(simulation) => simulation,
        Err(reason) => return report::fault(reason, sources),
    };
    printer.initial_state(&simulation.state);
    for number in (2..).take(flags.depth) {
        match simulation.advance() {
            Ok(Some(events)) => printer.step(&format!("State {number}"), &events),
            Ok(None) => {
                print_line("The run has ended. One run verifies nothing.");
                return Exit::Success;
            }
            Err(reason) => {
                printer.last_words(&simulation.state, number);
                return report::fault(reason, sources);
            }
        }
    }
    print_line(format_args!(
        "The run was stopped after {} steps. One run verifies nothing.",
        flags.depth
    ));
    Exit::Success
}
