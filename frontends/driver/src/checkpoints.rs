//! The flags of checkpoints, and what the user is told of them.

use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use clap::Args;
use lasso_engine::base::identity::Identity;
use lasso_engine::checkpoint::{
    CheckpointError, CheckpointEvent, Checkpoints, Policy, identities_in,
};
use lasso_report::console::print_note;

use crate::limits::parse_time;

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Checkpoints")]
pub struct CheckpointFlags {
    /// Save the search here, now and then and when it is stopped [default: that of `--resume`]
    #[arg(long, value_name = "DIR")]
    checkpoint_dir: Option<PathBuf>,
    /// How long to search between two checkpoints
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = parse_time)]
    checkpoint_every: Duration,
    /// Continue from the checkpoint in this folder
    #[arg(long, value_name = "DIR")]
    resume: Option<PathBuf>,
}

impl CheckpointFlags {
    /// Of a run's two models, one may have no checkpoint. That one starts anew.
    pub(crate) fn open(
        &self,
        identity: Identity,
        rank: usize,
        is_one_of_two: bool,
    ) -> Result<Option<Checkpoints>, CheckpointError> {
        let Some(folder) = self.checkpoint_dir.clone().or(self.resume.clone()) else {
            return Ok(None);
        };
        let is_of_the_other = |saved: Vec<Identity>| {
            let is_own = |it: &Identity| it.difference(&identity).is_none();
            !saved.iter().any(is_own) && saved.iter().any(|it| it.starts_like(&identity))
        };
        let starts_anew = is_one_of_two && is_of_the_other(self.resumed());
        let policy = Policy {
            save_to: folder.clone(),
            resume_from: self.resume.clone().filter(|_| !starts_anew),
            period: self.checkpoint_every,
            announce: Box::new(move |event| announce(event, &folder)),
        };
        Checkpoints::new(policy, identity, rank).map(Some)
    }

    pub(crate) fn resumes(&self) -> bool {
        self.resume.is_some()
    }

    /// Of the checkpoints that `--resume` names.
    pub fn resumed(&self) -> Vec<Identity> {
        let folder = self.resume.as_deref();
        folder.map(identities_in).unwrap_or_default()
    }

    pub(crate) fn shared_settings(&self) -> [u8; 2] {
        let resumes = self.resume.is_some();
        [resumes || self.checkpoint_dir.is_some(), resumes].map(u8::from)
    }
}

fn announce(event: CheckpointEvent, folder: &Path) {
    // A Promela run makes many short searches, to learn how large its states are.
    static ANEW: Once = Once::new();
    let folder = folder.display();
    match event {
        CheckpointEvent::Resumed(states) => {
            print_note(format!("Resumed from a checkpoint of {states} states."))
        }
        CheckpointEvent::NotResumed => {
            ANEW.call_once(|| print_note("Searches without a checkpoint start anew."))
        }
        CheckpointEvent::Saved(states) => print_note(format!(
            "Saved a checkpoint of {states} states in `{folder}`."
        )),
        CheckpointEvent::NotSaved(reason) => print_note(format!(
            "Warning: cannot save a checkpoint in {reason}. Any earlier one is intact."
        )),
    }
}
