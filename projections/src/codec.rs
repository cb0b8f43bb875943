//! The one binary encoding: bincode's standard configuration, with long strings stored once.
//!
//! A string is a number `n` and then, if `n` is even, `n / 2` bytes of UTF-8. An odd `n` repeats the `n / 2`th long
//! string of the same value. So an event can carry its command's text whole, and the record still holds one copy.

use std::cell::RefCell;

use bincode::config::{Configuration, Limit, LittleEndian, Varint};
use bincode::de::{Decoder, read::Reader};
use bincode::enc::{Encoder, write::Writer};
use bincode::error::{DecodeError, EncodeError};
use bincode::{Decode, Encode};
use smol_str::SmolStr;

/// Strings of this many bytes or more are stored once.
const LONG: usize = 24;

/// The most that a decoded value may take, so that a damaged length cannot exhaust memory.
const CONFIG: Configuration<LittleEndian, Varint, Limit<{ 256 << 20 }>> = bincode::config::standard().with_limit();

/// The long strings met so far in the value being decoded.
#[derive(Debug, Default)]
pub struct Strings(Vec<SmolStr>);

thread_local! {
    /// The encoder's twin of [`Strings`], as bincode gives encoders no context. It is empty between values.
    static WRITTEN: RefCell<foldhash::HashMap<SmolStr, usize>> = RefCell::default();
}

/// Bytes that are not the encoding of the expected type.
#[derive(Debug, Clone, thiserror::Error)]
#[error("undecodable bytes: {0}")]
pub struct Undecodable(String);

/// Appends the encoding of `value`.
pub fn encode_into(value: &impl Encode, bytes: &mut Vec<u8>) {
    struct Append<'a>(&'a mut Vec<u8>);
    impl Writer for Append<'_> {
        #[inline]
        fn write(&mut self, bytes: &[u8]) -> Result<(), EncodeError> {
            self.0.extend_from_slice(bytes);
            Ok(())
        }
    }
    bincode::encode_into_writer(value, Append(bytes), CONFIG).expect("writing to memory cannot fail");
    WRITTEN.with_borrow_mut(|written| {
        if !written.is_empty() {
            written.clear();
            written.shrink_to(16);
        }
    });
}

/// The encoding of `value`.
pub fn encode(value: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(128);
    encode_into(value, &mut bytes);
    bytes
}

/// Decodes a value that fills `bytes` exactly.
pub fn decode<T: Decode<Strings>>(mut bytes: &[u8]) -> Result<T, Undecodable> {
    let value = decode_next(&mut bytes)?;
    match bytes.len() {
        0 => Ok(value),
        left => Err(Undecodable(format!("{left} bytes follow the value"))),
    }
}

/// Decodes a value from the front of `bytes`, and moves past it.
pub fn decode_next<T: Decode<Strings>>(bytes: &mut &[u8]) -> Result<T, Undecodable> {
    let (value, read) = bincode::decode_from_slice_with_context(bytes, CONFIG, Strings::default())
        .map_err(|error| Undecodable(error.to_string()))?;
    *bytes = &bytes[read..];
    Ok(value)
}

#[inline]
pub(crate) fn encode_string(text: &SmolStr, encoder: &mut impl Encoder) -> Result<(), EncodeError> {
    let bytes = text.as_bytes();
    if bytes.len() >= LONG
        && let Some(index) = written_before(text)
    {
        return (index * 2 + 1).encode(encoder);
    }
    (bytes.len() * 2).encode(encoder)?;
    encoder.writer().write(bytes)
}

/// Which of the value's long strings this is, unless it is new.
fn written_before(text: &SmolStr) -> Option<usize> {
    WRITTEN.with_borrow_mut(|written| {
        let next = written.len();
        Some(*written.entry(text.clone()).or_insert(next)).filter(|index| *index != next)
    })
}

pub(crate) fn decode_string(decoder: &mut impl Decoder<Context = Strings>) -> Result<SmolStr, DecodeError> {
    let header = usize::decode(decoder)?;
    let number = header / 2;
    if header % 2 == 1 {
        return decoder.context().0.get(number).cloned().ok_or(DecodeError::Other("a repeat of no earlier string"));
    }
    let bytes = decoder.reader().peek_read(number).ok_or(DecodeError::UnexpectedEnd { additional: number })?;
    let text = SmolStr::new(std::str::from_utf8(bytes).map_err(|inner| DecodeError::Utf8 { inner })?);
    decoder.reader().consume(number);
    if number >= LONG {
        decoder.context().0.push(text.clone());
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::values::Text;

    #[test]
    fn a_long_text_is_stored_once() {
        let texts = vec![Text::from("x".repeat(1000)); 3];
        let bytes = encode(&texts);
        assert_eq!(bytes.len(), 1 + 3 + 1000 + 1 + 1);
        assert_eq!(decode::<Vec<Text>>(&bytes).unwrap(), texts);
        assert_eq!(encode(&texts), bytes, "one value must not refer to another's strings");
    }

    #[test]
    fn trailing_bytes_and_dangling_repeats_are_errors() {
        assert!(decode::<u8>(&[1, 2]).is_err());
        assert!(decode::<Text>(&[1]).is_err());
    }
}
