//! `lasso-tla`: checks a TLA+ specification.

mod afterwards;
mod behaviors;
mod flags;
mod language;
mod messages;
mod report;
mod search;
mod tlc_flags;
mod user_file;

use std::process::ExitCode;
use std::sync::Arc;

use clap::CommandFactory;
use clap::error::ErrorKind;
use lasso_cli::{
    Company, Exit, Results, forgo_colour, parse_flags, print_line, print_running, run_main,
    show_report,
};
use lasso_diagnostics::Problem;
use lasso_engine::base::budget::Stop;
use lasso_engine::base::progress::{Counts, Phase, Progress};
use lasso_tla::{Blame, Loaded, Options, Refusal, RunFacts};

use crate::flags::Flags;
use crate::language::Tla;
use crate::messages::{Code, Messages};
use crate::report::Reporter;
use crate::search::Search;
use crate::user_file::UserFile;

fn main() -> ExitCode {
    run_main(|company| {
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
        let checked = flags.search.check_scratch();
        let joined = checked.and_then(|()| company.join(&flags.search));
        let exit = joined.map_or_else(|exit| exit, |()| run(&flags, company, &mut results));
        results.publish(exit)
    })
}

fn run(flags: &Flags, company: &Company, results: &mut Results) -> Exit {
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
    messages.begin(flags.simulate, flags.seed(), flags.search.workers().get());
    let progress = Arc::new(flags.search.progress());
    if let Some(time) = flags.stop_after {
        let progress = progress.clone();
        std::thread::spawn(move || {
            std::thread::sleep(time);
            progress.stop(Stop::Requested);
        });
    }
    // The other processes of a cluster keep to their standard output.
    let user_file = flags.user_file.clone().filter(|_| company.is_leader());
    let user_file = user_file.map(|path| Arc::new(UserFile::new(path)));
    let exit = match lasso_tla::load(options(flags, company, &progress, user_file.clone())) {
        Ok(loaded) => {
            messages.parsed(loaded.file_names(), None);
            let run = Run {
                flags,
                company,
                loaded: &loaded,
                messages: &messages,
                progress: &progress,
                user_file: user_file.as_deref(),
            };
            let exit = check(&run, results).unwrap_or_else(|it| refuse(*it, &messages));
            user_file.map_or(exit, |file| file.close(exit))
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

fn options(
    flags: &Flags,
    company: &Company,
    progress: &Arc<Progress>,
    user_file: Option<Arc<UserFile>>,
) -> Options {
    let (is_leader, watched) = (company.is_leader(), progress.clone());
    // Only while exploring does a process evaluate what the leader does not.
    let printer = move |line: &str| {
        if let Some(file) = &user_file {
            file.print(line);
        } else if is_leader || watched.status().phase == Phase::Exploring {
            print_running(line);
        }
    };
    Options {
        specification: flags.specification(),
        config: flags.config(),
        libraries: flags.library.clone(),
        java_overrides: flags.java_overrides(),
        resumed: flags.search.checkpoints.resumed(),
        check_deadlock: !flags.no_deadlock,
        is_caching: !flags.no_cache,
        counts_coverage: flags.coverage,
        constants: flags.constants.clone(),
        invariants: flags.invariant.clone(),
        properties: flags.property.clone(),
        postconditions: flags.postcondition.clone(),
        system_properties: flags.system_properties(),
        facts: RunFacts {
            seed: flags.seed(),
            simulation: flags.simulation(),
            generates: flags.generate,
        },
        printer: Box::new(printer),
        progress: progress.clone(),
    }
}

struct Run<'a> {
    flags: &'a Flags,
    company: &'a Company,
    loaded: &'a Loaded,
    messages: &'a Messages,
    progress: &'a Progress,
    user_file: Option<&'a UserFile>,
}

fn check(run: &Run<'_>, results: &mut Results) -> Result<Exit, Box<Refusal>> {
    let &Run {
        flags,
        company,
        loaded,
        messages,
        progress,
        user_file,
    } = run;
    if !flags.results.no_warnings {
        loaded.warnings().for_each(show_report);
    }
    let prepare = || {
        loaded
            .check_assumptions(!company.is_leader())
            .and_then(|()| loaded.model())
    };
    let model = messages.watch(progress, prepare);
    // What was printed may explain why an assumption is false.
    let open_user_file = || user_file.map_or(Ok(()), UserFile::open);
    let model = model.inspect_err(|_| _ = open_user_file())?;
    let checked = results.check_outputs(&flags.outputs());
    if let Err(exit) = checked.and_then(|()| open_user_file()) {
        return Ok(exit);
    }
    let Some(model) = &model else {
        if !company.is_leader() {
            return Ok(Exit::Success);
        }
        if flags.results.replay.is_some() {
            let message = "the configuration names no behavior to replay the trace against";
            messages.problem(loaded.report(Problem::new("lasso::replay", message)));
            return Ok(Exit::BadConfig);
        }
        loaded.check_postconditions(Counts::default())?;
        if !flags.results.no_warnings {
            loaded.take_warnings().into_iter().for_each(show_report);
        }
        let exit = results.deny_warnings(Exit::Success);
        if exit == Exit::Success {
            messages.success();
        }
        messages.counts(Counts::default());
        return Ok(exit);
    };
    let mut venue = match company.venue(&flags.search, model.identity(), flags.results.continues) {
        Ok(venue) => venue,
        Err(exit) => return Ok(exit),
    };
    if model.is_sequential() && venue.cluster.take().is_some() {
        if !company.is_leader() {
            return Ok(Exit::Success);
        }
        let note =
            "The order of evaluation matters to this specification, so one process searches.";
        messages.say(Code::General, note);
    }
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
        venue,
        is_leader: company.is_leader(),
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
