//! What callers get back.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::command::Output;
use crate::event::Event;
use crate::kit::*;
use crate::record::{Hash, Outcome, Record};
use crate::view::Answer;

/// The reply to a recorded command. It is a function of its record, so it reads the same for ever.
#[row]
#[derive(PartialEq)]
#[must_use = "the command may have been refused"]
pub struct Receipt<T = Output> {
    /// Its record's place in the journal.
    pub seq: Seq,
    /// Its record's hash.
    pub hash: Hash,
    /// When it was decided.
    pub at: Time,
    /// Whether this is the receipt of an earlier command, and nothing was written now.
    pub replayed: bool,
    /// For a replayed admission or act request, whether it still permits the work. This alone is not frozen.
    pub live: Option<bool>,
    /// What changed.
    pub events: Vec<Event>,
    /// The command's result, or why it was refused.
    pub result: Result<T, Refusal>,
}

impl Receipt {
    /// The receipt of a command's record.
    #[inline]
    pub fn of<S>(record: Record<S>, hash: Hash) -> Self {
        let (events, result) = match record.outcome {
            Outcome::Accepted { events, result } => (events, Ok(result.unwrap_or(Output::Tick(Done {})))),
            Outcome::Refused(refusal) => (Vec::new(), Err(refusal)),
        };
        Self { seq: record.seq, hash, at: record.at, replayed: false, live: None, events, result }
    }

    /// The same receipt with its result's own type, if that is `T`.
    #[inline]
    pub fn typed<T: 'static>(self) -> Option<Receipt<T>> {
        let Self { seq, hash, at, replayed, live, events, result } = self;
        let result = match result {
            Ok(output) => Ok(output.downcast()?),
            Err(refusal) => Err(refusal),
        };
        Some(Receipt { seq, hash, at, replayed, live, events, result })
    }
}

impl<T> Receipt<T> {
    /// The result, for use with `?`. A replayed admission that is no longer live permits nothing, so it is an error too.
    #[inline]
    pub fn accepted(self) -> Result<T, Refusal> {
        let lapse = self.lapse();
        self.result.and_then(|result| lapse.map_or(Ok(result), Err))
    }

    #[inline]
    fn lapse(&self) -> Option<Refusal> {
        (self.live == Some(false)).then_some(Refusal::NoLongerLive { seq: self.seq })
    }
}

/// The reply to any request.
#[row]
#[derive(PartialEq)]
pub enum Reply {
    /// A command was recorded, now or earlier.
    Receipt(Receipt),
    /// What a previewed command would get.
    Preview {
        /// The time at which it was judged.
        at: Time,
        /// What would be decided.
        outcome: Outcome,
    },
    /// A view's answer, or why it has none.
    View(Result<Answer, Refusal>),
    /// The request is wrong on its face.
    Invalid(Invalid),
    /// A command was refused before it had a time, so there is no record of it. Only `clock_jump` is.
    Unrecorded(Refusal),
}

impl Reply {
    /// The refusal, if it is one.
    pub fn refusal(&self) -> Option<&Refusal> {
        match self {
            Self::Receipt(Receipt { result: Err(refusal), .. })
            | Self::Preview { outcome: Outcome::Refused(refusal), .. }
            | Self::View(Err(refusal))
            | Self::Unrecorded(refusal) => Some(refusal),
            _ => None,
        }
    }

    /// What to tell a caller whose replayed permission is `ok`, and yet no longer permits the work.
    pub fn lapse(&self) -> Option<Refusal> {
        if let Self::Receipt(receipt) = self { receipt.lapse() } else { None }
    }

    /// Why it is not `ok`, if it is not.
    pub fn code(&self) -> Option<Code> {
        if matches!(self, Self::Invalid(_)) { Some(Code::Invalid) } else { self.refusal().map(Refusal::code) }
    }
}

impl<T: Serialize> Serialize for Receipt<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("ok", &self.result.is_ok())?;
        map.serialize_entry("seq", &self.seq)?;
        map.serialize_entry("hash", &self.hash)?;
        map.serialize_entry("at", &self.at)?;
        map.serialize_entry("replayed", &self.replayed)?;
        if let Some(live) = &self.live {
            map.serialize_entry("live", live)?;
        }
        if self.result.is_ok() {
            map.serialize_entry("events", &self.events)?;
        }
        serialize_result(&mut map, &self.result)?;
        map.end()
    }
}

impl Serialize for Reply {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if let Self::Receipt(receipt) = self {
            return receipt.serialize(serializer);
        }
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("ok", &self.code().is_none())?;
        match self {
            Self::Receipt(_) => {}
            Self::Preview { at, outcome } => {
                map.serialize_entry("preview", &true)?;
                map.serialize_entry("at", at)?;
                map.serialize_entry("replayed", &false)?;
                serialize_outcome(&mut map, outcome)?;
            }
            Self::View(result) => serialize_result(&mut map, result)?,
            Self::Invalid(invalid) => map.serialize_entry("refusal", &InvalidJson::from(invalid))?,
            Self::Unrecorded(refusal) => map.serialize_entry("refusal", refusal)?,
        }
        map.end()
    }
}

#[derive(serde::Serialize)]
struct InvalidJson<'a> {
    code: Code,
    message: String,
    next: &'static str,
    #[serde(skip_serializing_if = "str::is_empty")]
    field: &'a str,
}

impl<'a> From<&'a Invalid> for InvalidJson<'a> {
    fn from(invalid: &'a Invalid) -> Self {
        let next = "Mend the request and send it again. Nothing was recorded.";
        Self { code: Code::Invalid, message: invalid.to_string(), next, field: invalid.field() }
    }
}

fn serialize_result<M: SerializeMap>(map: &mut M, result: &Result<impl Serialize, Refusal>) -> Result<(), M::Error> {
    match result {
        Ok(result) => map.serialize_entry("result", result),
        Err(refusal) => map.serialize_entry("refusal", refusal),
    }
}

pub(crate) fn serialize_outcome<M: SerializeMap>(map: &mut M, outcome: &Outcome) -> Result<(), M::Error> {
    match outcome {
        Outcome::Accepted { events, result } => {
            map.serialize_entry("events", events)?;
            if let Some(result) = result {
                map.serialize_entry("result", result)?;
            }
            Ok(())
        }
        Outcome::Refused(refusal) => map.serialize_entry("refusal", refusal),
    }
}
