//! Saves a search and resumes it, together with the other processes if there are any.

use std::io;
use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::contents::Position;
use super::{Flaw, Keeper, News, Reader, Writer};
use crate::budget::Budget;
use crate::check::Undecided;
use crate::cluster::{Cluster, Trouble};
use crate::course::{Archive, Exploration, Occasion};
use crate::pauses::Pauses;

pub(crate) trait Savable: Exploration {
    fn cluster(&self) -> Option<&Cluster>;

    /// Everything that follows the position.
    fn write(&mut self, writer: &mut Writer) -> io::Result<()>;

    /// Takes the place of starting the search.
    fn read(&mut self, reader: &mut Reader, position: Position) -> Result<(), Flaw>;
}

pub(crate) struct Archivist<'a> {
    pub keeper: Option<Keeper<'a>>,
    pub budget: &'a Budget,
    /// How many states were expanded at the last checkpoint that this run wrote.
    pub saved: Option<u64>,
}

/// Each process's own, by rank.
fn of_all<T: Serialize + DeserializeOwned>(
    search: &impl Savable,
    own: T,
) -> Result<Vec<T>, Trouble> {
    match search.cluster() {
        Some(cluster) => cluster.share(&own),
        None => Ok(vec![own]),
    }
}

impl<S: Savable> Archive<S> for Archivist<'_> {
    fn resume(&mut self, search: &mut S) -> Result<Option<Pauses>, Undecided> {
        let Some(keeper) = self.keeper.as_mut().filter(|keeper| keeper.resumes()) else {
            return Ok(None);
        };
        let all = of_all(search, keeper.moments())?;
        let is_whole = |moment: &&_| all.iter().all(|moments| moments.contains(moment));
        let Some(&moment) = all[0].iter().filter(is_whole).max() else {
            keeper.announce(News::NotResumed);
            return Ok(None);
        };
        let own = keeper.read(moment, |reader| {
            let (position, used_fingerprints): (Position, bool) = reader.get()?;
            if used_fingerprints && !self.budget.allowance.uses_fingerprints {
                return Err(Flaw::Inexact);
            }
            search.read(reader, position).map(|()| position)
        });
        let position = match search.cluster() {
            Some(cluster) => cluster.all_succeed(own)?,
            None => own?,
        };
        keeper.announce(News::Resumed(position.distinct));
        keeper.restart_clock();
        Ok(Some(position.pauses))
    }

    fn deadline(&self) -> Option<Instant> {
        self.keeper.as_ref()?.deadline()
    }

    fn save(&mut self, search: &mut S, pauses: Pauses, occasion: Occasion) -> Result<(), Trouble> {
        let position = Position {
            pauses,
            ..search.position()
        };
        let Some(keeper) = &mut self.keeper else {
            return Ok(());
        };
        let is_wanted = occasion != Occasion::Finished || keeper.has_much_to_lose();
        let (is_wanted, moment) =
            of_all(search, (is_wanted, Keeper::new_moment(position.expanded)))?[0];
        if !is_wanted || self.saved == Some(position.expanded) {
            return Ok(());
        }
        let failures = self.budget.undisturbed(|| {
            let written = keeper.write(moment, |writer| {
                writer.put(&(position, self.budget.allowance.uses_fingerprints))?;
                search.write(writer)
            });
            of_all(search, written.err())
        })?;
        if let Some(failure) = failures.into_iter().flatten().next() {
            keeper.remove(|other| other == moment);
            keeper.announce(News::NotSaved(failure));
        } else {
            // One from an earlier run that came further is worth more than this.
            keeper.remove(|other| other != moment && other.expanded <= moment.expanded);
            keeper.announce(News::Saved(position.distinct));
            self.saved = Some(position.expanded);
        }
        keeper.restart_clock();
        Ok(())
    }
}
