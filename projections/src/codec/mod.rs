//! The one binary encoding, which `docs/format.md` gives in full: bincode's standard configuration, and three additions.
//!
//! Each string is stored once. A string is a number `n` and then, if `n` is even, `n / 2` bytes of UTF-8. An odd `n`
//! repeats the `n / 2`th string of the same value. So an event can carry its command's ids at a byte each.
//!
//! Fields are stored by their places, so those that a struct gains later are *tagged*, and kept in a block of their
//! own. A value in which none of them holds anything has no block, and so has the bytes that it always had.
//!
//! Free text is a string like any other, except in a record of format 2, which keeps it [apart](crate::seal).

mod numbering;
mod tags;
#[cfg(test)]
mod tests;
mod texts;

use std::cell::RefCell;

use bincode::config::{Configuration, Limit, LittleEndian, Varint};
use bincode::de::read::{Reader, SliceReader};
use bincode::de::{Decoder, DecoderImpl};
use bincode::enc::{Encoder, EncoderImpl, write::Writer};
use bincode::error::{AllowedEnumVariants, DecodeError, EncodeError};
use bincode::{Decode, Encode};
use smallvec::SmallVec;
use smol_str::SmolStr;

use numbering::{FEW, Numbering, glance};
use tags::{Block, FieldBytes};
use texts::{Collected, ERASED, Supplied};
pub(crate) use texts::{Distinct, Gap};

/// The most that a decoded value may take, so that a damaged length cannot exhaust memory.
const CONFIG: Configuration<LittleEndian, Varint, Limit<{ 256 << 20 }>> = bincode::config::standard().with_limit();

const IN_MEMORY: &str = "writing to memory cannot fail";

/// Bytes that are not the encoding of the expected type.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Undecodable {
    /// They name a variant or a tag that this release lacks. If they are intact, a later release wrote them.
    #[error("undecodable bytes: {0}")]
    Newer(String),
    /// No release writes them.
    #[error("undecodable bytes: {0}")]
    Malformed(String),
}

impl From<DecodeError> for Undecodable {
    fn from(error: DecodeError) -> Self {
        match error {
            // `Option` and `Result` will never gain a variant.
            DecodeError::UnexpectedVariant { type_name, found, .. } if !type_name.starts_with("core::") => {
                Self::Newer(format!("there is no {type_name} number {found}"))
            }
            other => Self::Malformed(other.to_string()),
        }
    }
}

/// What the encoder knows of the value that it is writing.
#[derive(Default)]
struct Writing {
    /// Only [`encode_into`] knows where a value starts.
    has_begun: bool,
    /// Whether a string that was met before is written as a repeat, which needs that start. If not, it is in full.
    repeats: bool,
    strings: Numbering<SmolStr>,
    tagged: Block,
    texts: Collected,
}

thread_local! {
    /// bincode gives encoders no context.
    static WRITING: RefCell<Writing> = RefCell::default();
}

impl Writing {
    fn reset(&mut self, has_begun: bool) {
        self.has_begun = has_begun;
        self.repeats = has_begun;
        self.strings.clear();
        self.tagged.clear();
        self.texts.clear();
    }
}

struct Append<F>(F);

impl<F: FnMut(&[u8])> Writer for Append<F> {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
        self.0(bytes);
        Ok(())
    }
}

fn appending_to(bytes: &mut Vec<u8>) -> impl Encoder {
    EncoderImpl::new(Append(|more: &[u8]| bytes.extend_from_slice(more)), CONFIG)
}

/// Appends the encoding of `value`.
pub fn encode_into(value: &impl Encode, bytes: &mut Vec<u8>) {
    write(value, bytes, |_| (), |_, _| ());
}

/// As [`encode_into`], with each string in full. A row repeats few, and looking for them is half the work.
pub(crate) fn encode_row_into(row: &impl Encode, bytes: &mut Vec<u8>) {
    write(row, bytes, |writing| writing.repeats = false, |_, _| ());
}

/// As [`encode_into`], with a number for each free text. If there are any, `write_texts` appends what goes in front.
#[inline]
pub(crate) fn encode_apart(
    value: &impl Encode,
    gaps: &[Gap],
    bytes: &mut Vec<u8>,
    write_texts: impl FnOnce(&[Distinct], &mut Vec<u8>),
) {
    let start = bytes.len();
    let put_in_front = |Writing { texts, .. }: &mut Writing, bytes: &mut Vec<u8>| {
        if !texts.distinct.all().is_empty() {
            let end = bytes.len();
            write_texts(texts.distinct.all(), bytes);
            bytes[start..].rotate_left(end - start);
        }
    };
    write(value, bytes, |writing| writing.texts.keep_apart(gaps), put_in_front);
}

/// The free text at each place of a value. An erased one is `None`.
pub(crate) fn texts_of(value: &impl Encode) -> Vec<Option<SmolStr>> {
    let list = |writing: &mut Writing| writing.texts.by_place = Some(Vec::new());
    write(value, &mut Vec::new(), list, |writing, _| writing.texts.by_place.take().unwrap_or_default())
}

/// The different strings of a value that are no free text: its ids, actors and labels.
pub(crate) fn strings_of(value: &impl Encode) -> Vec<SmolStr> {
    write(value, &mut Vec::new(), |writing| writing.texts.keep_apart(&[]), |writing, _| writing.strings.all().to_vec())
}

/// Appends the encoding of `value`, between two looks at its texts.
#[inline]
fn write<T>(
    value: &impl Encode,
    bytes: &mut Vec<u8>,
    before: impl FnOnce(&mut Writing),
    after: impl FnOnce(&mut Writing, &mut Vec<u8>) -> T,
) -> T {
    let start = bytes.len();
    WRITING.with_borrow_mut(|writing| {
        writing.reset(true);
        before(writing);
    });
    value.encode(&mut appending_to(bytes)).expect(IN_MEMORY);
    WRITING.with_borrow_mut(|writing| {
        // A value that merely begins like a block, as a hash may, gets an empty one.
        if !writing.tagged.is_empty() || bytes.get(start) == Some(&tags::MARK) {
            let end = bytes.len();
            writing.tagged.write(&mut appending_to(bytes)).expect(IN_MEMORY);
            bytes[start..].rotate_left(end - start);
        }
        let seen = after(writing, bytes);
        writing.reset(false);
        seen
    })
}

/// The encoding of `value`.
pub fn encode(value: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(128);
    encode_into(value, &mut bytes);
    bytes
}

pub(crate) fn encode_string(text: &SmolStr, encoder: &mut impl Encoder) -> Result<(), EncodeError> {
    let whole = text.as_str();
    let note = |writing: &mut Writing| if writing.repeats { writing.strings.note(text, glance(whole)) } else { None };
    let earlier = WRITING.with_borrow_mut(note);
    if let Some(index) = earlier {
        return (index * 2 + 1).encode(encoder);
    }
    (whole.len() * 2).encode(encoder)?;
    encoder.writer().write(whole.as_bytes())
}

/// An erased text is `None`.
pub(crate) fn encode_text(text: Option<&SmolStr>, encoder: &mut impl Encoder) -> Result<(), EncodeError> {
    match (WRITING.with_borrow_mut(|writing| writing.texts.note(text)), text) {
        (Some(number), _) => number.encode(encoder),
        (None, Some(text)) => encode_string(text, encoder),
        (None, None) => ERASED.encode(encoder),
    }
}

#[inline]
pub(crate) fn encode_number(number: usize, bytes: &mut Vec<u8>) {
    number.encode(&mut appending_to(bytes)).expect(IN_MEMORY);
}

/// Numbers the struct or refusal whose placed fields have just been written.
#[inline]
pub(crate) fn next_group() -> u32 {
    WRITING.with_borrow_mut(|writing| writing.tagged.next_group())
}

/// For the code that `#[tag]` generates.
#[doc(hidden)]
pub fn encode_tagged(group: u32, tag: u32, value: &impl Encode) -> Result<(), EncodeError> {
    let mut bytes = FieldBytes::new();
    bincode::encode_into_writer(value, Append(|more: &[u8]| bytes.extend_from_slice(more)), CONFIG)?;
    WRITING.with_borrow_mut(|writing| {
        if !writing.has_begun {
            return Err(EncodeError::Other("only Turnledger's codec can encode a tagged field"));
        }
        writing.tagged.add(group, tag, bytes);
        Ok(())
    })
}

/// For the code that `#[tag]` generates.
#[doc(hidden)]
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// What the decoder knows of the value that it is reading: its strings, tagged fields and texts.
#[derive(Debug, Default)]
pub struct Strings {
    met: SmallVec<[SmolStr; FEW]>,
    tagged: Block,
    texts: Supplied,
}

impl Strings {
    /// Numbers the struct or refusal whose placed fields have just been read.
    #[inline]
    pub(crate) fn next_group(&mut self) -> u32 {
        self.tagged.next_group()
    }

    /// For the code that `#[tag]` generates.
    #[doc(hidden)]
    #[inline]
    pub fn take_tagged<T: Decode<Self>>(&mut self, group: u32, tag: u32) -> Result<Option<T>, DecodeError> {
        let Some(bytes) = self.tagged.take(group, tag) else { return Ok(None) };
        let mut decoder = DecoderImpl::new(SliceReader::new(&bytes), CONFIG, std::mem::take(self));
        let value = T::decode(&mut decoder)?;
        if decoder.reader().peek_read(1).is_some() {
            return Err(DecodeError::Other("bytes follow a tagged field"));
        }
        *self = std::mem::take(decoder.context());
        Ok(Some(value))
    }

    /// Fails if the group has a field that its type did not ask for.
    #[inline]
    pub(crate) fn end_group(&self, group: u32) -> Result<(), DecodeError> {
        let Some(found) = self.tagged.left_over(group) else { return Ok(()) };
        Err(DecodeError::UnexpectedVariant { type_name: "tag", allowed: &AllowedEnumVariants::Allowed(&[]), found })
    }
}

/// Reads from the front of a slice, and moves past what it has read.
struct Consume<'a, 'b>(&'a mut &'b [u8]);

impl Reader for Consume<'_, '_> {
    #[inline]
    fn read(&mut self, into: &mut [u8]) -> Result<(), DecodeError> {
        let Some(bytes) = self.0.split_off(..into.len()) else {
            return Err(DecodeError::UnexpectedEnd { additional: into.len() - self.0.len() });
        };
        into.copy_from_slice(bytes);
        Ok(())
    }

    #[inline]
    fn peek_read(&mut self, length: usize) -> Option<&[u8]> {
        self.0.get(..length)
    }

    #[inline]
    fn consume(&mut self, length: usize) {
        *self.0 = self.0.get(length..).unwrap_or_default();
    }
}

/// Decodes a value that fills `bytes` exactly.
pub fn decode<T: Decode<Strings>>(mut bytes: &[u8]) -> Result<T, Undecodable> {
    let value = decode_next(&mut bytes)?;
    ensure_used_up(bytes)?;
    Ok(value)
}

/// Decodes a value from the front of `bytes`, and moves past it.
pub fn decode_next<T: Decode<Strings>>(bytes: &mut &[u8]) -> Result<T, Undecodable> {
    read(bytes, &mut Supplied::default())
}

/// As [`decode`], given the texts that were kept apart, if any were. It also says where text is erased.
pub(crate) fn decode_with_texts<T: Decode<Strings>>(
    mut bytes: &[u8],
    apart: Vec<Option<SmolStr>>,
) -> Result<(T, Vec<Gap>), Undecodable> {
    let mut texts = Supplied::new(apart);
    let value = read(&mut bytes, &mut texts)?;
    ensure_used_up(bytes)?;
    Ok((value, texts.into_gaps()))
}

#[inline]
fn read<T: Decode<Strings>>(bytes: &mut &[u8], texts: &mut Supplied) -> Result<T, Undecodable> {
    let has_block = bytes.first() == Some(&tags::MARK);
    let context = Strings { texts: std::mem::take(texts), ..Strings::default() };
    let mut decoder = DecoderImpl::new(Consume(bytes), CONFIG, context);
    if has_block {
        decoder.context().tagged = Block::read(&mut decoder)?;
    }
    let value = T::decode(&mut decoder)?;
    if !decoder.context().tagged.is_empty() {
        return Err(Undecodable::Malformed("a tagged field belongs to nothing".into()));
    }
    *texts = std::mem::take(&mut decoder.context().texts);
    Ok(value)
}

fn ensure_used_up(bytes: &[u8]) -> Result<(), Undecodable> {
    match bytes.len() {
        0 => Ok(()),
        left => Err(Undecodable::Malformed(format!("{left} bytes follow the value"))),
    }
}

#[inline]
pub(crate) fn decode_number(bytes: &mut &[u8]) -> Option<usize> {
    bincode::decode_from_reader(Consume(bytes), CONFIG).ok()
}

/// An erased text is `None`.
pub(crate) fn decode_text(decoder: &mut impl Decoder<Context = Strings>) -> Result<Option<SmolStr>, DecodeError> {
    let header = usize::decode(decoder)?;
    let texts = &mut decoder.context().texts;
    if header == ERASED || !texts.apart.is_empty() {
        return texts.take(header);
    }
    texts.pass();
    string_after(header, decoder).map(Some)
}

pub(crate) fn decode_string(decoder: &mut impl Decoder<Context = Strings>) -> Result<SmolStr, DecodeError> {
    string_after(usize::decode(decoder)?, decoder)
}

#[inline]
fn string_after(header: usize, decoder: &mut impl Decoder<Context = Strings>) -> Result<SmolStr, DecodeError> {
    let number = header / 2;
    if header % 2 == 1 {
        return decoder.context().met.get(number).cloned().ok_or(DecodeError::Other("a repeat of no earlier string"));
    }
    let bytes = decoder.reader().peek_read(number).ok_or(DecodeError::UnexpectedEnd { additional: number })?;
    let text = SmolStr::new(std::str::from_utf8(bytes).map_err(|inner| DecodeError::Utf8 { inner })?);
    decoder.reader().consume(number);
    decoder.context().met.push(text.clone());
    Ok(text)
}
