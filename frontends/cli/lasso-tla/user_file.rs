//! The file that takes what a specification prints.

use std::fs::File;
use std::io::{self, LineWriter, Write};
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lasso_diagnostics::Problem;
use lasso_report::Exit;
use lasso_report::console::{show_problem, write_file};

pub struct UserFile {
    path: PathBuf,
    state: Mutex<State>,
}

enum State {
    /// The lines so far. The file may yet turn out to be an input.
    Waiting(String),
    Open(LineWriter<File>),
    Failed(io::Error),
    Closed,
}

impl UserFile {
    pub fn new(path: PathBuf) -> Self {
        let state = Mutex::new(State::Waiting(String::new()));
        Self { path, state }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn print(&self, line: &str) {
        let mut state = self.state();
        match &mut *state {
            State::Waiting(text) => text.extend([line, "\n"]),
            State::Open(file) => {
                if let Err(error) = writeln!(file, "{line}") {
                    *state = State::Failed(error);
                }
            }
            State::Failed(_) | State::Closed => {}
        }
    }

    /// To be called once the assumptions have read their files.
    pub fn open(&self) -> Result<(), Exit> {
        let mut state = self.state();
        if let State::Waiting(text) = &mut *state {
            let text = std::mem::take(text);
            *state = State::Closed;
            write_file(&self.path, |file| file.write_all(text.as_bytes()))?;
            let file = File::options().append(true).open(&self.path);
            *state = file.map_or_else(State::Failed, |file| State::Open(LineWriter::new(file)));
        }
        Ok(())
    }

    /// A line that was lost spoils only a success.
    pub fn close(&self, exit: Exit) -> Exit {
        let State::Failed(error) = std::mem::replace(&mut *self.state(), State::Closed) else {
            return exit;
        };
        let message = format!("cannot write `{}`: {error}", self.path.display());
        show_problem(Problem::new("lasso::io", message));
        exit.or(Exit::System)
    }
}
