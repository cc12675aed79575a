//! `--validate`: checks one log, or those of a folder side by side.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use lasso_diagnostics::{Problem, note_input};
use lasso_driver::Run;
use lasso_engine::verdict::STACK_BYTES;
use lasso_report::console::{print_line, show_problem, show_report};
use lasso_report::{Exit, Finding};
use lasso_tla::{Blame, Loaded, Log, LogCheck, LogSettings, Malformed, Model, Refusal};

use crate::flags::Flags;
use crate::log_report::{LogReport, counted, show_malformed};
use crate::messages::Messages;

const EXTENSIONS: [&str; 3] = ["ndjson", "jsonl", "json"];
/// How many states before a failure go into the JSON and the page, unless all are asked for.
const KEPT_STATES: usize = 500;

type Refused<T> = Result<T, Box<Refusal>>;

enum Unchecked {
    Malformed(Malformed),
    Refused(Box<Refusal>),
}

pub struct Validating<'a> {
    pub flags: &'a Flags,
    pub messages: &'a Messages,
    pub loaded: &'a Loaded,
    /// Loads the specification once more. One that reads a log has it among its constants.
    pub reload: &'a (dyn Fn() -> Refused<Loaded> + Sync),
}

/// The logs at any depth. Links to folders are not followed, since they may form a cycle.
fn add_logs_in(folder: &Path, logs: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let (entry_type, path) = entry.and_then(|it| Ok((it.file_type()?, it.path())))?;
        let is_hidden = path
            .file_name()
            .is_some_and(|it| it.as_encoded_bytes().starts_with(b"."));
        let extension = path.extension().unwrap_or_default();
        let is_log = EXTENSIONS
            .iter()
            .any(|it| extension.eq_ignore_ascii_case(it));
        if entry_type.is_dir() && !is_hidden {
            add_logs_in(&path, logs)?;
        } else if is_log && !is_hidden {
            logs.push(path);
        }
    }
    Ok(())
}

fn logs_at(path: &Path) -> Result<Vec<PathBuf>, Exit> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut logs = Vec::new();
    let complaint = match add_logs_in(path, &mut logs) {
        Err(error) => format!("cannot read `{}`: {error}", path.display()),
        Ok(()) if logs.is_empty() => format!(
            "`{}` has no file named *.{}",
            path.display(),
            EXTENSIONS.join(", *.")
        ),
        Ok(()) => {
            logs.sort();
            return Ok(logs);
        }
    };
    show_problem(Problem::new("lasso::log", complaint));
    Err(Exit::Other)
}

fn refusal(loaded: &Loaded, blame: Blame, problem: Problem) -> Box<Refusal> {
    Box::new(Refusal {
        blame,
        report: loaded.report(problem),
        warnings: Vec::new(),
    })
}

fn model_of(loaded: &Loaded, is_muted: bool) -> Refused<Model> {
    loaded.check_assumptions(is_muted)?;
    loaded.model()?.ok_or_else(|| {
        let message = "the configuration names no behavior to check a log against";
        refusal(loaded, Blame::Config, Problem::new("lasso::log", message))
    })
}

impl Validating<'_> {
    pub fn validate(&self, run: &mut Run<'_>, path: &Path) -> Result<Exit, Exit> {
        let (flags, loaded) = (self.flags, self.loaded);
        if !flags.results.no_warnings {
            loaded.warnings().for_each(show_report);
        }
        self.refuse_what_is_unclear()
            .map_err(|it| self.messages.refuse(*it))?;
        let logs = logs_at(path)?;
        logs.iter().for_each(|log| note_input(log));
        let shared = loaded
            .trace_spec()
            .is_none()
            .then(|| model_of(loaded, false));
        let shared = shared.transpose().map_err(|it| self.messages.refuse(*it))?;
        run.results.check_outputs(&flags.outputs())?;
        let names = Vec::from_iter(logs.iter().map(|log| log.display().to_string()));
        let (all, checked) = loaded.properties_of_logs();
        names
            .iter()
            .chain(all)
            .for_each(|name| run.results.expect(name));
        let (mut exit, mut accepted) = (Exit::Success, 0);
        self.check_side_by_side(&logs, shared.as_ref(), |path, result| {
            let own = match result {
                Ok(check) => LogReport {
                    flags,
                    loaded,
                    path,
                    check: &check,
                }
                .show(run.results),
                Err(Unchecked::Malformed(malformed)) => show_malformed(path, malformed),
                Err(Unchecked::Refused(refusal)) => self.messages.refuse(*refusal),
            };
            accepted += usize::from(own == Exit::Success);
            exit = exit.or(own);
        })?;
        if path.is_dir() {
            print_line(format_args!(
                "Accepted {accepted} of {}.",
                counted(logs.len(), "log")
            ));
        }
        for name in all {
            let reason = match checked.contains(name) {
                true if exit == Exit::Success => {
                    "true of what matches the log; other behaviors were not tried"
                }
                true => "checked only once a log is accepted",
                false => "not checked on a log",
            };
            run.results
                .decide(name, Finding::Undecided(Some(reason.to_owned())));
        }
        run.results.leave_undecided("the log could not be checked");
        let exit = run.results.deny_warnings(exit);
        run.results.print_verdicts();
        Ok(exit)
    }

    fn refuse_what_is_unclear(&self) -> Refused<()> {
        let (blame, message, help) = if self.loaded.algorithms.have_other_translation {
            let help = "choose one with `--pluscal`, or run `--translate`";
            (
                Blame::Model,
                "an algorithm and its stored translation differ",
                help,
            )
        } else if self.loaded.trace_spec().is_some() && self.flags.logs.unlogged.is_some() {
            let message =
                "`--unlogged` does not apply to a specification that reads the log by itself";
            (
                Blame::Config,
                message,
                "give it an action that leaves its place in the log unchanged",
            )
        } else {
            return Ok(());
        };
        Err(refusal(
            self.loaded,
            blame,
            Problem::new("lasso::log", message).help(help),
        ))
    }

    fn check(&self, path: &Path, shared: Option<&Model>) -> Result<LogCheck, Unchecked> {
        let results = &self.flags.results;
        let settings = LogSettings {
            most_unlogged: self.flags.logs.unlogged.unwrap_or(0),
            unlogged_actions: self.flags.logs.unlogged_actions.clone(),
            most_shown: if results.full_trace || results.trace_out.is_some() {
                usize::MAX
            } else {
                KEPT_STATES
            },
        };
        let log = Log::read(path, shared.is_none()).map_err(Unchecked::Malformed)?;
        if let Some(model) = shared {
            return model
                .validate(&log, None, &settings)
                .map_err(Unchecked::Malformed);
        }
        let loaded = (self.reload)().map_err(Unchecked::Refused)?;
        let spec = loaded.trace_spec();
        let redirected = spec.map_or(Ok(()), |spec| spec.read_from(path));
        redirected.map_err(|it| Unchecked::Refused(refusal(&loaded, Blame::Config, *it)))?;
        let model = model_of(&loaded, true).map_err(Unchecked::Refused)?;
        model
            .validate(&log, spec, &settings)
            .map_err(Unchecked::Malformed)
    }

    /// The logs are shown in their own order, whichever is finished first.
    fn check_side_by_side(
        &self,
        logs: &[PathBuf],
        shared: Option<&Model>,
        mut show: impl FnMut(&Path, Result<LogCheck, Unchecked>),
    ) -> Result<(), Exit> {
        let workers = match shared.is_some_and(Model::is_sequential) {
            true => 1,
            false => self.flags.search.workers().get().min(logs.len()),
        };
        let (next, (sender, receiver)) = (&AtomicUsize::new(0), mpsc::channel());
        std::thread::scope(|scope| {
            for _ in 0..workers {
                let sender = sender.clone();
                let work = move || {
                    let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                    let mut indices = indices.take_while(|&index| index < logs.len());
                    indices.all(|index| {
                        sender
                            .send((index, self.check(&logs[index], shared)))
                            .is_ok()
                    })
                };
                let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                thread.spawn_scoped(scope, work).map_err(|error| {
                    show_problem(Problem::new(
                        "lasso::system",
                        format!("cannot start a thread: {error}"),
                    ));
                    Exit::System
                })?;
            }
            drop(sender);
            let (mut waiting, mut shown) = (BTreeMap::new(), 0);
            for (index, result) in receiver {
                waiting.insert(index, result);
                while let Some(result) = waiting.remove(&shown) {
                    show(&logs[shown], result);
                    shown += 1;
                }
            }
            Ok(())
        })
    }
}
