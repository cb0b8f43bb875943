//! What can go wrong.

use std::io;
use std::path::PathBuf;

/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be priced, booked or set up.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Something that was given cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// No table or price of one's own has this model.
    #[error("the model {0} has no price")]
    Unpriced(String),
    /// There is no knowing the most that a request costs.
    #[error("the most that this request costs is not known, because of {0}")]
    Unbounded(String),
    /// The ledger refused a call, or failed.
    #[error(transparent)]
    Ledger(#[from] turnledger::Error),
    /// A file of prices cannot be read or written.
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    /// The network or the system failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}
