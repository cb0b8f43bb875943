//! A run: one immutable file of rows, sorted by key.
//!
//! ```text
//! file    block… | filter | directory
//! block   entry…                  about 4 KiB, and every version of a key is in one block, newest first
//! ```
//!
//! The filter and the directory are each read on first use. Asking for a key that is not there, which every new id
//! does, seldom needs more than the filter.

use std::fs::{File, OpenOptions};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bincode::{Decode, Encode};
use turnledger_projections::prelude::{Seq, Time};
use turnledger_projections::{Fault, codec};
use xxhash_rust::xxh3::xxh3_64;

use super::entry::Entry;
use super::extent::Extent;
use super::filter::Filter;
use super::shared::{Contents, Sharing};
use super::unwritable;

const BLOCK_BYTES: usize = 4096;

/// What the manifest knows of a run.
#[derive(Debug, Clone, Default, Encode, Decode)]
#[bincode(decode_context = "codec::Strings")]
pub(super) struct RunFile {
    id: u64,
    /// How many merges made it.
    pub(super) level: u32,
    /// The ledger's time when its last row was put away, or some later time.
    pub(super) until: Time,
    pub(super) entries: u64,
    filter: Extent,
    directory: Extent,
}

impl RunFile {
    pub(super) fn name(&self) -> String {
        format!("run-{:016x}", self.id)
    }
}

#[derive(Debug, Default, Encode, Decode)]
struct Directory {
    /// Each block's first key, end to end.
    keys: Vec<u8>,
    /// For each block, where that key starts and ends, and the block's place.
    blocks: Vec<(usize, usize, Extent)>,
}

impl Directory {
    /// The block in which a key would be.
    fn block_of(&self, key: &[u8]) -> usize {
        self.blocks.partition_point(|(start, end, _)| self.keys[*start..*end] <= *key).saturating_sub(1)
    }
}

#[derive(Debug)]
pub(super) struct Run {
    pub(super) meta: RunFile,
    contents: Contents,
    filter: OnceLock<Filter>,
    directory: OnceLock<Directory>,
}

impl Run {
    pub(super) fn open(folder: &Path, sharing: Option<&Sharing>, meta: RunFile) -> Result<Self, Fault> {
        let contents = Contents::open(folder, sharing, meta.name())?;
        Ok(Self { contents, meta, filter: OnceLock::new(), directory: OnceLock::new() })
    }

    /// The newest value of a key that is no newer than `ceiling`. `hash` is the key's xxh3.
    pub(super) fn get(&self, key: &[u8], hash: u64, ceiling: Seq) -> Result<Option<Vec<u8>>, Fault> {
        if !loaded(&self.filter, || self.meta.filter.read(&self.contents).map(Filter))?.may_hold(hash) {
            return Ok(None);
        }
        let block = self.block(self.directory()?.block_of(key))?.unwrap_or_default();
        let mut rest = &block[..];
        let mut entries = std::iter::from_fn(|| Entry::parse(rest).inspect(|entry| rest = &rest[entry.bytes()..]));
        Ok(entries.find(|entry| entry.key == key && entry.version <= ceiling).map(|entry| entry.value.into()))
    }

    fn directory(&self) -> Result<&Directory, Fault> {
        loaded(&self.directory, || Ok(codec::decode(&self.meta.directory.read(&self.contents)?)?))
    }

    fn block(&self, number: usize) -> Result<Option<Vec<u8>>, Fault> {
        self.directory()?.blocks.get(number).map(|(.., extent)| extent.read(&self.contents)).transpose()
    }
}

/// What the cell holds. A load that fails is tried again next time, since a shared file may only be out of reach.
fn loaded<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T, Fault>) -> Result<&T, Fault> {
    cell.get().map_or_else(|| load().map(|value| cell.get_or_init(|| value)), Ok)
}

/// A place among sorted entries, which moves forward.
pub(super) struct Cursor {
    /// The run, and the number of its next block.
    rest: Option<(Arc<Run>, usize)>,
    block: Vec<u8>,
    offset: usize,
}

impl Cursor {
    /// At the first entry whose key is `from` or later.
    pub(super) fn seek(run: Arc<Run>, from: &[u8]) -> Result<Self, Fault> {
        let first = run.directory()?.block_of(from);
        let mut cursor = Self { rest: Some((run, first)), block: Vec::new(), offset: 0 };
        cursor.advance()?;
        while cursor.entry().is_some_and(|entry| entry.key < from) {
            cursor.advance()?;
        }
        Ok(cursor)
    }

    /// At the first of a copy of these entries.
    pub(super) fn over<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Self {
        let mut block = Vec::new();
        entries.for_each(|entry| entry.write(&mut block));
        Self { rest: None, block, offset: 0 }
    }

    pub(super) fn entry(&self) -> Option<Entry<'_>> {
        Entry::parse(&self.block[self.offset..])
    }

    pub(super) fn advance(&mut self) -> Result<(), Fault> {
        self.offset += self.entry().map_or(0, |entry| entry.bytes());
        if self.offset == self.block.len()
            && let Some((run, next)) = &mut self.rest
            && let Some(block) = run.block(*next)?
        {
            (self.block, self.offset) = (block, 0);
            *next += 1;
        }
        Ok(())
    }
}

/// Writes a run from entries in order.
pub(super) struct RunWriter {
    meta: RunFile,
    file: BufWriter<File>,
    compress: bool,
    filter: Filter,
    directory: Directory,
    block: Vec<u8>,
    /// Where the latest entry is in the block.
    latest: usize,
    written: u64,
}

impl RunWriter {
    pub(super) fn create(
        folder: &Path,
        level: u32,
        until: Time,
        most_entries: u64,
        compress: bool,
    ) -> Result<Self, Fault> {
        let id = u64::from_le_bytes(crate::random::random().map_err(unwritable)?);
        let meta = RunFile { id, level, until, ..RunFile::default() };
        let file = OpenOptions::new().read(true).write(true).create_new(true).open(folder.join(meta.name()));
        let file = BufWriter::with_capacity(1 << 18, file.map_err(unwritable)?);
        let (filter, directory) = (Filter::with_room_for(most_entries), Directory::default());
        Ok(Self { meta, file, compress, filter, directory, block: Vec::new(), latest: 0, written: 0 })
    }

    pub(super) fn has_just_written(&self, key: &[u8]) -> bool {
        Entry::parse(&self.block[self.latest..]).is_some_and(|latest| latest.key == key)
    }

    pub(super) fn push(&mut self, entry: Entry<'_>) -> Result<(), Fault> {
        if self.block.len() + entry.bytes() > BLOCK_BYTES && !self.has_just_written(entry.key) {
            self.end_block()?;
        }
        self.filter.insert(xxh3_64(entry.key));
        self.latest = self.block.len();
        entry.write(&mut self.block);
        self.meta.entries += 1;
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Run, Fault> {
        self.end_block()?;
        self.meta.filter = append(&mut self.file, &mut self.written, &self.filter.0, false)?;
        self.meta.directory = append(&mut self.file, &mut self.written, &codec::encode(&self.directory), false)?;
        let contents = Contents::Local(self.file.into_inner().map_err(unwritable)?);
        Ok(Run { meta: self.meta, contents, filter: self.filter.into(), directory: self.directory.into() })
    }

    fn end_block(&mut self) -> Result<(), Fault> {
        if let Some(first) = Entry::parse(&self.block) {
            let Directory { keys, blocks } = &mut self.directory;
            let extent = append(&mut self.file, &mut self.written, &self.block, self.compress)?;
            blocks.push((keys.len(), keys.len() + first.key.len(), extent));
            keys.extend_from_slice(first.key);
            self.block.clear();
        }
        Ok(())
    }
}

fn append(file: &mut impl Write, written: &mut u64, bytes: &[u8], compress: bool) -> Result<Extent, Fault> {
    let (extent, stored) = Extent::of(bytes, *written, compress);
    file.write_all(&stored).map_err(unwritable)?;
    *written += stored.len() as u64;
    Ok(extent)
}
