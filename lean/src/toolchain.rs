//! The Lean that is on the PATH.

use std::process::Command;

use crate::child::{Failure, run};
use crate::package::TOOLCHAIN;

const VERSION: &str = "version 4.33.";

pub struct Lean {
    /// Its version and its folder. What one Lean has built is of no use with another.
    pub identity: String,
}

impl Lean {
    pub fn find() -> Result<Self, Failure> {
        let ask = |flag| {
            let output = run(Self::command("lean").arg(flag), &|| false);
            let missing = |_| Failure::NoLean("`lean` is not on the PATH".to_owned());
            output.map(|it| it.text.trim().to_owned()).map_err(missing)
        };
        let version = ask("--version")?;
        if !version.contains(VERSION) {
            return Err(Failure::NoLean(format!("`lean --version` says: {version}")));
        }
        let identity = version + &ask("--print-prefix")?;
        Ok(Self { identity })
    }

    pub fn lean(&self) -> Command {
        Self::command("lean")
    }

    pub fn leanchecker(&self) -> Command {
        Self::command("leanchecker")
    }

    pub(crate) fn lake(&self) -> Command {
        Self::command("lake")
    }

    fn command(program: &str) -> Command {
        let mut command = Command::new(program);
        command.env("ELAN_TOOLCHAIN", TOOLCHAIN.trim());
        command
    }
}
