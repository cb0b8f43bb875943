//! The one file that says which others make up a cache.

use bincode::{Decode, Encode};
use turnledger_projections::prelude::Seq;
use turnledger_projections::{STATE_VERSION, codec};
use xxhash_rust::xxh3::xxh3_64;

use super::sorted::{Extent, FileMeta};
use crate::chain::Head;

/// Changes with the layout of these files. The rows within them have a version of their own.
pub(crate) const VERSION: (u32, u32) = (6, STATE_VERSION);

/// How much of the journal one snapshot may cover, at least. This bounds memory, opening and `as_of`.
pub(super) const STRIDE_BYTES: u64 = 6 << 20;

#[derive(Encode, Decode)]
pub(super) struct Manifest {
    version: (u32, u32),
    /// Oldest first, as the snapshots are.
    pub(super) files: Vec<FileMeta>,
    pub(super) snapshots: Vec<Snapshot>,
}

impl Manifest {
    pub(super) fn new(files: Vec<FileMeta>, snapshots: Vec<Snapshot>) -> Self {
        Self { version: VERSION, files, snapshots }
    }

    /// Its bytes, with a checksum.
    pub(super) fn to_bytes(&self) -> Vec<u8> {
        let bytes = codec::encode(self);
        codec::encode(&(xxh3_64(&bytes), bytes))
    }

    /// `None` if it is torn, or of another version. The end of a longer manifest may follow it.
    pub(super) fn from_bytes(mut stored: &[u8]) -> Option<Self> {
        let (checksum, bytes): (u64, Vec<u8>) = codec::decode_next(&mut stored).ok()?;
        if xxh3_64(&bytes) != checksum {
            return None;
        }
        codec::decode::<Self>(&bytes).ok().filter(|manifest| manifest.version == VERSION)
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.files.iter().map(FileMeta::name).chain(self.snapshots.iter().map(Snapshot::name)).collect()
    }
}

#[derive(Clone, Encode, Decode)]
pub(super) struct Snapshot {
    /// Random, so that a snapshot which is taken again is never mistaken for a damaged copy of it.
    pub(super) id: u64,
    pub(super) head: Head,
    /// The latest correction of the clock that its state was folded through, or 0. One that was taken while the fold
    /// ran again has this after `head`, and is not the state as of any record before that.
    pub(super) corrected: Seq,
    pub(super) state: Extent,
    /// How many bytes of journal lie between it and the snapshot before.
    pub(super) covers: u64,
}

impl Snapshot {
    pub(super) fn name(&self) -> String {
        format!("snapshot-{}-{:016x}", self.head.seq, self.id)
    }

    /// Snapshots are spaced in proportion to their size, so that they cost a fixed share of the writing.
    pub(super) fn stride(&self) -> u64 {
        STRIDE_BYTES.max(self.state.bytes as u64 * 4)
    }
}
