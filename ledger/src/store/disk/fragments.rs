//! Finding pages in a damaged store's files, with no help from sled.
//!
//! Each value says what it is, so a search of the bytes finds it. sled writes the pages of small commits several
//! times over as it splits and moves its leaves, so one of those that is damaged in one place may be whole in another.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use turnledger_projections::prelude::Seq;
use xxhash_rust::xxh3::xxh3_64;

use super::saved_head::SavedHead;
use super::{sled_log, swap, wal};
use crate::chain::{Head, Segment};
use crate::error::{AtPath, Result};
use crate::store::pages::{self, PAGE_FRAME_BYTES, Piece, VALUE_BYTES};

/// The file, beside sled's own, that holds what an opening [set aside](super::rescue).
pub(super) const RESCUED: &str = "rescued";
const SEARCHED_AT_ONCE: usize = 256 << 10;
/// Far more than damage gives a page. It bounds the work on a file that is nonsense throughout.
const MOST_VERSIONS: usize = 1024;

/// What is left of a store. Nothing here writes to it.
#[derive(Default)]
pub(crate) struct Fragments {
    files: Vec<File>,
    /// In order of page, and then of piece. No two have the same bytes.
    values: Vec<Value>,
    /// What the write-ahead log holds, in order of first record.
    logged: Vec<Segment>,
    pub(crate) saved_head: Option<Head>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Value {
    first: Seq,
    page_bytes: usize,
    number: u32,
    /// Tells this copy of the piece from those with other bytes.
    checksum: u64,
    file: usize,
    offset: u64,
}

impl Fragments {
    /// All that a folder holds.
    pub(crate) fn search(folder: &Path) -> Result<Self> {
        let journal = swap::journal_of(folder);
        let mut fragments = Self::in_files(&[journal.join(sled_log::FILE), journal.join(RESCUED)])?;
        match wal::read(&journal) {
            Ok(logs) => fragments.logged = logs.iter().flat_map(|log| log.split(PAGE_FRAME_BYTES)).collect(),
            Err(error) => tracing::warn!(%error, "salvaging without the write-ahead log"),
        }
        fragments.logged.sort_by_key(|page| page.before().seq);
        fragments.saved_head = SavedHead::peek(folder);
        Ok(fragments)
    }

    /// The values in those of the files that exist.
    pub(crate) fn in_files(paths: &[PathBuf]) -> Result<Self> {
        let mut fragments = Self::default();
        for path in paths.iter().filter(|path| path.is_file()) {
            let index = fragments.files.len();
            let file = for_each_value(path, |offset, piece| {
                fragments.values.push(Value {
                    first: piece.first,
                    page_bytes: piece.page_bytes,
                    number: piece.number,
                    checksum: xxh3_64(piece.value),
                    file: index,
                    offset,
                });
            })?;
            fragments.files.push(file);
        }
        fragments.values.sort_unstable();
        fragments.values.dedup_by_key(|value| value.checksum);
        Ok(fragments)
    }

    /// The first record of each page that it has any piece of, in order.
    pub(super) fn first_records(&self) -> impl Iterator<Item = Seq> {
        self.values.iter().map(|value| value.first).dedup()
    }

    /// Every version of every page, in order of first record. They may overlap, and their hashes are not checked.
    pub(crate) fn pages(&self) -> impl Iterator<Item = Segment> {
        let pages = self.values.chunk_by(|one, next| one.first == next.first && one.page_bytes == next.page_bytes);
        let sealed = pages.flat_map(|values| self.versions(values));
        sealed.merge_by(self.logged.iter().cloned(), |one, other| one.before().seq <= other.before().seq)
    }

    /// Puts a page together in each way that the copies of its pieces allow. Copies differ only where one is damaged
    /// or partly overwritten, and nothing but the records' hashes will say which.
    fn versions(&self, values: &[Value]) -> Vec<Segment> {
        let pieces = values.chunk_by(|one, next| one.number == next.number);
        let mut versions = Vec::new();
        for choice in pieces.map(<[Value]>::iter).multi_cartesian_product().take(MOST_VERSIONS) {
            let read = |value: &&Value| readable(&self.files[value.file], value.offset, VALUE_BYTES);
            versions.extend(pages::decode(values[0].first, |number| Ok(choice.get(number as usize).map(read))).ok());
        }
        versions
    }
}

/// Visits whatever looks like a value in a file, with its offset, and gives the open file.
pub(super) fn for_each_value(path: &Path, mut visit: impl FnMut(u64, Piece<'_>)) -> Result<File> {
    let file = File::open(path).at(path)?;
    for start in (0..file.metadata().at(path)?.len()).step_by(SEARCHED_AT_ONCE) {
        let bytes = readable(&file, start, SEARCHED_AT_ONCE + VALUE_BYTES);
        for (place, piece) in pages::scan(&bytes).take_while(|(place, _)| *place < SEARCHED_AT_ONCE) {
            visit(start + place as u64, piece);
        }
    }
    Ok(file)
}

/// As much as the disk will give. A bad sector is one more kind of damage, and the search goes on past it.
fn readable(file: &File, offset: u64, most: usize) -> Vec<u8> {
    let mut bytes = vec![0; most];
    let mut length = 0;
    while let Ok(read @ 1..) = file.read_at(&mut bytes[length..], offset + length as u64) {
        length += read;
    }
    bytes.truncate(length);
    bytes
}
