//! A stretch of a file, with its checksum, and compressed if its writer chose that.

use std::borrow::Cow;

use bincode::{Decode, Encode};
use xxhash_rust::xxh3::xxh3_64;

use super::error::{Error, Result};
use super::read_at::ReadAt;

#[derive(Debug, Clone, Copy, Default, Encode, Decode)]
pub(crate) struct Extent {
    offset: u64,
    stored_bytes: usize,
    checksum: u64,
    /// Its length as it is read, which is longer if it is compressed.
    pub(crate) bytes: usize,
}

impl Extent {
    /// The extent that `bytes` will have at `offset`, and what to write there.
    pub(crate) fn of(bytes: &[u8], offset: u64, compress: bool) -> (Self, Cow<'_, [u8]>) {
        let compressed = compress.then(|| lz4_flex::compress(bytes)).filter(|it| it.len() < bytes.len());
        let stored = compressed.map_or(Cow::Borrowed(bytes), Cow::Owned);
        (Self { offset, stored_bytes: stored.len(), checksum: xxh3_64(&stored), bytes: bytes.len() }, stored)
    }

    pub(crate) fn read(&self, file: &dyn ReadAt) -> Result<Vec<u8>> {
        let stored = file.read_at(self.offset, self.stored_bytes)?;
        if xxh3_64(&stored) != self.checksum {
            return Err(Error::unreadable(file, "it fails its checksum"));
        }
        if self.bytes == self.stored_bytes {
            return Ok(stored);
        }
        lz4_flex::decompress(&stored, self.bytes).map_err(|error| Error::unreadable(file, error))
    }
}
