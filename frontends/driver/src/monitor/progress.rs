//! Shows how a search is going: one live line on a terminal, and plain lines elsewhere.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use lasso_engine::base::progress::{Phase, Progress, Status};
use lasso_report::console::is_muted;

const LIVE_PERIOD: Duration = Duration::from_millis(200);
const PLAIN_PERIOD: Duration = Duration::from_secs(10);

/// Describes a status, given the new states per second.
pub type Words<'a> = &'a (dyn Fn(Status, u64) -> String + Sync);

/// Runs `work`, and meanwhile shows its progress on standard error.
pub fn watch<T>(progress: &Progress, words: Words<'_>, work: impl FnOnce() -> T) -> T {
    if is_muted() {
        return work();
    }
    if !io::stderr().is_terminal() {
        let show = |status, rate| _ = writeln!(io::stderr(), "Progress: {}", words(status, rate));
        return watch_with(progress, PLAIN_PERIOD, show, work);
    }
    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}");
    let line = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    let show = |status, rate| {
        line.set_message(words(status, rate));
        line.tick();
    };
    let result = watch_with(progress, LIVE_PERIOD, show, work);
    line.finish_and_clear();
    result
}

/// Runs `work`, and each period gives `show` the status and the new states per second.
pub fn watch_with<T>(
    progress: &Progress,
    period: Duration,
    show: impl Fn(Status, u64) + Send,
    work: impl FnOnce() -> T,
) -> T {
    let (running, finished) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let (mut then, mut found) = (Instant::now(), 0);
            while finished.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                let status = progress.status();
                let new = status.counts.distinct.saturating_sub(found);
                show(status, (new as f64 / then.elapsed().as_secs_f64()) as u64);
                (then, found) = (Instant::now(), status.counts.distinct);
            }
        });
        // Dropped however `work` ends, which ends the thread.
        let _running = running;
        work()
    })
}

pub fn progress_line(Status { phase, counts }: Status, rate: u64) -> String {
    let memory = memory_stats::memory_stats().map(|usage| ByteSize(usage.physical_mem as u64));
    let memory = memory.map_or(String::new(), |memory| format!(", {memory}"));
    let phase = match phase {
        Phase::Loading => "evaluating constants".to_owned(),
        Phase::Initial => "initial states".to_owned(),
        Phase::Exploring => format!("depth {}", counts.depth),
        Phase::Simulating => {
            return format!(
                "simulating: {} behaviors, {rate}/s",
                HumanCount(counts.distinct)
            );
        }
        Phase::Symbolic => return format!("searching symbolically{memory}"),
        Phase::Liveness => "checking liveness".to_owned(),
        Phase::Replaying => "replaying".to_owned(),
    };
    let [states, rate, queued] = [counts.distinct, rate, counts.queued].map(HumanCount);
    format!("{phase}: {states} states, {rate}/s, {queued} queued{memory}")
}
