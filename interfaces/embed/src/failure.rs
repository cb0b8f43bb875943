//! Every way in which a call fails, in the one form from which each language makes its exceptions.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};
use turnledger::prelude::{self as ledger, Code, Error, Invalid, Seq, Time};

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a call has no result.
#[derive(Debug, Clone, Serialize)]
pub struct Failure(Box<Fault>);

/// What an exception is made of.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub(crate) struct Fault {
    /// Which class of exception it is.
    kind: FaultKind,
    /// A stable name for programs to match on.
    code: String,
    /// What went wrong.
    message: String,
    /// What to do instead.
    next: String,
    /// When the same command may succeed with no other change.
    retry_at: Option<Time>,
    /// The record that holds the refusal.
    seq: Option<Seq>,
    /// What the message was made from.
    facts: Map<String, Value>,
}

/// The classes of exception.
#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum FaultKind {
    Refused,
    Invalid,
    Place,
    Storage,
    Closed,
    Forked,
    Internal,
}

/// Why the ledger said no.
#[derive(Serialize, JsonSchema)]
pub(crate) struct Refusal {
    /// The code that programs act on.
    code: Code,
    /// What stands in the way.
    message: String,
    /// What to do instead.
    next: String,
    /// When the same command may succeed with no other change, if the ledger can tell.
    retry_at: Option<Time>,
    /// The `rule` that refused, and what it saw.
    facts: Map<String, Value>,
}

impl From<ledger::Refusal> for Refusal {
    fn from(refusal: ledger::Refusal) -> Self {
        let mut facts = if let Ok(Value::Object(facts)) = serde_json::to_value(&refusal) { facts } else { Map::new() };
        facts.retain(|name, _| !matches!(name.as_str(), "code" | "message" | "next" | "retry_at"));
        let code = refusal.code();
        let message = refusal.message();
        let next = refusal.next();
        Self { code, message, next, retry_at: refusal.retry_at(), facts }
    }
}

impl Failure {
    fn new(kind: FaultKind, code: &str, message: impl Display, next: &str) -> Self {
        let code = code.into();
        let message = message.to_string();
        let next = next.into();
        Self(Box::new(Fault { kind, code, message, next, retry_at: None, seq: None, facts: Map::new() }))
    }

    /// A request that could not even be written as JSON.
    pub fn invalid(problem: impl Display) -> Self {
        Invalid::new(problem).into()
    }

    pub(crate) fn closed() -> Self {
        Self::new(FaultKind::Closed, "closed", "the ledger is closed", "Open it again.")
    }

    pub(crate) fn internal(problem: impl Display) -> Self {
        let next = "This is a bug in Turnledger. A command may have been recorded.";
        Self::new(FaultKind::Internal, "internal", problem, next)
    }

    pub(crate) fn file(path: &std::path::Path, problem: impl Display) -> Self {
        Self::new(FaultKind::Place, "file", format_args!("{}: {problem}", path.display()), "Check the path.")
    }

    pub(crate) fn turn_running(message: &str) -> Self {
        let next = "Let that one finish, or admit another Turn under a new id or key.";
        Self::new(FaultKind::Refused, Code::Conflict.word(), message, next).with_fact("rule", "turn_running")
    }

    pub(crate) fn recorded_at(mut self, seq: Seq) -> Self {
        self.0.seq = Some(seq);
        self
    }

    fn with_fact(mut self, name: &str, value: &str) -> Self {
        self.0.facts.insert(name.into(), value.into());
        self
    }

    /// Runs `work`, and makes a panic a failure.
    pub(crate) fn catching<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(Self::internal(text.unwrap_or("a panic")))
        })
    }
}

impl From<ledger::Refusal> for Failure {
    fn from(refusal: ledger::Refusal) -> Self {
        let Refusal { code, message, next, retry_at, facts } = refusal.into();
        let kind = FaultKind::Refused;
        let code = code.word().into();
        Self(Box::new(Fault { kind, code, message, next, retry_at, seq: None, facts }))
    }
}

impl From<Invalid> for Failure {
    fn from(invalid: Invalid) -> Self {
        let next = "Mend the request and send it again. Nothing was recorded.";
        Self::new(FaultKind::Invalid, Code::Invalid.word(), &invalid, next).with_fact("field", invalid.field())
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use FaultKind::{Forked, Place, Storage};
        let (kind, code, next) = match error {
            Error::Invalid(invalid) => return invalid.into(),
            Error::Refused(refusal) => return (*refusal).into(),
            Error::Forked => {
                (Forked, "forked", "Open the ledger in the child while its parent has it open, or use spawn.")
            }
            Error::NoLedger(_) => (Place, "no_ledger", "Check the place, or make a ledger there with init."),
            Error::ReadOnly => (Place, "read_only", "Restore the export with `turnledger restore`."),
            Error::Damaged { .. } => (Storage, "damaged", "Recover what verifies with `turnledger salvage`."),
            _ if error.is_storage() => (Storage, "storage", "Close the ledger, open it again, and resend."),
            _ => (Place, "bad_place", "Check the place."),
        };
        Self::new(kind, code, error, next)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<turnledger_replay::Error> for Failure {
    fn from(error: turnledger_replay::Error) -> Self {
        if let turnledger_replay::Error::Ledger(error) = error {
            return error.into();
        }
        let cause = std::error::Error::source(&error).map(|cause| format!(": {cause}")).unwrap_or_default();
        Self::new(FaultKind::Place, "file", format_args!("{error}{cause}"), "Check the file.")
    }
}
