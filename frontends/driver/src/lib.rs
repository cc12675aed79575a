//! The run of a model checker, from its flags to its exit code, for any language.
//!
//! A binary's `main` calls [`run()`]. Its language comes in through three traits:
//!
//! | Trait | Implemented by | Says |
//! |---|---|---|
//! | [`Frontend`] | The binary's flags | How the model is read |
//! | [`Checker`] | The model that was read | Which searches there are to do |
//! | [`Job`] | One of those searches | What is searched, and the words for what is found |
//!
//! A binary that explores no model needs only [`run_main`] and [`parse_flags`].
//!
//! Each module uses only those before it: `restart`, `limits`, `checkpoints`, `hosts`, `certifier`,
//! `strategy`, `flags`, `manual`, `command_line`, `process_group`, `process`, `monitor`, `jobs`,
//! `run`, `termination`, `frontend`.
//!
//! Internal to `lasso-mc`: nothing here is a stable API.

mod certifier;
mod checkpoints;
mod command_line;
mod flags;
mod frontend;
mod hosts;
mod jobs;
mod limits;
mod manual;
mod monitor;
mod process;
mod process_group;
mod restart;
mod run;
mod strategy;
mod termination;

pub use certifier::{CertificateFlags, Certifier, check_certificate, show_lean_failure};
pub use command_line::parse_flags;
pub use flags::{PlanFlags, ResultFlags, SearchFlags};
pub use frontend::{Frontend, run};
pub use jobs::{
    Checker, Evidence, FairnessWording, Fault, Finished, Hunting, Job, Reach, Review, Searcher,
    Turn, Witness,
};
pub use limits::parse_time;
pub use monitor::{Notice, Protocol, SUCCESS};
pub use process::run_main;
pub use run::{Run, Setup};
pub use strategy::{OF_THE_USUAL_SEARCH, StrategyFlags};
pub use termination::{Confirmation, Constants, TERMINATION, TerminationFlags};

#[global_allocator]
static ALLOCATOR: lasso_engine::base::memory::HugePages = lasso_engine::base::memory::HugePages;
