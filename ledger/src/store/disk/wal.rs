//! The write-ahead log: where a commit becomes durable, before it is sealed into sled.
//!
//! It is two files, used in turn, so that one can be sealed while the other takes commits. Each is overwritten from its
//! start, since a sync is quickest when a file does not grow.
//!
//! ```text
//! file    `seq` of the record before its first (8, little-endian) | that record's hash (32) | frames
//! ```
//!
//! It needs no checksum and no end mark. A torn write, and whatever is left of the file's last use, break the chain.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use turnledger_projections::prelude::Hash;

use crate::chain::{Head, Segment};
use crate::error::{AtPath, Result};
use crate::files::{self, OwnPath};

const FILES: [&str; 2] = ["wal-0", "wal-1"];
/// A file with this much is sealed when the next commit comes.
const FULL_BYTES: u64 = 1 << 20;
/// A file grows by this much at a time, with zeroes for later commits to overwrite.
const STEP_BYTES: u64 = 64 << 10;

pub(super) struct Wal {
    current: Log,
    other: Log,
}

struct Log {
    file: File,
    path: OwnPath,
    /// Where the next commit goes.
    end: u64,
    length: u64,
}

impl Wal {
    pub(super) fn create(journal: &Path) -> Result<Self> {
        let [first, second] = paths(journal);
        let wal = Self { current: Log::create(first)?, other: Log::create(second)? };
        files::sync(journal)?;
        Ok(wal)
    }

    /// Returns once the records would survive a power cut.
    pub(super) fn append(&mut self, records: &Segment) -> Result<()> {
        self.current.append(records).at(&self.current.path)
    }

    /// Fails if the file that takes the commits is no longer the folder's.
    pub(super) fn ensure_in_place(&self) -> Result<()> {
        self.current.path.ensure_in_place()
    }

    pub(super) fn is_full(&self) -> bool {
        self.current.end >= FULL_BYTES
    }

    /// Goes on in the other file, all of whose records must have been sealed.
    pub(super) fn switch(&mut self) {
        std::mem::swap(&mut self.current, &mut self.other);
        self.current.end = 0;
    }

    /// Removes a log whose records have all been sealed.
    pub(super) fn remove(&self, journal: &Path) -> Result<()> {
        self.current.path.remove()?;
        self.other.path.remove()?;
        files::sync(journal)
    }
}

impl Log {
    fn create(path: PathBuf) -> Result<Self> {
        // Opening removed any earlier log, so one that is there now is not ours to overwrite.
        let file = File::create_new(&path).at(&path)?;
        Ok(Self { path: OwnPath::of(path, &file)?, file, end: 0, length: 0 })
    }

    fn append(&mut self, records: &Segment) -> io::Result<()> {
        if self.end == 0 {
            let header = [&records.before().seq.to_le_bytes()[..], &records.before().hash.0].concat();
            self.file.write_all_at(&header, 0)?;
            self.end = header.len() as u64;
        }
        self.file.write_all_at(records.bytes(), self.end)?;
        self.end += records.bytes().len() as u64;
        if self.end > self.length {
            self.length = self.end.next_multiple_of(STEP_BYTES);
            self.file.write_all_at(&vec![0; (self.length - self.end) as usize], self.end)?;
        }
        self.file.sync_data()
    }
}

/// The frames in each file that a crash left behind, oldest first. Only those before the first broken hash are records.
pub(super) fn read(journal: &Path) -> Result<Vec<Segment>> {
    let mut logs = Vec::new();
    for path in paths(journal) {
        logs.extend(parse(&files::unless_absent(fs::read(&path)).at(&path)?));
    }
    logs.sort_by_key(|records| records.before().seq);
    Ok(logs)
}

/// Removes the log that a crash left behind, once its records have all been sealed.
pub(super) fn remove_left_over(journal: &Path) -> Result<()> {
    let paths = paths(journal);
    if !paths.iter().any(|path| path.exists()) {
        return Ok(());
    }
    for path in paths {
        files::remove(&path)?;
    }
    // A commit that failed must not come back with its file, after another has taken its place.
    files::sync(journal)
}

pub(crate) fn parse(file: &[u8]) -> Option<Segment> {
    let (seq, rest) = file.split_first_chunk()?;
    let (hash, frames) = rest.split_first_chunk()?;
    Some(Segment::start_of(Head { seq: u64::from_le_bytes(*seq), hash: Hash(*hash) }, frames))
}

fn paths(journal: &Path) -> [PathBuf; 2] {
    FILES.map(|name| journal.join(name))
}
