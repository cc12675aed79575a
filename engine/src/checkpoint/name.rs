//! The name of a checkpoint's file, which says what it is a part of.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

const EXTENSION: &str = "ckpt";

/// One snapshot of a search. Later ones are greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Snapshot {
    pub expanded: u64,
    /// Random, so that the parts which different runs wrote are never mixed.
    pub stamp: u32,
}

/// Whose checkpoints they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Series {
    pub digest: u64,
    /// A run may have several searches: this is the hash of one's variant.
    pub search: u64,
    pub rank: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub series: Series,
    pub snapshot: Snapshot,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Snapshot { expanded, stamp } = self.snapshot;
        write!(f, "{}-{expanded}-{stamp}.{EXTENSION}", self.series)
    }
}

impl fmt::Display for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}-{:016x}-{}", self.digest, self.search, self.rank)
    }
}

impl Name {
    fn parse(text: &str) -> Option<Self> {
        let mut fields = text.strip_suffix(EXTENSION)?.strip_suffix('.')?.split('-');
        let name = Self {
            series: Series {
                digest: u64::from_str_radix(fields.next()?, 16).ok()?,
                search: u64::from_str_radix(fields.next()?, 16).ok()?,
                rank: fields.next()?.parse().ok()?,
            },
            snapshot: Snapshot {
                expanded: fields.next()?.parse().ok()?,
                stamp: fields.next()?.parse().ok()?,
            },
        };
        (name.to_string() == text).then_some(name)
    }

    pub fn all_in(folder: &Path) -> std::io::Result<Vec<Self>> {
        let mut names = Vec::new();
        for entry in folder.read_dir()? {
            names.extend(entry?.file_name().to_str().and_then(Self::parse));
        }
        Ok(names)
    }
}
