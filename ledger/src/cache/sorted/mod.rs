//! A sorted map of bytes to bytes that is larger than memory: a small log-structured merge tree. It knows nothing of
//! ledgers, starts no thread and syncs no file.
//!
//! ```text
//! put ──> recent ──freeze──> frozen ──write──> file file file file ──merge──> file
//!         (memory)           (memory)          (level 0)                      (level 1)
//! ```
//!
//! A [`Map`] takes each `put` in a [`Memtable`]. Its owner freezes that from time to time, and has a [`FileSet`] write
//! it as one immutable, sorted file. A few files of one level are merged into one of the next, so the number of files
//! grows only with the logarithm of the data. A read asks the newest first: both memtables, and then each file whose
//! Bloom filter may hold the key. No key is ever deleted.
//!
//! Whoever writes a file gives it two numbers, which must never go down, unless all files are [rewound](FileMeta::rewind):
//!
//! - Its entries' **version**. A lasting set keeps every version through its merges, so [`FileSet::map_at`] gives the
//!   map as it was at any of them.
//! - Its **stamp**. A scan may leave out the files whose stamp is below some bound, and so read only what is recent.
//!
//! Every read checks a checksum, so a damaged file gives [`Error::Unreadable`] and never a wrong value.

mod entry;
mod error;
mod extent;
mod file;
mod file_set;
mod filter;
mod map;
mod memtable;
mod merge;
mod read_at;
#[cfg(test)]
mod tests;

pub(super) use error::{Error, Result};
pub(super) use extent::Extent;
pub(super) use file::{FileMeta, SortedFile};
pub(super) use file_set::FileSet;
pub(super) use map::Map;
pub(super) use memtable::Memtable;
pub(super) use read_at::{LocalFile, ReadAt};
