//! Parses a command line, and answers the flags that ask about the command itself.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command, Parser, value_parser};
use clap_complete::Shell;
use lasso_report::Exit;
use lasso_report::console::{note_written, print_line, print_text};

use crate::manual;

const COMPLETIONS: &str = "completions";
const MAN_PAGE: &str = "man-page";

/// The flags, or the exit after a usage error or an answer such as the help has been printed.
pub fn parse_flags<T: Parser>(words: impl IntoIterator<Item = OsString>) -> Result<T, Exit> {
    let words = Vec::from_iter(words);
    let mut command = T::command().args(standalone_flags());
    if !words.iter().any(is_standalone) {
        let matches = command.try_get_matches_from_mut(words).map_err(refuse)?;
        return T::from_arg_matches(&matches).map_err(refuse);
    }
    let alone = Command::new("lasso").args(standalone_flags());
    let matches = alone.try_get_matches_from(words).map_err(refuse)?;
    if let Some(&shell) = matches.get_one::<Shell>(COMPLETIONS) {
        let (name, mut script) = (command.get_name().to_owned(), Vec::new());
        clap_complete::generate(shell, &mut command, name, &mut script);
        print_line(String::from_utf8_lossy(&script).trim_end());
    } else if matches.get_flag(MAN_PAGE) {
        print_text(|output| manual::write(command, output));
    }
    Err(Exit::Success)
}

/// These do without the model or the subcommand that is otherwise required.
fn standalone_flags() -> [Arg; 2] {
    let flag = |name| Arg::new(name).long(name).help_heading(None);
    [
        flag(COMPLETIONS)
            .value_name("SHELL")
            .value_parser(value_parser!(Shell))
            .help("Print a script that completes this command's flags"),
        flag(MAN_PAGE)
            .action(ArgAction::SetTrue)
            .conflicts_with(COMPLETIONS)
            .help("Print this command's manual page, in roff"),
    ]
}

fn is_standalone(word: &OsString) -> bool {
    let name = word.to_str().and_then(|word| word.strip_prefix("--"));
    name.is_some_and(|name| name.starts_with(COMPLETIONS) || name == MAN_PAGE)
}

fn refuse(error: clap::Error) -> Exit {
    note_written(error.print());
    if error.use_stderr() {
        Exit::Other
    } else {
        Exit::Success
    }
}
