//! Saying no. A refusal is recorded as its facts, and its words are a function of those.

mod code;
mod list;
mod words;

use std::fmt;

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub use code::Code;
pub use list::{Noun, Refusal};

impl Refusal {
    /// What asking for a record past the head is told.
    pub fn no_record(seq: crate::values::Seq) -> Self {
        Self::Unknown { kind: Noun::Record, id: seq.to_string().into() }
    }

    /// When the same command may succeed with no other change, if the ledger can tell.
    pub fn retry_at(&self) -> Option<crate::values::Time> {
        match self {
            Self::Waiting { retry_at, .. }
            | Self::BudgetExhausted { retry_at, .. }
            | Self::TodoWaiting { retry_at, .. } => *retry_at,
            Self::MonitorNotDue { retry_at, .. }
            | Self::RetryPending { retry_at, .. }
            | Self::AuditNotDue { retry_at } => Some(*retry_at),
            _ => None,
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} {}", self.code(), self.message(), self.next())
    }
}

impl std::error::Error for Refusal {}

/// Which words go with a refusal's facts in JSON.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Wording {
    Current,
    OfFormat1,
    Omitted,
}

impl Wording {
    /// What an export has, for a record that names this version of the rules.
    pub(crate) fn exported(rules: u32) -> Self {
        if rules < 2 { Self::OfFormat1 } else { Self::Omitted }
    }
}

impl Refusal {
    pub(crate) fn worded(&self, wording: Wording) -> impl Serialize {
        #[derive(Serialize)]
        struct Worded<'a> {
            code: Code,
            #[serde(skip_serializing_if = "Option::is_none")]
            message: Option<String>,
            #[serde(skip_serializing_if = "Option::is_none")]
            next: Option<String>,
            #[serde(flatten, serialize_with = "Refusal::serialize")]
            facts: &'a Refusal,
        }
        let current = || Some((self.message(), self.next()));
        let words = match wording {
            Wording::Current => current(),
            Wording::OfFormat1 => self.first_words().or_else(current),
            Wording::Omitted => None,
        };
        let (message, next) = words.unzip();
        Worded { code: self.code(), message, next, facts: self }
    }

    /// Only the facts are hashed, so words other than those of `wording`, or today's, are an edit and are not accepted.
    pub(crate) fn from_json(json: &Value, wording: Wording) -> Result<Self, serde_json::Error> {
        let refusal = Refusal::deserialize(json)?;
        for wording in [wording, Wording::Current] {
            if serde_json::to_value(refusal.worded(wording))? == *json {
                return Ok(refusal);
            }
        }
        Err(Error::custom("its code or wording does not follow from its facts"))
    }
}

impl Serialize for Refusal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.worded(Wording::Current).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Refusal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_json(&Value::deserialize(deserializer)?, Wording::Omitted).map_err(D::Error::custom)
    }
}
