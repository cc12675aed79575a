//! `lasso-check`, which is built on first use and kept in the user's cache folder.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use xxhash_rust::xxh3::xxh3_64;

use crate::child::{Ended, Failure, run};
use crate::package::CHECKER_SOURCES;
use crate::toolchain::Lean;

/// Names a `lasso-check` that has been built already.
const OVERRIDE: &str = "LASSO_CHECK";

/// The evaluator recurses once for each element of some sets.
const STACK_KILOBYTES: &str = "1048576";

pub struct Checker(PathBuf);

/// With what the checker has printed.
pub enum Judgement {
    Certified(String),
    Rejected(String),
}

impl Checker {
    /// Calls `announce` with the folder, if the checker has to be built.
    pub fn get(announce: &dyn Fn(&Path), must_stop: &dyn Fn() -> bool) -> Result<Self, Failure> {
        if let Some(program) = variable(OVERRIDE) {
            let missing = format!("{OVERRIDE} names `{}`, which is no file", program.display());
            let found = program.is_file().then_some(Self(program));
            return found.ok_or(Failure::Broken(missing));
        }
        let lean = Lean::find()?;
        let hash = xxh3_64(format!("{}{CHECKER_SOURCES:?}", lean.identity).as_bytes());
        let folder = cache_folder()?.join(format!("lasso/lean-{hash:016x}"));
        let program = folder.join(format!("lasso-check{}", env::consts::EXE_SUFFIX));
        if !program.is_file() {
            announce(&folder);
            build(&lean, &folder, &program, must_stop)?;
        }
        Ok(Self(program))
    }

    pub fn check(&self, file: &Path, must_stop: &dyn Fn() -> bool) -> Result<Judgement, Failure> {
        let mut command = Command::new(&self.0);
        command.arg(file).env("LEAN_STACK_SIZE_KB", STACK_KILOBYTES);
        let output = run(&mut command, must_stop)?;
        let text = output.text.trim_end().to_owned();
        match (output.ended, output.code()) {
            (_, Some(0)) if text.starts_with("Certified") => Ok(Judgement::Certified(text)),
            (_, Some(1)) if let Some(reason) = text.strip_prefix("Rejected: ") => {
                Ok(Judgement::Rejected(reason.to_owned()))
            }
            (Ended::Exited(status), _) if !must_stop() => Err(Failure::Broken(format!(
                "the checker gave no verdict ({status}) {text}"
            ))),
            _ => Err(Failure::Stopped),
        }
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    let value = env::var_os(name).filter(|it| !it.is_empty());
    value.map(PathBuf::from)
}

/// Never a shared folder, where another user could put a program of that name.
fn cache_folder() -> Result<PathBuf, Failure> {
    let folder = variable("XDG_CACHE_HOME")
        .or_else(|| variable("LOCALAPPDATA"))
        .or_else(|| Some(variable("HOME")?.join(".cache")));
    let missing = || "set XDG_CACHE_HOME to a folder in which the checker can be built".to_owned();
    folder.ok_or_else(|| Failure::Broken(missing()))
}

/// The program appears whole or not at all, and only one process builds at a time.
fn build(
    lean: &Lean,
    folder: &Path,
    program: &Path,
    must_stop: &dyn Fn() -> bool,
) -> Result<(), Failure> {
    let unwritable = |error| Failure::Io(format!("write in `{}`", folder.display()), error);
    fs::create_dir_all(folder).map_err(unwritable)?;
    let lock = File::create(folder.join("lock")).map_err(unwritable)?;
    lock.lock().map_err(unwritable)?;
    if program.is_file() {
        return Ok(());
    }
    for (name, text) in CHECKER_SOURCES {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder)).map_err(unwritable)?;
        fs::write(path, text).map_err(unwritable)?;
    }
    let mut lake = lean.lake();
    lake.args(["build", "--quiet", "lasso-check"]);
    let output = run(lake.current_dir(folder), must_stop)?;
    match output.code() {
        Some(0) => {
            let name = program.file_name().unwrap_or_default();
            fs::rename(folder.join(".lake/build/bin").join(name), program).map_err(unwritable)
        }
        _ if must_stop() => Err(Failure::Stopped),
        _ => Err(Failure::Broken(format!(
            "the checker cannot be built:\n{}",
            output.text.trim_end()
        ))),
    }
}
