//! Files that all the hosts of a ledger share: one manifest, and the files that it names.

use std::ops::RangeInclusive;
use std::path::Path;

use turnledger_projections::Fault;

pub(crate) const MANIFEST: &str = "manifest";
/// A remote store keeps a file as pieces of this size.
pub(crate) const PIECE_BYTES: usize = 32 << 10;

pub(crate) trait RemoteStore: Send + Sync {
    /// As many of those pieces of a file as there are.
    fn read(&self, name: &str, pieces: RangeInclusive<u32>) -> Result<Vec<u8>, Fault>;

    /// The manifest, which is empty if there is none. It does not wait for a remote store that is out of reach.
    fn glance(&self) -> Option<Vec<u8>>;

    /// Stores an upload whole or not at all. It is `false` if another host came first.
    fn publish(&self, upload: &Upload<'_>) -> crate::Result<bool>;
}

/// A manifest and its files, on their way to a remote store.
#[cfg_attr(not(feature = "postgres"), allow(dead_code))]
pub(crate) struct Upload<'a> {
    pub(crate) manifest: &'a [u8],
    /// The manifest that the remote store must still hold.
    pub(crate) replaces: &'a [u8],
    pub(crate) files: Vec<String>,
    /// Where to find the files that the remote store lacks.
    pub(crate) folder: &'a Path,
    /// Older files that other hosts may be reading. All else is deleted.
    pub(crate) spared: Vec<String>,
}
