//! The status card: what state a Goal is in, why, on what evidence, and the one thing to do next.

use anstyle::Style;
use turnledger::prelude::*;

use super::time::{at_present, localized, moment, zoned_stamp};
use super::{MARGIN, evidence, section};
use crate::flags;
use crate::options::Options;
use crate::output::{BAD, FAINT, GOOD, PLAIN, Page, STRONG, WARNING};

pub(crate) fn write(page: &mut Page, options: &Options, card: &Card) {
    let words = card.in_words();
    page.beside(STRONG, &card.goal, textwrap::core::display_width(&card.goal) + 2, |page| {
        page.styled(style(card.status), card.status.word());
    });
    page.line(&*card.objective).gap();
    section(page, "Why", |page| why(page, &words, card.now));
    evidence::write(page, card, &words);
    page.gap();
    next(page, options, card, &words);
    page.gap().styled(FAINT, format!("As of #{}, {}.", card.seq, zoned_stamp(card.now)));
}

fn style(status: Status) -> Style {
    match status {
        Status::Active | Status::Completed => GOOD,
        Status::Paused => BAD,
        Status::Waiting | Status::Auditing => WARNING,
        Status::Queued | Status::Stopped => STRONG,
    }
}

pub(crate) fn why(page: &mut Page, words: &CardWords, now: Time) {
    for Reason { lead, quote, .. } in &words.why {
        page.line(at_present(lead, now));
        if let Some(quote) = quote {
            page.beside(PLAIN, "", 2, |page| _ = page.line(quote));
        }
    }
}

/// Why work has stopped, and what to do about it. A reason that the card does not know stands in for its next step.
pub(crate) fn standing(page: &mut Page, options: &Options, card: &Card, reason: Option<&str>) {
    let words = card.in_words();
    section(page, "Why", |page| {
        why(page, &words, card.now);
        if let Some(reason) = reason {
            page.line(localized(reason));
        }
    });
    section(page, "Metric", |page| evidence::lines(page, &words.metric, card.now));
    if reason.is_none() || card.next.role == Some(Role::Owner) {
        next(page, options, card, &words);
    }
}

/// The one thing to do. Only an owner's command is spelled out, and the stop of a Run, which under `exec` has no
/// other host. The rest are for programs to send.
pub(crate) fn next(page: &mut Page, options: &Options, card: &Card, words: &CardWords) {
    let NextStep { text, then, role, command, until, .. } = &card.next;
    page.beside(STRONG, "Next", MARGIN, |page| {
        page.styled(STRONG, localized(text));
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
    section(page, "Also", |page| {
        amendments(page, options, card);
        evidence::lines(page, &words.also, card.now);
    });
}

/// Where the owner has a choice, both ways are shown.
fn owners_command(page: &mut Page, options: &Options, command: &Command) {
    page.command(&flags::command_line(options, command));
    if let Command::TodoComplete(TodoComplete { goal, todo, .. }) = command {
        page.line("or").command(&flags::command_line(options, &TodoCancel::new(goal, todo, "Rejected").into()));
    }
}

fn amendments(page: &mut Page, options: &Options, card: &Card) {
    for proposal in &card.proposals {
        page.line(format!("Amendment {proposal} awaits your consent. Read it with:"));
        page.command(&options.command_line(["show", "proposal"]).flag("goal", &card.goal).flag("proposal", proposal));
    }
}
