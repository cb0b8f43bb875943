//! A recent durable head, kept outside the journal. A chain cannot show that its own tail is gone, and this can.
//!
//! It is written after each sync and has no sync of its own, so it may lag behind the journal but never leads it.

use std::fs::File;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use turnledger_projections::prelude::Hash;
use xxhash_rust::xxh3::xxh3_64;

use crate::chain::Head;
use crate::error::{AtPath, Result};

pub(super) const FILE: &str = "head";

/// `seq` (8) | hash (32) | checksum of those (8)
pub(super) struct SavedHead {
    file: File,
    path: PathBuf,
}

impl SavedHead {
    pub(super) fn open(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let file = File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(&path);
        Ok(Self { file: file.at(&path)?, path })
    }

    /// What a folder's saved head says, read without creating or changing it.
    pub(super) fn peek(folder: &Path) -> Option<Head> {
        let path = folder.join(FILE);
        Self { file: File::open(&path).ok()?, path }.read()
    }

    /// The saved head, unless the file is empty or torn. Then it says nothing.
    pub(super) fn read(&self) -> Option<Head> {
        let mut bytes = [0; 48];
        self.file.read_exact_at(&mut bytes, 0).ok()?;
        let (seq, rest) = bytes.split_first_chunk()?;
        let head = Head { seq: u64::from_le_bytes(*seq), hash: Hash(*rest.first_chunk()?) };
        (encode(head) == bytes).then_some(head)
    }

    pub(super) fn write(&self, head: Head) -> Result<()> {
        self.file.write_all_at(&encode(head), 0).at(&self.path)
    }
}

fn encode(head: Head) -> [u8; 48] {
    let mut bytes = [0; 48];
    bytes[..8].copy_from_slice(&head.seq.to_le_bytes());
    bytes[8..40].copy_from_slice(&head.hash.0);
    let checksum = xxh3_64(&bytes[..40]);
    bytes[40..].copy_from_slice(&checksum.to_le_bytes());
    bytes
}
