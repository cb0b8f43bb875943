//! A list that is nearly always short, and then needs no allocation.

use std::ops::{Deref, DerefMut};

use bincode::de::{BorrowDecoder, Decoder};
use bincode::enc::Encoder;
use bincode::error::{DecodeError, EncodeError};
use bincode::{BorrowDecode, Decode, Encode};
use smallvec::SmallVec;

/// Holds up to `INLINE` items in place. Its encoding is that of a `Vec`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SmallList<T, const INLINE: usize>(SmallVec<[T; INLINE]>);

impl<T, const INLINE: usize> SmallList<T, INLINE> {
    pub(crate) const fn new() -> Self {
        Self(SmallVec::new_const())
    }
}

impl<T, const INLINE: usize> Deref for SmallList<T, INLINE> {
    type Target = SmallVec<[T; INLINE]>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T, const INLINE: usize> DerefMut for SmallList<T, INLINE> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<T, const INLINE: usize> FromIterator<T> for SmallList<T, INLINE> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<T: Encode, const INLINE: usize> Encode for SmallList<T, INLINE> {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        self.as_slice().encode(encoder)
    }
}

impl<C, T: Decode<C>, const INLINE: usize> Decode<C> for SmallList<T, INLINE> {
    fn decode<D: Decoder<Context = C>>(decoder: &mut D) -> Result<Self, DecodeError> {
        let mut items = Self::new();
        for _ in 0..u64::decode(decoder)? {
            items.push(T::decode(decoder)?);
        }
        Ok(items)
    }
}

impl<'de, C, T: Decode<C>, const INLINE: usize> BorrowDecode<'de, C> for SmallList<T, INLINE> {
    fn borrow_decode<D: BorrowDecoder<'de, Context = C>>(decoder: &mut D) -> Result<Self, DecodeError> {
        Self::decode(decoder)
    }
}
