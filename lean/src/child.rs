//! Runs a program that may have to be stopped.

use std::io::{self, Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

const POLL_PERIOD: Duration = Duration::from_millis(5);

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("this needs Lean 4.33, but {0}")]
    NoLean(String),
    #[error("cannot {0}: {1}")]
    Io(String, io::Error),
    #[error("{0}")]
    Broken(String),
    #[error("Lean was stopped")]
    Stopped,
}

impl Failure {
    pub fn help(&self) -> Option<&'static str> {
        matches!(self, Self::NoLean(_)).then_some(
            "install it with `micromamba create -n lean -c conda-forge lean4=4.33`, or with elan, \
             and put its `bin` folder on the PATH",
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ended {
    Exited(ExitStatus),
    Stopped,
}

pub struct Output {
    pub ended: Ended,
    /// Standard output and standard error together.
    pub text: String,
}

impl Output {
    pub fn code(&self) -> Option<i32> {
        match self.ended {
            Ended::Exited(status) => status.code(),
            Ended::Stopped => None,
        }
    }
}

/// Ends the program as soon as `must_stop` says so.
pub fn run(command: &mut Command, must_stop: &dyn Fn() -> bool) -> Result<Output, Failure> {
    let task = format!("run `{}`", command.get_program().display());
    wait_for(command, must_stop).map_err(|error| Failure::Io(task, error))
}

fn wait_for(command: &mut Command, must_stop: &dyn Fn() -> bool) -> io::Result<Output> {
    // A file, unlike a pipe, cannot fill up while nobody reads it.
    let mut log = tempfile::tempfile()?;
    command.stdout(log.try_clone()?).stderr(log.try_clone()?);
    let mut child = command.stdin(Stdio::null()).spawn()?;
    let ended = loop {
        if let Some(status) = child.try_wait()? {
            break Ended::Exited(status);
        }
        if must_stop() {
            child.kill()?;
            child.wait()?;
            break Ended::Stopped;
        }
        std::thread::sleep(POLL_PERIOD);
    };
    let mut bytes = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes).into_owned();
    Ok(Output { ended, text })
}
