//! Saves the searches of a run, and finds them again.
//!
//! Invariant: a file gets its name only when it is whole and on the disk, and an older one goes
//! only when every process has its part of the newer. So a kill at any moment leaves a checkpoint.

pub(crate) mod contents;
mod file;
mod name;

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};

use std::time::{Duration, Instant};

pub use self::file::FileError;
pub(crate) use self::file::{Reader, Writer};
use self::name::{Name, Series, Snapshot};
use crate::base::identity::{Identity, digest};

/// A search that ends is saved if it has this share of a period's work to lose.
const CLOSING_SHARE: u32 = 10;

#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    #[error("cannot use the folder `{0}` for checkpoints: {1}")]
    Folder(PathBuf, io::Error),
    #[error("there is no checkpoint in `{0}`")]
    Absent(PathBuf),
    #[error("the checkpoint in `{0}` is from another model or setting: {1} is not the same")]
    OtherModel(PathBuf, String),
    #[error("cannot resume from `{0}`: {1}")]
    File(PathBuf, FileError),
}

/// What the user should hear about. The numbers count distinct states.
pub enum CheckpointEvent {
    Resumed(u64),
    /// The folder has nothing for the search that starts.
    NotResumed,
    Saved(u64),
    NotSaved(String),
}

pub struct Policy {
    pub save_to: PathBuf,
    pub resume_from: Option<PathBuf>,
    pub period: Duration,
    pub announce: Box<dyn Fn(CheckpointEvent) + Send + Sync>,
}

pub struct Checkpoints {
    policy: Policy,
    identity: Identity,
    rank: usize,
}

/// The identity that a file starts with, and a reader for the rest.
fn open(path: &Path) -> Result<(Identity, Reader), FileError> {
    let mut reader = Reader::open(path)?;
    Ok((reader.get()?, reader))
}

impl Checkpoints {
    /// Fails now, and not after hours, if a folder is of no use.
    pub fn new(policy: Policy, identity: Identity, rank: usize) -> Result<Self, CheckpointError> {
        if let Some(folder) = &policy.resume_from {
            confirm_model(folder, &identity)?;
        }
        let folder = &policy.save_to;
        let trial = fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        trial.map_err(|error| CheckpointError::Folder(folder.clone(), error))?;
        Ok(Self {
            policy,
            identity,
            rank,
        })
    }

    pub(crate) fn files(&self, variant: &[u8]) -> CheckpointFiles<'_> {
        CheckpointFiles {
            all: self,
            series: Series {
                digest: self.identity.digest(),
                search: digest(variant),
                rank: self.rank,
            },
            saved_at: Instant::now(),
        }
    }
}

/// Of the checkpoints in a folder. What cannot be read is reported when a search resumes.
pub fn identities_in(folder: &Path) -> Vec<Identity> {
    let names = Name::all_in(folder).into_iter().flatten();
    let opened = names.filter_map(|name| open(&folder.join(name.to_string())).ok());
    opened.map(|(identity, _)| identity).collect()
}

fn confirm_model(folder: &Path, identity: &Identity) -> Result<(), CheckpointError> {
    let names =
        Name::all_in(folder).map_err(|error| CheckpointError::Folder(folder.to_owned(), error))?;
    let digest = identity.digest();
    let own = names.iter().find(|name| name.series.digest == digest);
    let name = own
        .or(names.first())
        .ok_or_else(|| CheckpointError::Absent(folder.to_owned()))?;
    let path = folder.join(name.to_string());
    let (saved, _) = open(&path).map_err(|error| CheckpointError::File(path, error))?;
    let refuse = |part: &str| {
        Err(CheckpointError::OtherModel(
            folder.to_owned(),
            part.to_owned(),
        ))
    };
    identity.difference(&saved).map_or(Ok(()), refuse)
}

/// Keeps one search's checkpoints.
pub(crate) struct CheckpointFiles<'a> {
    all: &'a Checkpoints,
    series: Series,
    saved_at: Instant,
}

impl CheckpointFiles<'_> {
    pub fn announce(&self, event: CheckpointEvent) {
        (self.all.policy.announce)(event);
    }

    pub fn resumes(&self) -> bool {
        self.all.policy.resume_from.is_some()
    }

    /// When the next checkpoint is due, if ever.
    pub fn deadline(&self) -> Option<Instant> {
        self.saved_at.checked_add(self.all.policy.period)
    }

    pub fn has_much_to_lose(&self) -> bool {
        self.saved_at.elapsed() >= self.all.policy.period / CLOSING_SHARE
    }

    pub fn restart_clock(&mut self) {
        self.saved_at = Instant::now();
    }

    fn path(&self, folder: &Path, snapshot: Snapshot) -> PathBuf {
        let series = self.series;
        folder.join(Name { series, snapshot }.to_string())
    }

    /// The folders have been found usable, so one that cannot be listed now holds nothing.
    fn snapshots_in(&self, folder: &Path) -> Vec<Snapshot> {
        let names = Name::all_in(folder).into_iter().flatten();
        names
            .filter(|name| name.series == self.series)
            .map(|name| name.snapshot)
            .collect()
    }

    /// Those that this process could resume from.
    pub fn snapshots(&self) -> Vec<Snapshot> {
        let folder = self.all.policy.resume_from.as_ref();
        folder
            .map(|folder| self.snapshots_in(folder))
            .unwrap_or_default()
    }

    pub fn read<T>(
        &self,
        snapshot: Snapshot,
        read: impl FnOnce(&mut Reader) -> Result<T, FileError>,
    ) -> Result<T, CheckpointError> {
        let path = self.path(
            &self.all.policy.resume_from.clone().unwrap_or_default(),
            snapshot,
        );
        let contents = open(&path).and_then(|(_, mut reader)| read(&mut reader));
        contents.map_err(|error| CheckpointError::File(path, error))
    }

    pub fn new_snapshot(expanded: u64) -> Snapshot {
        let stamp = RandomState::new().hash_one(()) as u32;
        Snapshot { expanded, stamp }
    }

    pub fn write(
        &self,
        snapshot: Snapshot,
        write: impl FnOnce(&mut Writer) -> io::Result<()>,
    ) -> Result<(), String> {
        let folder = &self.all.policy.save_to;
        // The name is fixed, so that what a kill leaves behind is overwritten.
        let draft = folder.join(format!("{}.draft", self.series));
        let written = Writer::create(&draft).and_then(|mut writer| {
            writer.put(&self.all.identity)?;
            write(&mut writer)?;
            writer.finish()?;
            fs::rename(&draft, self.path(folder, snapshot))
        });
        // Not every system can do this for a folder.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        written.map_err(|error| {
            let _ = fs::remove_file(&draft);
            format!("`{}`: {error}", folder.display())
        })
    }

    /// A file that cannot be removed only takes up room.
    pub fn remove(&self, is_unwanted: impl Fn(Snapshot) -> bool) {
        let folder = &self.all.policy.save_to;
        let snapshots = self.snapshots_in(folder);
        for snapshot in snapshots
            .into_iter()
            .filter(|&snapshot| is_unwanted(snapshot))
        {
            let _ = fs::remove_file(self.path(folder, snapshot));
        }
    }
}
