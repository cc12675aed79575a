//! What a specification has read from outside its own text, so that a resumed run or a peer can
//! confirm that it reads the same.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lasso_diagnostics::read_text;
use lasso_engine::base::encoding::{DecodeError, to_bytes};
use lasso_engine::base::identity::digest;
use serde::{Deserialize, Serialize};

use crate::value::Symbols;

const MAX_FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Input {
    File(String),
    Environment,
    /// A file that is not read as text.
    Bytes(String),
}

/// Each with the digest of what it was last seen to hold.
#[derive(Default)]
pub struct Inputs(Mutex<BTreeMap<Input, u64>>);

/// Only the variables that the specification names, since the others differ from host to host.
fn environment_digest(symbols: &Symbols) -> u64 {
    let variables = std::env::vars_os()
        .map(|(name, value)| [name, value].map(|it| it.to_string_lossy().into_owned()));
    let named = variables.filter(|[name, _]| symbols.is_spelled(name));
    digest(&to_bytes(&BTreeSet::from_iter(named)))
}

impl Inputs {
    fn seen(&self) -> MutexGuard<'_, BTreeMap<Input, u64>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_file(&self, path: &Path, text: &str) {
        let input = Input::File(path.display().to_string());
        self.seen().insert(input, digest(text.as_bytes()));
    }

    pub fn read_bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?
            .take(MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let input = Input::Bytes(path.display().to_string());
        self.seen().insert(input, digest(&bytes));
        Ok(bytes)
    }

    pub fn note_environment(&self, symbols: &Symbols) {
        self.seen()
            .entry(Input::Environment)
            .or_insert_with(|| environment_digest(symbols));
    }

    pub fn all(&self) -> Vec<(Input, u64)> {
        self.seen().clone().into_iter().collect()
    }

    pub fn confirm(
        &self,
        input: Input,
        expected: u64,
        symbols: &Symbols,
    ) -> Result<(), DecodeError> {
        match &input {
            _ if self.seen().contains_key(&input) => {}
            Input::Environment => self.note_environment(symbols),
            Input::Bytes(path) => _ = self.read_bytes(Path::new(path)),
            Input::File(path) => {
                if let Ok(text) = read_text(Path::new(path)) {
                    self.note_file(Path::new(path), &text);
                }
            }
        }
        match input {
            _ if self.seen().get(&input) == Some(&expected) => Ok(()),
            Input::File(path) | Input::Bytes(path) => {
                Err(DecodeError::Input(format!("the file `{path}`")))
            }
            Input::Environment => Err(DecodeError::Input("the environment".to_owned())),
        }
    }
}
