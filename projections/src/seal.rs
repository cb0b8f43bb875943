//! What lets a record's text go while its hash stays.
//!
//! A record of format 2 begins with its different free texts, and the rest of it refers to them by number. Its hash
//! is of the form that it would have with all of them erased, in which each is only a digest. A digest is salted, and
//! the salts follow one way from the record's random seed. Erasing a text drops it, its salt and the seed, and writes
//! out the salts of the others. Nothing is then left by which to test a guess, however short the text was.
//!
//! ```text
//! as written   FE count 01 seed (length text)…                        rest
//! erased       FE count 00 (00 digest | 01 salt length text)…         rest
//! ```

use bincode::{Decode, Encode};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use smol_str::SmolStr;

use crate::codec::{self, Distinct, Gap, Strings, Undecodable};
use crate::values::hex_types;

/// No `seq` begins with this byte, so a record that does begins with its texts.
const MARK: u8 = 0xFE;
const SEEDED: u8 = 1;
const UNSEEDED: u8 = 0;
const PRESENT: u8 = 1;
const GONE: u8 = 0;

hex_types! {
    /// The random number from which the salts of one record's texts follow.
    Seed(16),
    /// What is hashed with one text, so that its digest cannot be matched by guessing.
    Salt(16),
    /// All that is left of an erased text.
    Digest(32),
}

impl Seed {
    fn salt(&self, number: usize) -> Salt {
        let hash = hash_of(&self.0, &(number as u32).to_le_bytes());
        Salt(std::array::from_fn(|index| hash[index]))
    }
}

impl Salt {
    fn digest(&self, text: &[u8]) -> Digest {
        Digest(hash_of(&self.0, text))
    }
}

/// BLAKE3 of one slice and then another.
#[inline]
fn hash_of(first: &[u8], second: &[u8]) -> [u8; 32] {
    // Most are small, and hashing one slice is quicker than feeding a hasher two.
    let mut joined = [0; 512];
    match joined.get_mut(..first.len() + second.len()) {
        Some(joined) => {
            joined[..first.len()].copy_from_slice(first);
            joined[first.len()..].copy_from_slice(second);
            blake3::hash(joined).into()
        }
        None => blake3::Hasher::new().update(first).update(second).finalize().into(),
    }
}

/// What a record keeps, beside its texts, to give its hash. It is empty in format 1, and where there is no text.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Seal {
    pub(crate) seed: Option<Seed>,
    /// One for each different text, once the seed is gone.
    pub(crate) texts: Vec<Sealed>,
    pub(crate) gaps: Vec<Gap>,
}

/// What stands in for the seed, for one text.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Sealed {
    Salt(Salt),
    Digest(Digest),
}

impl Seal {
    pub(crate) fn is_empty(&self) -> bool {
        self.seed.is_none() && self.texts.is_empty() && self.gaps.is_empty()
    }

    /// Appends the stored form of a record that has this seal.
    pub(crate) fn encode_into(&self, body: &impl Encode, bytes: &mut Vec<u8>) {
        if let Some(seed) = self.seed {
            encode_seeded(body, &self.gaps, || seed, bytes);
        } else if self.is_empty() {
            codec::encode_into(body, bytes);
        } else {
            codec::encode_apart(body, &self.gaps, bytes, |texts, front| self.write_unseeded(texts, front));
        }
    }

    fn write_unseeded(&self, texts: &[Distinct], front: &mut Vec<u8>) {
        write_start(texts.len(), UNSEEDED, front);
        for (number, text) in texts.iter().enumerate() {
            match (text, self.texts.get(number)) {
                (Distinct::Present(text), Some(Sealed::Salt(salt))) => {
                    front.push(PRESENT);
                    front.extend_from_slice(&salt.0);
                    write_text(text.as_bytes(), front);
                }
                (Distinct::Erased(_), Some(Sealed::Digest(digest))) => write_digest(digest, front),
                // The record was edited and its seal was not, which its hash will show.
                _ => write_digest(&Digest::default(), front),
            }
        }
    }

    /// Reads a stored record: its seal, and the rest with each text in its places.
    pub(crate) fn decode<T: Decode<Strings>>(bytes: &[u8]) -> Result<(Self, T), Undecodable> {
        let mut seal = Self::default();
        let mut apart = Vec::new();
        let mut rest = bytes;
        if bytes.first() == Some(&MARK) {
            let front = Front::parse(bytes).ok_or_else(|| Undecodable::Malformed("its texts are cut short".into()))?;
            for text in &front.texts {
                apart.push(text.decode()?);
                seal.texts.extend(text.sealed());
            }
            seal.seed = front.seed;
            rest = front.rest;
        }
        let (body, gaps) = codec::decode_with_texts(rest, apart)?;
        Ok((Self { gaps, ..seal }, body))
    }
}

/// Appends the stored form of a record of which nothing has been erased. `seed` is asked for only if it has text.
#[inline]
pub(crate) fn encode_seeded(body: &impl Encode, gaps: &[Gap], seed: impl FnOnce() -> Seed, bytes: &mut Vec<u8>) {
    codec::encode_apart(body, gaps, bytes, |texts, front| {
        write_start(texts.len(), SEEDED, front);
        front.extend_from_slice(&seed().0);
        for text in texts {
            // Only an edited record has both a seed and an erased text, which its hash will show.
            write_text(if let Distinct::Present(text) = text { text.as_bytes() } else { &[] }, front);
        }
    });
}

/// The hash of a stored record: BLAKE3 of the previous record's hash, and then of its bytes with every text erased.
#[inline]
pub fn hash(previous: &[u8; 32], record: &[u8]) -> [u8; 32] {
    match Front::parse(record) {
        Some(front) => hash_of(previous, &without(&front, |_, _| true)),
        None => hash_of(previous, record),
    }
}

/// The different texts of a stored record that can be erased. It decodes nothing else, so it suits a search.
pub fn texts(record: &[u8]) -> impl Iterator<Item = &str> {
    numbered_texts(record).map(|(_, text)| text)
}

pub(crate) fn numbered_texts(record: &[u8]) -> impl Iterator<Item = (u32, &str)> {
    let stored = Front::parse(record).into_iter().flat_map(|front| front.texts);
    (0..).zip(stored).filter_map(|(number, text)| Some((number, std::str::from_utf8(text.bytes()?).ok()?)))
}

/// Whether a stored record is of format 1, where any text is among its other bytes and cannot be erased.
pub fn is_of_format_1(mut record: &[u8]) -> bool {
    // It begins with its `seq`, its time and its rules. Neither mark of format 2 begins a number.
    record.first().is_some_and(|first| *first < MARK)
        && codec::decode_next::<(u64, i64, u32)>(&mut record).is_ok_and(|(_, _, rules)| rules < 2)
}

/// Whether a text that a stored record was written with is gone. A copy of text that was erased already is not.
pub fn lacks_text(record: &[u8]) -> bool {
    Front::parse(record).is_some_and(|front| front.texts.iter().any(|text| text.bytes().is_none()))
}

/// A stored record without the texts that `goes` picks by their numbers and words, unless it picks none. The hash is
/// the same.
pub(crate) fn erase(record: &[u8], mut goes: impl FnMut(u32, &str) -> bool) -> Option<Vec<u8>> {
    let mut any_went = false;
    let erased = without(&Front::parse(record)?, |number, text| {
        let went = std::str::from_utf8(text).is_ok_and(|text| goes(number as u32, text));
        any_went |= went;
        went
    });
    any_went.then_some(erased)
}

fn without(front: &Front<'_>, mut goes: impl FnMut(usize, &[u8]) -> bool) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(8 + front.texts.len() * (1 + size_of::<Digest>()) + front.rest.len());
    write_start(front.texts.len(), UNSEEDED, &mut bytes);
    for (number, text) in front.texts.iter().enumerate() {
        let (salt, text) = match *text {
            StoredText::Seeded(seed, text) => (seed.salt(number), text),
            StoredText::Salted(salt, text) => (salt, text),
            StoredText::Gone(digest) => {
                write_digest(&digest, &mut bytes);
                continue;
            }
        };
        if goes(number, text) {
            write_digest(&salt.digest(text), &mut bytes);
        } else {
            bytes.push(PRESENT);
            bytes.extend_from_slice(&salt.0);
            write_text(text, &mut bytes);
        }
    }
    bytes.extend_from_slice(front.rest);
    bytes
}

fn write_start(count: usize, form: u8, bytes: &mut Vec<u8>) {
    bytes.push(MARK);
    codec::encode_number(count, bytes);
    bytes.push(form);
}

fn write_text(text: &[u8], bytes: &mut Vec<u8>) {
    codec::encode_number(text.len(), bytes);
    bytes.extend_from_slice(text);
}

fn write_digest(digest: &Digest, bytes: &mut Vec<u8>) {
    bytes.push(GONE);
    bytes.extend_from_slice(&digest.0);
}

/// The texts at the front of a stored record.
struct Front<'a> {
    seed: Option<Seed>,
    texts: SmallVec<[StoredText<'a>; 4]>,
    rest: &'a [u8],
}

#[derive(Clone, Copy)]
enum StoredText<'a> {
    Seeded(Seed, &'a [u8]),
    Salted(Salt, &'a [u8]),
    Gone(Digest),
}

impl<'a> Front<'a> {
    #[inline]
    fn parse(record: &'a [u8]) -> Option<Self> {
        let mut rest = record.strip_prefix(&[MARK])?;
        let count = codec::decode_number(&mut rest).filter(|count| *count > 0)?;
        let seed = match take(&mut rest)? {
            [SEEDED] => Some(Seed(take(&mut rest)?)),
            [UNSEEDED] => None,
            _ => return None,
        };
        let mut texts = SmallVec::new();
        for _ in 0..count {
            texts.push(match seed {
                Some(seed) => StoredText::Seeded(seed, take_text(&mut rest)?),
                None => match take(&mut rest)? {
                    [PRESENT] => StoredText::Salted(Salt(take(&mut rest)?), take_text(&mut rest)?),
                    [GONE] => StoredText::Gone(Digest(take(&mut rest)?)),
                    _ => return None,
                },
            });
        }
        Some(Self { seed, texts, rest })
    }
}

impl<'a> StoredText<'a> {
    fn bytes(&self) -> Option<&'a [u8]> {
        match *self {
            Self::Seeded(_, text) | Self::Salted(_, text) => Some(text),
            Self::Gone(_) => None,
        }
    }

    fn decode(&self) -> Result<Option<SmolStr>, Undecodable> {
        let Some(text) = self.bytes() else { return Ok(None) };
        let text = std::str::from_utf8(text).map_err(|error| Undecodable::Malformed(error.to_string()))?;
        Ok(Some(text.into()))
    }

    fn sealed(&self) -> Option<Sealed> {
        match *self {
            Self::Seeded(..) => None,
            Self::Salted(salt, _) => Some(Sealed::Salt(salt)),
            Self::Gone(digest) => Some(Sealed::Digest(digest)),
        }
    }
}

fn take<const LENGTH: usize>(bytes: &mut &[u8]) -> Option<[u8; LENGTH]> {
    bytes.split_off(..LENGTH)?.try_into().ok()
}

fn take_text<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = codec::decode_number(bytes)?;
    bytes.split_off(..length)
}
