//! One immutable file of entries, sorted by key.
//!
//! ```text
//! file    block… | filter | directory
//! block   entry…                  about 4 KiB, and every version of a key is in one block, newest first
//! ```
//!
//! The filter and the directory are each read on first use. Asking for a key that is not there, which every new id
//! does, seldom needs more than the filter.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bincode::config::standard;
use bincode::{Decode, Encode};
use xxhash_rust::xxh3::xxh3_64;

use super::entry::Entry;
use super::error::{Error, Result};
use super::extent::Extent;
use super::filter::Filter;
use super::read_at::{LocalFile, ReadAt};

const BLOCK_BYTES: usize = 4096;

/// Oldest first.
pub(crate) type Files = Arc<[Arc<SortedFile>]>;

/// What must be kept outside a file in order to read it again.
#[derive(Debug, Clone, Default, Encode, Decode)]
pub(crate) struct FileMeta {
    id: u64,
    /// How many merges made it.
    pub(super) level: u32,
    /// The highest stamp that any of its entries was written with.
    pub(super) stamp: i64,
    /// Entries of a later version are as good as gone, and the next merge drops them.
    rewound_to: Option<u64>,
    pub(super) entries: u64,
    filter: Extent,
    directory: Extent,
}

impl FileMeta {
    pub(crate) fn name(&self) -> String {
        format!("run-{:016x}", self.id)
    }

    /// Takes back the entries that came after this version, which was written with this stamp.
    pub(crate) fn rewind(&mut self, version: u64, stamp: i64) {
        self.rewound_to = Some(self.ceiling().min(version));
        self.stamp = self.stamp.min(stamp);
    }

    fn ceiling(&self) -> u64 {
        self.rewound_to.unwrap_or(u64::MAX)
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

pub(crate) struct SortedFile {
    pub(super) meta: FileMeta,
    source: Box<dyn ReadAt>,
    filter: OnceLock<Filter>,
    directory: OnceLock<Directory>,
}

impl SortedFile {
    pub(crate) fn new(source: Box<dyn ReadAt>, meta: FileMeta) -> Self {
        Self { source, meta, filter: OnceLock::new(), directory: OnceLock::new() }
    }

    /// The newest value of a key that is no newer than `ceiling`. `hash` is the key's xxh3.
    pub(super) fn get(&self, key: &[u8], hash: u64, ceiling: u64) -> Result<Option<Vec<u8>>> {
        let filter = loaded(&self.filter, || self.meta.filter.read(&*self.source).map(Filter))?;
        if !filter.may_hold(hash) {
            return Ok(None);
        }
        let block = self.block(self.directory()?.block_of(key))?.unwrap_or_default();
        let mut rest = &block[..];
        while let Some(entry) = Entry::parse(rest) {
            if entry.key == key && entry.version <= ceiling.min(self.meta.ceiling()) {
                return Ok(Some(entry.value.into()));
            }
            rest = &rest[entry.bytes()..];
        }
        Ok(None)
    }

    fn directory(&self) -> Result<&Directory> {
        loaded(&self.directory, || {
            let bytes = self.meta.directory.read(&*self.source)?;
            let (directory, _) = bincode::decode_from_slice(&bytes, standard())
                .map_err(|error| Error::unreadable(&self.source, error))?;
            Ok(directory)
        })
    }

    fn block(&self, number: usize) -> Result<Option<Vec<u8>>> {
        self.directory()?.blocks.get(number).map(|(.., extent)| extent.read(&*self.source)).transpose()
    }
}

/// What the cell holds. A load that fails is tried again next time, since the file may only be out of reach.
fn loaded<T>(cell: &OnceLock<T>, load: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = load()?;
    Ok(cell.get_or_init(|| value))
}

/// A place among sorted entries, which moves forward.
pub(super) struct Cursor {
    /// The file, and the number of its next block.
    rest: Option<(Arc<SortedFile>, usize)>,
    block: Vec<u8>,
    offset: usize,
}

impl Cursor {
    /// At the first entry whose key is `from` or later.
    pub(super) fn seek(file: Arc<SortedFile>, from: &[u8]) -> Result<Self> {
        let first = file.directory()?.block_of(from);
        let mut cursor = Self { rest: Some((file, first)), block: Vec::new(), offset: 0 };
        cursor.advance()?;
        while cursor.entry().is_some_and(|entry| entry.key < from) {
            cursor.advance()?;
        }
        Ok(cursor)
    }

    /// At the first of a copy of these entries.
    pub(super) fn over<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Self {
        let mut block = Vec::new();
        for entry in entries {
            entry.write(&mut block);
        }
        Self { rest: None, block, offset: 0 }
    }

    pub(super) fn entry(&self) -> Option<Entry<'_>> {
        Entry::parse(&self.block[self.offset..])
    }

    pub(super) fn advance(&mut self) -> Result<()> {
        let ceiling = self.rest.as_ref().map_or(u64::MAX, |(file, _)| file.meta.ceiling());
        self.step()?;
        while self.entry().is_some_and(|entry| entry.version > ceiling) {
            self.step()?;
        }
        Ok(())
    }

    fn step(&mut self) -> Result<()> {
        self.offset += self.entry().map_or(0, |entry| entry.bytes());
        if self.offset == self.block.len()
            && let Some((file, next)) = &mut self.rest
            && let Some(block) = file.block(*next)?
        {
            self.block = block;
            self.offset = 0;
            *next += 1;
        }
        Ok(())
    }
}

/// Writes a file from entries in order.
pub(super) struct FileWriter {
    meta: FileMeta,
    output: Output,
    compress: bool,
    filter: Filter,
    directory: Directory,
    block: Vec<u8>,
    /// Where the latest entry is in the block.
    latest: usize,
}

impl FileWriter {
    pub(super) fn create(folder: &Path, level: u32, stamp: i64, most_entries: u64, compress: bool) -> Result<Self> {
        let id = getrandom::u64().map_err(|error| Error::writing(folder)(io::Error::other(error.to_string())))?;
        let meta = FileMeta { id, level, stamp, ..FileMeta::default() };
        let path = folder.join(meta.name());
        let file = File::create_new(&path).map_err(Error::writing(&path))?;
        Ok(Self {
            meta,
            output: Output { file: BufWriter::with_capacity(1 << 18, file), path, written: 0 },
            compress,
            filter: Filter::with_room_for(most_entries),
            directory: Directory::default(),
            block: Vec::new(),
            latest: 0,
        })
    }

    pub(super) fn has_just_written(&self, key: &[u8]) -> bool {
        Entry::parse(&self.block[self.latest..]).is_some_and(|latest| latest.key == key)
    }

    pub(super) fn push(&mut self, entry: Entry<'_>) -> Result<()> {
        if self.block.len() + entry.bytes() > BLOCK_BYTES && !self.has_just_written(entry.key) {
            self.end_block()?;
        }
        self.filter.insert(xxh3_64(entry.key));
        self.latest = self.block.len();
        entry.write(&mut self.block);
        self.meta.entries += 1;
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<SortedFile> {
        self.end_block()?;
        let directory = bincode::encode_to_vec(&self.directory, standard()).expect("numbers and bytes always encode");
        self.meta.filter = self.output.append(&self.filter.0, false)?;
        self.meta.directory = self.output.append(&directory, false)?;
        let Output { file, path, .. } = self.output;
        let file = file.into_inner().map_err(io::Error::from).map_err(Error::writing(&path))?;
        let source = Box::new(LocalFile { file, path });
        Ok(SortedFile { meta: self.meta, source, filter: self.filter.into(), directory: self.directory.into() })
    }

    fn end_block(&mut self) -> Result<()> {
        if let Some(first) = Entry::parse(&self.block) {
            let Directory { keys, blocks } = &mut self.directory;
            let extent = self.output.append(&self.block, self.compress)?;
            blocks.push((keys.len(), keys.len() + first.key.len(), extent));
            keys.extend_from_slice(first.key);
            self.block.clear();
        }
        Ok(())
    }
}

struct Output {
    file: BufWriter<File>,
    path: PathBuf,
    written: u64,
}

impl Output {
    fn append(&mut self, bytes: &[u8], compress: bool) -> Result<Extent> {
        let (extent, stored) = Extent::of(bytes, self.written, compress);
        self.file.write_all(&stored).map_err(Error::writing(&self.path))?;
        self.written += stored.len() as u64;
        Ok(extent)
    }
}
