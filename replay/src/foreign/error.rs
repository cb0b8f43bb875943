//! The reasons why a path yields no report at all.

use std::io;
use std::path::{Path, PathBuf};

/// Why a path could not be audited.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    /// The operating system refused to read a file or folder.
    #[error("cannot read {path}")]
    Io {
        /// What was being read.
        path: PathBuf,
        /// The refusal.
        source: io::Error,
    },
    /// The path holds none of the known formats.
    #[error(
        "{path} is not a journal: expected a Turnledger ledger or export, a GLLA `.pi-glla` folder or one of \
         its JSON Lines files, or a LoopX runtime or goal folder. A file has one object a line, and lines that end \
         in LF or CRLF"
    )]
    UnknownFormat {
        /// The path that was given.
        path: PathBuf,
    },
    /// The path is a pipe or a device, which cannot be read again once its format is known.
    #[error("{path} is neither a file nor a folder: save the journal to a file first")]
    NotAFile {
        /// The path that was given.
        path: PathBuf,
    },
    /// The path is one file of a LoopX goal, which says too little without the others.
    #[error("{path} is only one part of a LoopX journal: name its goal folder or the runtime folder")]
    PartOfLoopx {
        /// The path that was given.
        path: PathBuf,
    },
    /// The path is another tool's journal, and what was asked needs one of Turnledger's.
    #[error("{path} is another tool's journal: only a Turnledger journal has checkpoints and a table of settlements")]
    NotALedger {
        /// The path that was given.
        path: PathBuf,
    },
    /// The path is a Turnledger ledger or export, which is replayed instead.
    #[error("{path} is a Turnledger journal, not another tool's")]
    NotForeign {
        /// The path that was given.
        path: PathBuf,
    },
}

impl JournalError {
    /// Gives an I/O error its path, for `map_err`.
    pub(super) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}
