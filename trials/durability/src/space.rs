//! sled's file is a log, which must not keep growing with all that was ever written to it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use turnledger::Ledger;

use crate::Tally;
use crate::books::ensure_no_blobs;
use crate::work::{long_todo, paid_turns, set_up};

/// First some commits that each open the ledger anew, as the command line does. Those write the most for what they
/// keep, and close before sled reclaims any of it. Then lone commits in one opening, which must reuse that space, with
/// now and then the longest text that there can be.
pub(crate) fn run(site: &Path, count: u64) -> Result<Tally> {
    let (folder, mut tally) = (site.join("ledger"), Tally::default());
    drop(set_up(&folder)?);
    for number in count..count + count / 100 {
        Ledger::open(&folder)?.acting_as("owner:o").send(long_todo(number, 3000))?.accepted()?;
    }
    let sizes = || anyhow::Ok([log_length(&folder)?, folder.join("journal/db").metadata()?.len()]);
    let [written_before, file_before] = sizes()?;

    let ledger = set_up(&folder)?;
    for (number, command) in (0..count).zip(paid_turns(0)) {
        ledger.send(command)?.accepted()?;
        if number % 2000 == 0 {
            ledger.send(long_todo(number, 65_536))?.accepted()?;
        }
        ensure_no_blobs(&folder)?;
    }
    drop(ledger);
    let [written, grown] =
        sizes().map(|[written, file]| [written - written_before, file.saturating_sub(file_before)])?;
    ensure!(grown < written / 3 * 2, "sled wrote {written} bytes, and its file grew by {grown}");
    tally.add("commits, and never a blob", count);
    tally.add("bytes that sled wrote for them", written);
    tally.add("bytes by which its file grew", grown);
    Ok(tally)
}

/// On opening, sled names its snapshot for how far its log has come.
fn log_length(folder: &Path) -> Result<u64> {
    Ledger::open(folder)?;
    let length = |name: &str| u64::from_str_radix(name.strip_prefix("snap.")?, 16).ok();
    let mut files = folder.join("journal").read_dir()?.flatten();
    files.find_map(|file| length(file.file_name().to_str()?)).context("sled has no snapshot")
}
