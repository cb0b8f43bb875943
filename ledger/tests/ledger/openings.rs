//! Opening a damaged folder must never leave less for salvage.

use std::fs;
use std::path::Path;

use anyhow::Result;
use turnledger::journal;
use turnledger::prelude::*;

use crate::common::{copy_folder, with_a_budget};

const SEGMENT_BYTES: usize = 512 << 10;

/// Text that does not compress.
fn noise(seed: u32, bytes: usize) -> String {
    let mut random = vec![0; bytes];
    blake3::Hasher::new().update(&seed.to_le_bytes()).finalize_xof().fill(&mut random);
    random.into_iter().map(|byte| char::from(b'a' + byte % 26)).collect()
}

fn salvaged(folder: &Path) -> Result<Seq> {
    Ok(journal::salvage(folder, tempfile::tempdir()?.path(), drop)?.kept.seq)
}

fn flip(folder: &Path, offset: usize) -> Result<()> {
    let mut bytes = fs::read(folder.join("journal/db"))?;
    bytes[offset] ^= 1;
    Ok(fs::write(folder.join("journal/db"), bytes)?)
}

#[test]
fn a_damaged_segment_far_back_in_one_long_session_is_refused_and_kept() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let ledger = with_a_budget(Ledger::init(&folder)?, 1)?;
    ledger.batch((0..340).map(|todo| TodoAdd::new("g", format!("w{todo}"), noise(todo, 60_000))))?;
    let records = ledger.head()?.seq;
    drop(ledger);

    // A bit of the third segment's position in the log.
    flip(folder.path(), 2 * SEGMENT_BYTES + 5)?;
    for _ in 0..2 {
        assert!(matches!(Ledger::open(&folder), Err(Error::Damaged { .. })));
    }
    assert_eq!(salvaged(folder.path())?, records);
    Ok(())
}

#[test]
fn whole_records_that_sled_takes_for_a_torn_write_are_kept_though_no_saved_head_tells_of_them() -> Result<()> {
    let folder = tempfile::tempdir()?;
    drop(with_a_budget(Ledger::init(&folder)?, 1)?);
    let last = Ledger::open(&folder)?.send(Tick::new().by("owner:o"))?;
    let damaged = copy_folder(folder.path())?;
    fs::write(damaged.path().join("head"), "")?;
    // The byte before the last value is sled's own.
    let bytes = fs::read(damaged.path().join("journal/db"))?;
    flip(damaged.path(), bytes.windows(4).rposition(|window| window == b"TLpg").expect("it has a page") - 1)?;

    assert_eq!(Ledger::open(&damaged)?.head()?.hash, last.hash);
    assert!(!damaged.path().join("journal/rescued").exists());
    assert_eq!(salvaged(damaged.path())?, last.seq);
    Ok(())
}
