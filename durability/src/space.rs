//! sled's file is a log, which must not keep growing with all that was ever written to it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use turnledger::Ledger;

use crate::Tally;
use crate::books::ensure_no_blobs;
use crate::work::{long_todo, paid_turns, set_up};

/// Lone commits, which write the most for what they keep, with now and then the longest text that there can be.
pub(crate) fn run(site: &Path, count: u64) -> Result<Tally> {
    let (folder, mut tally) = (site.join("ledger"), Tally::default());
    let ledger = set_up(&folder)?;
    for (number, command) in (0..count).zip(paid_turns(0)) {
        ledger.send(command)?.accepted()?;
        if number % 2000 == 0 {
            ledger.send(long_todo(number, 65_536))?.accepted()?;
        }
        ensure_no_blobs(&folder)?;
    }
    drop(ledger);
    let (file_bytes, log_bytes) = (folder.join("journal/db").metadata()?.len(), log_length(&folder)?);
    ensure!(file_bytes < log_bytes / 3 * 2, "sled wrote {log_bytes} bytes, and its file still has {file_bytes}");
    tally.add("commits, and never a blob", count);
    tally.add("bytes that sled wrote", log_bytes);
    tally.add("bytes in its file", file_bytes);
    Ok(tally)
}

/// On opening, sled names its snapshot for how far its log has come.
fn log_length(folder: &Path) -> Result<u64> {
    Ledger::open(folder)?;
    let length = |name: &str| u64::from_str_radix(name.strip_prefix("snap.")?, 16).ok();
    let mut files = folder.join("journal").read_dir()?.flatten();
    files.find_map(|file| length(file.file_name().to_str()?)).context("sled has no snapshot")
}
