//! What the journal holds: one record for each command, and those that the ledger writes itself.

use std::fmt;
use std::str::FromStr;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::command::{Command, Output};
use crate::event::Event;
use crate::json::Fields;
use crate::kit::*;
use crate::policy::Policy;
use crate::reply::serialize_outcome;

/// Goes up whenever a release decides some command differently. Every record names the version that decided it, and is
/// decided again by that version.
pub const RULES_VERSION: u32 = 2;

/// One step of the ledger's history. Its encoding is what gets hashed.
///
/// `S` is a reference only while a new record is on its way to the store.
#[frozen]
#[derive(PartialEq)]
pub struct Record<S = Submission> {
    /// Its place in the journal.
    pub seq: Seq,
    /// The ledger's time, which never goes back.
    pub at: Time,
    /// The version of the rules that decided it.
    pub rules: u32,
    /// What was sent. The first record has none, nor has one that the ledger wrote at a deadline.
    pub submission: Option<S>,
    /// What was decided.
    pub outcome: Outcome,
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

impl Record {
    /// The first record of a new ledger.
    pub fn first(ledger: LedgerId, clock: Clock, at: Time) -> Self {
        let created = LedgerCreated { format: LedgerCreated::FORMAT, ledger, clock, policy: Box::default() };
        Self::own(1, if clock == Clock::Manual { Time::EPOCH } else { at }, RULES_VERSION, vec![created.into()])
    }

    pub(crate) fn own(seq: Seq, at: Time, rules: u32, events: Vec<Event>) -> Self {
        Self { seq, at, rules, submission: None, outcome: Outcome::Accepted { events, result: None } }
    }

    /// The command, if someone sent one.
    pub fn command(&self) -> Option<&Command> {
        self.submission.as_ref().map(|submission| &submission.command)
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

macro_rules! hex_types {
    ($($(#[$doc:meta])* $name:ident($length:literal),)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Default, PartialEq, Eq, Hash, bincode::Encode, bincode::Decode)]
        pub struct $name(pub [u8; $length]);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(const_hex::Buffer::<$length>::new().format(&self.0))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl FromStr for $name {
            type Err = Invalid;

            fn from_str(text: &str) -> Result<Self, Invalid> {
                let bytes = const_hex::decode_to_array(text).ok().filter(|_| text.len() == $length * 2);
                bytes.map(Self).ok_or_else(|| Invalid::new(format_args!("must be {} hex digits", $length * 2)))
            }
        }

        json_as_text!($name, { "type": "string" });
    )*};
}

hex_types! {
    /// BLAKE3 of the previous record's hash and then a record's bytes. Before the first record it is all zeros.
    Hash(32),
    /// The random id of a ledger.
    LedgerId(16),
    /// Tells one sending of a command from every other.
    RequestId(16),
}

/// A record with its hash: what a subscription yields, and one line of an export.
#[row]
#[derive(PartialEq)]
pub struct Entry {
    /// The hash that chains it to the record before.
    pub hash: Hash,
    /// The record.
    pub record: Record,
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Record { seq, at, rules, submission, outcome } = &self.record;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("seq", seq)?;
        map.serialize_entry("at", at)?;
        if let Some(Submission { by, key, request, command }) = submission {
            map.serialize_entry("by", by)?;
            map.serialize_entry("command", command)?;
            key.iter().try_for_each(|key| map.serialize_entry("key", key))?;
            request.iter().try_for_each(|request| map.serialize_entry("request", request))?;
        }
        map.serialize_entry("ok", &self.record.is_accepted())?;
        serialize_outcome(&mut map, outcome)?;
        map.serialize_entry("rules", rules)?;
        map.serialize_entry("hash", &self.hash)?;
        map.end()
    }
}

impl Entry {
    /// Reads a line of an export. Every field must agree with the others; whether the hash does is for the chain to say.
    pub fn from_json(json: &str) -> Result<Self, Invalid> {
        let mut fields = Fields::parse(json)?;
        let submission = match fields.take_raw("command")? {
            None => None,
            Some(json) => Some(Submission {
                by: fields.require("by")?,
                key: fields.take("key")?,
                request: fields.take("request")?,
                command: Fields::parse(json).and_then(Command::from_fields).map_err(|it| it.inside("command"))?,
            }),
        };
        let outcome = if fields.require("ok")? {
            let result = match &submission {
                Some(submission) => fields.take_raw("result")?.map(|json| submission.command.parse_result(json)),
                None => None,
            };
            let result = result.transpose().map_err(|invalid| invalid.inside("result"))?;
            Outcome::Accepted { events: fields.require("events")?, result }
        } else {
            Outcome::Refused(fields.require("refusal")?)
        };
        let (seq, at, rules) = (fields.require("seq")?, fields.require("at")?, fields.require("rules")?);
        let hash = fields.require("hash")?;
        fields.end()?;
        Ok(Self { hash, record: Record { seq, at, rules, submission, outcome } })
    }
}
