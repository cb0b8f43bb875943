//! What each kind of free text holds: its characters, or the fact that they were erased.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

use bincode::de::Decoder;
use bincode::enc::Encoder;
use bincode::error::{DecodeError, EncodeError};
use smol_str::SmolStr;

use crate::codec::{self, Strings};

/// What erased text reads as.
pub const ERASED: &str = "[erased]";

/// Only decoding makes an erased one, so no string that a caller sends can pass for it.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Erasable(Option<SmolStr>);

impl Erasable {
    pub(crate) fn present(&self) -> Option<&SmolStr> {
        self.0.as_ref()
    }

    pub(crate) fn encode(&self, encoder: &mut impl Encoder) -> Result<(), EncodeError> {
        codec::encode_text(self.present(), encoder)
    }

    pub(crate) fn decode(decoder: &mut impl Decoder<Context = Strings>) -> Result<Self, DecodeError> {
        codec::decode_text(decoder).map(Self)
    }
}

impl<T: Into<SmolStr>> From<T> for Erasable {
    #[inline]
    fn from(text: T) -> Self {
        Self(Some(text.into()))
    }
}

impl Deref for Erasable {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        self.0.as_deref().unwrap_or(ERASED)
    }
}

/// It sorts and hashes as it reads, so that a set of texts can be searched with a `&str`.
impl Ord for Erasable {
    fn cmp(&self, other: &Self) -> Ordering {
        (&**self, self.0.is_none()).cmp(&(&**other, other.0.is_none()))
    }
}

impl PartialOrd for Erasable {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Erasable {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (**self).hash(state);
    }
}
