//! What can go wrong. A refusal of a command is not among these: it is a value, in the command's receipt.

use std::fmt::{self, Display};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use turnledger_projections::Fault;
use turnledger_projections::prelude::*;

/// The result of a call on a ledger.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call has no answer.
#[derive(Debug, Clone, PartialEq, thiserror::Error, bincode::Encode, bincode::Decode)]
#[bincode(decode_context = "crate::codec::Strings")]
#[non_exhaustive]
pub enum Error {
    /// The request is wrong on its face. Nothing was recorded.
    #[error("invalid request: {0}")]
    Invalid(Invalid),
    /// A view names something that does not exist, or a refusal was raised with `?`.
    #[error("{0}")]
    Refused(Box<Refusal>),
    /// There is no ledger at this path. Only `init` and `restore` create one.
    #[error("there is no ledger at {}", .0.display())]
    NoLedger(PathBuf),
    /// This path holds something else, and was left alone.
    #[error("{} holds something that is not a ledger", .0.display())]
    NotALedger(PathBuf),
    /// This URL cannot be used, and nothing was tried.
    #[error("{0}")]
    BadPlace(String),
    /// A ledger is already there.
    #[error("there is already a ledger at {}", .0.display())]
    Exists(PathBuf),
    /// A later release wrote this, in the given format.
    #[error("this is format {0}, and this release of Turnledger reads formats up to {newest}", newest = LedgerCreated::FORMAT)]
    NewerFormat(u32),
    /// The ledger was opened from an export, which takes no commands.
    #[error("an export is read only: restore it into a folder to send commands")]
    ReadOnly,
    /// An export is not whole.
    #[error("line {line} of the export: {problem}")]
    BadExport {
        /// The line at which that showed, from 1.
        line: u64,
        /// What is wrong.
        problem: String,
    },
    /// The stored journal is not whole. Salvage can recover the part that verifies.
    #[error("the ledger is damaged{}: {problem}", .seq.map(|seq| format!(" at record {seq}")).unwrap_or_default())]
    Damaged {
        /// The first record that is wrong or missing, if that is known.
        seq: Option<Seq>,
        /// What is wrong.
        problem: String,
    },
    /// Reading or writing failed. A command that was being written may or may not be in the journal.
    #[error("storage failed: {0}")]
    Storage(StorageError),
    /// The database cut this process off each time that it tried a commit, which is therefore not stored.
    #[error("the database cut off every try to commit: {0}")]
    CutOff(String),
    /// An earlier failure stopped this ledger. Drop every handle on it, and open it again.
    #[error("the ledger must be opened again, after this: {0}")]
    Broken(String),
    /// The process that owns the folder cannot be worked with. A command that it was sent may yet be recorded.
    #[error("the process that owns the ledger{} {problem}", .pid.map(|pid| format!(" (pid {pid})")).unwrap_or_default())]
    Owner {
        /// Its id, if that is known.
        pid: Option<u32>,
        /// What it did.
        problem: String,
    },
    /// This process was forked from one that had a ledger open, and sled does not survive that.
    #[error(
        "a forked process cannot use its parent's handle, nor own a ledger if its parent has: \
         open the ledger again while another process keeps it open, or start the child with spawn"
    )]
    Forked,
}

impl Error {
    /// Whether the trouble is with where the ledger is kept, and not with what was asked.
    pub fn is_storage(&self) -> bool {
        matches!(
            self,
            Self::Damaged { .. }
                | Self::Storage(_)
                | Self::CutOff(_)
                | Self::Broken(_)
                | Self::Owner { .. }
                | Self::Forked
        )
    }

    pub(crate) fn io(error: io::Error, path: &Path) -> Self {
        Self::Storage(StorageError { path: Some(path.to_string_lossy().into_owned()), ..error.into() })
    }

    pub(crate) fn damaged(seq: impl Into<Option<Seq>>, problem: impl Display) -> Self {
        Self::Damaged { seq: seq.into(), problem: problem.to_string() }
    }

    /// Runs code that may panic on damaged files, and makes the panic an error.
    pub(crate) fn catching<T>(as_error: fn(String) -> Self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(as_error(text.unwrap_or("a panic").chars().take(200).collect()))
        })
    }
}

/// A failure of a disk or a database.
#[derive(Debug, Clone, PartialEq, bincode::Encode, bincode::Decode)]
pub struct StorageError {
    /// A place in [`KINDS`], since an [`ErrorKind`] cannot be sent to another process.
    kind: usize,
    /// As text, since a path that is not UTF-8 cannot be sent either.
    path: Option<String>,
    message: String,
}

/// The kinds that a file system or a connection gives. Any other is `Other`.
const KINDS: &[ErrorKind] = &[
    ErrorKind::Other,
    ErrorKind::AlreadyExists,
    ErrorKind::BrokenPipe,
    ErrorKind::ConnectionAborted,
    ErrorKind::ConnectionRefused,
    ErrorKind::ConnectionReset,
    ErrorKind::CrossesDevices,
    ErrorKind::DirectoryNotEmpty,
    ErrorKind::FileTooLarge,
    ErrorKind::Interrupted,
    ErrorKind::InvalidData,
    ErrorKind::InvalidFilename,
    ErrorKind::InvalidInput,
    ErrorKind::IsADirectory,
    ErrorKind::NotADirectory,
    ErrorKind::NotFound,
    ErrorKind::OutOfMemory,
    ErrorKind::PermissionDenied,
    ErrorKind::QuotaExceeded,
    ErrorKind::ReadOnlyFilesystem,
    ErrorKind::ResourceBusy,
    ErrorKind::StaleNetworkFileHandle,
    ErrorKind::StorageFull,
    ErrorKind::TimedOut,
    ErrorKind::UnexpectedEof,
    ErrorKind::Unsupported,
    ErrorKind::WouldBlock,
    ErrorKind::WriteZero,
];

impl StorageError {
    /// What the system said, such as [`ErrorKind::StorageFull`].
    pub fn kind(&self) -> ErrorKind {
        KINDS.get(self.kind).copied().unwrap_or(ErrorKind::Other)
    }

    /// The file or folder, if the failure was of one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref().map(Path::new)
    }
}

impl Display for StorageError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{path}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for StorageError {}

impl From<io::Error> for StorageError {
    fn from(error: io::Error) -> Self {
        let kind = KINDS.iter().position(|kind| *kind == error.kind()).unwrap_or(0);
        Self { kind, path: None, message: error.to_string() }
    }
}

impl From<String> for StorageError {
    fn from(message: String) -> Self {
        Self { kind: 0, path: None, message }
    }
}

impl From<&str> for StorageError {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

/// Names the path in the error of a call on the file system: `fs::read(&path).at(&path)?`.
pub trait AtPath<T> {
    /// The same result, whose error keeps its kind and names `path`.
    fn at(self, path: impl AsRef<Path>) -> Result<T>;
}

impl<T, E: Into<io::Error>> AtPath<T> for Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| Error::io(error.into(), path.as_ref()))
    }
}

/// For a stream that the caller gave, whose path is not known here.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Storage(error.into())
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid)
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(Box::new(refusal))
    }
}

/// Why an earlier record could not be had, for the rules that asked for it.
impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::Storage(problem) => Self::Storage(problem.to_string()),
            other => Self::Journal(other.to_string()),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Cache(_) => Self::Storage(fault.to_string().into()),
            Fault::Storage(problem) => Self::Storage(problem.into()),
            Fault::Journal(problem) => Self::damaged(None, problem),
            Fault::Dangling(_) => Self::damaged(None, fault),
        }
    }
}
