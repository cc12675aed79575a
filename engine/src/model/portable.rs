//! What a model adds so that its search can leave the process, for a checkpoint or a peer.

use super::Model;
use crate::base::encoding::DecodeError;
use crate::base::words::Word;

pub trait Portable: Model {
    /// What tells this search from any other of the same text that has other states or steps.
    fn variant(&self) -> Vec<u8>;

    /// A new, empty codebook. `None` if the model's words mean the same in every process.
    fn codebook(&self) -> Option<Box<dyn Codebook + '_>> {
        None
    }

    /// The key that a step to this state carries. Called only if the model has keys.
    fn key_of(&self, worker: &mut Self::Worker, state: &[Word], level: u32) -> Option<Vec<Word>>;

    /// What the search has left in the model, such as coverage. Counters are reset, and what a
    /// worker has counted is included once it has been dropped.
    fn take_metadata(&self) -> Vec<u8>;

    /// Takes in metadata from a search that is at this level.
    fn add_metadata(&self, metadata: &[u8], level: u32) -> Result<(), DecodeError>;

    /// Whether the next level depends on the metadata. If so, adding it twice must do no harm.
    fn depends_on_metadata(&self) -> bool {
        false
    }

    /// After a checkpoint has been read: each state, with the one that it was first reached from.
    fn recall_parents(&self, _pairs: &mut dyn Iterator<Item = (&[Word], Option<&[Word]>)>) {}
}

/// A second encoding of states, which depends only on the deltas applied and on their order.
pub trait Codebook: Sync {
    fn codec(&self) -> Box<dyn Codec>;

    /// No codec may be at work meanwhile.
    fn apply(&self, delta: &[u8]) -> Result<(), DecodeError>;

    /// One delta that does what all those so far have done.
    fn summary(&self) -> Vec<u8>;
}

/// Translates between the model's own words and a codebook's. Each is used by one thread at a time.
pub trait Codec: Send {
    /// `None` if the codebook lacks something. Quickest for a state that is like the one
    /// imported last.
    fn export(&mut self, state: &[Word]) -> Option<&[Word]>;

    fn export_key(&mut self, key: &[Word]) -> Option<&[Word]>;

    fn import(&mut self, state: &[Word]) -> &[Word];

    /// Has the next exports start from a state that was imported, given in both encodings.
    fn rebase(&mut self, own: &[Word], shared: &[Word]);

    /// What the failed exports need, or a part of it.
    fn take_delta(&mut self) -> Vec<u8>;
}

/// The model's own words, if it needs no codec.
#[inline(always)]
pub(crate) fn imported<'a>(codec: &'a mut Option<Box<dyn Codec>>, state: &'a [Word]) -> &'a [Word] {
    codec.as_mut().map_or(state, |it| it.import(state))
}
