//! Evaluates [`Code`](crate::code::Code).
//!
//! A variable first evaluates to a view, which stands for its slots without reading them. Indexing
//! a view, `EXCEPT`, and adding to or taking from a set all keep it unread, so an action depends
//! only on the slots that it really looks at. [`Evaluator::eval`] never returns such a deferred
//! value; [`Evaluator::eval_deferred`] may.

mod cursor;
mod elements;
mod enumerate;
mod environment;
mod error;
mod evaluator;
mod expression;
mod functions;
mod guards;
mod host;
mod membership;
mod memo;
mod native;
mod patterns;
mod primes;
mod sets;
mod site_cache;
mod size;
mod truth;
mod views;
mod write;

pub use elements::Visit;
pub use enumerate::Flow;
pub use environment::{Closure, Env};
pub use error::{Eval, Failure};
pub use evaluator::{Evaluator, Mode, Runtime, Trail};
pub use host::{Host, Input, Outcome, Printer, Properties, Rewind};
pub use native::{Native, Run};
pub use size::Size;
