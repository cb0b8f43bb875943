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

impl Serialize for Refusal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Worded<'a> {
            code: Code,
            message: String,
            next: String,
            #[serde(flatten, serialize_with = "Refusal::serialize")]
            facts: &'a Refusal,
        }
        Worded { code: self.code(), message: self.message(), next: self.next(), facts: self }.serialize(serializer)
    }
}

/// Only the facts are hashed, so words that do not follow from them are an edit, and are not accepted.
impl<'de> Deserialize<'de> for Refusal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let json = Value::deserialize(deserializer)?;
        let refusal = Refusal::deserialize(&json).map_err(D::Error::custom)?;
        if serde_json::to_value(&refusal).map_err(D::Error::custom)? != json {
            return Err(D::Error::custom("its code or wording does not follow from its facts"));
        }
        Ok(refusal)
    }
}
