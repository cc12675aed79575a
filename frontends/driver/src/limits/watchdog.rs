//! Stops the searches on a signal or at a limit, and ends the process if they do not stop.

use std::time::{Duration, Instant};

use lasso_diagnostics::Problem;
use lasso_engine::base::budget::{Budget, Pressure, Stop};
use lasso_report::Exit;
use lasso_report::console::{remedy, show_problem, unmute};

use super::signals::{Signal, Signals};

const POLL_PERIOD: Duration = Duration::from_millis(20);
const POLL_PERIOD_UNDER_PRESSURE: Duration = Duration::from_millis(2);
/// After a stop, the last check of liveness gets this long, or half the time so far.
const MIN_GRACE: Duration = Duration::from_secs(3);
/// A Ctrl-C this soon after a stop is the same one, passed on by a parent or a peer.
const SAME_INTERRUPT: Duration = Duration::from_millis(250);

pub fn watch(budget: &Budget, signals: &Signals, timeout: Option<Duration>) {
    let (started, mut deadline) = (Instant::now(), None);
    let mut last_running = started;
    loop {
        if budget.cause_to_stop().is_none() {
            last_running = Instant::now();
        }
        match signals.take() {
            Some(Signal::Interrupt) if last_running.elapsed() > SAME_INTERRUPT => {
                abort(&Stop::Interrupt)
            }
            Some(_) => budget.stop(Stop::Interrupt),
            None => {}
        }
        let pressure = budget.review_memory();
        if pressure == Pressure::Exceeded {
            abort(&Stop::Memory);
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
                    std::thread::sleep(POLL_PERIOD);
                    continue;
                }
                cause => cause,
            };
            let elapsed = started.elapsed();
            if elapsed >= *deadline.get_or_insert(elapsed + MIN_GRACE.max(elapsed / 2)) {
                abort(&cause);
            }
        }
        std::thread::sleep(if pressure == Pressure::Low {
            POLL_PERIOD
        } else {
            POLL_PERIOD_UNDER_PRESSURE
        });
    }
}

/// Ends the process, whatever it is in the middle of.
fn abort(cause: &Stop) -> ! {
    unmute();
    let help = format!(
        "the run could not be wound up, so nothing more is known\n{}",
        remedy(cause)
    );
    let problem = Problem::new("lasso::limit", cause.to_string()).help(help.trim_end());
    show_problem(problem);
    std::process::exit(Exit::Limit as i32)
}
