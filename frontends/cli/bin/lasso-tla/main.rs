//! `lasso-tla`: checks a TLA+ specification.

mod afterwards;
mod flags;
mod language;
mod messages;
mod report;
mod search;
mod tlc_flags;

use std::process::ExitCode;
use std::sync::Arc;

use clap::CommandFactory;
use clap::error::ErrorKind;
use lasso_cli::{
    Exit, Results, forgo_colour, parse_flags, print_line, print_running, run_main, show_report,
};
use lasso_diagnostics::Problem;
use lasso_engine::explore::{Counts, Progress};
use lasso_tla::{Blame, Loaded, Options, Refusal, RunFacts};

use crate::flags::Flags;
use crate::language::Tla;
use crate::messages::{Code, Messages};
use crate::report::Reporter;
use crate::search::Search;

fn main() -> ExitCode {
    run_main(|| {
        let words = tlc_flags::translate(std::env::args_os().collect()).map_err(|message| {
            let _ = Flags::command()
                .error(ErrorKind::UnknownArgument, message)
                .print();
            Exit::Other
        });
        let flags: Flags = match words.and_then(parse_flags) {
            Ok(flags) => flags,
            Err(exit) => return exit,
        };
        let mut results = Results::new("lasso-tla", &flags.specification(), &flags.results);
        let exit = run(&flags, &mut results);
        results.publish(exit)
    })
}

fn run(flags: &Flags, results: &mut Results) -> Exit {
    if flags.tool {
        forgo_colour();
    }
    let messages = Messages::new(flags.tool);
    if flags.parse_only {
        let parsed = lasso_tla::parse_only(&flags.specification());
        return parsed.map_or_else(
            |refusal| refuse(*refusal, &messages),
            |()| {
                print_line("No syntax error has been found.");
                Exit::Success
            },
        );
    }
    messages.begin(flags.simulate, flags.seed(), flags.search.workers.get());
    let progress = Arc::new(flags.search.limits.progress());
    let exit = match lasso_tla::load(options(flags, &progress)) {
        Ok(loaded) => {
            messages.parsed(loaded.file_names(), None);
            check(flags, &loaded, &messages, &progress, results)
                .unwrap_or_else(|refusal| refuse(*refusal, &messages))
        }
        Err(refusal) if refusal.blame == Blame::Model && flags.tool => {
            messages.parsed([].into_iter(), Some(&refusal.report));
            messages.error(Code::ParsingFailed, "Parsing or semantic analysis failed.");
            show_report(refusal.report);
            Exit::BadModel
        }
        Err(refusal) => {
            messages.parsed([].into_iter(), None);
            refuse(*refusal, &messages)
        }
    };
    messages.finish();
    exit
}

fn options(flags: &Flags, progress: &Arc<Progress>) -> Options {
    Options {
        specification: flags.specification(),
        config: flags.config(),
        libraries: flags.library.clone(),
        check_deadlock: !flags.no_deadlock,
        is_caching: !flags.no_cache,
        counts_coverage: flags.coverage,
        constants: flags.constants.clone(),
        invariants: flags.invariant.clone(),
        properties: flags.property.clone(),
        facts: RunFacts {
            seed: flags.seed(),
            simulation: flags.simulation(),
        },
        printer: Box::new(|line| print_running(line)),
        progress: progress.clone(),
    }
}

fn check(
    flags: &Flags,
    loaded: &Loaded,
    messages: &Messages,
    progress: &Progress,
    results: &mut Results,
) -> Result<Exit, Box<Refusal>> {
    let prepare = || loaded.check_assumptions().and_then(|()| loaded.model());
    let Some(model) = &messages.watch(progress, prepare)? else {
        if flags.results.replay.is_some() {
            let message = "the configuration names no behavior to replay the trace against";
            messages.problem(loaded.report(Problem::new("lasso::replay", message)));
            return Ok(Exit::BadConfig);
        }
        loaded.check_postconditions()?;
        messages.say(
            Code::Success,
            "Model checking completed. No error has been found.",
        );
        messages.counts(Counts::default());
        return Ok(Exit::Success);
    };
    let reporter = Reporter {
        messages,
        loaded,
        language: &Tla {
            model,
            explainer: model.explainer(),
        },
        style: flags.trace_style(),
        is_full: flags.results.full_trace,
    };
    Search {
        flags,
        progress,
        reporter,
        results,
    }
    .run()
}

fn refuse(refusal: Refusal, messages: &Messages) -> Exit {
    messages.problem(refusal.report);
    match refusal.blame {
        Blame::Model => Exit::BadModel,
        Blame::Config => Exit::BadConfig,
        Blame::Assumption => Exit::Assumption,
        Blame::Limit => Exit::Limit,
        Blame::System => Exit::System,
    }
}
