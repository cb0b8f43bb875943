//! A record with its hash, and the line of JSON that gives both back.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::codec;
use crate::command::Command;
use crate::json::Fields;
use crate::record::{Hash, Outcome, Record, Submission};
use crate::refusal::{Refusal, Wording};
use crate::reply::serialize_outcome;
use crate::seal::Seal;
use crate::values::{ERASED, Invalid};

/// A record with its hash: what a subscription yields, and one line of an export.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// The hash that chains it to the record before.
    pub hash: Hash,
    /// The record.
    pub record: Record,
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Line(self, Wording::Current).serialize(serializer)
    }
}

struct Line<'a>(&'a Entry, Wording);

impl Serialize for Line<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(Entry { hash, record }, wording) = self;
        let Record { seq, at, rules, submission, outcome, seal } = record;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("seq", seq)?;
        map.serialize_entry("at", at)?;
        if let Some(Submission { by, key, request, command }) = submission {
            map.serialize_entry("by", by)?;
            map.serialize_entry("command", command)?;
            if let Some(key) = key {
                map.serialize_entry("key", key)?;
            }
            if let Some(request) = request {
                map.serialize_entry("request", request)?;
            }
        }
        map.serialize_entry("ok", &record.is_accepted())?;
        match outcome {
            Outcome::Refused(refusal) => map.serialize_entry("refusal", &refusal.worded(*wording))?,
            accepted => serialize_outcome(&mut map, accepted)?,
        }
        if let Some(seed) = &seal.seed {
            map.serialize_entry("seed", seed)?;
        }
        if !seal.texts.is_empty() {
            map.serialize_entry("texts", &seal.texts)?;
        }
        if !seal.gaps.is_empty() {
            map.serialize_entry("erased", &seal.gaps)?;
        }
        map.serialize_entry("rules", rules)?;
        map.serialize_entry("hash", hash)?;
        map.end()
    }
}

impl Entry {
    /// Its line of an export. That differs from its own JSON only in a refusal's words, which may be improved: format 2
    /// leaves them out, and format 1 has those that it was written with.
    pub fn exported(&self) -> impl Serialize {
        Line(self, Wording::exported(self.record.rules))
    }

    /// Reads a line of an export. Every field must agree with the others; whether the hash does is for the chain to say.
    pub fn from_json(json: &str) -> Result<Self, Invalid> {
        let mut fields = Fields::parse(json)?;
        let rules = fields.require("rules")?;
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
            let refusal = Refusal::from_json(&fields.require("refusal")?, Wording::exported(rules));
            Outcome::Refused(refusal.map_err(|problem| Invalid::at("refusal", problem))?)
        };
        let seq = fields.require("seq")?;
        let at = fields.require("at")?;
        let seal = Seal {
            seed: fields.take("seed")?,
            texts: fields.take("texts")?.unwrap_or_default(),
            gaps: fields.take("erased")?.unwrap_or_default(),
        };
        let hash = fields.require("hash")?;
        fields.end()?;
        Ok(Self { hash, record: as_stored(Record { seq, at, rules, submission, outcome, seal })? })
    }
}

/// Marks the texts that are erased, which JSON shows as strings like any other.
///
/// No part of a line may escape the hash. So the seal must be just what the stored record has, and nothing but
/// `[erased]` may stand where text is gone.
fn as_stored(record: Record) -> Result<Record, Invalid> {
    if record.seal.is_empty() {
        return Ok(record);
    }
    if !record.seal.gaps.is_empty() {
        let texts = codec::texts_of(&record.body());
        let reads_erased = |place: usize| texts.get(place).is_some_and(|text| text.as_deref() == Some(ERASED));
        if !record.seal.gaps.iter().all(|gap| reads_erased(gap.place)) {
            return Err(Invalid::at("erased", format_args!("names a text that does not read {ERASED}")));
        }
    }
    let stored = Record::from_bytes(&record.to_bytes()).ok().filter(|stored| stored.seal == record.seal);
    stored.ok_or_else(|| Invalid::new("its seed, texts and erased do not fit the text that it has"))
}
