//! The flag `--symmetry`, and what the user is told about the group.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use clap::ValueEnum;
use lasso_engine::verdict::STACK_BYTES;
use lasso_report::console::print_note;
use lasso_tla::{Blame, Loaded, Model, Pass, Refusal, SymmetryMode};

/// A search that takes this long is worth a hint.
const LONG_RUN: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum SymmetryFlag {
    /// Find the sets of model values that are symmetric
    Auto,
    /// Ignore the configuration's `SYMMETRY`
    Off,
}

pub fn reduce(
    loaded: &Loaded,
    mut model: Model,
    flag: Option<SymmetryFlag>,
) -> Result<Model, Box<Refusal>> {
    let mode = match flag {
        None => SymmetryMode::Declared,
        Some(SymmetryFlag::Auto) => SymmetryMode::Auto,
        Some(SymmetryFlag::Off) => SymmetryMode::Off,
    };
    model.reduce(mode).map_err(|problem| Refusal {
        blame: match problem.code {
            "lasso::limit" => Blame::Limit,
            _ => Blame::Config,
        },
        report: loaded.report(*problem),
        warnings: Vec::new(),
    })?;
    Ok(model)
}

/// Runs a search without symmetry. If it takes long and could have some, says so, once in a run.
pub fn with_hint<T>(model: &Model, search: impl FnOnce() -> T) -> T {
    static HAS_LOOKED: AtomicBool = AtomicBool::new(false);
    let (running, finished) = mpsc::channel::<()>();
    let hint = move || {
        if finished.recv_timeout(LONG_RUN) == Err(RecvTimeoutError::Timeout)
            && !HAS_LOOKED.swap(true, Ordering::Relaxed)
            && let Some(symmetry) = model.likely_symmetry()
        {
            print_note(format!(
                "With --symmetry auto, this search could use {symmetry}."
            ));
        }
    };
    std::thread::scope(|scope| {
        // Without the thread there is no hint, and nothing worse.
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES / 16);
        let _ = thread.spawn_scoped(scope, hint);
        // Dropped however the search ends, which ends the thread.
        let _running = running;
        search()
    })
}

/// For a second search, which has found this many states.
pub fn liveness_note(pass: &Pass<'_>, states: u64) -> String {
    let symmetry = match pass.has_symmetry() {
        true => format!("with only {}", pass.symmetry_in_words()),
        false => "without SYMMETRY".to_owned(),
    };
    let mut note =
        format!("Temporal properties were checked {symmetry}, on {states} distinct states.");
    if let Some(reason) = pass.reason_for_second_search() {
        note += &format!("\nThat is because {reason}.");
    }
    note
}
