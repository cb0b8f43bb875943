//! The last words of a call that failed.

use serde_json::json;
use turnledger::prelude::*;

use crate::discovery::Above;
use crate::exit::Exit;
use crate::options::{Options, without_passwords};
use crate::output::{self, BAD, Page, WARNING, WriteFailed};
use crate::render;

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
    if let (Some(Error::NoLedger(_)), Some(Above::Foreign(place))) = (cause, &options.above) {
        let note = format!("{} belongs to another user, so it is used only if --ledger names it.", place.display());
        page.labelled(WARNING, "note:", note);
    }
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
    if let Err(error) = output::print_json(&json!({ "ok": false, "error": { "kind": kind, "message": message } })) {
        tracing::warn!(%error, "cannot print a failure");
    }
}
