//! What a crash leaves in the write-ahead log. A copy of an open ledger's folder is just what a kill would leave.

use std::fs;
use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;
use turnledger::journal::{self, Journal};
use turnledger::prelude::*;

use crate::common::{copy_folder, paid_turn, with_a_budget};

/// A crashed ledger whose last 40 records are only in the log, and the hash of each of those.
fn crashed() -> Result<(TempDir, Vec<Hash>)> {
    let folder = tempfile::tempdir()?;
    let ledger = with_a_budget(Ledger::init(&folder)?, 1000)?;
    let sent = (0..20).flat_map(|turn| paid_turn(&format!("t{turn}"))).map(|command| Ok(ledger.send(command)?.hash));
    let hashes = sent.collect::<Result<_>>()?;
    Ok((copy_folder(folder.path())?, hashes))
}

fn damage(folder: &Path, hash: Hash) -> Result<()> {
    let log = folder.join("journal/wal-0");
    let mut bytes = fs::read(&log)?;
    let place = bytes.windows(32).position(|window| window == hash.0).expect("the log holds the record");
    bytes[place - 1] ^= 1;
    Ok(fs::write(log, bytes)?)
}

#[test]
fn opening_seals_the_log_into_sled_and_removes_it() -> Result<()> {
    let (folder, hashes) = crashed()?;
    assert_eq!(Journal::open(&folder)?.head()?.hash, hashes[39]);
    assert!(folder.path().join("journal/wal-0").exists());
    for _ in 0..2 {
        assert_eq!(Ledger::open(&folder)?.view(BudgetView::new("b"))?.spent, 140);
        assert!(!folder.path().join("journal/wal-0").exists());
    }
    Ok(())
}

#[test]
fn a_torn_commit_is_dropped_with_all_that_follows_it() -> Result<()> {
    let (folder, hashes) = crashed()?;
    damage(folder.path(), hashes[30])?;
    // Its sync never returned, so no saved head speaks of it.
    fs::write(folder.path().join("head"), "")?;
    assert_eq!(Ledger::open(&folder)?.head()?.hash, hashes[29]);
    Ok(())
}

#[test]
fn damage_to_an_acknowledged_record_is_refused_and_leaves_the_log_for_salvage() -> Result<()> {
    let ((folder, hashes), new) = (crashed()?, tempfile::tempdir()?);
    damage(folder.path(), hashes[30])?;
    assert!(matches!(Ledger::open(&folder), Err(Error::Damaged { .. })));
    let salvaged = journal::salvage(&folder, &new, drop)?;
    assert_eq!((salvaged.kept.hash, salvaged.lost), (hashes[29], 10));
    Ok(())
}

#[test]
fn both_files_are_recovered_and_what_is_left_of_their_last_use_is_not() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = with_a_budget(Ledger::init(&folder)?, 1000)?;
    let journal = folder.path().join("journal");
    let long = |number: u32| TodoAdd::new("g", format!("w{number}"), "x ".repeat(30_000));
    let before = copy_folder(folder.path())?;
    // sled as it was before any seal, and the log as it is now: a crash while the first file was being sealed.
    let recovered = || {
        let crashed = copy_folder(before.path())?;
        for file in ["wal-0", "wal-1"] {
            fs::copy(journal.join(file), crashed.path().join("journal").join(file))?;
        }
        anyhow::Ok(Journal::open(&crashed).and_then(|journal| journal.head()))
    };
    for number in 0..25 {
        ledger.execute(long(number))?;
    }
    assert_eq!(recovered()??, ledger.head()?);

    // By now the first file is in use again, so that sled lacks records which no file holds.
    for number in 25..40 {
        ledger.execute(long(number))?;
    }
    assert!(matches!(recovered()?, Err(Error::Damaged { .. })));
    let head = ledger.head()?;
    let logs = ["wal-0", "wal-1"].map(|file| (journal.join(file), fs::read(journal.join(file))));
    drop(ledger);
    for (path, bytes) in logs {
        fs::write(path, bytes?)?;
    }
    assert_eq!(Ledger::open(&folder)?.head()?, head);
    Ok(())
}
