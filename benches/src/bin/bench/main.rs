//! Turnledger's measurements. Each prints a table.
//!
//! They work in the temporary folder, so set `TMPDIR` to a place on the disk that you want to measure.

mod accounts;
mod age;
mod calls;
mod compare;
mod scale;

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};
use turnledger_benches::{Contender, Operation, Ours};

const USAGE: &str =
    "usage: bench compare [LOAD] | age RECORDS [FOLDER] | scale [CASE] | accounts [USERS] | calls BINARY";

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["compare"] => compare::run(""),
        ["compare", load] => compare::run(load),
        ["age", records] => age::run(records.parse()?, tempfile::tempdir()?.path()),
        ["age", records, folder] => age::run(records.parse()?, Path::new(folder)),
        ["age-part", part, records, folder] => age::run_part(part, records.parse()?, Path::new(folder)),
        ["scale"] => scale::run(""),
        ["scale", case] => scale::run(case),
        ["accounts"] => accounts::run(1_000_000),
        ["accounts", users] => accounts::run(users.parse()?),
        ["accounts-open", folder] => accounts::open(Path::new(folder)),
        ["calls", binary] => calls::run(Path::new(binary)),
        _ => bail!(USAGE),
    }
}

/// What the work gave, and how many seconds it took.
fn timed<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<(T, f64), E> {
    let start = Instant::now();
    Ok((work()?, start.elapsed().as_secs_f64()))
}

/// A new ledger with that many records of the first mix, committed `batch` at a time.
fn filled(folder: &Path, records: u64, batch: u64) -> Result<Ours> {
    let ours = Ours::create(folder)?;
    for first in (0..records).step_by(batch as usize) {
        ours.commit((first..records.min(first + batch)).map(|number| Operation::new(0, number)).collect())?;
    }
    Ok(ours)
}
