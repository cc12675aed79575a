//! Flags, exit codes, progress and reports that all the binaries share.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

mod exit;
mod flags;
mod output;
mod progress;

pub use exit::{Exit, run_main};
pub use flags::{PlanFlags, SearchFlags, parse_flags};
pub use output::{count_lines, explain_plan, print_line, show_report, show_undecided, warn};
pub use progress::{progress_line, watch, watch_with};
