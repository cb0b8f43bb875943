//! A folder that is deleted, replaced or put back while a process has it open, as happens in a work tree.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;
use turnledger::prelude::*;

use crate::common::{copy_folder, files_under, paid_turn, with_a_budget};

/// Puts a new file with the bytes of each of `from`'s in its place in `to`, as `git stash pop` does.
fn put_back(from: &Path, to: &Path) -> Result<()> {
    for file in files_under(from)? {
        let target = to.join(file.strip_prefix(from)?);
        fs::remove_file(&target)?;
        fs::copy(file, target)?;
    }
    Ok(())
}

#[test]
fn a_folder_ignores_itself_and_an_older_one_learns_to() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ignores_all = || fs::read_to_string(folder.path().join(".gitignore")).is_ok_and(|text| text.ends_with("\n*\n"));
    drop(Ledger::init(&folder)?);
    assert!(ignores_all());
    fs::remove_file(folder.path().join(".gitignore"))?;
    drop(Ledger::open(&folder)?);
    assert!(ignores_all());
    Ok(())
}

#[test]
fn every_receipt_is_in_the_folder_after_its_files_were_replaced_by_copies() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = with_a_budget(Ledger::init(&folder)?, 1000)?;
    put_back(copy_folder(folder.path())?.path(), folder.path())?;

    let mut receipts = Vec::new();
    for turn in ["t1", "t2", "t3"] {
        match ledger.batch(paid_turn(turn)) {
            Ok(paid) => receipts.extend(paid),
            Err(Error::Storage(error)) => assert_eq!((turn, error.kind()), ("t1", ErrorKind::NotFound)),
            Err(error) => return Err(error.into()),
        }
    }
    drop(ledger);
    let ledger = Ledger::open(&folder)?;
    assert!(receipts.len() >= 4);
    for receipt in receipts {
        assert_eq!(ledger.entry(receipt.seq)?.hash, receipt.hash);
    }
    Ok(())
}

#[test]
fn neither_an_owner_nor_its_guest_goes_on_in_a_folder_that_was_put_back() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let owner = with_a_budget(Ledger::init(&folder)?, 1000)?;
    let guest = Ledger::open(&folder)?.acting_as("owner:o");
    let earlier = copy_folder(folder.path())?;
    guest.batch(paid_turn("t1"))?;
    put_back(earlier.path(), folder.path())?;

    for ledger in [&owner, &guest] {
        assert!(ledger.batch(paid_turn("t2")).is_err());
        let error = ledger.batch(paid_turn("t2")).unwrap_err();
        assert!(error.to_string().contains("was replaced or put back"), "{error}");
    }
    assert_eq!(Ledger::open(&folder)?.head()?.seq, 3, "they must not keep others out");
    Ok(())
}

#[test]
fn the_owner_of_a_deleted_folder_leaves_the_next_ledgers_files_alone() -> Result<()> {
    let root = tempfile::tempdir()?;
    let folder = root.path().join("ledger");
    let old = with_a_budget(Ledger::init(&folder)?, 1 << 40)?;
    // Enough that closing would take a snapshot.
    old.batch((0..400).flat_map(|turn| paid_turn(&format!("t{turn}"))))?;
    fs::remove_dir_all(&folder)?;
    let new = with_a_budget(Ledger::init(&folder)?, 1000)?;
    new.batch(paid_turn("t1"))?;

    let files = files_under(&folder)?;
    drop(old);
    assert_eq!(files_under(&folder)?, files);
    assert_eq!(Ledger::open(&folder)?.head()?, new.head()?);
    assert_eq!(Ledger::open(copy_folder(&folder)?.path())?.head()?, new.head()?);
    Ok(())
}
