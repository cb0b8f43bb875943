//! The reply to a request, as a page.

use anyhow::Result;
use turnledger::prelude::*;

use super::time::localized;
use super::{MARGIN, budgets, card, hints, time, value};
use crate::exit::Exit;
use crate::options::Options;
use crate::output::{self, BAD, FAINT, GOOD, PLAIN, Page, WARNING};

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
        let words = localized(&refusal.in_words().to_string());
        page.labelled(BAD, "refused:", format!("{words} [{}{note}]", refusal.code()));
        page.hint(&localized(&refusal.next()), &hints::after(options, command, refusal));
        if let Some((advice, line)) = hints::meter(options, command, refusal) {
            page.hint(advice, &line);
        }
    };
    if let Some(lapse) = reply.lapse() {
        refuse(&lapse, String::new());
        return page;
    }
    match reply {
        Reply::Receipt(Receipt { result: Err(refusal), seq, .. }) => refuse(refusal, format!(", #{seq}")),
        Reply::Preview { outcome: Outcome::Refused(refusal), .. } => refuse(refusal, ", preview".into()),
        Reply::View(Err(refusal)) | Reply::Unrecorded(refusal) => refuse(refusal, String::new()),
        Reply::Receipt(Receipt { result: Ok(result), seq, replayed, .. }) => {
            let note = if *replayed { ", sent before: nothing new was written" } else { "" };
            page.labelled(GOOD, "ok:", format!("{op} [#{seq}{note}]"));
            describe_result(&mut page, result);
        }
        Reply::Preview { outcome: Outcome::Accepted { result, .. }, .. } => {
            page.labelled(WARNING, "preview:", format!("{op} would be accepted. Nothing was written."));
            if let Some(result) = result {
                describe_result(&mut page, result);
            }
        }
        Reply::View(Ok(Answer::Card(card))) => card::write(&mut page, options, card),
        Reply::View(Ok(Answer::Briefing(briefing))) => _ = page.verbatim(&briefing.text),
        Reply::View(Ok(Answer::Archive(archive))) => describe_archive(&mut page, archive),
        Reply::View(Ok(Answer::Budgets(list))) => budgets::list(&mut page, &list.budgets, list.more),
        Reply::View(Ok(Answer::Accounts(list))) => budgets::accounts(&mut page, list),
        Reply::View(Ok(answer)) => value::details(&mut page, &value::readable(answer)),
        Reply::Invalid(invalid) => _ = page.labelled(BAD, "invalid:", format!("{invalid}. Nothing was recorded.")),
    }
    page
}

fn describe_result(page: &mut Page, result: &Output) {
    match result.clone().downcast::<BudgetBalance>() {
        Some(balance) => _ = page.beside(PLAIN, "", 4, |page| budgets::result(page, &balance)),
        None => value::result(page, &value::readable(result)),
    }
}

/// Who approved what is told in sentences, after the fields.
fn describe_archive(page: &mut Page, archive: &Archive) {
    let mut fields = archive.clone();
    let approvals = std::mem::take(&mut fields.approvals);
    value::details(page, &value::readable(&fields));
    page.gap().beside(FAINT, "approvals", MARGIN + 1, |page| {
        for Approval { at, words, .. } in &approvals {
            page.line(format!("{} {words}", time::stamp(*at)));
        }
        let AuditJudged { auditor, claim, report, .. } = &archive.verdict;
        page.line(format!("{auditor} approved claim {claim} of {}: {report}", archive.claimant));
    });
}
