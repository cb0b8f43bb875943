//! Working out, with no help from sled and no write, which bytes of its file an opening may destroy.
//!
//! sled's file is a log, in segments of 512 KiB that are reused in any order. Its *messages* each replace or add to one
//! of sled's own pages, and its *snapshot* says where each page stood at some position in the log. On opening, sled
//! replays the log from there, skips what fails a checksum, and then zeroes every segment that no page needs. After a
//! crash that is right. After damage it erases good records, and with them all hope of salvage.
//!
//! So this makes the same replay first. Where it could differ from sled's, it takes the bytes to be in danger.
//! The layouts are those of sled 0.34.7, and all numbers are little-endian:
//!
//! ```text
//! segment    checksum (4) | position (8) | stable position (8) | messages
//! message    checksum (4) | kind (1) | length, segment number, page (each a varint) | body
//! snapshot   position + 1 (8) | varint | for each page, its places | length (8) | checksum (4)
//! ```

use std::fs::{self, File};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use crate::error::{AtPath, Error, Result};

/// The one file in which sled keeps all values.
pub(super) const FILE: &str = "db";
const SEGMENT_BYTES: u64 = 512 << 10;
const SEGMENT_HEADER_BYTES: usize = 20;
/// No message starts nearer than this to the end of a segment.
const MESSAGE_HEADER_BYTES: u64 = 32;

const CANCELLED: u8 = 1;
/// Fills the rest of a segment.
const CAP: u8 = 2;
/// Begins a batch, and gives the position of its end.
const BATCH: u8 = 3;
const FREE: u8 = 4;
/// The kinds from here on add to a page. Those between `FREE` and this replace one.
const LINK: u8 = 10;

/// The stretches of sled's file that opening it may overwrite or cut off. None is longer than a segment.
pub(super) fn endangered(journal: &Path) -> Result<Vec<Range<u64>>> {
    let path = journal.join(FILE);
    let file = File::open(&path).at(&path)?;
    let length = file.metadata().at(&path)?.len();
    let mut replay = Replay::from_snapshot(journal)?;

    let mut log = Vec::new();
    for offset in (0..length).step_by(SEGMENT_BYTES as usize) {
        let header = Header::read(&file, offset);
        log.extend(header.filter(|header| header.position + SEGMENT_BYTES > replay.start));
    }
    log.sort_by_key(|header| header.position);

    // Before this, sled skips gaps and bad messages. From here on it takes the first of them for the log's torn end.
    let stable = log.iter().map(|header| header.stable).fold(replay.start, u64::max);
    let mut end = stable - stable % SEGMENT_BYTES;
    let mut unread = HashMap::default();
    let mut bytes = Vec::new();
    for header in &log {
        bytes.resize(SEGMENT_BYTES.min(length - header.offset) as usize, 0);
        file.read_exact_at(&mut bytes, header.offset).at(&path)?;
        let read = replay.add_segment(header, &bytes);
        unread.insert(header.offset, read);
        if header.position == end {
            end += read;
        }
    }
    let end = replay.without_torn_batch(end);

    let needed = replay.needed_segments(end);
    let positions: HashMap<_, _> = log.iter().map(|header| (header.offset, header.position)).collect();
    let mut stretches = Vec::new();
    for offset in (0..length).step_by(SEGMENT_BYTES as usize) {
        let safe = match positions.get(&offset) {
            _ if !needed.contains(&offset) => 0,
            Some(position) => unread[&offset].min(end.saturating_sub(*position)),
            None => SEGMENT_BYTES,
        };
        stretches.push(offset + safe..length.min(offset + SEGMENT_BYTES));
    }
    stretches.retain(|stretch| !stretch.is_empty());
    Ok(stretches)
}

struct Header {
    /// Where the segment is in the file, and where it stands in the log.
    offset: u64,
    position: u64,
    /// How much of the log had been written when it was begun.
    stable: u64,
}

impl Header {
    /// `None` if the segment has been zeroed, or its header is damaged.
    fn read(file: &File, offset: u64) -> Option<Self> {
        let mut bytes = [0; SEGMENT_HEADER_BYTES];
        file.read_exact_at(&mut bytes, offset).ok()?;
        let mut reader = Reader(&bytes);
        if !reader.fixed::<4>().map(u32::from_le_bytes)? != crc32fast::hash(reader.0) {
            return None;
        }
        // Both are masked, and are negative while there is none.
        let mut number = || Some((i64::from_le_bytes(reader.fixed()?) ^ i64::MAX).max(0) as u64);
        Some(Self { offset, position: number()?, stable: number()? })
    }
}

/// A message that some page is made of.
struct Part {
    page: u64,
    position: u64,
    segment_offset: u64,
}

#[derive(Default)]
struct Replay {
    /// The position that the snapshot stands at.
    start: u64,
    parts: Vec<Part>,
    /// For each page, the position of its latest replacement, and whether that freed it.
    latest: HashMap<u64, (u64, bool)>,
    batches: Vec<Range<u64>>,
}

impl Replay {
    fn from_snapshot(journal: &Path) -> Result<Self> {
        let mut snapshots = Vec::new();
        for file in fs::read_dir(journal).at(journal)? {
            let name = file.at(journal)?.file_name();
            // One with a suffix was never finished, and is removed before sled looks.
            if name.to_str().and_then(|name| name.strip_prefix("snap.")).is_some_and(|rest| !rest.contains('.')) {
                snapshots.push(journal.join(name));
            }
        }
        let Some(path) = snapshots.into_iter().max() else { return Ok(Self::default()) };
        Self::parse_snapshot(&fs::read(&path).at(&path)?)
            .ok_or_else(|| Error::damaged(None, "sled's snapshot fails its checksum"))
    }

    fn parse_snapshot(bytes: &[u8]) -> Option<Self> {
        let (rest, checksum) = bytes.split_last_chunk()?;
        let (body, _length) = rest.split_last_chunk::<8>()?;
        if crc32fast::hash(body) != u32::from_le_bytes(*checksum) {
            return None;
        }
        let mut reader = Reader(body);
        let mut replay = Self { start: u64::from_le_bytes(reader.fixed()?).saturating_sub(1), ..Self::default() };
        let _active_segment = reader.varint()?;
        let mut page = 0;
        // A count of 0 stands for a free page, whose one place has no size.
        while let Some([count]) = reader.fixed() {
            for index in 0..count.max(1) {
                let position = u64::from_le_bytes(reader.fixed()?);
                let [is_blob] = reader.fixed()?;
                let offset = reader.varint()?;
                if is_blob == 1 {
                    reader.fixed::<8>()?;
                }
                if count > 0 {
                    reader.varint()?;
                }
                if index == 0 {
                    replay.latest.insert(page, (position, count == 0));
                }
                replay.parts.push(Part { page, position, segment_offset: offset - offset % SEGMENT_BYTES });
            }
            page += 1;
        }
        Some(replay)
    }

    /// Takes in a segment's messages, and gives how far it is sound.
    fn add_segment(&mut self, header: &Header, bytes: &[u8]) -> u64 {
        let mut read = SEGMENT_HEADER_BYTES as u64;
        while read + MESSAGE_HEADER_BYTES <= SEGMENT_BYTES {
            let Some(message) = Message::parse(&bytes[read as usize..], header.position / SEGMENT_BYTES) else {
                return read;
            };
            let position = header.position + read;
            let part = Part { page: message.page, position, segment_offset: header.offset };
            match message.kind {
                CAP => break,
                CANCELLED => {}
                // sled reads the snapshot's segment from its start, so a batch there can stop it too.
                BATCH => self.batches.extend(message.body.first_chunk().map(|end| position..u64::from_le_bytes(*end))),
                _ if position < self.start => {}
                LINK.. => {
                    if self.latest.get(&message.page).is_some_and(|(_, is_free)| !is_free) {
                        self.parts.push(part);
                    }
                }
                kind => {
                    self.latest.insert(message.page, (position, kind == FREE));
                    self.parts.push(part);
                }
            }
            read += message.stored_bytes;
        }
        SEGMENT_BYTES
    }

    /// sled stops at a batch that the log does not hold whole.
    fn without_torn_batch(&self, end: u64) -> u64 {
        self.batches.iter().filter(|batch| batch.end >= end).map(|batch| batch.start).fold(end, u64::min)
    }

    /// The offsets of the segments that sled is sure to keep. A message from `end` on may or may not be replayed, so
    /// it counts against the parts that it replaces, and not for its own segment.
    fn needed_segments(&self, end: u64) -> HashSet<u64> {
        let mut needed = HashSet::default();
        for part in &self.parts {
            if part.position < end.max(self.start) && part.position >= self.latest[&part.page].0 {
                needed.insert(part.segment_offset);
            }
        }
        needed
    }
}

struct Message<'a> {
    kind: u8,
    page: u64,
    body: &'a [u8],
    stored_bytes: u64,
}

impl<'a> Message<'a> {
    /// `None` if it is torn, damaged, or left from the segment's last use.
    fn parse(bytes: &'a [u8], segment_number: u64) -> Option<Self> {
        let mut reader = Reader(bytes);
        let checksum = !u32::from_le_bytes(reader.fixed()?);
        let [kind] = reader.fixed()?;
        let length = reader.varint()?;
        let is_of_this_segment = reader.varint()? == segment_number;
        let page = reader.varint()?;
        let header = &bytes[..bytes.len() - reader.0.len()];
        let body = reader.0.get(..usize::try_from(length).ok()?)?;

        let mut hasher = crc32fast::Hasher::new();
        hasher.update(body);
        hasher.update(&header[4..]);
        let is_sound = kind != 0 && is_of_this_segment && hasher.finalize() == checksum;
        is_sound.then_some(Self { kind, page, body, stored_bytes: header.len() as u64 + length })
    }
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn fixed<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (bytes, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*bytes)
    }

    /// As SQLite 4 has them, but with the longer ones little-endian.
    fn varint(&mut self) -> Option<u64> {
        let [first] = self.fixed()?;
        match first {
            0..=240 => Some(first.into()),
            241..=248 => Some(240 + u64::from(u16::from_be_bytes([first - 241, self.fixed::<1>()?[0]]))),
            249 => Some(2288 + u64::from(u16::from_be_bytes(self.fixed()?))),
            _ => {
                let (bytes, rest) = self.0.split_at_checked(usize::from(first - 247))?;
                self.0 = rest;
                Some(bytes.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte)))
            }
        }
    }
}
