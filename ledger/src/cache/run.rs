//! A run: one immutable file of rows, sorted by key.
//!
//! ```text
//! file    block… | directory
//! block   entry…                  about 4 KiB, and every version of a key is in one block, newest first
//! entry   key length (4) | value length (4) | version (8) | key | value
//! ```
//!
//! The directory holds a Bloom filter, and each block's first key, place and checksum. It is read on first use, so
//! asking for a key that is not there, which every new id does, costs no read.

use std::fs::{File, OpenOptions};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use bincode::{Decode, Encode};
use turnledger_projections::prelude::Seq;
use turnledger_projections::{Fault, State, codec};
use xxhash_rust::xxh3::xxh3_64;

use super::shared::{Contents, Sharing};
use super::unreadable;

const BLOCK_BYTES: usize = 4096;
const ENTRY_HEADER_BYTES: usize = 16;
/// Keys for each 64-bit word of the filter. About 1 in 200 absent keys gets through.
const KEYS_PER_WORD: u64 = 4;

/// What the manifest knows of a run.
#[derive(Debug, Clone, Encode, Decode)]
pub(super) struct RunFile {
    id: u64,
    /// How many merges made it.
    pub(super) level: u32,
    pub(super) entries: u64,
    directory: Extent,
}

impl RunFile {
    pub(super) fn name(&self) -> String {
        format!("run-{:016x}", self.id)
    }
}

#[derive(Debug, Clone, Copy, Default, Encode, Decode)]
struct Extent {
    offset: u64,
    bytes: u32,
    checksum: u64,
}

#[derive(Debug, Encode, Decode)]
struct Directory {
    filter: Vec<[u8; 8]>,
    blocks: Vec<(Vec<u8>, Extent)>,
}

impl Directory {
    /// The filter's word for a key, and the bits that the key sets in it.
    fn probe(&self, hash: u64) -> (usize, u64) {
        let bits = (0..5).fold(0, |bits, part| bits | 1 << (hash >> (6 * part) & 63));
        ((((hash >> 32) * self.filter.len() as u64) >> 32) as usize, bits)
    }

    fn may_hold(&self, hash: u64) -> bool {
        let (word, bits) = self.probe(hash);
        self.filter.get(word).is_some_and(|word| u64::from_le_bytes(*word) & bits == bits)
    }

    /// The block in which a key would be.
    fn block_of(&self, key: &[u8]) -> usize {
        self.blocks.partition_point(|(first, _)| **first <= *key).saturating_sub(1)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) key: &'a [u8],
    /// The record after which the row left memory.
    pub(super) version: Seq,
    pub(super) value: &'a [u8],
}

impl<'a> Entry<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (key_bytes, rest) = bytes.split_first_chunk()?;
        let (value_bytes, rest) = rest.split_first_chunk()?;
        let (version, rest) = rest.split_first_chunk()?;
        let (key, rest) = rest.split_at_checked(u32::from_le_bytes(*key_bytes) as usize)?;
        Some(Self {
            key,
            version: u64::from_le_bytes(*version),
            value: rest.get(..u32::from_le_bytes(*value_bytes) as usize)?,
        })
    }

    fn bytes(&self) -> usize {
        ENTRY_HEADER_BYTES + self.key.len() + self.value.len()
    }
}

#[derive(Debug)]
pub(super) struct Run {
    pub(super) meta: RunFile,
    contents: Contents,
    directory: OnceLock<Directory>,
}

impl Run {
    pub(super) fn open(folder: &Path, sharing: Option<&Sharing>, meta: RunFile) -> Result<Self, Fault> {
        Ok(Self { contents: Contents::open(folder, sharing, meta.name())?, meta, directory: OnceLock::new() })
    }

    /// The newest value of a key that is no newer than `ceiling`. `hash` is the key's xxh3.
    pub(super) fn get(&self, key: &[u8], hash: u64, ceiling: Seq) -> Result<Option<Vec<u8>>, Fault> {
        let directory = self.directory()?;
        if !directory.may_hold(hash) {
            return Ok(None);
        }
        let Some((_, extent)) = directory.blocks.get(directory.block_of(key)) else { return Ok(None) };
        let block = self.read(*extent)?;
        let mut rest = &block[..];
        let mut entries = std::iter::from_fn(|| Entry::parse(rest).inspect(|entry| rest = &rest[entry.bytes()..]));
        Ok(entries.find(|entry| entry.key == key && entry.version <= ceiling).map(|entry| entry.value.into()))
    }

    fn directory(&self) -> Result<&Directory, Fault> {
        if let Some(directory) = self.directory.get() {
            return Ok(directory);
        }
        let directory = codec::decode(&self.read(self.meta.directory)?)?;
        Ok(self.directory.get_or_init(|| directory))
    }

    fn read(&self, extent: Extent) -> Result<Vec<u8>, Fault> {
        let bytes = self.contents.read(extent.offset, extent.bytes as usize)?;
        if xxh3_64(&bytes) == extent.checksum { Ok(bytes) } else { Err(unreadable("a run fails its checksum")) }
    }
}

/// A place in a run, which moves forward.
pub(super) struct Cursor {
    run: Arc<Run>,
    next_block: usize,
    block: Vec<u8>,
    offset: usize,
}

impl Cursor {
    /// At the first entry whose key is `from` or later.
    pub(super) fn seek(run: Arc<Run>, from: &[u8]) -> Result<Self, Fault> {
        let mut cursor = Self { next_block: run.directory()?.block_of(from), run, block: Vec::new(), offset: 0 };
        cursor.advance()?;
        while cursor.entry().is_some_and(|entry| entry.key < from) {
            cursor.advance()?;
        }
        Ok(cursor)
    }

    pub(super) fn entry(&self) -> Option<Entry<'_>> {
        Entry::parse(&self.block[self.offset..])
    }

    pub(super) fn advance(&mut self) -> Result<(), Fault> {
        self.offset += self.entry().map_or(0, |entry| entry.bytes());
        if self.offset == self.block.len()
            && let Some((_, extent)) = self.run.directory()?.blocks.get(self.next_block)
        {
            (self.block, self.offset) = (self.run.read(*extent)?, 0);
            self.next_block += 1;
        }
        Ok(())
    }
}

/// Writes a run from entries in order.
pub(super) struct RunWriter {
    meta: RunFile,
    file: BufWriter<File>,
    directory: Directory,
    block: Vec<u8>,
    /// Where the latest key is in the block.
    last_key: std::ops::Range<usize>,
    written: u64,
}

impl RunWriter {
    pub(super) fn create(folder: &Path, level: u32, most_entries: u64) -> Result<Self, Fault> {
        let id = u64::from_le_bytes(crate::store::random().map_err(unreadable)?);
        let meta = RunFile { id, level, entries: 0, directory: Extent::default() };
        let file = OpenOptions::new().read(true).write(true).create_new(true).open(folder.join(meta.name()));
        let directory = Directory {
            filter: vec![[0; 8]; most_entries.div_ceil(KEYS_PER_WORD).max(1) as usize],
            blocks: Vec::new(),
        };
        let file = BufWriter::with_capacity(1 << 18, file.map_err(unreadable)?);
        Ok(Self { meta, file, directory, block: Vec::new(), last_key: 0..0, written: 0 })
    }

    pub(super) fn has_just_written(&self, key: &[u8]) -> bool {
        !self.block.is_empty() && self.block[self.last_key.clone()] == *key
    }

    pub(super) fn push(&mut self, entry: Entry<'_>) -> Result<(), Fault> {
        if self.block.len() + entry.bytes() > BLOCK_BYTES && !self.has_just_written(entry.key) {
            self.end_block()?;
        }
        let (word, bits) = self.directory.probe(xxh3_64(entry.key));
        self.directory.filter[word] = (u64::from_le_bytes(self.directory.filter[word]) | bits).to_le_bytes();
        let key_start = self.block.len() + ENTRY_HEADER_BYTES;
        self.last_key = key_start..key_start + entry.key.len();
        let lengths = [entry.key.len(), entry.value.len()].map(|length| (length as u32).to_le_bytes());
        for part in [lengths.as_flattened(), &entry.version.to_le_bytes(), entry.key, entry.value] {
            self.block.extend_from_slice(part);
        }
        self.meta.entries += 1;
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<Run, Fault> {
        self.end_block()?;
        self.block = codec::encode(&self.directory);
        self.meta.directory = self.write_block()?;
        let file = self.file.into_inner().map_err(unreadable)?;
        Ok(Run { meta: self.meta, contents: Contents::Local(file), directory: self.directory.into() })
    }

    fn end_block(&mut self) -> Result<(), Fault> {
        if let Some(first) = Entry::parse(&self.block).map(|entry| entry.key.to_vec()) {
            let extent = self.write_block()?;
            self.directory.blocks.push((first, extent));
        }
        Ok(())
    }

    fn write_block(&mut self) -> Result<Extent, Fault> {
        let bytes = u32::try_from(self.block.len()).map_err(unreadable)?;
        let extent = Extent { offset: self.written, bytes, checksum: xxh3_64(&self.block) };
        self.file.write_all(&self.block).map_err(unreadable)?;
        self.written += u64::from(bytes);
        self.block.clear();
        Ok(extent)
    }
}

/// Rows on their way to a run, in any order, with no key twice.
#[derive(Default)]
pub(crate) struct Batch {
    bytes: Vec<u8>,
    /// Where each key starts, where its value starts, and where that ends.
    rows: Vec<[usize; 3]>,
}

impl Batch {
    pub(crate) fn evicted_from(state: &mut State, everything: bool) -> Self {
        let mut batch = Self::default();
        state.evict(everything, &mut |key, value| batch.push(key, value));
        batch
    }

    pub(crate) fn push(&mut self, key: &[u8], value: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(key);
        self.bytes.extend_from_slice(value);
        self.rows.push([start, start + key.len(), self.bytes.len()]);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub(super) fn write(mut self, folder: &Path, version: Seq) -> Result<Run, Fault> {
        self.rows.sort_unstable_by_key(|[key, value, _]| &self.bytes[*key..*value]);
        let mut writer = RunWriter::create(folder, 0, self.rows.len() as u64)?;
        for [key, value, end] in self.rows {
            writer.push(Entry { key: &self.bytes[key..value], version, value: &self.bytes[value..end] })?;
        }
        writer.finish()
    }
}
