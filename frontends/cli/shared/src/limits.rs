//! The limits of a run, and the thread that watches over them.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use lasso_diagnostics::{Problem, Sources};
use lasso_engine::base::budget::{Allowance, Budget, Pressure, Stop};
use lasso_engine::base::progress::Progress;

use crate::output::{tell, unmute};
use crate::signals::{Signal, Signals};
use crate::{Exit, cgroup, show_report};

const DEFAULT_MEMORY_PERCENT: u64 = 85;
const CALM_PERIOD: Duration = Duration::from_millis(20);
const TENSE_PERIOD: Duration = Duration::from_millis(2);
/// After a stop, the last check of liveness gets this long, or half the time so far.
const LEAST_GRACE: Duration = Duration::from_secs(3);
/// A Ctrl-C this soon after a stop is the same one, passed on by a parent or a peer.
const SAME_INTERRUPT: Duration = Duration::from_millis(250);

/// Memory, time and signals belong to the process, so all its searches share one budget.
static BUDGET: OnceLock<Arc<Budget>> = OnceLock::new();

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
    pub(crate) fn progress(&self, local_processes: usize) -> Progress {
        Progress::within(BUDGET.get_or_init(|| self.start(local_processes)).clone())
    }

    /// What must be the same in every process of a cluster.
    pub(crate) fn shared_terms(&self) -> String {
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
            tell(format_args!(
                "Warning: {cause}. A search that needs it will stop."
            ));
            return Ok(());
        }
        let problem = Problem::new("lasso::io", cause.to_string()).help(remedy(&cause));
        show_report(problem.report(&Sources::default()));
        Err(Exit::System)
    }

    fn start(&self, local_processes: usize) -> Arc<Budget> {
        let share = || Some(default_memory()? / local_processes as u64);
        let budget = Arc::new(Budget::new(Allowance {
            states: self.max_states,
            memory: self.max_memory.map(|size| size.0).or_else(share),
            scratch: self.scratch_folder(),
            uses_fingerprints: self.store == StoreKind::Fingerprint,
        }));
        let (guarded, signals, timeout) = (budget.clone(), Signals::catch(), self.timeout);
        std::thread::spawn(move || guard(&guarded, &signals, timeout));
        budget
    }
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

fn guard(budget: &Budget, signals: &Signals, timeout: Option<Duration>) {
    let (started, mut deadline) = (Instant::now(), None);
    let mut last_running = started;
    loop {
        if budget.cause_to_stop().is_none() {
            last_running = Instant::now();
        }
        match signals.take() {
            Some(Signal::Interrupt) if last_running.elapsed() > SAME_INTERRUPT => {
                abandon(&Stop::Interrupt)
            }
            Some(_) => budget.stop(Stop::Interrupt),
            None => {}
        }
        let pressure = budget.review_memory();
        if pressure == Pressure::Exceeded {
            abandon(&Stop::Memory);
        }
        let is_late = timeout.is_some_and(|timeout| started.elapsed() >= timeout);
        if is_late {
            budget.stop(Stop::Time);
        }
        if budget.is_saving() {
            deadline = None;
        } else if let Some(cause) = budget.cause_to_stop() {
            // A search that was ended on purpose may take all the time that is left.
            let cause = match cause {
                Stop::Requested if is_late => Stop::Time,
                Stop::Requested => {
                    std::thread::sleep(CALM_PERIOD);
                    continue;
                }
                cause => cause,
            };
            let elapsed = started.elapsed();
            if elapsed >= *deadline.get_or_insert(elapsed + LEAST_GRACE.max(elapsed / 2)) {
                abandon(&cause);
            }
        }
        std::thread::sleep(if pressure == Pressure::Low {
            CALM_PERIOD
        } else {
            TENSE_PERIOD
        });
    }
}

/// Ends the process, whatever it is in the middle of.
fn abandon(cause: &Stop) -> ! {
    unmute();
    let help = format!(
        "the run could not be wound up, so nothing more is known\n{}",
        remedy(cause)
    );
    let problem = Problem::new("lasso::limit", cause.to_string()).help(help.trim_end());
    show_report(problem.report(&Sources::default()));
    std::process::exit(Exit::Limit as i32)
}

pub(crate) fn remedy(cause: &Stop) -> &'static str {
    match cause {
        Stop::Memory => "raise `--max-memory`, try `--store fingerprint`, or use more machines",
        Stop::Disk(_) => "give `--scratch` a folder with room",
        Stop::States | Stop::Time | Stop::Interrupt | Stop::Requested => "",
    }
}

/// That of the searches so far.
pub(crate) fn budget() -> Arc<Budget> {
    BUDGET.get().cloned().unwrap_or_default()
}

pub(crate) fn chance_of_collision() -> Option<f64> {
    BUDGET.get()?.chance_of_collision()
}
