//! Paying for the Turn, whatever became of its command.

use std::process::ExitStatus;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use turnledger::Settled;
use turnledger::prelude::{Amounts, Answer, Error, Reply, Settlement, TurnGuard, TurnOutcome, TurnWriteback, Usage};

use super::note::note;
use super::usage::UsageFile;
use crate::exit::Exit;
use crate::options::Options;
use crate::signals::Interrupts;
use crate::{output, render};

/// How long storage may go on failing before the settlement is given up. A frozen owner is waited for without end.
const PATIENCE: Duration = Duration::from_secs(600);
/// A broken owner makes way for another. A ledger that stays broken was replaced.
const TIME_TO_STEP_DOWN: Duration = Duration::from_secs(5);
const TRY_EVERY: Duration = Duration::from_millis(500);

/// What became of the command.
pub(super) struct Ending {
    pub(super) status: ExitStatus,
    /// Why it was asked to end, if it was.
    pub(super) cut_short: Option<String>,
    pub(super) usage: UsageFile,
}

pub(super) fn settle(options: &Options, turn: TurnGuard, ending: &Ending) -> Result<Exit> {
    let Ending { status, cut_short, usage } = ending;
    let reported = report(&turn, usage)?;
    let ended = status.code().map_or_else(|| format!("was ended by {status}"), |code| format!("exited with {code}"));
    let summary = format!("{} The command {ended}.", cut_short.as_deref().unwrap_or_default());
    let outcome = if status.success() { TurnOutcome::Progress } else { TurnOutcome::NoProgress };

    let unpaid = format!("settling Turn {} with the usage {}", turn.id(), render::to_json(&reported));
    let settled = insist(&turn, &turn.writeback(outcome).summary(summary.trim_start()), &unpaid);
    turn.leave();
    let Settled { turn, receipt, .. } = settled.context(unpaid)?;

    let was_filled_in = turn.debits.iter().any(|(unit, debit)| unit.is_metered() && *debit > reported.of(unit));
    if was_filled_in && receipt.is_some() && !reported.is_empty() {
        let reserve = render::amounts(&turn.reserve);
        note(format!(
            "The usage file does not give all that was reserved ({reserve}), so the reservation fills the gap."
        ));
    }
    // Left unpolled, a monitor stays due, and a loop would pick it for ever.
    let was_left_unpolled = receipt.is_some() && turn.settlement == Some(Settlement::Blocked);
    if options.json {
        let view = || Reply::View(Ok(Answer::Turn(Box::new(turn.clone()))));
        output::print_json(&receipt.map_or_else(view, Reply::Receipt))?;
    }
    let Some(settlement) = turn.settlement else {
        note(format!("Turn {} could not be settled. It will expire, and be charged its reservation.", turn.turn));
        return Ok(Exit::Refused);
    };
    if !options.json {
        let debits = render::amounts(&turn.debits);
        let estimate = if turn.estimated { " (an estimate)" } else { "" };
        note(format!("The command {ended}. Turn {} is {settlement}: {debits}{estimate}.", turn.turn));
    }
    Ok(if status.success() && cut_short.is_none() && !was_left_unpolled { Exit::Done } else { Exit::Refused })
}

/// Settles a Turn whose command never started, with no metered usage. If that fails too, the Turn expires.
pub(super) fn settle_unstarted(turn: &TurnGuard) {
    turn.report_unstarted();
    let writeback = turn.writeback(TurnOutcome::NoProgress).summary("The command could not be started.");
    if let Err(error) = turn.settle_with(writeback) {
        tracing::warn!(%error, "a Turn whose command never started could not be settled");
    }
}

/// Tells the guard what the file gives, a unit at a time so that a bad one loses no other. Returns those that it took.
fn report(turn: &TurnGuard, usage: &UsageFile) -> Result<Amounts> {
    let mut reported = Amounts::new();
    let mut problem = usage.problem.clone();
    for (unit, amount) in usage.amounts() {
        match turn.report([(unit, amount)]) {
            Ok(()) => reported.insert(unit.into(), amount),
            Err(error) => problem = problem.or_else(|| Some(error.to_string())),
        }
    }
    if usage.is_unsure {
        turn.report(Usage::Unknown)?;
    }
    if let Some(problem) = problem {
        let what = if reported.is_empty() { "The usage file" } else { "A part of the usage file" };
        note(format!("{what} was not used: {problem}"));
    }
    Ok(reported)
}

/// Only this process knows what was used, so it tries until the ledger answers, or until it is interrupted anew.
fn insist(turn: &TurnGuard, writeback: &TurnWriteback, what: &str) -> Result<Settled> {
    let interrupts = Interrupts::catch()?;
    let started = Instant::now();
    let mut is_first_try = true;
    loop {
        let error = match turn.settle_with(writeback.clone()) {
            Ok(settled) => return Ok(settled),
            Err(error) => error,
        };
        let may_pass = match error {
            Error::Owner { .. } => true,
            Error::Broken(_) => started.elapsed() < TIME_TO_STEP_DOWN,
            Error::Damaged { .. } => false,
            _ => error.is_storage() && started.elapsed() < PATIENCE,
        };
        if !may_pass || interrupts.latest().is_some() {
            return Err(error.into());
        }
        if std::mem::take(&mut is_first_try) {
            note(format!("The ledger failed: {error}. Still {what}. Ctrl-C gives up."));
        }
        thread::sleep(TRY_EVERY);
    }
}
