//! Values as one-word handles: scalars inline, compounds behind a pointer.
//!
//! A compound lives either in a worker's [`Arena`], until that is rewound, or for ever in the
//! [`Pool`], where equal values share one handle. Invariant, kept by the evaluator: no handle into
//! an arena is used after the arena has been rewound past it.

#[allow(unsafe_code)]
mod arena;
mod content;
mod display;
#[allow(unsafe_code)]
mod handle;
mod order;
mod pool;
mod symbols;
mod table;

pub use arena::{Arena, Mark};
pub use content::{content_hash, content_order, is_identical, scramble};
pub use display::Shown;
pub use handle::{Kind, Value};
pub use order::{Mismatch, compare, position_in, sort_set};
pub use pool::Pool;
pub use symbols::Symbols;
pub use table::{TableBuilder, ValueTable};
