//! Records as values of at most 4,000 bytes. sled puts larger things in files that it never syncs.
//!
//! A page is some consecutive records, compressed, and cut into as many values as it takes.
//! Each value says what it is, so that it can be told from its bytes alone:
//!
//! ```text
//! page    hash before its first record (32) | length of its frames (4) | its frames, as one LZ4 block
//! value   "TLpg" | first seq (8) | piece (4) | length of the whole page (4) | this piece of the page
//! ```
//!
//! All numbers are little-endian.

use turnledger_projections::prelude::{Hash, Seq};

use crate::chain::{Head, Segment};
use crate::{Error, Result};

const MAGIC: &[u8; 4] = b"TLpg";
pub(crate) const VALUE_BYTES: usize = 4000;
const HEADER_BYTES: usize = 20;
const PIECE_BYTES: usize = VALUE_BYTES - HEADER_BYTES;
const PAGE_HEADER_BYTES: usize = 36;
/// No LZ4 block grows by more, so a damaged length cannot exhaust memory.
const MOST_EXPANSION: usize = 255;

/// About this many bytes of frames make a page. More would compress better, and make each lookup of a record dearer.
pub(crate) const PAGE_FRAME_BYTES: usize = 16 << 10;

/// The values that hold some records as one page, in order.
pub(crate) fn encode(page: &Segment) -> Vec<Vec<u8>> {
    values(page.before(), page.bytes(), &mut Vec::new()).collect()
}

/// Cuts records into pages of even size, and gives `put` each value with its page's first record and its number.
pub(crate) fn encode_all(records: &Segment, mut put: impl FnMut(Seq, u32, Vec<u8>)) {
    let mut rest = records.bytes();
    let even = rest.len() / rest.len().div_ceil(PAGE_FRAME_BYTES).max(1);
    let mut before = records.before();
    let mut length = 0;
    let mut buffer = Vec::new();
    for frame in records.frames() {
        length += frame.stored_bytes();
        if length >= even || length == rest.len() {
            let (page, later) = rest.split_at(length);
            for (value, number) in values(before, page, &mut buffer).zip(0..) {
                put(before.seq + 1, number, value);
            }
            before = frame.head();
            length = 0;
            rest = later;
        }
    }
}

fn values<'a>(before: Head, frames: &[u8], page: &'a mut Vec<u8>) -> impl Iterator<Item = Vec<u8>> + use<'a> {
    page.clear();
    page.extend_from_slice(&before.hash.0);
    page.extend_from_slice(&(frames.len() as u32).to_le_bytes());
    page.resize(PAGE_HEADER_BYTES + lz4_flex::block::get_maximum_output_size(frames.len()), 0);
    let packed = lz4_flex::compress_into(frames, &mut page[PAGE_HEADER_BYTES..]).expect("there is room for the worst");
    page.truncate(PAGE_HEADER_BYTES + packed);
    let first = (before.seq + 1).to_le_bytes();
    let length = (page.len() as u32).to_le_bytes();
    let value = move |(bytes, piece): (&[u8], u32)| [MAGIC, &first[..], &piece.to_le_bytes(), &length, bytes].concat();
    page.chunks(PIECE_BYTES).zip(0..).map(value)
}

/// One value of a page.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Piece<'a> {
    /// The page's first record.
    pub(crate) first: Seq,
    pub(crate) number: u32,
    pub(crate) page_bytes: usize,
    pub(crate) bytes: &'a [u8],
    /// All of it, with its header.
    pub(crate) value: &'a [u8],
}

impl<'a> Piece<'a> {
    /// Reads the piece at the start of `value`.
    pub(crate) fn parse(value: &'a [u8]) -> Option<Self> {
        let (first, rest) = value.strip_prefix(MAGIC)?.split_first_chunk()?;
        let (number, rest) = rest.split_first_chunk()?;
        let (page_bytes, rest) = rest.split_first_chunk()?;
        let first = u64::from_le_bytes(*first);
        let number = u32::from_le_bytes(*number);
        let page_bytes = u32::from_le_bytes(*page_bytes) as usize;
        let left = page_bytes.checked_sub(number as usize * PIECE_BYTES).filter(|left| *left > 0 && first > 0)?;
        let bytes = rest.get(..left.min(PIECE_BYTES))?;
        Some(Self { first, number, page_bytes, bytes, value: &value[..HEADER_BYTES + bytes.len()] })
    }
}

/// Whatever looks like a value among the bytes of a file, each with its offset.
pub(crate) fn scan(bytes: &[u8]) -> impl Iterator<Item = (usize, Piece<'_>)> {
    memchr::memmem::find_iter(bytes, MAGIC).filter_map(|offset| Some((offset, Piece::parse(&bytes[offset..])?)))
}

/// Puts together the page that starts at record `first`, given a way to get each of its values by number.
pub(crate) fn decode<V: AsRef<[u8]>>(first: Seq, mut value: impl FnMut(u32) -> Result<Option<V>>) -> Result<Segment> {
    let damaged = || Error::damaged(first, "its page is missing or malformed");
    let mut payload = Vec::new();
    for number in 0.. {
        let value = value(number)?.ok_or_else(damaged)?;
        let piece = Piece::parse(value.as_ref()).filter(|piece| (piece.first, piece.number) == (first, number));
        let piece = piece.ok_or_else(damaged)?;
        payload.extend_from_slice(piece.bytes);
        if payload.len() >= piece.page_bytes {
            break;
        }
    }
    let (hash, frames) = unpack(&payload).ok_or_else(damaged)?;
    Segment::parse(Head { seq: first - 1, hash }, frames)
}

fn unpack(page: &[u8]) -> Option<(Hash, Vec<u8>)> {
    let (hash, rest) = page.split_first_chunk()?;
    let (length, packed) = rest.split_first_chunk()?;
    let length = u32::from_le_bytes(*length) as usize;
    let mut frames = (1..=packed.len().saturating_mul(MOST_EXPANSION)).contains(&length).then(|| vec![0; length])?;
    (lz4_flex::decompress_into(packed, &mut frames).ok()? == length).then_some((Hash(*hash), frames))
}
