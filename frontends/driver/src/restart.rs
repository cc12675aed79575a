//! Lets a hunt go on in a fresh image of its process.
//!
//! A model may keep every value that it has ever met. A hunt meets new ones for ever, so only a
//! new start gives their memory back.

use std::sync::LazyLock;
use std::time::Duration;

use lasso_engine::base::encoding::{from_bytes, to_bytes};
use lasso_engine::search::hunt::Coverage;

const VARIABLE: &str = "LASSO_HUNT";

pub const IS_POSSIBLE: bool = cfg!(unix);

/// What a hunt takes with it.
#[derive(Clone)]
pub struct Carried {
    pub seed: u64,
    pub elapsed: Duration,
    pub coverage: Coverage,
}

/// `None` in a process that the user has started.
pub fn carried() -> Option<&'static Carried> {
    static CARRIED: LazyLock<Option<Carried>> = LazyLock::new(|| {
        let text = std::env::var(VARIABLE).ok()?;
        let bytes: Vec<u8> = text
            .split(',')
            .map(str::parse)
            .collect::<Result<_, _>>()
            .ok()?;
        let (process, seed, elapsed, coverage): (u32, _, _, _) = from_bytes(&bytes).ok()?;
        // A command that the specification runs inherits the variable too.
        (process == std::process::id()).then_some(Carried {
            seed,
            elapsed,
            coverage,
        })
    });
    CARRIED.as_ref()
}

/// Runs the same command in this process. It returns only if that fails.
#[cfg(unix)]
pub fn restart(
    Carried {
        seed,
        elapsed,
        coverage,
    }: Carried,
) -> std::io::Error {
    use std::os::unix::process::CommandExt;
    let bytes = to_bytes(&(std::process::id(), seed, elapsed, coverage));
    let text = Vec::from_iter(bytes.iter().map(u8::to_string)).join(",");
    match std::env::current_exe() {
        Ok(program) => {
            let mut command = std::process::Command::new(program);
            command
                .args(std::env::args_os().skip(1))
                .env(VARIABLE, text)
                .exec()
        }
        Err(error) => error,
    }
}

#[cfg(not(unix))]
pub fn restart(_: Carried) -> std::io::Error {
    std::io::ErrorKind::Unsupported.into()
}
