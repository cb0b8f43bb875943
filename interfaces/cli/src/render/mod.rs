//! How replies read. Any receipt or view is laid out from its JSON; the card and the story have words of their own.

pub(crate) mod card;
mod evidence;
mod hints;
pub(crate) mod story;
pub(crate) mod time;
pub(crate) mod value;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use turnledger::prelude::*;

use crate::exit::Exit;
use crate::options::Options;
use crate::output::{self, BAD, GOOD, Page, WARNING};

/// Prints the reply to a request: an answer on standard output, and a refusal on standard error.
pub(crate) fn reply(options: &Options, request: Option<&Request>, reply: &Reply) -> Result<Exit> {
    let exit = Exit::of_reply(reply);
    if options.json {
        output::print_json(reply)?;
    } else if exit == Exit::Done {
        describe(options, request, reply).print()?;
    } else {
        describe(options, request, reply).eprint();
    }
    Ok(exit)
}

fn describe(options: &Options, request: Option<&Request>, reply: &Reply) -> Page {
    let mut page = Page::new();
    let command = match request {
        Some(Request::Command(order)) => Some(&order.submission.command),
        _ => None,
    };
    let op = command.map_or("", Command::op);
    let mut refuse = |refusal: &Refusal, note: String| {
        page.labelled(BAD, "refused:", format!("{} [{}{note}]", refusal.message(), refusal.code()));
        page.hint(&refusal.next(), &hints::after(options, command, refusal));
    };
    match reply {
        _ if reply.lapse().is_some() => reply.lapse().iter().for_each(|lapse| refuse(lapse, String::new())),
        Reply::Receipt(Receipt { result: Err(refusal), seq, .. }) => refuse(refusal, format!(", #{seq}")),
        Reply::Preview { outcome: Outcome::Refused(refusal), .. } => refuse(refusal, ", preview".into()),
        Reply::View(Err(refusal)) => refuse(refusal, String::new()),
        Reply::Receipt(Receipt { result: Ok(result), seq, replayed, .. }) => {
            let note = if *replayed { ", sent before: nothing new was written" } else { "" };
            page.labelled(GOOD, "ok:", format!("{op} [#{seq}{note}]"));
            value::result(&mut page, &to_json(result));
        }
        Reply::Preview { outcome: Outcome::Accepted { result, .. }, .. } => {
            page.labelled(WARNING, "preview:", format!("{op} would be accepted. Nothing was written."));
            value::result(&mut page, &to_json(result));
        }
        Reply::View(Ok(Answer::Card(card))) => card::write(&mut page, options, card),
        Reply::View(Ok(Answer::Briefing(briefing))) => _ = page.verbatim(&briefing.text),
        Reply::View(Ok(answer)) => value::details(&mut page, &to_json(answer)),
        Reply::Invalid(invalid) => _ = page.labelled(BAD, "invalid:", format!("{invalid}. Nothing was recorded.")),
    }
    page
}

/// A value as JSON. It goes by way of text, since a total may be too wide for a `Value` to take directly.
pub(crate) fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_string(value).and_then(|json| serde_json::from_str(&json)).unwrap_or_default()
}

/// `1 turn, 5,200 tokens`, or `nothing`.
pub(crate) fn amounts<V: std::fmt::Display>(amounts: &ByUnit<V>) -> String {
    let each = amounts.iter().map(|(unit, amount)| self::amount(amount, unit));
    if amounts.is_empty() { "nothing".into() } else { each.collect::<Vec<_>>().join(", ") }
}

fn amount(amount: impl std::fmt::Display, unit: &Unit) -> String {
    if unit.is_metered() { format!("{} {unit}", output::number(amount)) } else { output::count(amount, "turn") }
}

/// A word of the ledger's, as prose has it: `manual action`.
fn spoken(word: impl ToString) -> String {
    word.to_string().replace('_', " ")
}
