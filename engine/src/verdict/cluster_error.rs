//! Why a cluster gives no verdict.

use std::time::Duration;

use crate::base::encoding::DecodeError;

/// Why a cluster cannot go on. The numbers are ranks.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ClusterError {
    #[error("process {0} did not come within {1:?}: {2}")]
    Absent(usize, Duration, String),
    #[error("process {0} differs in {1}")]
    Differs(usize, String),
    #[error("the processes differ in {0}")]
    Input(String),
    #[error("the connection to {} was lost", .0.map_or("a peer".to_owned(), process))]
    Lost(Option<usize>),
    #[error("process {0} has been silent for {1:?}")]
    Silent(usize, Duration),
    #[error("process {0} has left before the end")]
    Left(usize),
    #[error("process {0} cannot go on: {1}")]
    Failed(usize, String),
    #[error("the processes are out of step")]
    OutOfStep,
    #[error("cannot set up the cluster: {0}")]
    System(String),
}

fn process(rank: usize) -> String {
    format!("process {rank}")
}

impl ClusterError {
    pub fn system(error: impl ToString) -> Self {
        Self::System(error.to_string())
    }
}

impl From<DecodeError> for ClusterError {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::Malformed => Self::OutOfStep,
            DecodeError::Input(name) => Self::Input(name),
        }
    }
}
