//! One link of the hash chain, and how the next is checked against it.

use turnledger::internal::Frame;
use turnledger::prelude::{Entry, Hash, Seq};

use crate::finding::Finding;

/// A record whose hash, and those of all before it, are right.
pub(crate) struct Link<'a> {
    pub(crate) seq: Seq,
    pub(crate) previous: Hash,
    pub(crate) hash: Hash,
    pub(crate) size_bytes: usize,
    pub(super) body: Body<'a>,
}

/// A stored record is decoded only for a visitor that asks.
pub(super) enum Body<'a> {
    Stored(&'a [u8]),
    Parsed(Box<Entry>),
}

impl Link<'_> {
    pub(crate) fn entry(self) -> Result<Entry, turnledger::Error> {
        let Self { seq, previous, hash, .. } = self;
        match self.body {
            Body::Stored(bytes) => Frame { seq, previous, bytes, hash }.decode(),
            Body::Parsed(entry) => Ok(*entry),
        }
    }
}

/// The hashes that the next record may be chained to.
///
/// When a record and its hash disagree, either may be the one that was changed. The next record is intact if it
/// follows from one of them, so a single edit gives a single finding.
#[derive(Clone, Copy, Default)]
pub(super) struct Tip {
    pub(super) stated: Hash,
    pub(super) computed: Hash,
}

impl Tip {
    pub(super) fn sound(hash: Hash) -> Self {
        Self { stated: hash, computed: hash }
    }

    /// The tip after a record: sound if `hash` follows from `bytes`, and otherwise the error.
    pub(super) fn extend(self, bytes: &[u8], hash: Hash) -> Result<Self, Self> {
        let computed = turnledger::journal::chain(&self.stated, bytes);
        let follows = computed == hash || turnledger::journal::chain(&self.computed, bytes) == hash;
        if follows { Ok(Self::sound(hash)) } else { Err(Self { stated: hash, computed }) }
    }
}

pub(super) fn edited(seq: Seq) -> Finding {
    Finding::fault("hash_mismatch", "the hash does not follow from this record and the hash before it").at_seq(seq)
}
