//! How the rules reach what has left memory, without doing any I/O of their own.

use crate::codec::Undecodable;
use crate::record::Record;
use crate::values::{Seq, Time};

/// A row as bytes: its key, then its value.
pub type RawRow = (Vec<u8>, Vec<u8>);

/// Rows in the order of their keys.
pub type Rows<'a> = Box<dyn Iterator<Item = Result<RawRow, Fault>> + 'a>;

/// Where dormant rows and earlier records are kept.
///
/// A backing store answers as of the state that it is used with, so the rules stay a function of the journal. "Could not
/// load" is a [`Fault`], never a `None`.
pub trait BackingStore {
    /// The row that was last put away under this key.
    fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>, Fault>;

    /// Every row whose key starts with `prefix`. It may leave out any that were last put away before `since`.
    fn rows(&self, prefix: &[u8], since: Time) -> Rows<'_>;

    /// An earlier record.
    fn record(&self, seq: Seq) -> Result<Record, Fault>;
}

/// Why the rules could not answer at all. It is never the caller's mistake.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Fault {
    /// A cache cannot be read. Rebuilding it from the journal mends that.
    #[error("a cache cannot be read: {0}")]
    Cache(String),
    /// The journal cannot be read.
    #[error("the journal cannot be read: {0}")]
    Journal(String),
    /// The disk or the database failed, which says nothing of what it holds.
    #[error("storage failed: {0}")]
    Storage(String),
    /// An event names something that no earlier event created.
    #[error("an event names {0}, which no earlier event created")]
    Dangling(String),
}

impl From<Undecodable> for Fault {
    fn from(error: Undecodable) -> Self {
        Self::Cache(error.to_string())
    }
}
