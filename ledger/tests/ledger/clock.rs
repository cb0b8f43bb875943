//! A machine whose clock is wrong, and what a correction does to snapshots.

use std::fs;
use std::time::Duration;

use anyhow::Result;
use turnledger::internal::Rebuild;
use turnledger::prelude::*;
use turnledger::testing::{Disk, Eviction};

use crate::common::{files_under, paid_turn, with_a_budget};

fn day(days: u64) -> Time {
    Time::EPOCH + Span::days(days)
}

fn clock_need(ledger: &Ledger) -> Result<Option<OwnerItem>> {
    Ok(ledger.view(AgendaView::new())?.needs_owner.into_iter().next().filter(|need| need.kind == OwnerNeed::Clock))
}

#[test]
fn a_jump_of_300_days_is_refused_unrecorded_until_an_owner_corrects_the_clock() -> Result<()> {
    let disk = Disk::new(Clock::System)?;
    let ledger = with_a_budget(disk.open(Eviction::Usual)?, 1000)?;
    let [admit, write_back] = paid_turn("t1");
    ledger.send(admit.clone().key("k"))?.accepted()?;
    let head = ledger.head()?;

    disk.set_time(Time::from_millis(day(300).millis() - 1));
    assert!(ledger.preview(Tick::new())?.is_ok());
    disk.set_time(day(300));
    let jump = Refusal::ClockJump { latest: day(0), clock: day(300) };
    assert_eq!(ledger.preview(Tick::new())?, Err(jump.clone()));
    // It comes before a key's replay and before the sender's role, and after what is invalid.
    assert_eq!(ledger.send(admit.key("k")).err(), Some(jump.clone().into()));
    assert_eq!(ledger.send(Tick::new().by("agent:a")).err(), Some(jump.into()));
    assert!(matches!(ledger.send(Tick::new().at(day(1))), Err(Error::Invalid(_))));
    assert!(matches!(ledger.send(ClockCorrect::new("Idle").to(day(1))), Err(Error::Invalid(_))));
    assert_eq!(ledger.head()?, head);

    assert_eq!(ledger.view(CardView::new("g"))?.now, day(0));
    assert!(clock_need(&ledger)?.is_some_and(|need| need.id == "jump" && need.text.contains("clock.correct")));
    let paid = ledger.send(write_back)?;
    assert_eq!((paid.at, paid.result.is_ok()), (day(0), true));
    let forbidden = ledger.send(ClockCorrect::new("Idle").by("host:h"))?;
    assert_eq!((forbidden.at, forbidden.result.is_ok()), (day(0), false));

    assert_eq!(ledger.send(ClockCorrect::new("Idle"))?.at, day(300));
    assert_eq!(clock_need(&ledger)?, None);
    assert_eq!(ledger.send(Tick::new())?.at, day(300));
    Ok(())
}

#[test]
fn a_ledger_that_is_over_5_minutes_ahead_says_so_first() -> Result<()> {
    let disk = Disk::new(Clock::System)?;
    let ledger = with_a_budget(disk.open(Eviction::Usual)?, 1000)?;
    disk.set_time(day(0) + Span::minutes(6));
    let held = ledger.send(HoldPlace::new("g", HoldKind::User, "Wait"))?;
    disk.set_time(day(0) + Span::minutes(1));
    assert_eq!(clock_need(&ledger)?, None);

    disk.set_time(day(0));
    let known = ledger.view(AgendaView::new())?;
    assert_eq!(Vec::from_iter(known.needs_owner.iter().map(|need| need.kind)), [OwnerNeed::Clock, OwnerNeed::Hold]);
    assert_eq!(ledger.view(AgendaView::new().as_of(held.seq))?.needs_owner.len(), 1);
    disk.set_time(day(0) + Span::seconds(1));
    assert!(ledger.wait_for_agenda(&AgendaView::new(), &known, Duration::ZERO)?.lists_the_same(&known));

    assert_eq!(ledger.send(ClockCorrect::new("Fast"))?.accepted()?.redated, 1);
    assert_eq!(clock_need(&ledger)?, None);
    Ok(())
}

#[test]
fn the_commands_after_a_correction_in_one_batch_see_it() -> Result<()> {
    let ledger = with_a_budget(Ledger::in_memory(), 1000)?;
    let admit = Command::from(TurnAdmit::new("g").turn("t").reserve([("tokens", 1)]));
    let correct = Command::from(ClockCorrect::new("Fast").to(day(1)));
    let abandon = Command::from(TurnAbandon::new("g", "t").usage([("tokens", 0)]));
    let receipts = ledger.batch::<Command>([admit.at(day(9)), correct.into(), abandon.at(day(2))])?;
    assert!(matches!(&receipts[2].result, Ok(Output::TurnAbandon(report)) if report.late));
    Ok(())
}

/// Writes several snapshots and merged files on each of two right days and a wrong one, and returns its last record.
pub(crate) fn long_wrong_history(open: impl Fn() -> Result<Ledger, Error>) -> Result<Seq> {
    let owner = open()?.acting_as("owner:o");
    owner.send(BudgetSet::new("b", "tokens", 1u64 << 40).resets(Period::Day))?.accepted()?;
    owner.send(GoalOpen::new("g", "Ship the parser").budgets(["b"]))?.accepted()?;
    drop(owner);
    for (round, date) in [1, 2, 2, 90, 90, 90].into_iter().enumerate() {
        let ledger = open()?.acting_as("owner:o");
        ledger.send(Tick::new().at(day(date)))?.accepted()?;
        ledger.batch((0..100).flat_map(|turn| paid_turn(&format!("t{round}.{turn}"))))?;
        // Refusals fill the journal, and leave the state small.
        ledger.batch((0..110).map(|_| GoalStop::new("none").reason("x ".repeat(30_000))))?;
        ledger.send(DebitCorrect::new("g", "t0.0", [("tokens", 7)], "Invoice"))?.accepted()?;
    }
    Ok(open()?.head()?.seq)
}

/// Checks a [`long_wrong_history`] that has been set back to its second day.
pub(crate) fn check_corrected(ledger: &Ledger, wrong: Seq) -> Result<()> {
    assert_eq!(ledger.view(BudgetView::new("b"))?.spent, 3500);
    assert_eq!(ledger.view(TurnView::new("g", "t4.50"))?.admitted_at, day(2));
    assert_eq!(ledger.view(SettlementsView::new().since(day(2)))?.totals.of("tokens"), 3500);
    assert_eq!(ledger.view(SettlementsView::new().since(day(3)))?.totals.of("tokens"), 0);
    assert_eq!(ledger.view(BudgetView::new("b").as_of(wrong))?.spent, 2100);
    assert_eq!(ledger.view(TurnView::new("g", "t4.50").as_of(wrong))?.admitted_at, day(90));
    assert_eq!(ledger.view(BudgetView::new("b").as_of(wrong + 1))?.spent, 3500);
    Ok(())
}

#[test]
fn a_correction_reaches_back_past_snapshots_and_holds_whatever_becomes_of_them() -> Result<()> {
    let disk = Disk::new(Clock::Manual)?;
    let wrong = long_wrong_history(|| disk.open(Eviction::Usual))?;
    let before = crate::common::copy_folder(&disk.cache_folder())?;
    assert!(files_under(before.path())?.iter().filter(|file| file.to_string_lossy().contains("snapshot-")).count() > 3);

    let ledger = disk.open(Eviction::Usual)?.acting_as("owner:o");
    ledger.send(ClockCorrect::new("Fast").to(day(2)))?.accepted()?;
    check_corrected(&ledger, wrong)?;
    drop(ledger);

    let ledger = disk.open(Eviction::Usual)?;
    check_corrected(&ledger, wrong)?;
    let journal = ledger.journal();
    let mut rebuild = Rebuild::beside(&journal);
    for entry in journal.entries(1) {
        assert_eq!(rebuild.replay(&entry?.record)??, None);
    }
    assert_eq!(journal.snapshot_digest(wrong + 1)?, Some(rebuild.digest()?));
    drop((rebuild, journal, ledger));

    // A crash may leave the cache as it was before, or none.
    fs::remove_dir_all(disk.cache_folder())?;
    fs::rename(before.path(), disk.cache_folder())?;
    check_corrected(&disk.open(Eviction::Usual)?, wrong)?;
    fs::remove_dir_all(disk.cache_folder())?;
    check_corrected(&disk.open(Eviction::Usual)?, wrong)
}
