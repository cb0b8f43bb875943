//! What a ledger's age costs. Each part runs in a process of its own, so that its peak memory is its own.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use turnledger::Ledger;
use turnledger_benches::{Contender, Operation, Ours, disk_bytes, median, percentile};
use turnledger_replay::{Report, replay, verify};

use crate::{filled, timed};

const RETRIES: u64 = 50_000;
const LONE_COMMANDS: u64 = 5000;

pub(crate) fn run(records: u64, folder: &Path) -> Result<()> {
    println!("| At {records} records | Measured | Peak memory, MB |\n|---|---|---|");
    for part in ["write", "open", "open", "commands", "retries", "verify", "replay"] {
        let arguments = ["age-part", part, &records.to_string()];
        ensure!(
            Command::new(std::env::current_exe()?).args(arguments).arg(folder).status()?.success(),
            "{part} failed"
        );
    }
    Ok(())
}

pub(crate) fn run_part(part: &str, records: u64, folder: &Path) -> Result<()> {
    let measured = match part {
        "write" => write(records, folder)?,
        "open" => format!("{:.1} ms", timed(|| Ledger::open(folder))?.1 * 1e3),
        "commands" => commands(folder)?,
        "retries" => retries(records, &Ledger::open(folder)?)?,
        "verify" => check(&Ledger::open(folder)?, |ledger| verify(ledger))?,
        "replay" => check(&Ledger::open(folder)?, |ledger| replay(ledger))?,
        _ => bail!("there is no part {part}"),
    };
    println!("| {part} | {measured} | {} |", peak_megabytes()?);
    Ok(())
}

fn write(records: u64, folder: &Path) -> Result<String> {
    let ((), seconds) = timed(|| filled(folder, records, 1000).map(drop))?;
    Ok(format!("{:.0} records a second, {} bytes each", records as f64 / seconds, disk_bytes(folder)? / records))
}

/// Times lone commands here and on a new ledger, in turn.
fn commands(folder: &Path) -> Result<String> {
    let new_folder = tempfile::tempdir()?;
    let old = Ours(Ledger::open(folder)?);
    let new = Ours::create(new_folder.path())?;
    let caller = old.0.head()?.seq % (1 << 20) + 1;
    let time =
        |ours: &Ours, number| timed(|| ours.commit(vec![Operation::new(caller, number)])).map(|((), took)| took * 1e6);
    let both = (0..LONE_COMMANDS).map(|number| Ok((time(&old, number)?, time(&new, number)?)));
    let (old, new): (Vec<_>, Vec<_>) = both.collect::<Result<_>>()?;
    let [(old, old_p99), (new, new_p99)] = [old, new].map(|times| (median(times.clone()), percentile(times, 99)));
    Ok(format!("median {old:.0} µs, {:.2}x a new ledger's; p99 {old_p99:.0} µs, {:.2}x", old / new, old_p99 / new_p99))
}

/// Sends old commands again, from all over the history.
fn retries(records: u64, ledger: &Ledger) -> Result<String> {
    let retry = |retry: u64| {
        let old = Operation::new(0, retry.wrapping_mul(0x9e37_79b9_7f4a_7c15) % records);
        ensure!(ledger.send(old.command())?.replayed, "an old command ran again");
        Ok(())
    };
    let ((), seconds) = timed(|| (0..RETRIES).try_for_each(retry))?;
    Ok(format!("{:.0} µs each, of {RETRIES}", seconds * 1e6 / RETRIES as f64))
}

fn check(ledger: &Ledger, check: fn(&Ledger) -> Result<Report, turnledger_replay::Error>) -> Result<String> {
    let (report, seconds) = timed(|| check(ledger))?;
    ensure!(report.ok, "the ledger has a fault");
    Ok(format!("{:.0} records a second", report.records as f64 / seconds))
}

pub(crate) fn peak_megabytes() -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
    Ok(kilobytes.context("this system does not report peak memory")? / 1024)
}
