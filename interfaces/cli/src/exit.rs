//! Exit statuses.

use std::process::ExitCode;

use turnledger::prelude::*;

/// How a call ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    /// A refusal, a finding that is a fault, or a replayed permission that is no longer live.
    Refused = 1,
    /// Bad input or usage.
    BadInput = 2,
    Storage = 3,
    /// A refusal that says when to try again.
    TryLater = 75,
}

impl Exit {
    pub(crate) fn of_refusal(refusal: &Refusal) -> Self {
        if refusal.retry_at().is_some() { Self::TryLater } else { Self::Refused }
    }

    pub(crate) fn of_reply(reply: &Reply) -> Self {
        match reply {
            Reply::Invalid(_) => Self::BadInput,
            _ => reply.refusal().or(reply.lapse().as_ref()).map_or(Self::Done, Self::of_refusal),
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}
