//! Flags, exit codes, progress and reports that all the binaries share.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

mod cgroup;
mod changes;
mod checkpoints;
mod company;
mod counterexample;
mod exit;
mod explain;
mod files;
mod flags;
mod formats;
mod hosts;
mod language;
mod limits;
mod output;
mod progress;
mod replay;
mod results;
mod signals;
mod terminal;

pub use company::Company;
pub use counterexample::{Counterexample, Frame};
pub use exit::{Exit, run_main};
pub use explain::{Advice, Vacuity, spare_advice, suggestion_advice, warn_of_untaken};
pub use files::{check_outputs, write_file};
pub use flags::{PlanFlags, ResultFlags, SearchFlags, parse_flags};
pub use formats::{SavedTrace, state_graph};
pub use language::{Chance, Event, Language, Move, Transfer};
pub use limits::parse_time;
pub use output::{
    count_lines, explain_plan, print_line, print_running, print_text, relay_warnings, show_report,
    show_undecided, warn,
};
pub use progress::{progress_line, watch, watch_with};
pub use replay::{Replayed, replay};
pub use results::{Finding, Results};
pub use terminal::{TraceStyle, emphasised, faint, forgo_colour};

#[global_allocator]
static ALLOCATOR: lasso_engine::base::memory::HugePages = lasso_engine::base::memory::HugePages;
