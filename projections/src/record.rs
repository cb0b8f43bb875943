//! What the journal holds: one record for each command, and those that the ledger writes itself.

use std::borrow::Borrow;
use std::collections::BTreeSet;

use bincode::Encode;

use crate::codec::{self, Gap, Undecodable};
use crate::command::{Command, Output};
use crate::event::Event;
use crate::kit::*;
use crate::policy::Policy;
use crate::seal::{self, Seal, Seed};

/// Goes up whenever a release decides some command differently. Every record names the version that decided it, and is
/// decided again by that version.
pub const RULES_VERSION: u32 = 2;

/// One step of the ledger's history. [`Record::to_bytes`] is what gets stored.
///
/// `S` is a reference only while a new record is on its way to the store.
#[derive(Debug, Clone, PartialEq)]
pub struct Record<S = Submission> {
    /// Its place in the journal.
    pub seq: Seq,
    /// The ledger's time, which only `clock.correct` sets back.
    pub at: Time,
    /// The version of the rules that decided it.
    pub rules: u32,
    /// What was sent. The first record has none, nor has one that the ledger wrote at a deadline.
    pub submission: Option<S>,
    /// What was decided.
    pub outcome: Outcome,
    /// What its texts are hashed with, and which of them are erased. A new record gets it as it is stored.
    pub seal: Seal,
}

/// A command as it was sent, less its secrets.
#[frozen]
#[derive(PartialEq)]
pub struct Submission {
    /// Who sent it.
    pub by: Actor,
    /// The sender's idempotency key.
    pub key: Option<Key>,
    /// Set if the reply could have been lost on its way, so that sending it again does not run it again.
    pub request: Option<RequestId>,
    /// The command.
    pub command: Command,
}

/// What was decided.
#[frozen]
#[derive(PartialEq)]
#[expect(clippy::large_enum_variant, reason = "the common variant is the large one")]
pub enum Outcome {
    /// The events happened.
    Accepted {
        /// What changed.
        events: Vec<Event>,
        /// What the sender is told. The ledger's own records have no result.
        result: Option<Output>,
    },
    /// Nothing changed.
    Refused(Refusal),
}

impl<S> Record<S> {
    /// What changed, which for a refusal is nothing.
    pub fn events(&self) -> &[Event] {
        match &self.outcome {
            Outcome::Accepted { events, .. } => events,
            Outcome::Refused(_) => &[],
        }
    }

    /// Whether it is not a refusal.
    pub fn is_accepted(&self) -> bool {
        matches!(self.outcome, Outcome::Accepted { .. })
    }
}

impl<S: Borrow<Submission>> Record<S> {
    /// All but the seal.
    pub(crate) fn body(&self) -> impl Encode {
        (self.seq, self.at, self.rules, self.submission.as_ref().map(S::borrow), &self.outcome)
    }

    /// Appends the stored form of a record that was just decided. `seed` is asked for only if it has text.
    #[inline]
    pub fn encode_new(&self, seed: impl FnOnce() -> Seed, bytes: &mut Vec<u8>) {
        seal::encode_seeded(&self.body(), &[], seed, bytes);
    }

    /// Appends its stored form.
    pub fn encode_into(&self, bytes: &mut Vec<u8>) {
        self.seal.encode_into(&self.body(), bytes);
    }

    /// Its stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(256);
        self.encode_into(&mut bytes);
        bytes
    }
}

impl Record {
    /// Reads the stored form.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Undecodable> {
        let (seal, (seq, at, rules, submission, outcome)) = Seal::decode(bytes)?;
        Ok(Self { seq, at, rules, submission, outcome, seal })
    }

    /// The first record of a new ledger.
    pub fn first(ledger: LedgerId, clock: Clock, at: Time) -> Self {
        let created = LedgerCreated { format: LedgerCreated::FORMAT, ledger, clock, policy: Box::default() };
        Self::own(1, if clock == Clock::Manual { Time::EPOCH } else { at }, RULES_VERSION, vec![created.into()])
    }

    pub(crate) fn own(seq: Seq, at: Time, rules: u32, events: Vec<Event>) -> Self {
        let outcome = Outcome::Accepted { events, result: None };
        Self { seq, at, rules, submission: None, outcome, seal: Seal::default() }
    }

    /// The command, if someone sent one.
    pub fn command(&self) -> Option<&Command> {
        self.submission.as_ref().map(|submission| &submission.command)
    }

    /// Its different free texts, less those that are erased.
    pub fn texts(&self) -> Texts {
        let mut seen = BTreeSet::new();
        let mut unseen = |texts: Vec<Option<_>>| {
            let present = texts.into_iter().flatten().map(|text| Text(Erasable::from(text)));
            present.filter(|text| seen.insert(text.clone())).collect()
        };
        let sent = unseen(codec::texts_of(&self.submission));
        Texts { sent, made: unseen(codec::texts_of(&self.outcome)) }
    }

    /// Its different strings that no erasure takes: its ids, actors, keys and labels.
    pub fn names(&self) -> Vec<String> {
        codec::strings_of(&self.body()).into_iter().map(String::from).collect()
    }

    /// The record without the texts that `goes` picks, and with the same hash. There is none if no text goes, as none
    /// can from a record of format 1.
    pub fn erased(&self, mut goes: impl FnMut(&str) -> bool) -> Option<Self> {
        let bytes = seal::erase(&self.to_bytes(), |_, text| goes(text))?;
        Some(Self::from_bytes(&bytes).expect("erasing keeps a record readable"))
    }

    /// Whether it was stored with text that can be erased. Some or all of that may be gone.
    pub fn may_have_erasable_text(&self) -> bool {
        !self.seal.is_empty()
    }

    /// Whether a text that it was written with is gone. Its hash cannot show that.
    pub fn lacks_text(&self) -> bool {
        self.seal.gaps.iter().any(|gap| gap.text.is_some())
    }
}

/// The different free texts of a record, in the order in which it holds them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Texts {
    /// Those of its command.
    pub sent: Vec<Text>,
    /// Those that only its outcome has: the ledger's own words, and its copies of other text.
    pub made: Vec<Text>,
}

impl Texts {
    /// Those of both kinds.
    pub fn all(self) -> Vec<Text> {
        [self.sent, self.made].concat()
    }
}

/// Whether two values are the same, but for any text that is erased from either.
pub fn alike<T: Encode + PartialEq>(one: &T, other: &T) -> bool {
    if one == other {
        return true;
    }
    let places = codec::texts_of(one).into_iter().zip(codec::texts_of(other)).enumerate();
    let erased = places.filter(|(_, (one, other))| one.is_none() || other.is_none());
    let gaps: Vec<_> = erased.map(|(place, _)| Gap { place, text: None }).collect();
    let without_those = |value: &T| {
        let mut bytes = Vec::new();
        seal::encode_seeded(value, &gaps, Seed::default, &mut bytes);
        bytes
    };
    !gaps.is_empty() && without_those(one) == without_those(other)
}

impl Outcome {
    /// Whether the two hold different numbers of texts, some of them erased. A list that keeps each text once does that.
    pub(crate) fn counts_erased_text_unlike(&self, other: &Self) -> bool {
        let own = codec::texts_of(self);
        let others = codec::texts_of(other);
        own.len() != others.len() && own.contains(&None) && others.contains(&None)
    }
}

/// Where a ledger's time comes from.
#[stored]
pub enum Clock {
    /// The machine's clock, or the database's.
    System,
    /// The `at` of commands, starting from 1970. For tests and simulations.
    Manual,
}

/// A ledger began.
#[stored]
pub struct LedgerCreated {
    /// The version of the stored format.
    pub format: u32,
    /// A random id, which makes every ledger's hashes its own.
    pub ledger: LedgerId,
    /// Where its time comes from.
    pub clock: Clock,
    /// Its default policy, kept here so that no later release changes a replay.
    pub policy: Box<Policy>,
}

impl LedgerCreated {
    /// The newest format that this release reads, and the one that it writes.
    pub const FORMAT: u32 = 2;
}

impl Apply for LedgerCreated {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        fold.state.header.origin.get_or_insert_with(|| self.clone());
        Ok(())
    }
}

hex_types! {
    /// BLAKE3 of the previous record's hash and then a record's bytes, with digests for its texts. Before the first record it is all zeros.
    Hash(32),
    /// The random id of a ledger.
    LedgerId(16),
    /// Tells one sending of a command from every other.
    RequestId(16),
}
