//! The limits of a run, and the thread that watches over them.

mod cgroup;
mod signals;
mod watchdog;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use lasso_diagnostics::Problem;
use lasso_engine::base::budget::{Allowance, Budget, Stop};
use lasso_report::Exit;
use lasso_report::console::{print_note, remedy, show_problem};

use self::signals::Signals;
use crate::restart::carried;

const DEFAULT_MEMORY_PERCENT: u64 = 85;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum StoreKind {
    /// Compare whole states
    Exact,
    /// Compare 63-bit hashes, and keep the states on disk
    Fingerprint,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// For each process, such as `2G` [default: a share of 85% of the machine or its cgroup]
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<ByteSize>,
    /// Stop a search after it has checked this many states
    #[arg(long, value_name = "N")]
    max_states: Option<u64>,
    /// Stop after this long, such as `90`, `90s` or `2h30m`
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    timeout: Option<Duration>,
    /// Where states and edges go when memory is short [default: $TMPDIR, or /var/tmp]
    #[arg(long, value_name = "DIR")]
    scratch: Option<PathBuf>,
    /// How to tell whether a state has been seen
    #[arg(long, value_enum, default_value = "exact")]
    store: StoreKind,
}

pub fn parse_time(text: &str) -> Result<Duration, humantime::DurationError> {
    text.parse()
        .map(Duration::from_secs)
        .or_else(|_| humantime::parse_duration(text))
}

impl LimitFlags {
    /// What must be the same in every process of a cluster.
    pub(crate) fn shared_settings(&self) -> String {
        format!("{:?} {:?}", self.store, self.max_states)
    }

    fn scratch_folder(&self) -> PathBuf {
        let named = self.scratch.clone().or_else(temporary_folder);
        named.unwrap_or_else(default_scratch)
    }

    /// Most searches never need the folder, so an unfit `TMPDIR` alone does not stop one.
    pub(crate) fn check_scratch(&self) -> Result<(), Exit> {
        let is_required = self.scratch.is_some() || self.store == StoreKind::Fingerprint;
        if !is_required && temporary_folder().is_none() {
            return Ok(());
        }
        let folder = self.scratch_folder();
        let Err(error) = tempfile::tempfile_in(&folder).and_then(|mut it| it.write_all(&[0]))
        else {
            return Ok(());
        };
        let cause = Stop::Disk(format!("`{}`: {error}", folder.display()));
        if !is_required {
            print_note(format_args!(
                "Warning: {cause}. A search that needs it will stop."
            ));
            return Ok(());
        }
        let problem = Problem::new("lasso::io", cause.to_string()).help(remedy(&cause));
        show_problem(problem);
        Err(Exit::System)
    }

    /// Starts the clock and catches the signals. Those belong to the process, so it is called once.
    pub(crate) fn start(&self, local_processes: usize) -> Arc<Budget> {
        let share = || Some(default_memory()? / local_processes as u64);
        let budget = Arc::new(Budget::new(Allowance {
            states: self.max_states,
            memory: self.max_memory.map(|size| size.0).or_else(share),
            scratch: self.scratch_folder(),
            uses_fingerprints: self.store == StoreKind::Fingerprint,
        }));
        let spent = elapsed();
        let timeout = self.timeout.map(|timeout| timeout.saturating_sub(spent));
        let (watched, signals) = (budget.clone(), Signals::catch());
        std::thread::spawn(move || watchdog::watch(&watched, &signals, timeout));
        budget
    }
}

/// Since the limits were started, for a hunt perhaps in an earlier image of the process.
pub(crate) fn elapsed() -> Duration {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    STARTED.elapsed() + carried().map_or(Duration::ZERO, |it| it.elapsed)
}

fn default_memory() -> Option<u64> {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let of_machine = Some(system.total_memory()).filter(|&bytes| bytes > 0)?;
    let of_cgroup = cgroup::memory_limit().unwrap_or(of_machine);
    Some(of_machine.min(of_cgroup) / 100 * DEFAULT_MEMORY_PERCENT)
}

fn temporary_folder() -> Option<PathBuf> {
    let folder = std::env::var_os("TMPDIR").filter(|it| !it.is_empty());
    folder.map(PathBuf::from)
}

/// `/tmp` is often held in memory, which would defeat the purpose.
fn default_scratch() -> PathBuf {
    let on_disk = Path::new("/var/tmp");
    if on_disk.is_dir() {
        on_disk.to_owned()
    } else {
        std::env::temp_dir()
    }
}
