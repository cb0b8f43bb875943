//! A stretch of a cache's file, with its checksum, and compressed if its writer chose that.

use std::borrow::Cow;

use bincode::{Decode, Encode};
use turnledger_projections::Fault;
use xxhash_rust::xxh3::xxh3_64;

use super::shared::Contents;
use super::unreadable;

#[derive(Debug, Clone, Copy, Default, Encode, Decode)]
pub(super) struct Extent {
    offset: u64,
    stored_bytes: usize,
    checksum: u64,
    /// Its length as it is read, which is longer if it is compressed.
    pub(super) bytes: usize,
}

impl Extent {
    /// The extent that `bytes` will have at `offset`, and what to write there.
    pub(super) fn of(bytes: &[u8], offset: u64, compress: bool) -> (Self, Cow<'_, [u8]>) {
        let compressed = compress.then(|| lz4_flex::compress(bytes)).filter(|it| it.len() < bytes.len());
        let stored = compressed.map_or(Cow::Borrowed(bytes), Cow::Owned);
        (Self { offset, stored_bytes: stored.len(), checksum: xxh3_64(&stored), bytes: bytes.len() }, stored)
    }

    pub(super) fn read(&self, file: &Contents) -> Result<Vec<u8>, Fault> {
        let stored = file.read(self.offset, self.stored_bytes)?;
        if xxh3_64(&stored) != self.checksum {
            return Err(unreadable("a file fails its checksum"));
        }
        if self.bytes == self.stored_bytes {
            Ok(stored)
        } else {
            lz4_flex::decompress(&stored, self.bytes).map_err(unreadable)
        }
    }
}
