//! Erased text leaves every file and every handle, and no crash can tear an erasure.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use anyhow::{Context, Result};
use turnledger::internal::{Difference, Rebuild};
use turnledger::journal::{self, Journal};
use turnledger::prelude::*;
use turnledger::testing::holds;

use crate::common::{copy_folder, export_of, paid_turn, with_a_budget};
use crate::scenario;

/// It repeats nothing, so compression leaves its first copy in a file as it is.
pub(crate) const SECRET: &str = "Zq7#Xv2!Wk9@Jm4$Hy6%Fb3^Gd8&";

/// Puts the secret in a Todo and in a settled Turn, and enough after them for a snapshot. Gives their records.
pub(crate) fn write_secret(ledger: Ledger) -> Result<[Seq; 2]> {
    let owner = with_a_budget(ledger, 1 << 40)?;
    let added = owner.send(TodoAdd::new("g", "call", SECRET))?.seq;
    owner.send(TurnAdmit::new("g").turn("first").reserve([("tokens", 1)]))?.accepted()?;
    let writeback = TurnWriteback::new("g", "first", TurnOutcome::Progress).usage([("tokens", 1)]).r#ref(SECRET);
    let written = owner.send(writeback)?.seq;
    owner.batch((0..600).flat_map(|turn| paid_turn(&format!("t{turn}"))))?;
    Ok([added, written])
}

pub(crate) fn erase(ledger: &Ledger, records: [Seq; 2]) -> Result<Erasure> {
    Ok(ledger.send(TextErase::new("asked").records(records).by("owner:o"))?.accepted()?)
}

/// How many of the ways to ask for it give the secret.
pub(crate) fn times_shown(ledger: &Ledger, [added, written]: [Seq; 2]) -> Result<usize> {
    let answers = [
        format!("{:?}", ledger.entry(added)?),
        format!("{:?}", ledger.view(TodoView::new("g", "call"))?),
        format!("{:?}", ledger.view(TurnView::new("g", "first"))?),
        format!("{:?}", ledger.view(TurnView::new("g", "first").as_of(written))?),
        export_of(ledger)?,
    ];
    Ok(answers.iter().filter(|answer| answer.contains(SECRET)).count())
}

fn copy_into(from: &Path, to: &Path) -> Result<()> {
    Ok(fs::rename(copy_folder(from)?.keep(), to)?)
}

#[test]
fn the_text_is_in_no_file_and_no_handle_when_the_reply_comes() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let records = write_secret(Ledger::init(&folder)?)?;
    assert!(holds(&folder.path().join("cache"), SECRET)? && holds(&folder.path().join("journal"), SECRET)?);
    let visitor = Journal::open(&folder)?;
    let owner = Ledger::open(&folder)?.acting_as("owner:o");
    let guest = Ledger::open(&folder)?;
    let mut stream = guest.subscribe(records[0] - 1);
    stream.next().context("no record")??;
    assert_eq!(times_shown(&guest, records)?, 5);
    // This one is in the write-ahead log.
    owner.send(Tick::new())?.accepted()?;
    let logged = owner.send(GoalStop::new("nowhere").reason(SECRET))?.seq;
    let before = owner.head()?;

    let erasure = guest.send(TextErase::new("asked").records([records[0], records[1], logged]).by("owner:o"))?;
    assert_eq!(erasure.accepted()?.erased, 3);
    assert!(!holds(folder.path(), SECRET)?);
    assert_eq!([times_shown(&owner, records)?, times_shown(&guest, records)?], [0, 0]);
    assert!(stream.next().context("no record")??.record.lacks_text());
    assert!(visitor.entry(records[0])?.record.lacks_text());
    assert_eq!(owner.entry(before.seq)?.hash, before.hash);
    assert_eq!(owner.view(BudgetView::new("b"))?.spent, 4201);
    Ok(())
}

#[test]
fn those_who_write_and_export_meanwhile_get_no_error() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let records = write_secret(Ledger::init(&folder)?)?;
    let owner = Ledger::open(&folder)?.acting_as("owner:o");
    let guest = Ledger::open(&folder)?.acting_as("owner:o");
    let is_over = AtomicBool::new(false);
    let mut export = Vec::new();
    thread::scope(|scope| {
        let writer = scope.spawn(|| -> Result<u128> {
            let mut turns = 0;
            while turns == 0 || !is_over.load(Relaxed) {
                guest.batch(paid_turn(&format!("w{turns}")))?;
                guest.view(TurnView::new("g", "first").as_of(records[1]))?;
                turns += 1;
            }
            Ok(turns)
        });
        let mut erased = Ok(Erasure::default());
        let exported = owner.journal().export(&mut export, |seq| {
            if seq == 2 {
                erased = erase(&owner, records);
            }
        });
        is_over.store(true, Relaxed);
        let turns = writer.join().expect("it does not panic")?;
        assert_eq!(owner.view(BudgetView::new("b"))?.spent, 4201 + 7 * turns);
        assert_eq!(erased?.erased, 2);
        anyhow::Ok(exported?)
    })?;
    assert!(!String::from_utf8_lossy(&export).contains(SECRET));
    journal::restore(&export[..], tempfile::tempdir()?, drop)?;
    Ok(())
}

#[test]
fn each_state_of_a_swap_is_read_salvaged_and_opened_as_finished_or_not_begun() -> Result<()> {
    let before = tempfile::tempdir()?;
    let records = write_secret(Ledger::init(&before)?)?;
    fs::remove_dir_all(before.path().join("cache"))?;
    let after = copy_folder(before.path())?;
    erase(&Ledger::open(&after)?, records)?;
    let old_head = Journal::open(&before)?.head()?;
    let new_head = Journal::open(&after)?.head()?;

    for (old, new, removed, head) in [
        ("journal", "erasure.new", Some("erasure.new/db"), old_head),
        ("journal", "erasure.new", None, old_head),
        ("erasure.old", "erasure.new", None, new_head),
        ("erasure.old", "journal", None, new_head),
        ("erasure.old", "journal", Some("erasure.old/conf"), new_head),
    ] {
        let crashed = copy_folder(before.path())?;
        let folder = crashed.path();
        fs::rename(folder.join("journal"), folder.join(old))?;
        copy_into(&after.path().join("journal"), &folder.join(new))?;
        if let Some(file) = removed {
            fs::remove_file(folder.join(file))?;
        }

        assert_eq!(Journal::open(folder)?.head()?, head, "{old} and {new}");
        let rescued = tempfile::tempdir()?;
        assert_eq!(journal::salvage(folder, &rescued, drop)?.kept, head);
        assert_eq!(Ledger::open(folder)?.head()?, head);
        assert!(!folder.join("erasure.old").exists() && !folder.join("erasure.new").exists());
        assert_eq!([holds(folder, SECRET)?, holds(rescued.path(), SECRET)?], [head == old_head; 2]);
    }
    Ok(())
}

#[test]
fn a_cache_that_is_put_back_brings_no_text_back() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let records = write_secret(Ledger::init(&folder)?)?;
    let backup = copy_folder(folder.path())?;
    erase(&Ledger::open(&folder)?, records)?;
    let cache = folder.path().join("cache");
    fs::remove_dir_all(&cache)?;
    copy_into(&backup.path().join("cache"), &cache)?;

    let ledger = Ledger::open(&folder)?;
    assert!(!holds(folder.path(), SECRET)?);
    assert_eq!(times_shown(&ledger, records)?, 0);
    Ok(())
}

#[test]
fn a_journal_behind_a_link_is_not_left_with_the_text_unseen() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let elsewhere = tempfile::tempdir()?;
    let records = write_secret(Ledger::init(&folder)?)?;
    fs::rename(folder.path().join("journal"), elsewhere.path().join("journal"))?;
    std::os::unix::fs::symlink(elsewhere.path().join("journal"), folder.path().join("journal"))?;

    let ledger = Ledger::open(&folder)?;
    let head = ledger.head()?;
    assert!(erase(&ledger, records).unwrap_err().to_string().contains("it is a link"));
    assert_eq!((times_shown(&ledger, records)?, ledger.head()?), (5, head));
    Ok(())
}

#[test]
fn an_erasure_in_a_batch_takes_what_came_before_it_and_not_after() -> Result<()> {
    let ledger = with_a_budget(Ledger::in_memory(), 100)?;
    let erase = TextErase::new("asked").goal("g");
    let batch: [Command; 3] =
        [TodoAdd::new("g", "a", SECRET).into(), erase.into(), TodoAdd::new("g", "b", SECRET).into()];
    assert!(ledger.batch(batch)?.iter().all(|receipt| receipt.result.is_ok()));
    assert!(ledger.view(TodoView::new("g", "a"))?.text.is_erased());
    assert_eq!(ledger.view(TodoView::new("g", "b"))?.text, SECRET);
    Ok(())
}

/// The fold and the rules may each go by a text, and a replay must know wherever they have.
#[test]
fn whichever_records_of_a_scenario_are_erased_no_other_differs_on_replay() -> Result<()> {
    let mut faults = Vec::new();
    for scenario in scenario::all() {
        for is_backwards in [false, true] {
            let ledger = Ledger::in_memory().acting_as("owner:o");
            scenario.run(|request| ledger.apply(vec![request])?.pop().context("no reply"))?;
            let journal = ledger.journal();
            let mut entries = journal.entries(1).collect::<Result<Vec<_>, _>>()?;
            entries.retain(|entry| !entry.record.texts().sent.is_empty());
            if is_backwards {
                entries.reverse();
            }
            for entry in entries {
                ledger.execute(TextErase::new("asked").records([entry.record.seq]))?;
                let mut rebuild = Rebuild::beside(&journal);
                for later in journal.entries(1) {
                    let record = later?.record;
                    if rebuild.replay(&record)??.is_some_and(|it| it != Difference::NeedsErasedText) {
                        faults.push(format!("{}: {} without {}", scenario.name, record.seq, entry.record.seq));
                    }
                }
            }
        }
    }
    assert_eq!(faults, [""; 0]);
    Ok(())
}
