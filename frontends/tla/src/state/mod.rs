//! States as packed words.
//!
//! Each variable is cut into slots after the shape of the first initial state. A slot holds the
//! code of a value in its own dictionary or, for a set, one bit for each possible element. Bits are
//! handed out a nibble at a time as codes and elements appear, and never move, so a state packed
//! earlier stays valid: the bits that it lacks are zero.
//!
//! Invariant: equal states have equal words.

mod answers;
mod changes;
mod content;
mod dictionary;
mod packing;
mod planes;
mod reader;
mod shape;
mod transcode;

pub use answers::{Answers, Question, Topic};
pub use content::state_order;
pub use dictionary::{Layout, Need};
pub use packing::{
    Mask, Members, Packing, Part, Patch, add_bits, apply_patches, changed_nibbles, differs,
    nibble_at, ones, word_at,
};
pub use planes::{Items, MAX_ITEMS, Planes};
pub use reader::{Asked, Reader};
pub use shape::{Form, Shape, Slot};
pub use transcode::Transcoder;
