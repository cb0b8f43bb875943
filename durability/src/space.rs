//! sled's file is a log, which must not keep growing with all that was ever written to it.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::Tally;
use crate::books::ensure_no_blobs;
use crate::work::{long_todo, paid_turns, set_up};

/// The file may take this many times the bytes of its records, and a few of sled's segments besides.
const MOST_OVERHEAD: u64 = 3;
const SLACK_BYTES: u64 = 2 << 20;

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
    let mut record_bytes = 0;
    for segment in ledger.journal().segments(1) {
        record_bytes += segment?.frames().map(|frame| frame.bytes.len() + frame.hash.0.len()).sum::<usize>() as u64;
    }
    let file_bytes = folder.join("journal/db").metadata()?.size();
    ensure!(file_bytes <= record_bytes * MOST_OVERHEAD + SLACK_BYTES, "{record_bytes} bytes take up {file_bytes}");
    tally.add("commits, and never a blob", count);
    tally.add("bytes of records and hashes", record_bytes);
    tally.add("bytes in sled's file", file_bytes);
    Ok(tally)
}
