//! Shows what a ledger's age costs: `age RECORDS [FOLDER]` writes that many records, and then opens the ledger twice.
//!
//! Each part runs in a process of its own, so that its peak memory is its own. With a folder, the ledger is kept.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use turnledger::Ledger;
use turnledger_benches::{Contender, Ours, Step, disk_bytes, median};

const BATCH: u64 = 1000;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["write", records, folder] => write(records.parse()?, Path::new(folder)),
        ["reopen", records, folder, caller] => reopen(records.parse()?, Path::new(folder), caller.parse()?),
        [records] => {
            run_parts(records, tempfile::tempdir()?.path().to_str().context("the folder's name is not UTF-8")?)
        }
        [records, folder] => run_parts(records, folder),
        _ => bail!("usage: age RECORDS [FOLDER]"),
    }
}

fn run_parts(records: &str, folder: &str) -> Result<()> {
    for part in [&["write", records, folder][..], &["reopen", records, folder, "1"], &["reopen", records, folder, "2"]]
    {
        ensure!(Command::new(std::env::current_exe()?).args(part).status()?.success(), "{} failed", part[0]);
    }
    Ok(())
}

fn write(records: u64, folder: &Path) -> Result<()> {
    let (ours, start) = (Ours::create(folder)?, Instant::now());
    for batch in 0..records / BATCH {
        ours.commit((0..BATCH).map(|step| Step::new(0, batch * BATCH + step)).collect())?;
    }
    let rate = records as f64 / start.elapsed().as_secs_f64();
    drop(ours);
    println!(
        "write: {rate:.0} records/s, {} MB peak, {} bytes a record",
        peak_megabytes()?,
        disk_bytes(folder)? / records
    );
    Ok(())
}

/// Opens the ledger, times lone commands, and retries old ones from all over its history.
fn reopen(records: u64, folder: &Path, caller: u64) -> Result<()> {
    let start = Instant::now();
    let ours = Ours(Ledger::open(folder)?);
    let (open_ms, open_megabytes) = (start.elapsed().as_secs_f64() * 1e3, peak_megabytes()?);
    let timed = |step| {
        let start = Instant::now();
        ours.commit(vec![Step::new(caller, step)]).map(|()| start.elapsed().as_secs_f64() * 1e6)
    };
    let command_us = median((0..2000).map(timed).collect::<Result<_>>()?);
    let start = Instant::now();
    for retry in 0..50_000u64 {
        let old = Step::new(0, retry.wrapping_mul(0x9e37_79b9_7f4a_7c15) % records);
        ensure!(ours.0.send(old.command())?.replayed, "an old command ran again");
    }
    let retry_us = start.elapsed().as_secs_f64() * 1e6 / 50_000.0;
    println!(
        "open: {open_ms:.1} ms, {open_megabytes} MB; a command: {command_us:.0} us; a retry: {retry_us:.0} us, {} MB after 50,000",
        peak_megabytes()?
    );
    Ok(())
}

fn peak_megabytes() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
    Ok(kilobytes.context("this system does not report peak memory")? / 1024)
}
