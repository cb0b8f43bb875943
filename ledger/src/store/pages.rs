//! Records as values of at most 4,000 bytes. sled puts larger things in files that it never syncs.
//!
//! A page is the hash before its first record, and then its frames. It is one value, unless it holds one long record,
//! which takes several pieces. Each value says what it is, so that it can be told from its bytes alone:
//!
//! ```text
//! "TLpg" | first seq (8) | piece (4) | length of the whole page (4) | this piece of the page      (all little-endian)
//! ```

use turnledger_projections::prelude::{Hash, Seq};

use crate::journal::{Head, Segment};
use crate::{Error, Result};

const MAGIC: &[u8; 4] = b"TLpg";
pub(crate) const VALUE_BYTES: usize = 4000;
const HEADER_BYTES: usize = 20;
const PIECE_BYTES: usize = VALUE_BYTES - HEADER_BYTES;

/// The frames that fit in a page of one value.
pub(crate) const PAGE_FRAME_BYTES: usize = PIECE_BYTES - size_of::<Hash>();

/// The values that hold a page, in order.
pub(crate) fn encode(page: &Segment) -> Vec<Vec<u8>> {
    let payload = [&page.before().hash.0, page.bytes()].concat();
    let (first, length) = ((page.before().seq + 1).to_le_bytes(), (payload.len() as u32).to_le_bytes());
    let value = |(bytes, piece): (&[u8], u32)| [MAGIC, &first[..], &piece.to_le_bytes(), &length, bytes].concat();
    payload.chunks(PIECE_BYTES).zip(0..).map(value).collect()
}

/// One value of a page.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Piece<'a> {
    /// The page's first record.
    pub(crate) first: Seq,
    pub(crate) number: u32,
    page_bytes: usize,
    pub(crate) bytes: &'a [u8],
}

impl<'a> Piece<'a> {
    /// Reads the piece at the start of `value`.
    pub(crate) fn parse(value: &'a [u8]) -> Option<Self> {
        let (first, rest) = value.strip_prefix(MAGIC)?.split_first_chunk()?;
        let (number, rest) = rest.split_first_chunk()?;
        let (page_bytes, rest) = rest.split_first_chunk()?;
        let (first, number) = (u64::from_le_bytes(*first), u32::from_le_bytes(*number));
        let page_bytes = u32::from_le_bytes(*page_bytes) as usize;
        let left = page_bytes.checked_sub(number as usize * PIECE_BYTES).filter(|left| *left > 0 && first > 0)?;
        Some(Self { first, number, page_bytes, bytes: rest.get(..left.min(PIECE_BYTES))? })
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
    let hash = Hash(*payload.first_chunk().ok_or_else(damaged)?);
    payload.drain(..size_of::<Hash>());
    Segment::parse(Head { seq: first - 1, hash }, payload)
        .and_then(|page| if page.is_empty() { Err(damaged()) } else { Ok(page) })
}
