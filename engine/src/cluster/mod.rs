//! Several processes that search one model together, and decide its liveness.

mod liveness;
mod net;
mod search;

pub use self::net::{Cluster, Endpoint, MAX_PROCESSES};
pub(crate) use self::search::DistributedSearch;
