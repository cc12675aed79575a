//! The ways out of the process: standard output, standard error and files.

mod files;
mod output;
mod search;
mod style;

pub use files::{check_outputs, replace_file, write_file};
pub use output::{
    confirm_written, is_muted, mute, note_written, print_line, print_note, print_running,
    print_text, relay_warnings, show_problem, show_report, unmute, warn,
};
pub(crate) use output::{reserve_stdout, shown, shown_warnings};
pub use search::{count_lines, explain_plan, remedy, show_undecided};
pub(crate) use style::{BAD, FAINT, GOOD, HEADING, NEW, columns, paint};
pub use style::{disable_colour, emphasised, faint};
