//! The one binary encoding: bincode's standard configuration, with each string stored once.
//!
//! A string is a number `n` and then, if `n` is even, `n / 2` bytes of UTF-8. An odd `n` repeats the `n / 2`th string
//! of the same value. So an event can carry its command's ids and text whole, and the record still holds one copy.

use std::cell::RefCell;

use bincode::config::{Configuration, Limit, LittleEndian, Varint};
use bincode::de::{Decoder, read::Reader};
use bincode::enc::{Encoder, write::Writer};
use bincode::error::{DecodeError, EncodeError};
use bincode::{Decode, Encode};
use smallvec::SmallVec;
use smol_str::SmolStr;

/// Most values have no more different strings than this, and so few are quicker to search than to hash.
const FEW: usize = 8;

/// The most that a decoded value may take, so that a damaged length cannot exhaust memory.
const CONFIG: Configuration<LittleEndian, Varint, Limit<{ 256 << 20 }>> = bincode::config::standard().with_limit();

/// The strings met so far in the value being decoded.
#[derive(Debug, Default)]
pub struct Strings(SmallVec<[SmolStr; FEW]>);

/// The encoder's twin of [`Strings`].
#[derive(Default)]
struct Written {
    /// Only [`encode_into`] knows where a value starts. Anyone else who encodes a string gets it in full.
    is_kept: bool,
    first: Vec<SmolStr>,
    rest: foldhash::HashMap<SmolStr, usize>,
}

thread_local! {
    /// bincode gives encoders no context.
    static WRITTEN: RefCell<Written> = RefCell::default();
}

impl Written {
    /// Which of the value's strings this is, unless it is new.
    #[inline]
    fn note(&mut self, text: &SmolStr) -> Option<usize> {
        if !self.is_kept {
            return None;
        }
        if let Some(index) = self.first.iter().position(|known| known == text) {
            return Some(index);
        }
        if self.first.len() < FEW {
            self.first.push(text.clone());
            return None;
        }
        let next = FEW + self.rest.len();
        Some(*self.rest.entry(text.clone()).or_insert(next)).filter(|index| *index != next)
    }

    fn reset(&mut self, is_kept: bool) {
        self.is_kept = is_kept;
        self.first.clear();
        if !self.rest.is_empty() {
            self.rest.clear();
            self.rest.shrink_to(2 * FEW);
        }
    }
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
    WRITTEN.with_borrow_mut(|written| written.reset(true));
    bincode::encode_into_writer(value, Append(bytes), CONFIG).expect("writing to memory cannot fail");
    WRITTEN.with_borrow_mut(|written| written.reset(false));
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

pub(crate) fn encode_string(text: &SmolStr, encoder: &mut impl Encoder) -> Result<(), EncodeError> {
    if let Some(index) = WRITTEN.with_borrow_mut(|written| written.note(text)) {
        return (index * 2 + 1).encode(encoder);
    }
    (text.len() * 2).encode(encoder)?;
    encoder.writer().write(text.as_bytes())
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
    decoder.context().0.push(text.clone());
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
    fn any_number_of_different_strings_are_each_stored_once() {
        let once: Vec<Text> = (10..50).map(|number| number.to_string().into()).collect();
        let twice = [once.clone(), once.clone()].concat();
        assert_eq!(encode(&twice).len(), encode(&once).len() + once.len());
        assert_eq!(decode::<Vec<Text>>(&encode(&twice)).unwrap(), twice);
    }

    #[test]
    fn a_callers_own_use_of_bincode_changes_no_encoding() {
        let texts = [Text::from("a"), Text::from("b"), Text::from("a")];
        let (ours, theirs) = (encode(&texts), bincode::encode_to_vec(&texts, CONFIG).unwrap());
        assert_eq!((encode(&texts), bincode::encode_to_vec(&texts, CONFIG).unwrap()), (ours, theirs.clone()));
        assert_eq!(decode::<[Text; 3]>(&theirs).unwrap(), texts);
    }

    #[test]
    fn trailing_bytes_and_dangling_repeats_are_errors() {
        assert!(decode::<u8>(&[1, 2]).is_err());
        assert!(decode::<Text>(&[1]).is_err());
    }
}
