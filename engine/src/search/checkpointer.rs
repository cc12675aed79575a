//! Saves a search and resumes it, together with the other processes if there are any.

use std::io;
use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::run::{Checkpointing, Exploration, SearchState};
use crate::base::budget::Budget;
use crate::checkpoint::CheckpointError;
use crate::checkpoint::contents::Position;
use crate::checkpoint::{CheckpointEvent, CheckpointFiles, FileError, Reader, Writer};
use crate::liveness::schedule::CheckSchedule;
use crate::verdict::{ClusterError, Undecided};

/// The processes that share a search. Each call is collective.
pub(crate) trait Peers {
    /// Each process's own, by rank.
    fn all_gather<T: Serialize + DeserializeOwned>(&self, own: T) -> Result<Vec<T>, ClusterError>;

    /// Fails everywhere if it has failed anywhere.
    fn all_resume<T>(&self, own: Result<T, CheckpointError>) -> Result<T, Undecided>;
}

/// A lone process.
impl Peers for () {
    fn all_gather<T>(&self, own: T) -> Result<Vec<T>, ClusterError> {
        Ok(vec![own])
    }

    fn all_resume<T>(&self, own: Result<T, CheckpointError>) -> Result<T, Undecided> {
        Ok(own?)
    }
}

pub(crate) trait Savable: Exploration {
    fn peers(&self) -> &impl Peers;

    /// Everything that follows the position.
    fn write(&mut self, writer: &mut Writer) -> io::Result<()>;

    /// Takes the place of starting the search.
    fn read(&mut self, reader: &mut Reader, position: Position) -> Result<(), FileError>;
}

pub(crate) struct Checkpointer<'a> {
    pub files: Option<CheckpointFiles<'a>>,
    pub budget: &'a Budget,
    /// How many states were expanded at the last checkpoint that this run wrote.
    pub saved: Option<u64>,
}

impl<S: Savable> Checkpointing<S> for Checkpointer<'_> {
    fn resume(&mut self, search: &mut S) -> Result<Option<CheckSchedule>, Undecided> {
        let Some(files) = self.files.as_mut().filter(|files| files.resumes()) else {
            return Ok(None);
        };
        let all = search.peers().all_gather(files.snapshots())?;
        let is_whole = |snapshot: &&_| all.iter().all(|snapshots| snapshots.contains(snapshot));
        let Some(&snapshot) = all[0].iter().filter(is_whole).max() else {
            files.announce(CheckpointEvent::NotResumed);
            return Ok(None);
        };
        let own = files.read(snapshot, |reader| {
            let (position, used_fingerprints): (Position, bool) = reader.get()?;
            if used_fingerprints && !self.budget.allowance.uses_fingerprints {
                return Err(FileError::Inexact);
            }
            search.read(reader, position).map(|()| position)
        });
        let position = search.peers().all_resume(own)?;
        files.announce(CheckpointEvent::Resumed(position.distinct));
        files.restart_clock();
        Ok(Some(position.schedule))
    }

    fn deadline(&self) -> Option<Instant> {
        self.files.as_ref()?.deadline()
    }

    fn save(
        &mut self,
        search: &mut S,
        schedule: CheckSchedule,
        state: SearchState,
    ) -> Result<(), ClusterError> {
        let position = Position {
            schedule,
            ..search.position()
        };
        let Some(files) = &mut self.files else {
            return Ok(());
        };
        let is_wanted = state != SearchState::Finished || files.has_much_to_lose();
        let (is_wanted, snapshot) = search
            .peers()
            .all_gather((is_wanted, CheckpointFiles::new_snapshot(position.expanded)))?[0];
        if !is_wanted || self.saved == Some(position.expanded) {
            return Ok(());
        }
        let failures = self.budget.undisturbed(|| {
            let written = files.write(snapshot, |writer| {
                writer.put(&(position, self.budget.allowance.uses_fingerprints))?;
                search.write(writer)
            });
            search.peers().all_gather(written.err())
        })?;
        if let Some(failure) = failures.into_iter().flatten().next() {
            files.remove(|other| other == snapshot);
            files.announce(CheckpointEvent::NotSaved(failure));
        } else {
            // One from an earlier run that came further is worth more than this.
            files.remove(|other| other != snapshot && other.expanded <= snapshot.expanded);
            files.announce(CheckpointEvent::Saved(position.distinct));
            self.saved = Some(position.expanded);
        }
        files.restart_clock();
        Ok(())
    }
}
