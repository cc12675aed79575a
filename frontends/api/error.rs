//! Why there is no result.

use lasso_engine::base::limits::TooLarge;

/// Why a formula could not be read, or a check has no verdict.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A text is not a formula.
    #[error("{message} at byte {offset}")]
    #[non_exhaustive]
    Syntax {
        /// What is wrong.
        message: String,
        /// Where, in bytes from the start of the text.
        offset: usize,
    },
    /// A formula or a step uses this name, which the system does not declare.
    #[error("`{0}` is not declared; use `System::proposition` or `System::actions`")]
    UnknownName(String),
    /// The system declares this name more than once.
    #[error("`{0}` is declared twice")]
    DuplicateName(String),
    /// The work was given up at a limit, which the message names.
    #[error("{0}")]
    TooLarge(String),
}

impl Error {
    pub(crate) fn too_large(error: TooLarge) -> Self {
        Self::TooLarge(error.to_string())
    }
}
