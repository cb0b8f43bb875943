//! Snapshots and sorted files change no answer, whatever state they are in.

use std::fs;

use anyhow::Result;
use turnledger::internal::Rebuild;
use turnledger::prelude::*;
use turnledger::testing::{Disk, Eviction};

use crate::common::{files_under, paid_turn, with_a_budget};

/// A history with several snapshots and merged runs, in which an old Turn is corrected again and again.
/// It gives that Turn's tokens and the totals as they stood after some of the records.
pub(crate) fn long_history(open: impl Fn() -> Result<Ledger, Error>) -> Result<Vec<(Seq, u64, u128)>> {
    drop(with_a_budget(open()?, 1 << 40)?);
    let mut moments = Vec::new();
    for round in 0..18 {
        let ledger = open()?.acting_as("owner:o");
        ledger.batch((0..100).flat_map(|turn| paid_turn(&format!("t{round}.{turn}"))))?;
        let filler = (0..16).map(|todo| TodoAdd::new("g", format!("w{round}.{todo}"), "x ".repeat(30_000)));
        ledger.batch(filler)?;
        ledger.batch((0..16).map(|todo| TodoComplete::new("g", format!("w{round}.{todo}"), ["done"])))?;
        let corrected = ledger.send(DebitCorrect::new("g", "t0.0", [("tokens", 100 + round)], "Invoice"))?;
        moments.push((corrected.seq, 100 + round, u128::from(700 * (round + 1) + 93 + round)));
    }
    Ok(moments)
}

pub(crate) fn check(ledger: &Ledger, moments: &[(Seq, u64, u128)]) -> Result<()> {
    for (seq, tokens, total) in moments {
        assert_eq!(ledger.view(TurnView::new("g", "t0.0").as_of(*seq))?.debits.of("tokens"), *tokens);
        assert_eq!(ledger.view(SettlementsView::new().as_of(*seq))?.totals.of("tokens"), *total);
    }
    let again = ledger.acting_as("owner:o").batch(paid_turn("t3.50"))?;
    assert!(again.iter().all(|receipt| receipt.replayed));
    Ok(())
}

#[test]
fn the_past_is_answered_from_older_snapshots_and_the_latest_equals_a_replay() -> Result<()> {
    let disk = Disk::new(Clock::Manual)?;
    let moments = long_history(|| disk.open(Eviction::Usual))?;
    let snapshots =
        files_under(&disk.cache_folder())?.into_iter().filter(|file| file.to_string_lossy().contains("snapshot-"));
    assert!(snapshots.count() >= 3);
    let ledger = disk.open(Eviction::Usual)?;
    check(&ledger, &moments)?;
    assert_eq!(ledger.view(HistoryView::new("g"))?.records, Vec::from_iter(3..=ledger.head()?.seq));

    let journal = ledger.journal();
    let (seq, mut rebuild) = (journal.latest_snapshot()?.unwrap(), Rebuild::beside(&journal));
    let digest = journal.snapshot_digest(seq)?.unwrap();
    for entry in journal.entries(1).take(seq as usize) {
        let record = entry?.record;
        if record.seq == seq {
            assert_ne!(rebuild.digest()?, digest);
        }
        assert_eq!(rebuild.replay(&record)??, None);
    }
    assert_eq!(rebuild.digest()?, digest);
    Ok(())
}

#[test]
fn a_damaged_cache_is_rebuilt() -> Result<()> {
    for kind in ["manifest", "snapshot-", "run-"] {
        let disk = Disk::new(Clock::Manual)?;
        let ledger = with_a_budget(disk.open(Eviction::Everything)?, 1000)?;
        let paid = ledger.batch(paid_turn("t1"))?;
        drop(ledger);
        for file in files_under(&disk.cache_folder())?.iter().filter(|file| file.to_string_lossy().contains(kind)) {
            let mut bytes = fs::read(file)?;
            bytes[20] ^= 1;
            fs::write(file, bytes)?;
        }
        let ledger = disk.open(Eviction::Usual)?.acting_as("owner:o");
        assert_eq!(ledger.batch(paid_turn("t1"))?[1].hash, paid[1].hash);
        assert_eq!(ledger.view(BudgetView::new("b"))?.spent, 7);
    }
    Ok(())
}

#[test]
fn the_cache_of_another_journal_is_not_used() -> Result<()> {
    let (rich, poor) = (Disk::new(Clock::Manual)?, Disk::new(Clock::Manual)?);
    drop((with_a_budget(rich.open(Eviction::Everything)?, 1000)?, with_a_budget(poor.open(Eviction::Nothing)?, 1)?));
    fs::rename(rich.cache_folder(), poor.cache_folder())?;
    assert_eq!(poor.open(Eviction::Usual)?.view(BudgetView::new("b"))?.limit, 1);
    Ok(())
}

#[test]
fn after_a_failed_commit_nothing_is_answered_until_the_ledger_is_reopened() -> Result<()> {
    let disk = Disk::new(Clock::Manual)?;
    let ledger = with_a_budget(disk.open(Eviction::Usual)?, 1000)?;
    disk.fail_next_commit(1);
    assert!(matches!(ledger.batch(paid_turn("t1")), Err(Error::Storage(_))));
    assert!(matches!(ledger.view(BudgetView::new("b")), Err(Error::Storage(_))));
    drop(ledger);
    assert_eq!(disk.open(Eviction::Usual)?.view(TurnView::new("g", "t1"))?.state, TurnState::Admitted);
    Ok(())
}

#[test]
fn a_long_view_sees_the_commands_before_it_and_none_after() -> Result<()> {
    const TURNS: u64 = 21_000;
    let disk = Disk::new(Clock::Manual)?;
    let ledger = with_a_budget(disk.open(Eviction::Usual)?, 1 << 40)?;
    ledger.batch((0..TURNS).flat_map(|turn| paid_turn(&format!("t{turn}"))))?;
    let lines = [
        r#"{"op": "turn.admit", "goal": "g", "turn": "late", "ttl": "1m", "reserve": {"tokens": 10}}"#,
        r#"{"view": "settlements", "goal": "g", "limit": 1}"#,
        r#"{"view": "settlements", "limit": 1, "now": "1970-01-01T00:01:00Z"}"#,
        r#"{"op": "turn.writeback", "goal": "g", "turn": "late", "outcome": "progress", "usage": {"tokens": 1}}"#,
        r#"{"view": "settlements", "limit": 1}"#,
    ];
    let requests = lines.map(|line| Request::from_json(line, Some(&"owner:o".into())).unwrap());
    let replies = serde_json::to_value(ledger.apply(requests.into())?)?;
    let tokens = [1, 2, 4].map(|line| replies[line]["result"]["totals"]["tokens"].as_u64());
    assert_eq!(tokens, [0, 10, 1].map(|more| Some(7 * TURNS + more)));

    let head = ledger.head()?.seq;
    for (after, last) in [(0, 1), (0, 64), (0, 200), (head - 130, 1000), (head, 5)] {
        let records = ledger.view(HistoryView::new("g").after(after).last(last))?.records;
        assert_eq!(records, Vec::from_iter(after.max(head - u64::from(last)) + 1..=head));
    }
    Ok(())
}

#[test]
fn settlements_since_a_time_miss_nothing_whichever_file_holds_it() -> Result<()> {
    let disk = Disk::new(Clock::Manual)?;
    let ledger = with_a_budget(disk.open(Eviction::Everything)?, 1000)?;
    let minute = |number| Time::EPOCH + Span::minutes(number);
    for number in 0..20 {
        ledger.send(Tick::new().at(minute(number)))?.accepted()?;
        ledger.batch(paid_turn(&format!("t{number}")))?;
    }
    ledger.send(DebitCorrect::new("g", "t3", [("tokens", 107)], "Invoice"))?.accepted()?;
    for number in 0..=20 {
        let found = ledger.view(SettlementsView::new().since(minute(number)))?;
        let tokens = 7 * (20 - number) + if number <= 3 { 100 } else { 0 };
        assert_eq!((found.count, found.totals.of("tokens")), (20 - number, tokens.into()));
    }
    Ok(())
}

#[test]
fn damage_that_only_a_merge_meets_is_rebuilt_too() -> Result<()> {
    let disk = Disk::new(Clock::Manual)?;
    let runs = || {
        anyhow::Ok(Vec::from_iter(
            files_under(&disk.cache_folder())?.into_iter().filter(|it| it.to_string_lossy().contains("run-")),
        ))
    };
    let ledger = with_a_budget(disk.open(Eviction::Everything)?, 1000)?;
    ledger.send(BudgetSet::new("unused", "tokens", 1))?.accepted()?;
    drop(ledger);
    // No later command reads the run that holds only that budget.
    let holds_it = |run: &std::path::PathBuf| fs::read(run).is_ok_and(|it| it.windows(6).any(|word| word == b"unused"));
    let run = runs()?.into_iter().find(holds_it).expect("a run holds it");
    let mut bytes = fs::read(&run)?;
    bytes[20] ^= 1;
    fs::write(&run, bytes)?;
    let ledger = disk.open(Eviction::Everything)?.acting_as("owner:o");
    for _ in 0..1000 {
        if run.exists() {
            ledger.send(Tick::new().key(format!("k{}", ledger.head()?.seq)))?.accepted()?;
        }
    }
    assert!(!run.exists());
    Ok(())
}

#[test]
fn a_cache_that_cannot_be_written_gives_the_kind_and_the_path() -> Result<()> {
    let disk = Disk::new(Clock::Manual)?;
    fs::write(disk.cache_folder(), "a file where the folder should be")?;
    let failed = disk.open(Eviction::Everything).and_then(|ledger| ledger.acting_as("owner:o").batch(paid_turn("t1")));
    let Err(Error::Storage(error)) = failed else { panic!("{failed:?}") };
    assert_eq!((error.kind(), error.path()), (std::io::ErrorKind::AlreadyExists, Some(&*disk.cache_folder())));
    Ok(())
}
