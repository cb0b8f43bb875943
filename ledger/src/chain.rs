//! The hash chain. Nothing here knows a store.

use std::borrow::Borrow;

use turnledger_projections::RULES_VERSION;
use turnledger_projections::codec::Undecodable;
use turnledger_projections::erasure::Plan;
use turnledger_projections::prelude::*;
use turnledger_projections::seal::{self, Seed};

use crate::{Error, Result};

const HASH_BYTES: usize = 32;
const LENGTH_BYTES: usize = 4;

/// The hash of a record, from the previous record's hash and its [stored bytes](Record::to_bytes). Erasing its text
/// does not change it.
pub fn chain(previous: &Hash, record: &[u8]) -> Hash {
    Hash(seal::hash(&previous.0, record))
}

/// What the seeds of one commit's records follow from. It is never stored.
#[derive(Default)]
pub(crate) struct Secret(pub(crate) [u8; 32]);

impl Secret {
    /// The seed of the record that comes after this one.
    fn seed_after(&self, previous: &Hash) -> Seed {
        let hash = blake3::keyed_hash(&self.0, &previous.0);
        Seed(std::array::from_fn(|index| hash.as_bytes()[index]))
    }
}

/// The end of a chain: its latest record, whose `seq` is also the number of records.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, bincode::Encode, bincode::Decode)]
pub struct Head {
    /// That record's place.
    pub seq: Seq,
    /// Its hash.
    pub hash: Hash,
}

/// Consecutive records as they are stored: for each its length in 4 bytes, little-endian, its bytes and its hash.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Segment {
    /// The record before its first, and its last.
    before: Head,
    head: Head,
    frames: Vec<u8>,
}

/// One stored record, not yet checked or decoded.
#[derive(Debug, Clone, Copy)]
pub struct Frame<'a> {
    /// Its place, going by where it is stored.
    pub seq: Seq,
    /// The stored hash of the record before.
    pub previous: Hash,
    /// Its encoding.
    pub bytes: &'a [u8],
    /// Its stored hash.
    pub hash: Hash,
}

impl Frame<'_> {
    /// Whether its hash follows from its bytes and the hash before.
    pub fn is_intact(&self) -> bool {
        chain(&self.previous, self.bytes) == self.hash
    }

    /// The head of a journal that ends with it.
    pub(crate) fn head(&self) -> Head {
        Head { seq: self.seq, hash: self.hash }
    }

    /// The room that it takes in a segment.
    pub(crate) fn stored_bytes(&self) -> usize {
        LENGTH_BYTES + self.bytes.len() + HASH_BYTES
    }

    /// Checks its hash, and only then decodes it.
    pub fn entry(&self) -> Result<Entry> {
        self.ensure_intact()?;
        self.decode()
    }

    pub(crate) fn ensure_intact(&self) -> Result<()> {
        if self.is_intact() { Ok(()) } else { Err(Error::damaged(self.seq, "its hash does not follow from its bytes")) }
    }

    /// Decodes a frame that is known to be [intact](Frame::is_intact).
    pub fn decode(&self) -> Result<Entry> {
        let record = match Record::from_bytes(self.bytes) {
            Ok(record) => record,
            Err(Undecodable::Newer(_)) => return Err(later_release()),
            Err(error) => return Err(Error::damaged(self.seq, error)),
        };
        ensure_known_rules(record.rules)?;
        if record.seq != self.seq {
            return Err(Error::damaged(self.seq, format_args!("record {} stands in its place", record.seq)));
        }
        Ok(Entry { hash: self.hash, record })
    }
}

/// What a sound record gets that holds something unknown. It does not say which format it has, only that it is later.
fn later_release() -> Error {
    Error::NewerFormat(LedgerCreated::FORMAT + 1)
}

/// Versions never go back within a journal, so this release can add nothing to one that names later rules.
pub(crate) fn ensure_known_rules(rules: u32) -> Result<()> {
    if rules > RULES_VERSION { Err(later_release()) } else { Ok(()) }
}

impl Segment {
    /// An empty segment that goes on from `head`.
    pub(crate) fn after(head: Head) -> Self {
        Self { before: head, head, frames: Vec::new() }
    }

    /// Takes stored frames, which must fill the bytes exactly. Their hashes are not checked.
    pub(crate) fn parse(before: Head, frames: Vec<u8>) -> Result<Self> {
        let mut segment = Self { before, head: before, frames };
        let (head, length) =
            segment.frames().fold((before, 0), |(_, length), frame| (frame.head(), length + frame.stored_bytes()));
        if length != segment.frames.len() {
            return Err(Error::damaged(head.seq.saturating_add(1), "it is cut short"));
        }
        segment.head = head;
        Ok(segment)
    }

    /// As much of `bytes` as reads as frames. Their hashes are not checked.
    pub(crate) fn start_of(before: Head, bytes: &[u8]) -> Self {
        let mut segment = Self::after(before);
        for frame in frames(before, bytes) {
            segment.push_frame(&frame);
        }
        segment
    }

    /// The record before its first.
    pub fn before(&self) -> Head {
        self.before
    }

    /// Its last record.
    pub fn head(&self) -> Head {
        self.head
    }

    /// Its records, in order.
    pub fn frames(&self) -> impl Iterator<Item = Frame<'_>> {
        frames(self.before, &self.frames)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.frames
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    pub(crate) fn contains(&self, seq: Seq) -> bool {
        seq > self.before.seq && seq <= self.head.seq
    }

    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.frames.reserve(bytes);
    }

    /// Encodes and chains the next record, with the seal that it has.
    pub(crate) fn push(&mut self, record: &Record) -> Hash {
        self.push_with(|frames| record.encode_into(frames))
    }

    /// Encodes and chains a record that was just decided, which gets a seed if it has text.
    pub(crate) fn push_new(&mut self, record: &Record<impl Borrow<Submission>>, secret: &Secret) -> Hash {
        let previous = self.head.hash;
        self.push_with(|frames| record.encode_new(|| secret.seed_after(&previous), frames))
    }

    fn push_with(&mut self, encode: impl FnOnce(&mut Vec<u8>)) -> Hash {
        let start = self.frames.len() + LENGTH_BYTES;
        self.frames.resize(start, 0);
        encode(&mut self.frames);
        let length = (self.frames.len() - start) as u32;
        self.frames[start - LENGTH_BYTES..start].copy_from_slice(&length.to_le_bytes());
        self.head = Head { seq: self.head.seq + 1, hash: chain(&self.head.hash, &self.frames[start..]) };
        self.frames.extend_from_slice(&self.head.hash.0);
        self.head.hash
    }

    pub(crate) fn push_frame(&mut self, frame: &Frame<'_>) {
        self.frames.extend_from_slice(&(frame.bytes.len() as u32).to_le_bytes());
        self.frames.extend_from_slice(frame.bytes);
        self.frames.extend_from_slice(&frame.hash.0);
        self.head = frame.head();
    }

    /// Its records from `from` on, as an erasure leaves them. They keep their hashes.
    pub(crate) fn erased(&self, plan: &Plan, from: Seq) -> Self {
        let mut erased = Self::after(self.before);
        erased.reserve(self.frames.len());
        for frame in self.frames() {
            if frame.seq < from {
                erased.before = frame.head();
                erased.head = frame.head();
            } else {
                erased.push_frame(&Frame { bytes: &plan.apply(frame.seq, frame.bytes), ..frame });
            }
        }
        erased
    }

    /// Adds the records that follow.
    pub(crate) fn append(&mut self, next: &Segment) -> Result<()> {
        if next.before != self.head {
            return Err(Error::damaged(self.head.seq.saturating_add(1), "it does not follow the record before"));
        }
        self.frames.extend_from_slice(&next.frames);
        self.head = next.head;
        Ok(())
    }

    /// Cuts it between records into parts of at most `most` bytes. A longer record is a part of its own.
    pub(crate) fn split(&self, most: usize) -> Vec<Segment> {
        let mut parts = Vec::new();
        self.pack_into(&mut parts, most);
        parts
    }

    /// As [`Segment::split`], but it goes on from the last of some parts, and fills that first.
    pub(crate) fn pack_into(&self, parts: &mut Vec<Segment>, most: usize) {
        for frame in self.frames() {
            match parts.last_mut().filter(|last| last.frames.len() + frame.stored_bytes() <= most) {
                Some(last) => last.push_frame(&frame),
                None => {
                    let mut part = Self::after(Head { seq: frame.seq - 1, hash: frame.previous });
                    part.reserve(most.min(self.frames.len()));
                    part.push_frame(&frame);
                    parts.push(part);
                }
            }
        }
    }
}

fn frames(mut last: Head, mut rest: &[u8]) -> impl Iterator<Item = Frame<'_>> {
    std::iter::from_fn(move || {
        let (length, after) = rest.split_first_chunk()?;
        let (bytes, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
        let (hash, after) = after.split_first_chunk()?;
        let frame = Frame { seq: last.seq.checked_add(1)?, previous: last.hash, bytes, hash: Hash(*hash) };
        (rest, last) = (after, frame.head());
        Some(frame)
    })
}

/// The first record of a new ledger, with a random id.
pub(crate) fn first_segment(clock: Clock, now: Time) -> Result<Segment> {
    let mut segment = Segment::default();
    segment.push(&Record::first(LedgerId(crate::random::random()?), clock, now));
    Ok(segment)
}

pub(crate) fn entry_of(segment: Option<&Segment>, seq: Seq) -> Result<Entry> {
    let frame = segment.and_then(|segment| segment.frames().find(|frame| frame.seq == seq));
    frame.ok_or_else(|| Error::from(Refusal::no_record(seq)))?.entry()
}
