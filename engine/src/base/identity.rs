//! What two runs must have in common to continue each other's search.

use serde::{Deserialize, Serialize};
pub use xxhash_rust::xxh3::xxh3_64 as digest;

use super::encoding::to_bytes;

/// Named parts, each with a hash of its content.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity(Vec<(String, u64)>);

impl Identity {
    /// `name` is for messages, as in "the text of `Spec.tla`". Only the content counts.
    pub fn add(&mut self, name: impl Into<String>, content: impl AsRef<[u8]>) {
        self.0.push((name.into(), digest(content.as_ref())));
    }

    pub fn append(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    pub fn has_part(&self, content: impl AsRef<[u8]>) -> bool {
        self.hashes().contains(&digest(content.as_ref()))
    }

    /// Whether the two have the same first part.
    pub fn starts_like(&self, other: &Self) -> bool {
        self.hashes().first() == other.hashes().first()
    }

    fn hashes(&self) -> Vec<u64> {
        self.0.iter().map(|&(_, hash)| hash).collect()
    }

    pub(crate) fn digest(&self) -> u64 {
        digest(&to_bytes(&self.hashes()))
    }

    /// The name of the first part that differs.
    pub fn difference<'a>(&'a self, other: &'a Self) -> Option<&'a str> {
        let (own, others) = (self.hashes(), other.hashes());
        let mut indices = 0..own.len().max(others.len());
        let index = indices.find(|&index| own.get(index) != others.get(index))?;
        self.0
            .get(index)
            .or(other.0.get(index))
            .map(|(name, _)| name.as_str())
    }
}
