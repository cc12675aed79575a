//! Evaluates [`Code`](crate::code::Code).
//!
//! A worker owns an [`Evaluator`], which lends itself to one [`Evaluation`] at a time.
//!
//! A variable first evaluates to a view, which stands for its slots without reading them. Indexing
//! a view, `EXCEPT`, and adding to or taking from a set all keep it unread, so an action depends
//! only on the slots that it really looks at. [`Evaluation::eval`] never returns such a deferred
//! value; [`Evaluation::eval_deferred`] may.

mod compiled;
mod context;
mod cursor;
mod effects;
mod elements;
mod enumerate;
mod environment;
mod error;
#[allow(unsafe_code)]
mod evaluator;
mod expression;
mod functions;
mod guards;
mod heap;
mod host;
mod membership;
mod memoise;
#[allow(unsafe_code)]
mod memos;
mod native;
mod order;
mod patterns;
mod primes;
mod profiler;
mod runtime;
mod sets;
mod site_cache;
mod site_key;
mod size;
mod states;
#[cfg(test)]
mod tests;
mod truth;
mod unassigned;
mod variables;
mod views;
#[allow(unsafe_code)]
mod visit;
mod write;

use lasso_diagnostics::Span;

pub use self::compiled::Compiled;
use self::compiled::{Frame, Graph};
use self::effects::Effects;
pub use self::enumerate::Flow;
pub use self::error::{Eval, Failure};
pub use self::evaluator::{Caching, Evaluator, Tier};
pub use self::functions::lookup;
use self::heap::Heap;
pub use self::heap::check_length;
pub use self::host::{Host, Input, Outcome, Printer, Properties, Rewind};
use self::memos::Memos;
pub use self::native::{Native, Run, Strict};
pub use self::order::OrderWatch;
use self::order::Watcher;
pub use self::profiler::{Profiler, SharedTimes, Times};
pub use self::runtime::Runtime;
use self::site_cache::SiteCache;
pub use self::size::{Size, exact_size, size_bound};
pub use self::variables::Mode;
use self::variables::Variables;
pub use self::visit::Visit;
use crate::code::{DefinitionId, Env};
use crate::state::Reader;
use crate::value::RecentValues;

/// An evaluation in progress. Its temporary values have the lifetime `'a`, and end with it.
pub struct Evaluation<'a> {
    pub runtime: &'static Runtime,
    pub reader: Reader,
    pub heap: Heap<'a>,
    variables: Variables<'a>,
    memos: Memos<'a>,
    pub effects: Effects,
    site_cache: SiteCache<'a>,
    recent_values: RecentValues,
    frame: Frame<'a>,
    graph: Graph,
    /// Present in a search under symmetry.
    watcher: Option<Box<Watcher<'a>>>,
    profiler: Option<Box<Profiler>>,
    /// Kept only on request.
    trail: Option<Trail<'a>>,
    nesting: usize,
    /// Whether the variables are known to be as they were when the evaluation began.
    has_fresh_variables: bool,
    is_tabulating: bool,
    /// Whether a step is found again for each branch of a guard that holds, as it is in TLC.
    repeats_steps: bool,
    /// Whether `x' = e` is false, rather than an error, for values of different kinds.
    is_lenient: bool,
}

/// Where the enumeration of an action has got to, for naming its steps.
#[derive(Clone, Copy)]
struct Trail<'a> {
    /// The last operator entered by way of nothing but disjunctions, with its arguments.
    action: Option<(DefinitionId, Env<'a>)>,
    /// The last alternative taken.
    branch: Span,
}
