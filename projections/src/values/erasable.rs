//! What each kind of free text holds: its characters, or the fact that they were erased.

use std::cell::Cell;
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

thread_local! {
    static WAS_READ: Cell<bool> = const { Cell::new(false) };
}

/// Does some work, and tells whether it read or compared any erased text. Merely passing one on does not count.
///
/// This is how a replay knows which decisions rested on words that are gone, with no list of the rules that read any.
pub(crate) fn watching_erased_text<T>(work: impl FnOnce() -> T) -> (T, bool) {
    WAS_READ.set(false);
    (work(), WAS_READ.get())
}

/// For a rule whose answer rests on erased text that it cannot even look at.
pub(crate) fn note_erased_text_read() {
    WAS_READ.set(true);
}

/// Only decoding makes an erased one, so no string that a caller sends can pass for it.
#[derive(Clone, Eq)]
pub(crate) struct Erasable(Option<SmolStr>);

impl Erasable {
    pub(crate) fn present(&self) -> Option<&SmolStr> {
        self.0.as_ref()
    }

    /// As [`Erasable::present`], for a caller that will go by the answer.
    #[inline]
    pub(crate) fn read(&self) -> Option<&SmolStr> {
        if self.0.is_none() {
            note_erased_text_read();
        }
        self.present()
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
        self.read().map_or(ERASED, SmolStr::as_str)
    }
}

impl PartialEq for Erasable {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.read() == other.read()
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
