//! Finding pages in a damaged store's files, with no help from sled.
//!
//! Each value says what it is, so a search of the bytes finds it. sled writes the pages of small commits several
//! times over as it splits and moves its leaves, so one of those that is damaged in one place may be whole in another.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;

use itertools::Itertools;
use turnledger_projections::prelude::Seq;

use super::recent::RESCUED;
use super::saved_head::SavedHead;
use super::{JOURNAL, sled, wal};
use crate::Result;
use crate::chain::{Head, Segment};
use crate::store::pages::{self, PAGE_FRAME_BYTES, VALUE_BYTES};

const SEARCHED_AT_ONCE: usize = 256 << 10;

/// What is left of a store. Nothing here writes to it.
pub(crate) struct Remains {
    files: Vec<File>,
    /// In order of record, and then of piece.
    values: Vec<Value>,
    /// What the write-ahead log holds, in order of first record.
    logged: Vec<Segment>,
    pub(crate) saved_head: Option<Head>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Value {
    first: Seq,
    number: u32,
    file: usize,
    offset: u64,
}

impl Remains {
    pub(crate) fn search(folder: &Path) -> Result<Self> {
        let paths = [sled::FILE, RESCUED].map(|name| folder.join(JOURNAL).join(name));
        let files = paths.iter().filter(|path| path.is_file()).map(File::open).collect::<Result<Vec<_>, _>>()?;
        let mut values = Vec::new();
        for (index, file) in files.iter().enumerate() {
            for start in (0..file.metadata()?.len()).step_by(SEARCHED_AT_ONCE) {
                let bytes = readable(file, start, SEARCHED_AT_ONCE + VALUE_BYTES);
                for (place, piece) in pages::scan(&bytes).take_while(|(place, _)| *place < SEARCHED_AT_ONCE) {
                    let offset = start + place as u64;
                    values.push(Value { first: piece.first, number: piece.number, file: index, offset });
                }
            }
        }
        values.sort_unstable();
        let logs = wal::read(&folder.join(JOURNAL)).unwrap_or_default();
        let mut logged: Vec<_> = logs.iter().flat_map(|log| log.split(PAGE_FRAME_BYTES)).collect();
        logged.sort_by_key(|page| page.before().seq);
        Ok(Self { files, values, logged, saved_head: SavedHead::peek(folder) })
    }

    /// Every version of every page, in order of first record. They may overlap, and their hashes are not checked.
    pub(crate) fn pages(&self) -> impl Iterator<Item = Segment> {
        let sealed = self.values.chunk_by(|one, next| one.first == next.first).flat_map(|values| self.versions(values));
        sealed.merge_by(self.logged.iter().cloned(), |one, other| one.before().seq <= other.before().seq)
    }

    /// Puts a page together from the first copy of each of its pieces, then from the second, and so on.
    fn versions(&self, values: &[Value]) -> Vec<Segment> {
        let pieces: Vec<_> = values.chunk_by(|one, next| one.number == next.number).collect();
        let version = |attempt: usize| {
            let read = |copies: &&[Value]| {
                let Value { file, offset, .. } = copies[attempt % copies.len()];
                readable(&self.files[file], offset, VALUE_BYTES)
            };
            pages::decode(values[0].first, |number| Ok(pieces.get(number as usize).map(read))).ok()
        };
        let attempts = pieces.iter().map(|copies| copies.len()).max().unwrap_or(0);
        let mut versions: Vec<_> = (0..attempts).filter_map(version).collect();
        versions.dedup();
        versions
    }
}

/// As much as the disk will give. A bad sector is one more kind of damage, and the search goes on past it.
fn readable(file: &File, offset: u64, most: usize) -> Vec<u8> {
    let (mut bytes, mut length) = (vec![0; most], 0);
    while let Ok(read @ 1..) = file.read_at(&mut bytes[length..], offset + length as u64) {
        length += read;
    }
    bytes.truncate(length);
    bytes
}
