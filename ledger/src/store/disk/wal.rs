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

use super::unless_absent;
use crate::chain::{Head, Segment};

const FILES: [&str; 2] = ["wal-0", "wal-1"];
/// A file with this much is sealed when the next commit comes.
const FULL_BYTES: u64 = 1 << 20;
/// A file grows by this much at a time, with zeroes for later commits to overwrite.
const STEP_BYTES: u64 = 64 << 10;

pub(super) struct Wal {
    /// The one in use, and the other.
    files: [Log; 2],
}

struct Log {
    file: File,
    /// Where the next commit goes.
    end: u64,
    length: u64,
}

impl Wal {
    pub(super) fn create(journal: &Path) -> io::Result<Self> {
        let [one, other] = paths(journal).map(|path| File::create(path).map(|file| Log { file, end: 0, length: 0 }));
        let files = [one?, other?];
        File::open(journal)?.sync_all()?;
        Ok(Self { files })
    }

    /// Returns once the records would survive a power cut.
    pub(super) fn append(&mut self, records: &Segment) -> io::Result<()> {
        let Log { file, end, length } = &mut self.files[0];
        if *end == 0 {
            let header = [&records.before().seq.to_le_bytes()[..], &records.before().hash.0].concat();
            file.write_all_at(&header, 0)?;
            *end = header.len() as u64;
        }
        file.write_all_at(records.bytes(), *end)?;
        *end += records.bytes().len() as u64;
        if *end > *length {
            *length = end.next_multiple_of(STEP_BYTES);
            file.write_all_at(&vec![0; (*length - *end) as usize], *end)?;
        }
        file.sync_data()
    }

    pub(super) fn is_full(&self) -> bool {
        self.files[0].end >= FULL_BYTES
    }

    /// Goes on in the other file, all of whose records must have been sealed.
    pub(super) fn switch(&mut self) {
        self.files.reverse();
        self.files[0].end = 0;
    }
}

/// The frames in each file that a crash left behind, oldest first. Only those before the first broken hash are records.
pub(super) fn read(journal: &Path) -> io::Result<Vec<Segment>> {
    let mut logs = Vec::new();
    for path in paths(journal) {
        logs.extend(parse(&unless_absent(fs::read(path))?));
    }
    logs.sort_by_key(|records| records.before().seq);
    Ok(logs)
}

/// Removes a log whose records have all been sealed.
pub(super) fn remove(journal: &Path) -> io::Result<()> {
    let mut present = paths(journal).into_iter().filter(|path| path.exists()).peekable();
    if present.peek().is_none() {
        return Ok(());
    }
    present.try_for_each(fs::remove_file)?;
    // A commit that failed must not come back with its file, after another has taken its place.
    File::open(journal)?.sync_all()
}

pub(crate) fn parse(file: &[u8]) -> Option<Segment> {
    let (seq, rest) = file.split_first_chunk()?;
    let (hash, frames) = rest.split_first_chunk()?;
    Some(Segment::start_of(Head { seq: u64::from_le_bytes(*seq), hash: Hash(*hash) }, frames))
}

fn paths(journal: &Path) -> [PathBuf; 2] {
    FILES.map(|name| journal.join(name))
}
