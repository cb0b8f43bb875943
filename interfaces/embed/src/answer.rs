//! What a call gives back: JSON, with the name of its type in the [model](crate::model).

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use turnledger::prelude::{self as ledger, Actor, Command, Event, Hash, Key, Outcome, Output, Reply, Seq, Time};

use crate::failure::{Failure, Refusal, Result};

/// What a call gives back.
#[derive(Debug)]
pub enum Answer {
    /// There is nothing to tell.
    Nothing,
    /// One value.
    Value {
        /// A type of the model, or the command or view whose result this is.
        name: &'static str,
        /// The command whose result it holds, if it holds one.
        op: Option<&'static str>,
        /// The value.
        json: String,
    },
    /// Several answers, of which some may be failures.
    List(Vec<Answer>),
    /// An exception. It is raised, unless it is in a list.
    Failure(Failure),
}

impl Answer {
    pub(crate) fn of(name: &'static str, value: &impl Serialize) -> Result<Self> {
        Self::holding(name, None, value)
    }

    fn holding(name: &'static str, op: Option<&'static str>, value: &impl Serialize) -> Result<Self> {
        Ok(Self::Value { name, op, json: serde_json::to_string(value).map_err(Failure::internal)? })
    }

    /// The receipt of the command `op`.
    pub(crate) fn of_receipt(op: &'static str, reply: Option<Reply>) -> Result<Self> {
        Self::holding("Receipt", Some(op), &Receipt::of(reply)?)
    }

    /// The result alone of the view, preview or command `name`.
    pub(crate) fn of_result(name: &'static str, reply: Option<Reply>) -> Result<Self> {
        match reply {
            Some(Reply::View(answer)) => Self::of(name, &answer?),
            Some(Reply::Preview { outcome: Outcome::Accepted { result, .. }, .. }) => Self::of(name, &result),
            Some(Reply::Preview { outcome: Outcome::Refused(refusal), .. }) => Err(refusal.into()),
            reply => Self::of(name, &Receipt::of(reply)?.result),
        }
    }

    pub(crate) fn of_entry(entry: ledger::Entry) -> Result<Self> {
        let entry = Entry::from(entry);
        Self::holding("Entry", entry.command.as_ref().map(Command::op), &entry)
    }
}

impl From<Result<Answer>> for Answer {
    fn from(result: Result<Answer>) -> Self {
        result.unwrap_or_else(Self::Failure)
    }
}

/// The reply to a command that was accepted. It reads the same for ever.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Receipt {
    /// Its record's place in the journal.
    seq: Seq,
    /// Its record's hash.
    hash: Hash,
    /// When it was decided.
    pub(crate) at: Time,
    /// Whether this is the receipt of an earlier command, and nothing was written now.
    pub(crate) replayed: bool,
    /// What changed.
    events: Vec<Event>,
    /// The command's result.
    #[schemars(schema_with = "any_result")]
    pub(crate) result: Output,
}

impl Receipt {
    /// A refusal is a failure, and so is a replayed admission that is no longer live.
    pub(crate) fn of(reply: Option<Reply>) -> Result<Self> {
        match reply {
            Some(Reply::Receipt(mut receipt)) => {
                let ledger::Receipt { seq, hash, at, replayed, .. } = receipt;
                let events = std::mem::take(&mut receipt.events);
                let result = receipt.accepted().map_err(|refusal| Failure::from(refusal).recorded_at(seq))?;
                Ok(Self { seq, hash, at, replayed, events, result })
            }
            Some(Reply::Invalid(invalid)) => Err(invalid.into()),
            Some(Reply::Unrecorded(refusal)) => Err(refusal.into()),
            _ => Err(Failure::internal("a reply does not fit its request")),
        }
    }
}

/// One record of the journal.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Entry {
    /// Its place in the journal.
    seq: Seq,
    /// The hash that chains it to the record before.
    hash: Hash,
    /// When it was decided.
    at: Time,
    /// Who sent its command. The ledger's own records have none.
    by: Option<Actor>,
    /// The sender's idempotency key.
    key: Option<Key>,
    /// The command, less its secrets.
    #[schemars(schema_with = "any_command", default)]
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<Command>,
    /// What changed, which for a refusal is nothing.
    events: Vec<Event>,
    /// What the sender was told, if the command was accepted.
    #[schemars(schema_with = "any_result", default)]
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<Output>,
    /// Why the command was refused, if it was.
    refusal: Option<Refusal>,
}

impl From<ledger::Entry> for Entry {
    fn from(ledger::Entry { hash, record }: ledger::Entry) -> Self {
        let (events, result, refusal) = match record.outcome {
            Outcome::Accepted { events, result } => (events, result, None),
            Outcome::Refused(refusal) => (Vec::new(), None, Some(refusal.into())),
        };
        let (by, key, command) =
            record.submission.map_or((None, None, None), |sent| (Some(sent.by), sent.key, Some(sent.command)));
        Self { seq: record.seq, hash, at: record.at, by, key, command, events, result, refusal }
    }
}

/// The latest durable record.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Head {
    /// Its place in the journal, which is also how many records there are.
    pub(crate) seq: Seq,
    /// Its hash.
    pub(crate) hash: Hash,
}

/// The name that the model gives to the union of all commands.
pub(crate) const ANY_COMMAND: &str = "AnyCommand";

/// The schema of a field that holds the result of some command.
fn any_result(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "format": "result" })
}

/// The schema of a field that holds some command.
fn any_command(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "$ref": format!("#/$defs/{ANY_COMMAND}") })
}
