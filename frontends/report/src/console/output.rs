//! Results go to standard output, and diagnostics to standard error.
//!
//! A reader that has gone away is ignored, since the verdict is in the exit code. Any other failure
//! to write lets the run go on, and then spoils a success.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use lasso_diagnostics::{Place, Problem, Report, Sources};
use miette::{Diagnostic, Severity};

use crate::exit::Exit;

/// What a shell reports for a process that a closed pipe has ended.
const CLOSED_PIPE_EXIT: i32 = 141;

static IS_STDOUT_RESERVED: AtomicBool = AtomicBool::new(false);
static IS_MUTED: AtomicBool = AtomicBool::new(false);
/// The first error that was not shown for that reason.
static WITHHELD: Mutex<Option<String>> = Mutex::new(None);
static SHOWN: Mutex<Vec<Shown>> = Mutex::new(Vec::new());
static WARNING_RELAY: OnceLock<fn(&Report)> = OnceLock::new();
static WRITE_FAILURE: Mutex<Option<io::Error>> = Mutex::new(None);

/// A diagnostic that went to standard error, kept for the JSON and the page.
pub(crate) struct Shown {
    pub is_warning: bool,
    pub code: Option<String>,
    pub message: String,
    pub help: Option<String>,
    pub place: Option<Place>,
}

pub(crate) fn shown() -> MutexGuard<'static, Vec<Shown>> {
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn shown_warnings() -> usize {
    shown().iter().filter(|it| it.is_warning).count()
}

/// From now on standard output is for one document, and lines go to standard error.
pub(crate) fn reserve_stdout() {
    IS_STDOUT_RESERVED.store(true, Ordering::Relaxed);
}

/// From now on another process reports, and writes the files.
pub fn mute() {
    IS_MUTED.store(true, Ordering::Relaxed);
}

pub fn is_muted() -> bool {
    IS_MUTED.load(Ordering::Relaxed)
}

fn withheld() -> MutexGuard<'static, Option<String>> {
    WITHHELD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For when the other process may not know what went wrong here.
pub fn unmute() {
    IS_MUTED.store(false, Ordering::Relaxed);
    if let Some(error) = withheld().take() {
        print_note(error.trim_end());
    }
}

fn write_failure() -> MutexGuard<'static, Option<io::Error>> {
    WRITE_FAILURE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn note_written(result: io::Result<()>) {
    if let Err(error) = result
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        write_failure().get_or_insert(error);
    }
}

/// Says if some output has been lost since the last call.
pub fn confirm_written(exit: Exit) -> Exit {
    note_written(io::stdout().flush());
    let Some(error) = write_failure().take() else {
        return exit;
    };
    let problem = Problem::new("lasso::io", format!("cannot write the output: {error}"));
    show_problem(problem);
    exit.or(Exit::System)
}

/// To standard output, even if lines go elsewhere.
pub fn print_text(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    let mut output = io::BufWriter::new(io::stdout().lock());
    note_written(write(&mut output).and_then(|()| output.flush()));
}

fn write_line(line: impl Display) -> io::Result<()> {
    if IS_STDOUT_RESERVED.load(Ordering::Relaxed) {
        writeln!(io::stderr().lock(), "{line}")
    } else {
        writeln!(io::stdout().lock(), "{line}")
    }
}

pub fn print_line(line: impl Display) {
    if !is_muted() {
        note_written(write_line(line));
    }
}

/// For output that may go on for ever, and so ends the process once nobody reads it.
pub fn print_running(line: impl Display) {
    match write_line(line) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => {
            std::process::exit(CLOSED_PIPE_EXIT)
        }
        written => note_written(written),
    }
}

/// A line for standard error.
pub fn print_note(note: impl Display) {
    if !is_muted() {
        note_written(writeln!(io::stderr().lock(), "{note}"));
    }
}

/// From now on `relay` gets each warning too, as for an editor that reads only standard output.
pub fn relay_warnings(relay: fn(&Report)) {
    let _ = WARNING_RELAY.set(relay);
}

pub fn show_report(mut report: Report) {
    let is_warning = report.severity() == Some(Severity::Warning);
    if let Some(relay) = WARNING_RELAY.get().filter(|_| is_warning) {
        relay(&report);
    }
    let place = report.place.take();
    shown().push(Shown {
        is_warning,
        code: report.code().map(|code| code.to_string()),
        message: report.to_string(),
        help: report.help().map(|help| help.to_string()),
        place,
    });
    let text = format!("{:?}", miette::Report::new(report));
    if !is_muted() {
        note_written(write!(io::stderr().lock(), "{text}"));
    } else if !is_warning {
        withheld().get_or_insert(text);
    }
}

/// For a problem that points at no text.
pub fn show_problem(problem: Problem) {
    show_report(problem.report(&Sources::default()));
}

pub fn warn(message: &str) {
    let report = Problem::new("lasso::warning", message).report(&Sources::default());
    show_report(report.into_warning());
}
