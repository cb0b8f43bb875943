//! The reasons why a check yields no report at all. Damage inside a journal is a finding instead.

use std::io;
use std::path::{Path, PathBuf};

use turnledger::internal::codec::Undecodable;

use crate::finding::Finding;
use crate::foreign::JournalError;
use crate::tlog::CheckpointError;

/// Why a check could not be carried out.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The ledger cannot be opened or read, or is in a newer format.
    #[error("{0}")]
    Ledger(#[from] turnledger::Error),
    /// The path is no journal that can be audited.
    #[error(transparent)]
    Journal(#[from] JournalError),
    /// A key, checkpoint or proof was refused.
    #[error(transparent)]
    Checkpoint(#[from] CheckpointError),
    /// The operating system refused to read a file.
    #[error("cannot read {path}")]
    Read {
        /// What was being read.
        path: PathBuf,
        /// The refusal.
        source: io::Error,
    },
    /// The reader that a baseline was given in failed.
    #[error("cannot read the baseline")]
    ReadBaseline(#[source] io::Error),
    /// A baseline or a table of settlements cannot be written.
    #[error("cannot write the output")]
    Write(#[source] io::Error),
    /// What a long check set aside in a temporary folder came back changed.
    #[error("cannot read back the check's own temporary data: {0}")]
    Scratch(String),
    /// A journal with a broken chain is neither signed nor proved.
    #[error("the journal does not verify: {0}")]
    Unverified(Box<Finding>),
    /// The file is not a whole baseline.
    #[error("line {line} of the baseline: {problem}")]
    BadBaseline {
        /// The line, counted from 1.
        line: u64,
        /// What is wrong with it.
        problem: String,
    },
}

impl From<Undecodable> for Error {
    fn from(error: Undecodable) -> Self {
        Self::Scratch(error.to_string())
    }
}

impl Error {
    /// Gives an I/O error its path, for `map_err`.
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Read { path: path.to_owned(), source }
    }
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
