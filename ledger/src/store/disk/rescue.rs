//! Setting aside what opening sled [may destroy](super::sled_log), before sled is let at it.
//!
//! Mostly that is nothing, or old copies of pages that sled has moved. They go to `journal/rescued`, durably, and the
//! file is removed only once sled has been seen to hold every record in it. Until then salvage searches it too, so no
//! opening, however it ends, leaves less to salvage.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_128;

use super::fragments::{Fragments, RESCUED, for_each_value};
use super::sled_log;
use crate::error::{AtPath, Result};
use crate::files;
use crate::store::pages::{self, VALUE_BYTES};

/// Adds the values that are in danger to any that an earlier opening set aside, and gives them all.
pub(super) fn set_aside(journal: &Path) -> Result<Fragments> {
    let rescued = journal.join(RESCUED);
    // An opening that sled refuses leaves the same values in danger, and the file must not grow with each try.
    let mut known = HashSet::default();
    if rescued.exists() {
        for_each_value(&rescued, |_, piece| _ = known.insert(xxh3_128(piece.value)))?;
    }

    let path = journal.join(sled_log::FILE);
    let file = File::open(&path).at(&path)?;
    let length = file.metadata().at(&path)?.len();
    let mut writer = None;
    let mut bytes = Vec::new();
    for stretch in sled_log::endangered(journal)? {
        // A value that the stretch cuts is taken whole.
        let start = stretch.start.saturating_sub(VALUE_BYTES as u64);
        bytes.resize((length.min(stretch.end + VALUE_BYTES as u64) - start) as usize, 0);
        file.read_exact_at(&mut bytes, start).at(&path)?;
        for (place, piece) in pages::scan(&bytes) {
            let offset = start + place as u64;
            let is_in_danger = offset < stretch.end && offset + piece.value.len() as u64 > stretch.start;
            if is_in_danger && known.insert(xxh3_128(piece.value)) {
                let writer = match &mut writer {
                    Some(writer) => writer,
                    none => none
                        .insert(BufWriter::new(File::options().append(true).create(true).open(&rescued).at(&rescued)?)),
                };
                writer.write_all(piece.value).at(&rescued)?;
            }
        }
    }
    if let Some(writer) = &mut writer {
        writer.flush().at(&rescued)?;
    }
    // An earlier opening may have died before its sync.
    if !known.is_empty() {
        files::sync(&rescued)?;
        files::sync(journal)?;
    }
    Fragments::in_files(&[rescued])
}

/// The store is sound, so nothing needs to be kept.
pub(super) fn discard(journal: &Path) -> Result<()> {
    files::remove(&journal.join(RESCUED))
}
