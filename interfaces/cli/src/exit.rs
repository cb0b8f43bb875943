//! Exit statuses, and the last words of a call that failed.

use std::process::ExitCode;

use serde_json::json;
use turnledger::prelude::*;

use crate::options::{Options, without_passwords};
use crate::output::{self, BAD, Page, WriteFailed};
use crate::render;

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

/// Says what went wrong. It is bad input unless the ledger's storage or a [`WriteFailed`] is behind it.
pub(crate) fn report(options: &Options, error: &anyhow::Error) -> Exit {
    let cause = error.chain().find_map(|cause| cause.downcast_ref::<Error>());
    if let Some(Error::Refused(refusal)) = cause {
        return render::reply(options, None, &Reply::View(Err(Refusal::clone(refusal)))).unwrap_or(Exit::Storage);
    }
    let is_storage = cause.is_some_and(Error::is_storage) || error.is::<WriteFailed>();
    let message = without_passwords(describe(error));
    if options.json {
        print_failure(if is_storage { "storage" } else { "input" }, &message);
    }
    let mut page = Page::for_log();
    page.labelled(BAD, "error:", message);
    if let Some((advice, verb)) = cause.and_then(remedy) {
        page.hint(advice, &options.command_line([verb]));
    }
    page.eprint();
    if is_storage { Exit::Storage } else { Exit::BadInput }
}

/// The error and its causes, less those that it quotes already.
fn describe(error: &anyhow::Error) -> String {
    error.chain().skip(1).map(ToString::to_string).fold(error.to_string(), |message, cause| {
        if message.contains(&cause) { message } else { format!("{message}: {cause}") }
    })
}

fn remedy(error: &Error) -> Option<(&'static str, &'static str)> {
    match error {
        Error::NoLedger(_) => Some(("Name another place with --ledger, or make a new ledger here:", "init")),
        Error::Damaged { .. } => Some(("Copy what verifies into a new ledger:", "salvage")),
        _ => None,
    }
}

/// What `--json` prints when the ledger gave no reply.
pub(crate) fn print_failure(kind: &str, message: &str) {
    let _ = output::print_json(&json!({ "ok": false, "error": { "kind": kind, "message": message } }));
}
