//! What is and is not a ledger's folder.

use std::fs;

use anyhow::Result;
use turnledger::prelude::*;

use crate::common::{files_under, paid_turn, with_a_budget};

#[test]
fn a_folder_that_is_no_ledger_is_never_written_into() -> Result<()> {
    let folder = tempfile::tempdir()?;
    assert!(matches!(Ledger::open(&folder), Err(Error::NoLedger(_))));
    assert_eq!(folder.path().read_dir()?.count(), 0);

    // The second is what a project that keeps the binary beside its notes would have.
    for name in ["notes.txt", "turnledger"] {
        fs::write(folder.path().join(name), "mine")?;
        let before = files_under(folder.path())?;
        assert!(matches!(Ledger::open(&folder), Err(Error::NotALedger(_))));
        assert!(matches!(Ledger::init(&folder), Err(Error::NotALedger(_))));
        assert_eq!(files_under(folder.path())?, before);
    }
    Ok(())
}

#[test]
fn init_leaves_a_ledger_as_it_is() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let head = with_a_budget(Ledger::init_with_clock(&folder, Clock::Manual)?, 5)?.head()?;
    let again = Ledger::init(&folder)?;
    assert_eq!((again.head()?, again.journal().origin()?.clock), (head, Clock::Manual));
    Ok(())
}

#[test]
fn a_newer_format_is_refused_by_name() -> Result<()> {
    let folder = tempfile::tempdir()?;
    drop(Ledger::init(&folder)?);
    fs::write(folder.path().join("turnledger"), "turnledger format 7\n")?;
    let error = Ledger::open(&folder).unwrap_err();
    assert_eq!(error.to_string(), "this is format 7, and this release of Turnledger reads formats up to 2");
    Ok(())
}

#[test]
fn records_of_every_length_come_back_after_each_reopening() -> Result<()> {
    let folder = tempfile::tempdir()?;
    drop(with_a_budget(Ledger::init(&folder)?, 1 << 40)?);
    let mut hashes = Vec::new();
    for (round, length) in [1, 3700, 3800, 3850, 3900, 7900, 65_536, 20].into_iter().enumerate() {
        let ledger = Ledger::open(&folder)?.acting_as("owner:o");
        let long = ledger.send(TodoAdd::new("g", format!("long{round}"), "x".repeat(length)))?;
        hashes.push((long.seq, long.hash));
        for turn in 0..round * 3 {
            let receipts = paid_turn(&format!("t{round}.{turn}")).map(|command| ledger.send(command).unwrap());
            hashes.extend(receipts.map(|receipt| (receipt.seq, receipt.hash)));
        }
    }
    let stored = Ledger::open(&folder)?.journal().entries(4).map(|entry| entry.map(|it| (it.record.seq, it.hash)));
    assert_eq!(stored.collect::<Result<Vec<_>, _>>()?, hashes);
    Ok(())
}
