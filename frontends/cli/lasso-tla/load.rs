//! From the files to a model: parsing, the assumptions, and a configuration with no behaviour.

use std::sync::Arc;
use std::time::Duration;

use lasso_diagnostics::Problem;
use lasso_driver::{Run, SUCCESS, Setup};
use lasso_engine::base::budget::Stop;
use lasso_engine::base::progress::{Counts, Phase, Progress};
use lasso_report::Exit;
use lasso_report::console::{print_line, print_running, show_report};
use lasso_tla::{Blame, Loaded, Options, Refusal, RunFacts};

use crate::checker::Specification;
use crate::flags::Flags;
use crate::language::Tla;
use crate::messages::{Code, Messages};
use crate::user_file::UserFile;

pub fn load_and_check(flags: &Flags, run: &mut Run<'_>) -> Result<Exit, Exit> {
    let messages = Arc::new(Messages::new(flags.tool));
    if flags.tool {
        run.use_protocol(messages.clone());
    }
    if flags.parse_only {
        let parsed = lasso_tla::parse_only(&flags.specification());
        parsed.map_err(|refusal| messages.refuse(*refusal))?;
        print_line("No syntax error has been found.");
        return Ok(Exit::Success);
    }
    messages.begin(flags.simulate, flags.seed(), flags.search.workers().get());
    let exit = load(flags, &messages, run);
    messages.finish();
    exit
}

fn load(flags: &Flags, messages: &Messages, run: &mut Run<'_>) -> Result<Exit, Exit> {
    let progress = run.start_limits();
    if let Some(time) = flags.stop_after {
        stop_after(time, progress.clone());
    }
    // The other processes of a cluster keep to their standard output.
    let user_file = flags.user_file.clone().filter(|_| run.is_leader());
    let user_file = user_file.map(|path| Arc::new(UserFile::new(path)));
    let options = options(flags, run.is_leader(), &progress, user_file.clone());
    let loaded = lasso_tla::load(options).map_err(|it| refuse_to_load(*it, messages))?;
    messages.parsed(loaded.file_names(), None);
    let (Ok(exit) | Err(exit)) = check(flags, &loaded, messages, user_file.as_deref(), run);
    Ok(user_file.map_or(exit, |file| file.close(exit)))
}

fn stop_after(time: Duration, progress: Arc<Progress>) {
    std::thread::spawn(move || {
        std::thread::sleep(time);
        progress.stop(Stop::Requested);
    });
}

fn options(
    flags: &Flags,
    is_leader: bool,
    progress: &Arc<Progress>,
    user_file: Option<Arc<UserFile>>,
) -> Options {
    let watched = progress.clone();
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

fn refuse_to_load(refusal: Refusal, messages: &Messages) -> Exit {
    if refusal.blame != Blame::Model || !messages.is_tool {
        messages.parsed([].into_iter(), None);
        return messages.refuse(refusal);
    }
    messages.parsed([].into_iter(), Some(&refusal.report));
    messages.error(Code::ParsingFailed, "Parsing or semantic analysis failed.");
    show_report(refusal.report);
    Exit::BadModel
}

fn check(
    flags: &Flags,
    loaded: &Loaded,
    messages: &Messages,
    user_file: Option<&UserFile>,
    run: &mut Run<'_>,
) -> Result<Exit, Exit> {
    if !flags.results.no_warnings {
        loaded.warnings().for_each(show_report);
    }
    let is_follower = !run.is_leader();
    let model = run.watch(|| {
        loaded.check_assumptions(is_follower)?;
        loaded.model()
    });
    let open_user_file = || user_file.map_or(Ok(()), UserFile::open);
    let model = model.map_err(|refusal| {
        // What was printed may explain why an assumption is false.
        let _ = open_user_file();
        messages.refuse(*refusal)
    })?;
    run.results.check_outputs(&flags.outputs())?;
    open_user_file()?;
    let Some(model) = &model else {
        return finish_without_behavior(flags, loaded, messages, run);
    };
    let setup = Setup {
        identity: model.identity(),
        settings: flags.results.continues.to_string(),
        is_sequential: model.is_sequential(),
        simulation: flags.simulation(),
    };
    let tla = &Tla {
        loaded,
        model,
        explainer: model.explainer(),
        messages,
        style: flags.trace_style(),
    };
    run.check(setup, Specification { flags, tla })
}

/// The assumptions were all that there was to check, but for the postconditions.
fn finish_without_behavior(
    flags: &Flags,
    loaded: &Loaded,
    messages: &Messages,
    run: &Run<'_>,
) -> Result<Exit, Exit> {
    if !run.is_leader() {
        return Ok(Exit::Success);
    }
    if flags.results.replay.is_some() {
        let message = "the configuration names no behavior to replay the trace against";
        messages.problem(loaded.report(Problem::new("lasso::replay", message)));
        return Err(Exit::BadConfig);
    }
    let checked = loaded.check_postconditions(Counts::default());
    checked.map_err(|refusal| messages.refuse(*refusal))?;
    if !flags.results.no_warnings {
        loaded.take_warnings().into_iter().for_each(show_report);
    }
    let exit = run.results.deny_warnings(Exit::Success);
    if exit == Exit::Success {
        messages.say(Code::Success, SUCCESS);
    }
    messages.counts(Counts::default());
    Ok(exit)
}
