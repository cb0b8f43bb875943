//! The command line, timed from outside, on a ledger of 100,000 records and one of a million.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use turnledger::Ledger;
use turnledger_benches::{RESERVED, USED, median};

use crate::{filled, timed};

const SIZES: [u64; 2] = [100_000, 1_000_000];
const CALLS: usize = 101;

pub(crate) fn run(binary: &Path) -> Result<()> {
    let [small, large] = SIZES.map(|records| measure(&binary.canonicalize()?, records));
    println!("| Command line, ms | 100,000 records | 1,000,000 |\n|---|---|---|");
    for ((name, small), (_, large)) in small?.into_iter().zip(large?) {
        println!("| {name} | {:.1} | {:.1} |", small * 1e3, large * 1e3);
    }
    Ok(())
}

fn measure(binary: &Path, records: u64) -> Result<Vec<(&'static str, f64)>> {
    let folder = tempfile::tempdir()?;
    let ledger = folder.path().join(".turnledger");
    drop(filled(&ledger, records, 1000)?);
    fs::write(folder.path().join("lines"), (0..records / 2).map(turn_as_lines).collect::<String>())?;

    let once = |words: &str| call(binary.as_os_str(), folder.path(), words);
    let often = |words: &str| (0..CALLS).map(|_| once(words)).collect::<Result<_>>().map(median);
    let mut times = vec![
        ("one command, median", often("tick")?),
        ("`status GOAL`, median", often("status goal-7")?),
        ("`status`", once("status")?),
        ("`log` for one Goal", once("log goal-7")?),
        ("`verify`", once("verify")?),
        ("`replay`", once("replay")?),
        ("`export`", once("export -o export")?),
        ("`restore`", once("--ledger restored restore export")?),
        ("`verify` of the export", once("verify export")?),
        ("`audit journal` of the export", once("audit journal export")?),
        ("`apply`, as many lines again", once("apply lines")?),
    ];
    let _owner = Ledger::open(&ledger)?;
    times.push(("one command as a guest, median", often("tick")?));
    Ok(times)
}

fn turn_as_lines(turn: u64) -> String {
    let common = format!(r#""by": "agent:a", "goal": "goal-{}", "turn": "line-{turn}""#, turn * 7 % 1000);
    let admit = format!(r#"{{"op": "turn.admit", {common}, "reserve": {{"tokens": {RESERVED}}}}}"#);
    let settle =
        format!(r#"{{"op": "turn.writeback", {common}, "outcome": "progress", "usage": {{"tokens": {USED}}}}}"#);
    format!("{admit}\n{settle}\n")
}

fn call(binary: &OsStr, folder: &Path, words: &str) -> Result<f64> {
    let mut command = Command::new(binary);
    command.args(words.split(' ')).current_dir(folder).env_remove("TURNLEDGER").stdout(Stdio::null());
    let (status, seconds) = timed(|| command.status())?;
    ensure!(status.success(), "turnledger {words}: {status}");
    Ok(seconds)
}
