//! One flipped bit in a store. Every way of reading it must give the right history or a typed error.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use turnledger::journal::{self, Journal};
use turnledger::prelude::{Error, Hash, Ledger, SettlementsView, Tick};
use turnledger_simulator::Dice;

use crate::Tally;
use crate::books::Books;
use crate::work::Load;
use crate::worker::{HANG, Worker};

const FLIPS_PER_HISTORY: u64 = 10;

#[derive(Serialize, Deserialize)]
struct Truth {
    hashes: Vec<Hash>,
    tokens: u128,
}

pub(crate) fn run(site: &Path, count: u64, dice: &Dice) -> Result<Tally> {
    let (sound, damaged, mut tally) = (site.join("sound"), site.join("flipped/ledger"), Tally::default());
    for number in 0..count {
        if number % FLIPS_PER_HISTORY == 0 {
            let _ = fs::remove_dir_all(&sound);
            fs::write(site.join("truth"), serde_json::to_vec(&make_history(&sound, dice)?)?)?;
        }
        fs::create_dir(site.join("flipped"))?;
        ensure!(Command::new("cp").arg("-a").args([&sound, &damaged]).status()?.success(), "cannot copy a store");
        let place = flip_a_bit(&damaged, dice)?;
        let outcomes = examine_apart(site).with_context(|| format!("after flipping {place}"))?;
        BTreeSet::from_iter(outcomes.lines().chain(["stores"])).into_iter().for_each(|outcome| tally.add(outcome, 1));
        fs::remove_dir_all(site.join("flipped"))?;
    }
    Ok(tally)
}

/// A few sessions of any kind, each of which closes or is killed.
fn make_history(folder: &Path, dice: &Dice) -> Result<Truth> {
    let mut books = Books::begin(folder)?;
    for _ in 0..=dice.below(3) {
        let (load, commits) = dice.pick(&[(Load::Lone, 600), (Load::Mixed, 150), (Load::Sessions, 3)]);
        let mut worker = Worker::start(folder, load)?;
        worker.wait_for_commits(1 + dice.below(commits))?;
        if dice.chance(30) { worker.kill() } else { worker.stop() }?;
        books.note(&worker.heard)?;
    }
    // A record that was never acknowledged may be lost without a word, so the last session ends with one that was.
    let census = if dice.chance(50) {
        books.close()?
    } else {
        let mut worker = Worker::start(folder, Load::Mixed)?;
        worker.wait_for_commits(1 + dice.below(300))?;
        worker.stop()?;
        books.check()?
    };
    Ok(Truth { hashes: census.hashes, tokens: census.tokens })
}

/// Mostly in sled's log, and never in the zeroes that pad it, where it would prove nothing.
fn flip_a_bit(folder: &Path, dice: &Dice) -> Result<String> {
    let mut files: Vec<PathBuf> = Vec::new();
    for subfolder in ["", "journal", "cache"] {
        files.extend(fs::read_dir(folder.join(subfolder)).into_iter().flatten().flatten().map(|file| file.path()));
    }
    files.retain(|file| file.metadata().is_ok_and(|it| it.is_file() && it.len() > 0));
    files.sort();
    let file = dice.any(&files).filter(|_| dice.chance(30)).cloned().unwrap_or(folder.join("journal/db"));
    let mut bytes = fs::read(&file)?;
    let written: Vec<_> = bytes.chunks(16).enumerate().filter(|(_, run)| run.iter().any(|byte| *byte != 0)).collect();
    let (index, run) = dice.any(&written).context("a file is all zeroes")?;
    let (offset, bit) = (index * 16 + dice.below(run.len() as u64) as usize, dice.below(8));
    bytes[offset] ^= 1 << bit;
    fs::write(&file, bytes)?;
    Ok(format!("bit {bit} of byte {offset} in {}", file.display()))
}

/// Examines the store in a process of its own, so that an abort or a hang can be reported.
fn examine_apart(site: &Path) -> Result<String> {
    let mut child = Command::new(std::env::current_exe()?).arg("examine").arg(site).stdout(Stdio::piped()).spawn()?;
    let start = Instant::now();
    while child.try_wait()?.is_none() && start.elapsed() < HANG {
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill()?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "the examination ended after {:.0?}: {}", start.elapsed(), output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// Verifies, salvages, opens and salvages again, and prints a line for each outcome.
pub(crate) fn examine(site: &Path) -> Result<()> {
    crate::on_sled_panic(|| println!("sled panicked, and the ledger caught it"));
    let truth: Truth = serde_json::from_slice(&fs::read(site.join("truth"))?)?;
    let folder = &site.join("flipped/ledger");
    let verified = typed(truth.verify(folder))?;
    println!("verify {}", if verified { "passed the whole history" } else { "found the damage" });
    println!("salvage, before any opening, kept {}", truth.salvage(folder, &site.join("flipped/before"))?);
    if typed(truth.open(folder))? {
        println!("opening gave the whole history, and exact totals");
    } else {
        println!("opening or reading gave a typed error");
        println!("salvage, after that error, kept {}", truth.salvage(folder, &site.join("flipped/after"))?);
    }
    Ok(())
}

impl Truth {
    fn verify(&self, folder: &Path) -> Result<()> {
        let journal = Journal::open(folder)?;
        let (read, report) = (self.read(&journal), turnledger_replay::verify(journal)?);
        ensure!(report.ok == read.is_ok(), "reading gives {read:?}, and verify {report:?}");
        read
    }

    fn open(&self, folder: &Path) -> Result<()> {
        let ledger = Ledger::open(folder)?;
        let tokens = ledger.view(SettlementsView::new())?.totals.of("tokens");
        ensure!(tokens == self.tokens, "the total is {tokens}, and was {}", self.tokens);
        self.read(&ledger.journal())?;
        Ok(ledger.acting_as("owner:o").send(Tick::new())?.accepted().map(drop)?)
    }

    fn read(&self, journal: &Journal) -> Result<()> {
        ensure!(self.count_right(journal)? == self.hashes.len(), "the history is short, with no error");
        Ok(())
    }

    fn count_right(&self, journal: &Journal) -> Result<usize> {
        journal.entries(1).try_fold(0, |count, entry| {
            ensure!(self.hashes.get(count) == Some(&entry?.hash), "record {} is of another history", count + 1);
            Ok(count + 1)
        })
    }

    fn salvage(&self, damaged: &Path, folder: &Path) -> Result<&'static str> {
        let salvaged = match journal::salvage(damaged, folder, drop) {
            Err(Error::Damaged { .. }) => return Ok("nothing"),
            salvaged => salvaged?,
        };
        let (kept, written) = (self.count_right(&Journal::open(folder)?)? as u64, self.hashes.len() as u64);
        ensure!((salvaged.kept.seq, salvaged.lost) == (kept, written - kept), "{kept} of {written} is {salvaged:?}");
        Ok(if kept == written { "everything" } else { "a part, and counted the rest" })
    }
}

/// Whether it went well. The only way to go badly is an error that blames the store.
fn typed(outcome: Result<()>) -> Result<bool> {
    match outcome {
        Ok(()) => Ok(true),
        Err(error) if matches!(error.downcast_ref(), Some(Error::Damaged { .. } | Error::NewerFormat(_))) => Ok(false),
        Err(error) => bail!(error),
    }
}
