//! What a model adds so that its search can leave the process, for a checkpoint or a peer.

use crate::model::{Model, Word};

/// Why what another process wrote makes no sense to this one.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Misfit {
    #[error("it does not fit the model")]
    Garbled,
    /// Names something that the model reads, such as a file.
    #[error("{0} is not the same")]
    Input(String),
}

impl From<postcard::Error> for Misfit {
    fn from(_: postcard::Error) -> Self {
        Self::Garbled
    }
}

pub fn to_bytes(item: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(item).expect("plain data can be written to memory")
}

pub fn from_bytes<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, Misfit> {
    Ok(postcard::from_bytes(bytes)?)
}

pub trait Portable: Model {
    /// What tells this search from any other of the same text that has other states or steps.
    fn variant(&self) -> Vec<u8>;

    /// A new, empty lexicon. `None` if the model's words mean the same in every process.
    fn lexicon(&self) -> Option<Box<dyn Lexicon + '_>> {
        None
    }

    /// The key that a step to this state carries. Called only if the model has keys.
    fn key_of(&self, worker: &mut Self::Worker, state: &[Word], level: u32) -> Option<Vec<Word>>;

    /// What the search has left in the model, such as coverage. Counters are reset, and what a
    /// worker has counted is included once it has been dropped.
    fn take_notes(&self) -> Vec<u8>;

    /// Takes in notes from a search that is at this level.
    fn add_notes(&self, notes: &[u8], level: u32) -> Result<(), Misfit>;

    /// Whether the next level depends on the notes. If so, adding them twice must do no harm.
    fn is_steered_by_notes(&self) -> bool {
        false
    }

    /// After a checkpoint has been read: each state, with the one that it was first reached from.
    fn recall_parents(&self, _pairs: &mut dyn Iterator<Item = (&[Word], Option<&[Word]>)>) {}
}

/// A second encoding of states, which depends only on the lessons learnt and on their order.
pub trait Lexicon: Sync {
    fn translator(&self) -> Box<dyn Translator>;

    /// No translator may be at work meanwhile.
    fn learn(&self, lesson: &[u8]) -> Result<(), Misfit>;

    /// One lesson that does what all those so far have done.
    fn summary(&self) -> Vec<u8>;
}

/// Translates between the model's own words and a lexicon's. Each is used by one thread at a time.
pub trait Translator: Send {
    /// `None` if the lexicon must learn something first. Quickest for a state that is like the one
    /// imported last.
    fn export(&mut self, state: &[Word]) -> Option<&[Word]>;

    fn export_key(&mut self, key: &[Word]) -> Option<&[Word]>;

    fn import(&mut self, state: &[Word]) -> &[Word];

    /// What the failed exports need, or a part of it.
    fn take_lesson(&mut self) -> Vec<u8>;
}

/// The model's own words, if it needs no translator.
#[inline(always)]
pub(crate) fn imported<'a>(
    translator: &'a mut Option<Box<dyn Translator>>,
    state: &'a [Word],
) -> &'a [Word] {
    translator.as_mut().map_or(state, |it| it.import(state))
}
