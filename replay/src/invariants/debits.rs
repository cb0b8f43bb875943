//! What a Turn is debited in metered units follows from what was reported of it, and a guess stays marked as one.

use std::collections::BTreeSet;

use turnledger::prelude::*;

use super::check::Check;

/// A settlement debits what its command reports, or the reservation if it expired or its usage is unknown.
/// Gives the units that are guesses.
pub(super) fn check_settlement(event: &TurnSettled, reserve: &Amounts, check: &mut Check<'_>) -> Vec<Unit> {
    let (usage, marked) = match check.record.command() {
        _ if event.settlement == Settlement::Expired => (Some(&Usage::Unknown), None),
        Some(
            Command::TurnWriteback(TurnWriteback { usage, estimated, .. })
            | Command::TurnSpend(TurnSpend { usage, estimated, .. })
            | Command::TurnAbandon(TurnAbandon { usage, estimated, .. })
            | Command::MonitorPoll(MonitorPoll { usage, estimated, .. }),
        ) => (usage.as_ref(), estimated.as_ref()),
        _ => (None, None),
    };
    let (due, guessed) = read(usage.unwrap_or(&Usage::NONE), marked, reserve);
    if !metered(&due).eq(metered(&event.debits)) {
        check.fault("debit_not_as_reported", format!("Turn {} is not debited what was reported.", event.turn));
    } else if !event.estimated && !standing(&guessed, &due).is_empty() {
        check.fault("debit_not_as_reported", format!("Turn {} is debited a guess as if it were a bill.", event.turn));
    }
    guessed
}

/// Version 1 of the rules replaces all the metered debits, and later ones only those that the correction names.
/// Brings `guessed` up to date.
pub(super) fn check_correction(
    event: &DebitCorrected,
    before: &Amounts,
    reserve: &Amounts,
    guessed: &mut Vec<Unit>,
    check: &mut Check<'_>,
) {
    let (named, marked) = match check.record.command() {
        Some(Command::DebitCorrect(sent)) => read(&sent.usage, sent.estimated.as_ref(), reserve),
        _ => Default::default(),
    };
    let is_by_unit = check.record.rules >= 2;
    let mut due = if is_by_unit { before.clone() } else { Amounts::new() };
    for (unit, amount) in named.iter() {
        due.insert(unit.clone(), *amount);
    }
    guessed.retain(|unit| is_by_unit && named.get(unit).is_none());
    guessed.extend(marked);
    let is_right = metered(&due).eq(metered(&event.debits))
        && event.debits.of("turns") == before.of("turns")
        && (!is_by_unit || standing(guessed, &due) == standing(&event.estimated_units, &due));
    if !is_right {
        let message = format!("The correction of Turn {} does not change just what it names.", event.turn);
        check.fault("debit_not_as_reported", message);
    }
}

/// The amounts that a report stands for, and which of them are guesses.
fn read(usage: &Usage, marked: Option<&Vec<Unit>>, reserve: &Amounts) -> (Amounts, Vec<Unit>) {
    match usage {
        Usage::Known(amounts) => (amounts.clone(), marked.cloned().unwrap_or_default()),
        Usage::Unknown => (reserve.clone(), metered(reserve).map(|(unit, _)| unit.clone()).collect()),
    }
}

fn metered(amounts: &Amounts) -> impl Iterator<Item = (&Unit, &u64)> {
    amounts.iter().filter(|(unit, amount)| **unit != "turns" && **amount > 0)
}

/// The marks that are on some debit.
fn standing<'a>(marks: &'a [Unit], debits: &Amounts) -> BTreeSet<&'a Unit> {
    marks.iter().filter(|unit| debits.of(*unit) > 0).collect()
}
