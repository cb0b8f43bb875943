//! What sled wrote lately, read before sled is let at it.
//!
//! On opening, sled replays its log from its last snapshot. It takes one bad checksum for the end of a torn write, and
//! zeroes the good data that follows. So the store looks first. If sled then turns out to have lost any of what was
//! there, the store is refused and these bytes are set aside for salvage.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use turnledger_projections::prelude::Seq;

use super::{sled, unless_absent};
use crate::store::pages;

/// The file, beside sled's own, that holds what was set aside.
pub(super) const RESCUED: &str = "rescued";
/// sled's log is made of segments of this size, in no order.
const SEGMENT_BYTES: u64 = 512 << 10;
/// This bounds what the look costs after a long run.
const MOST_SEGMENTS: usize = 32;

pub(super) struct Recent {
    rescued: PathBuf,
    bytes: Vec<u8>,
}

impl Recent {
    /// The newest segments in sled's folder, after any that an earlier opening set aside.
    pub(super) fn read(journal: &Path) -> io::Result<Self> {
        let (rescued, mut file) = (journal.join(RESCUED), File::open(journal.join(sled::FILE))?);
        let mut bytes = unless_absent(fs::read(&rescued))?;
        let since = snapshot_position(journal)? / SEGMENT_BYTES * SEGMENT_BYTES;
        let offsets = (0..file.metadata()?.len()).step_by(SEGMENT_BYTES as usize);
        let mut segments: Vec<_> = offsets.filter_map(|offset| Some((position(&file, offset)?, offset))).collect();
        segments.retain(|(position, _)| *position >= since);
        segments.sort_unstable();
        for (_, offset) in segments.into_iter().rev().take(MOST_SEGMENTS) {
            bytes.reserve(SEGMENT_BYTES as usize);
            file.seek(SeekFrom::Start(offset))?;
            (&file).take(SEGMENT_BYTES).read_to_end(&mut bytes)?;
        }
        Ok(Self { rescued, bytes })
    }

    /// The first record of each page that was seen, in order.
    pub(super) fn records(&self) -> Vec<Seq> {
        let mut records: Vec<_> = pages::scan(&self.bytes).map(|(_, piece)| piece.first).collect();
        records.sort_unstable();
        records
    }

    /// Keeps the bytes for salvage. Those of the first refusal are the best that there will be, so they stay.
    pub(super) fn set_aside(self) -> io::Result<()> {
        let mut file = File::create_new(self.rescued)?;
        file.write_all(&self.bytes)?;
        file.sync_all()
    }

    /// The store is sound, so nothing needs to be kept.
    pub(super) fn discard(self) -> io::Result<()> {
        unless_absent(fs::remove_file(self.rescued))
    }
}

/// Where a segment stands in the log, going by its header. One that has been zeroed stands nowhere.
fn position(file: &File, offset: u64) -> Option<u64> {
    let mut masked = [0; 8];
    file.read_exact_at(&mut masked, offset + 4).ok()?;
    (masked != [0; 8]).then(|| u64::from_le_bytes(masked) ^ (u64::MAX >> 1))
}

/// Where sled's replay will start, which is in the name of its snapshot.
fn snapshot_position(journal: &Path) -> io::Result<u64> {
    let position = |name: &str| u64::from_str_radix(name.strip_prefix("snap.")?, 16).ok();
    Ok(fs::read_dir(journal)?.flatten().filter_map(|file| position(file.file_name().to_str()?)).max().unwrap_or(0))
}
