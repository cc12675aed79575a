//! From the files to a model, or to two if an algorithm and its stored translation differ.

use std::sync::Arc;
use std::time::Duration;

use lasso_diagnostics::Problem;
use lasso_driver::{Run, Turn};
use lasso_engine::base::budget::Stop;
use lasso_engine::base::progress::{Phase, Progress};
use lasso_pluscal::{Choice, Settings};
use lasso_report::Exit;
use lasso_report::console::{print_line, print_running, show_report};
use lasso_tla::{Blame, Loaded, Options, Refusal, RunFacts};

use crate::checking::Checking;
use crate::flags::Flags;
use crate::messages::{Code, Messages};
use crate::observe_flags::ObserveFlags;
use crate::translate::translate;
use crate::user_file::UserFile;
use crate::validate::Validating;

pub fn load_and_check(flags: &Flags, run: &mut Run<'_>) -> Result<Exit, Exit> {
    let messages = Arc::new(Messages::new(flags.tool));
    if flags.tool {
        run.use_protocol(messages.clone());
    }
    if flags.pluscal.translate {
        return translate(flags, run.results);
    }
    if flags.parse_only {
        let parsed = lasso_tla::parse_only(&flags.specification(), flags.pluscal.settings()?);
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
    let (is_leader, mut pluscal) = (run.is_leader(), flags.pluscal.settings()?);
    let load = |pluscal| {
        let options = options(flags, pluscal, is_leader, &progress, user_file.clone());
        lasso_tla::load(options)
    };
    let loaded = load(pluscal.clone()).map_err(|it| refuse_to_load(*it, flags, messages))?;
    messages.parsed(loaded.file_names(), None);
    let is_setting = |name: &str| name.ends_with(".cfg") || name == "--const";
    for (name, text) in loaded
        .sources()
        .texts()
        .filter(|(name, _)| is_setting(name))
    {
        run.results.add_settings(name, text);
    }
    if let Some(path) = &flags.logs.validate {
        let validating = Validating {
            flags,
            messages,
            loaded: &loaded,
            reload: &|| load(pluscal.clone()),
        };
        return validating.validate(run, path);
    }
    let own = options(
        flags,
        pluscal.clone(),
        is_leader,
        &progress,
        user_file.clone(),
    );
    if flags.termination.terminates {
        return crate::termination::decide(flags, messages, &loaded, own, run);
    }
    let matching = load_matching(flags, own, messages)?;
    let mut checking = Checking {
        flags,
        messages,
        user_file: user_file.as_deref(),
        run,
        matching: matching.as_ref(),
        awaits_second_model: false,
    };
    let turn = match loaded.algorithms.have_other_translation {
        true => Turn::First,
        false => Turn::Only,
    };
    let (Ok(mut exit) | Err(mut exit)) = checking.check(&loaded, turn);
    if checking.awaits_second_model {
        pluscal.choice = Choice::Stored;
        let stored = load(pluscal).map_err(|refusal| messages.refuse(*refusal));
        let checked = stored.and_then(|it| checking.check(&it, Turn::Second));
        exit = checked.unwrap_or_else(|failure| failure);
    }
    Ok(user_file.map_or(exit, |file| file.close(exit)))
}

/// `own` are the options of the first specification.
fn load_matching(flags: &Flags, own: Options, messages: &Messages) -> Result<Option<Loaded>, Exit> {
    let ObserveFlags {
        matched_by,
        matched_config,
        ..
    } = &flags.observer;
    if matched_by.is_none() && matched_config.is_none() {
        return Ok(None);
    }
    let named = matched_by.as_ref().map(|it| it.with_extension("tla"));
    let options = Options {
        config: matched_config.as_ref().map(|it| it.with_extension("cfg")),
        constants: own
            .constants
            .iter()
            .filter(|_| named.is_none())
            .cloned()
            .collect(),
        specification: named.unwrap_or(own.specification),
        invariants: Vec::new(),
        properties: Vec::new(),
        postconditions: Vec::new(),
        resumed: Vec::new(),
        ..own
    };
    let loaded = lasso_tla::load(options).map_err(|it| messages.refuse(*it))?;
    loaded
        .warnings()
        .filter(|_| !flags.results.no_warnings)
        .for_each(show_report);
    if loaded.algorithms.have_other_translation {
        let message = "the matching specification has two meanings";
        let help = "run `--translate` on it, or choose one with `--pluscal`";
        messages.problem(loaded.report(Problem::new("lasso::pluscal", message).help(help)));
        return Err(Exit::BadModel);
    }
    loaded
        .check_assumptions(true)
        .map_err(|it| messages.refuse(*it))?;
    Ok(Some(loaded))
}

fn stop_after(time: Duration, progress: Arc<Progress>) {
    std::thread::spawn(move || {
        std::thread::sleep(time);
        progress.stop(Stop::Requested);
    });
}

fn options(
    flags: &Flags,
    pluscal: Settings,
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
        pluscal,
        resumed: flags.search.checkpoints.resumed(),
        check_deadlock: !flags.no_deadlock,
        is_caching: !flags.no_cache,
        tier: flags.speed.tier(),
        is_profiled: flags.speed.profile,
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

fn refuse_to_load(mut refusal: Refusal, flags: &Flags, messages: &Messages) -> Exit {
    if !flags.results.no_warnings {
        refusal.warnings.drain(..).for_each(show_report);
    }
    if refusal.blame != Blame::Model || !messages.is_tool {
        messages.parsed([].into_iter(), None);
        return messages.refuse(refusal);
    }
    messages.parsed([].into_iter(), Some(&refusal.report));
    messages.error(Code::ParsingFailed, "Parsing or semantic analysis failed.");
    show_report(refusal.report);
    Exit::BadModel
}
