//! The status card: what state a Goal is in, why, on what evidence, and the one thing to do next.

use anstyle::Style;
use turnledger::prelude::*;

use super::time::{distance, moment, stamp};
use super::{MARGIN, evidence, section, spoken};
use crate::flags;
use crate::options::Options;
use crate::output::{BAD, FAINT, GOOD, PLAIN, Page, STRONG, WARNING, count};

pub(crate) fn write(page: &mut Page, options: &Options, card: &Card) {
    page.beside(STRONG, &card.goal, textwrap::core::display_width(&card.goal) + 2, |page| {
        page.styled(style(card.status), card.status.word());
    });
    page.line(&*card.objective).gap();
    section(page, "Why", |page| why(page, card));
    evidence::write(page, card);
    page.gap();
    next(page, options, card);
    page.gap().styled(FAINT, format!("As of #{}, {} UTC.", card.seq, stamp(card.now)));
}

fn style(status: Status) -> Style {
    match status {
        Status::Active | Status::Completed => GOOD,
        Status::Paused => BAD,
        Status::Waiting | Status::Auditing => WARNING,
        Status::Queued | Status::Stopped => STRONG,
    }
}

/// Why the Goal is in its state, and whatever else would stop it if that ended.
pub(crate) fn why(page: &mut Page, card: &Card) {
    match (card.status, card.stop_reason) {
        (_, Some(reason)) => {
            let note = card.stop_note.as_ref().map(|note| format!(": {note}"));
            page.line(format!("{}{}", stopped(reason), note.as_deref().unwrap_or(".")));
        }
        (Status::Completed, _) => _ = page.line("An independent audit approved the work."),
        (Status::Queued, _) => _ = page.line("An older Goal in its queue is still open."),
        (Status::Auditing, _) => _ = page.line("Completion is claimed, and only an auditor's verdict can grant it."),
        _ => {}
    }
    for ((kind, reason), origin) in card.holds.iter().zip(&card.hold_reasons).zip(&card.hold_origins) {
        let (by, when) = (origin.by.as_deref().unwrap_or("The ledger"), distance(origin.since, card.now));
        page.line(format!("{by} placed a {} hold {when} (#{}):", spoken(kind), origin.seq));
        page.beside(PLAIN, "", 2, |page| _ = page.line(reason));
    }
    if let Some(wait) = &card.wait {
        waiting(page, wait, card.now);
    }
}

pub(super) fn stopped(reason: StopReason) -> &'static str {
    match reason {
        StopReason::Owner => "The owner stopped it",
        StopReason::Finished => "The owner closed it as finished, with no audit",
        StopReason::Plateau => "The metric stopped improving",
        StopReason::Bound => "The loop reached its last iteration or its deadline",
    }
}

fn waiting(page: &mut Page, wait: &WaitSummary, now: Time) {
    let (kind, due) = (wait.kind, moment(wait.due_at, now));
    page.line(match kind {
        _ if wait.due_at <= now => format!("A {kind} wait was due at {due}:"),
        WaitKind::Scheduled => format!("It waits until {due}:"),
        WaitKind::Background => format!("It waits for background workers, until {due} at most:"),
        WaitKind::Recovery => format!("The provider failed, and the next try is at {due}:"),
        WaitKind::Measurement => format!("The measurement failed, and is due again at {due}:"),
    });
    page.beside(PLAIN, "", 2, |page| _ = page.line(&*wait.reason));
    if wait.overdue {
        page.styled(WARNING, "It is overdue: nothing has woken the Goal.");
    }
}

/// The one thing to do. Only an owner's command is spelled out, and the stop of a Run, which under `exec` has no
/// other host. The rest are for programs to send.
pub(crate) fn next(page: &mut Page, options: &Options, card: &Card) {
    let NextStep { text, then, role, command, until, .. } = &card.next;
    page.beside(STRONG, "Next", MARGIN, |page| {
        page.styled(STRONG, text);
        if let Some(then) = then {
            page.line(format!("Then: {then}"));
        }
        match (role, command) {
            (Some(Role::Owner), Some(command)) | (_, Some(command @ Command::RunStop(_))) => {
                owners_command(page, options, command)
            }
            (_, Some(Command::TurnAdmit(_))) => _ = page.line("That is for the host, or for turnledger exec."),
            (_, Some(Command::Tick(_))) => {}
            (Some(role), Some(command)) => _ = page.line(format!("That is for the {role}, with {}.", command.op())),
            _ => {}
        }
        if let Some(until) = until.filter(|until| card.wait.as_ref().is_none_or(|wait| wait.due_at != *until)) {
            page.line(format!("Look again at {}.", moment(until, card.now)));
        }
    });
    section(page, "Also", |page| awaiting_the_owner(page, options, card));
}

/// Where the owner has a choice, both ways are shown.
fn owners_command(page: &mut Page, options: &Options, command: &Command) {
    page.command(&flags::command_line(options, command));
    if let Command::TodoComplete(TodoComplete { goal, todo, .. }) = command {
        page.line("or").command(&flags::command_line(options, &TodoCancel::new(goal, todo, "Rejected").into()));
    }
}

fn awaiting_the_owner(page: &mut Page, options: &Options, card: &Card) {
    for proposal in &card.proposals {
        page.line(format!("Amendment {proposal} awaits your consent. Read it with:"));
        page.command(&options.command_line(["show", "proposal"]).flag("goal", &card.goal).flag("proposal", proposal));
    }
    let mut list = |what: &str, noun: &str, ids: Vec<&str>| {
        if !ids.is_empty() {
            page.line(format!("{} {what}: {}", count(ids.len(), noun), ids.join(", ")));
        }
    };
    list("for you", "action", card.notices.iter().map(|id| id.as_str()).collect());
    list("whose wait is broken", "Todo", card.broken_waits.iter().map(|id| id.as_str()).collect());
    list("that can be reopened", "Todo", card.reopenable.iter().map(|id| id.as_str()).collect());
    list("to make a new plan", "obligation", card.obligations.iter().map(|id| id.as_str()).collect());
}
