//! Paying for the Turn, whatever became of its command.

use std::process::ExitStatus;

use anyhow::Result;
use turnledger::prelude::*;

use super::handover::Reported;
use super::{Held, note};
use crate::exit::Exit;
use crate::options::Options;
use crate::{output, render};

/// What became of the command.
pub(super) struct Ending {
    pub(super) status: ExitStatus,
    /// Why it was asked to end, if it was.
    pub(super) cut_short: Option<String>,
    pub(super) usage: Reported,
}

pub(super) fn settle(options: &Options, turn: &Held<'_>, ending: &Ending) -> Result<Exit> {
    let Ending { status, cut_short, usage } = ending;
    let ended = status.code().map_or_else(|| format!("was ended by {status}"), |code| format!("exited with {code}"));
    let summary = format!("{} The command {ended}.", cut_short.as_deref().unwrap_or_default());
    let outcome = if status.success() { TurnOutcome::Progress } else { TurnOutcome::NoProgress };
    let detail = turn.detail()?;
    let charged = detail.usage_to_charge(&usage.amounts, usage.is_unsure);
    if !usage.amounts.is_empty() && charged != Usage::Known(usage.amounts.clone()) {
        let reserve = render::amounts(&detail.reserve);
        note(format!(
            "The usage file does not give all that was reserved ({reserve}), so the reservation fills the gap."
        ));
    }
    let receipt = pay(turn, &detail, outcome, summary.trim_start(), charged)?;
    let settled = turn.detail()?;
    // Left unpolled, a monitor stays due, and a loop would pick it for ever.
    let was_left_unpolled = receipt.is_some() && settled.settlement == Some(Settlement::Blocked);
    if let Some(receipt) = receipt.filter(|_| options.json) {
        output::print_json(&receipt)?;
    } else if options.json {
        output::print_json(&Reply::View(Ok(Answer::Turn(Box::new(settled.clone())))))?;
    }
    let Some(settlement) = settled.settlement else {
        note(format!("Turn {} could not be settled. It will expire, and be charged its reservation.", settled.turn));
        return Ok(Exit::Refused);
    };
    if !options.json {
        let (debits, estimate) =
            (render::amounts(&settled.debits), if settled.estimated { " (an estimate)" } else { "" });
        note(format!("The command {ended}. Turn {} is {settlement}: {debits}{estimate}.", settled.turn));
    }
    Ok(if status.success() && cut_short.is_none() && !was_left_unpolled { Exit::Done } else { Exit::Refused })
}

/// Settles a Turn whose command never started, with no metered usage. If that fails too, the Turn expires.
pub(super) fn settle_unstarted(turn: &Held<'_>) {
    let summary = "The command could not be started.";
    let _ =
        turn.detail().and_then(|detail| pay(turn, &detail, TurnOutcome::NoProgress, summary, detail.nothing_used()));
}

/// Sends what the Turn still needs, if anything: the command may have written it back or settled it by itself.
fn pay(
    turn: &Held<'_>,
    detail: &TurnDetail,
    outcome: TurnOutcome,
    summary: &str,
    usage: Usage,
) -> Result<Option<Receipt>, Error> {
    let writeback = TurnWriteback::new(&turn.goal, &detail.turn, outcome).summary(summary);
    let closing = detail.closing(writeback.usage(usage), turn.is_monitor()?);
    closing.map(|command| turn.ledger.send(command)).transpose()
}

impl Held<'_> {
    fn detail(&self) -> Result<TurnDetail, Error> {
        self.ledger.view(TurnView::new(&self.goal, &self.admission.turn))
    }

    fn is_monitor(&self) -> Result<bool, Error> {
        let Some(todo) = &self.admission.todo else { return Ok(false) };
        Ok(self.ledger.view(TodoView::new(&self.goal, todo))?.class == TodoClass::Monitor)
    }
}
