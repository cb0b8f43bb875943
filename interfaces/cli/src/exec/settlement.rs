//! Paying for the Turn, whatever became of its command.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use turnledger::Settled;
use turnledger::prelude::*;
use turnledger::wording::{amount, figure};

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
    /// What the Turn reserved when it was admitted.
    pub(super) reserved: Amounts,
}

pub(super) fn settle(options: &Options, ledger: &Ledger, turn: TurnGuard, ending: &Ending) -> Result<Exit> {
    let Ending { status, cut_short, usage, reserved } = ending;
    let reported = report(&turn, usage, *status)?;
    let ended = ended(*status);
    let summary = format!("{} The command {ended}.", cut_short.as_deref().unwrap_or_default());
    let outcome = if status.success() { TurnOutcome::Progress } else { TurnOutcome::NoProgress };

    let unpaid = format!("settling Turn {} with the usage {}", turn.id(), usage_as_json(&reported));
    let settled = insist(&turn, &turn.writeback(outcome).summary(summary.trim_start()), &unpaid);
    turn.leave();
    let Settled { turn, receipt, .. } = settled.context(unpaid)?;

    if receipt.is_some() {
        explain_charge(&turn, &reported);
    }
    note_overrun(ledger, &turn, reserved);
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

/// `exited with 0`.
pub(super) fn ended(status: ExitStatus) -> String {
    status.code().map_or_else(|| format!("was ended by {status}"), |code| format!("exited with {code}"))
}

/// Settles a Turn whose command never started, with no metered usage. If that fails too, the Turn expires.
pub(super) fn settle_unstarted(turn: &TurnGuard) {
    turn.report_unstarted();
    let writeback = turn.writeback(TurnOutcome::NoProgress).summary("The command could not be started.");
    if let Err(error) = turn.settle_with(writeback) {
        tracing::warn!(%error, "a Turn whose command never started could not be settled");
    }
}

/// Says where the charge is not simply what the file gave.
fn explain_charge(turn: &TurnDetail, reported: &[(Unit, Decimal)]) {
    let mut was_filled_in = false;
    for (unit, debit) in turn.debits.iter().filter(|(unit, _)| unit.is_metered()) {
        let mut given = Decimal::default();
        for (typed, sum) in reported {
            if typed == unit {
                given = given.plus(*sum);
            } else if *typed == Unit::USD && *unit == Unit::USD_MICROS && turn.debits.get(typed).is_none() {
                given = given.plus(sum.in_micros());
            }
        }
        if *debit > given.rounded_up() {
            was_filled_in = true;
        } else if given.whole().is_none() && *unit != Unit::USD_MICROS {
            note(format!(
                "The usage file gives a fraction of {unit}, which is rounded up to {}.",
                figure(*debit, unit)
            ));
        }
    }
    if was_filled_in && !reported.is_empty() {
        let reserve = render::amounts(&turn.reserve);
        note(format!(
            "The usage file does not give all that was reserved ({reserve}), so the reservation fills the gap."
        ));
    }
}

fn note_overrun(ledger: &Ledger, turn: &TurnDetail, reserved: &Amounts) {
    for (unit, reserved) in reserved.iter().filter(|(unit, reserved)| turn.debits.of(*unit) > **reserved) {
        let used = amount(turn.debits.of(unit), unit);
        note(format!("Turn {} overran: it used {used}, and had reserved {}.", turn.turn, figure(*reserved, unit)));
        match ledger.view(CardView::new(&turn.goal)) {
            Ok(card) => {
                for budget in card.budgets.iter().filter(|budget| budget.unit == *unit && budget.overrun > 0) {
                    note(format!("Budget {} is {} over its limit.", budget.budget, amount(budget.overrun, unit)));
                }
            }
            Err(error) => tracing::warn!(%error, "cannot tell whether a budget is over its limit"),
        }
    }
}

/// The usage in whole numbers, for whoever must settle the Turn by hand.
fn usage_as_json(reported: &[(Unit, Decimal)]) -> serde_json::Value {
    let entry = |(unit, sum): &(Unit, Decimal)| match sum.whole() {
        None if *unit == Unit::USD => (Unit::USD_MICROS, sum.in_micros().rounded_up()),
        _ => (unit.clone(), sum.rounded_up()),
    };
    render::to_json(&reported.iter().map(entry).collect::<Amounts>())
}

/// Tells the guard what the file gives, a unit at a time so that a bad one loses no other. Returns those that it took.
pub(super) fn report(turn: &TurnGuard, usage: &UsageFile, status: ExitStatus) -> Result<Vec<(Unit, Decimal)>> {
    // A shell whose child is killed exits with 128 and the signal's number.
    if status.signal().is_some() || status.code().is_some_and(|code| (129..=159).contains(&code)) {
        turn.report_killed();
    }
    let mut reported = Vec::new();
    let mut problem = usage.problem.clone();
    for (unit, sum) in usage.sums() {
        // More than the ledger can count is charged as the most that it can.
        let most = if unit == Unit::USD.as_str() { MAX_AMOUNT / 1_000_000 } else { MAX_AMOUNT };
        let entry = (Unit::from(unit), sum.min(most.into()));
        match turn.report_decimals([entry.clone()]) {
            Ok(()) => reported.push(entry),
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
pub(crate) fn insist(turn: &TurnGuard, writeback: &TurnWriteback, what: &str) -> Result<Settled> {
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
