//! Values as one-word handles: scalars inline, compounds behind a pointer.
//!
//! A compound lives either in an [`Arena`] or for ever in the [`Pool`], where equal values share
//! one handle. A [`Value`] carries the lifetime of its arena's contents and stays on its thread.
//! Only a [`Permanent`] may be kept beyond that, or shared.

#[allow(unsafe_code)]
mod arena;
mod content;
mod display;
#[allow(unsafe_code)]
mod handle;
mod order;
#[allow(unsafe_code)]
mod permanent;
#[allow(unsafe_code)]
mod pool;
mod recent;
mod symbols;
mod table;
#[cfg(test)]
#[allow(unsafe_code)]
mod tests;

pub use arena::{Arena, Mark};
pub use content::{content_hash, content_order, is_identical, scramble};
pub use display::Shown;
pub use handle::{Brand, Kind, Value};
pub use order::{Mismatch, compare, position_in, sort_set};
pub use permanent::Permanent;
pub use pool::Pool;
pub use recent::RecentValues;
pub use symbols::Symbols;
pub use table::{TableBuilder, ValueTable};
