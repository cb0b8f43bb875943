//! One flipped bit in a store. Every way of reading it must give the right history or a typed error, and no opening
//! may leave less to salvage.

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
use crate::work::{self, Load};
use crate::worker::{HANG, Worker};

const FLIPS_PER_HISTORY: u64 = 10;
const SEGMENT_BYTES: usize = 512 << 10;

#[derive(Serialize, Deserialize)]
struct Truth {
    hashes: Vec<Hash>,
    tokens: u128,
}

pub(crate) fn run(site: &Path, count: u64, dice: &Dice) -> Result<Tally> {
    let sound = site.join("sound");
    let damaged = site.join("flipped/ledger");
    let mut tally = Tally::default();
    for number in 0..count {
        if number % FLIPS_PER_HISTORY == 0 {
            if sound.exists() {
                fs::remove_dir_all(&sound)?;
            }
            fs::write(site.join("truth"), serde_json::to_vec(&make_history(&sound, dice, &mut tally)?)?)?;
        }
        copy(&sound, &damaged)?;
        let place = flip_a_bit(&damaged, dice)?;
        let outcomes = examine_apart(site).with_context(|| format!("after flipping {place}"))?;
        for outcome in BTreeSet::from_iter(outcomes.lines().chain(["stores"])) {
            tally.add(outcome, 1);
        }
        fs::remove_dir_all(site.join("flipped"))?;
    }
    Ok(tally)
}

/// How a history's last session goes.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Ending {
    /// One commit, after the others' logs have been recovered.
    Brief,
    Usual,
    /// Tens of megabytes in one opening, all of which the next must replay.
    Long,
}

/// A few sessions of any kind, each of which closes or is killed.
fn make_history(folder: &Path, dice: &Dice, tally: &mut Tally) -> Result<Truth> {
    let mut books = Books::begin(folder)?;
    for _ in 0..=dice.below(3) {
        let (load, commits) = dice.pick(&[(Load::Lone, 600), (Load::Mixed, 150), (Load::Sessions, 3)]);
        let mut worker = Worker::start(folder, load)?;
        worker.wait_for_commits(1 + dice.below(commits))?;
        if dice.chance(30) { worker.kill() } else { worker.stop() }?;
        books.note(&worker.heard)?;
    }
    // A record that was never acknowledged may be lost without a word, so the last session ends with one that was.
    let ending = dice.pick(&[Ending::Brief, Ending::Usual, Ending::Usual, Ending::Long]);
    let is_crashed = ending != Ending::Brief && dice.chance(50);
    let census = if ending == Ending::Brief {
        books.close()?
    } else {
        last_session(folder, ending, is_crashed, dice)?;
        books.check()?
    };
    tally.add(&format!("histories, ending {ending:?} and {}", if is_crashed { "crashed" } else { "closed" }), 1);
    Ok(Truth { hashes: census.hashes, tokens: census.tokens.in_all })
}

fn last_session(folder: &Path, ending: Ending, is_crashed: bool, dice: &Dice) -> Result<()> {
    let ledger = Ledger::open(folder)?.acting_as(work::agent(u64::MAX));
    if ending == Ending::Long {
        let todos = 300 + dice.below(400);
        ledger.batch((0..todos).map(|_| work::long_todo(dice.roll(), 60_000)))?;
    }
    for command in work::paid_turns(u64::MAX).take(1 + dice.below(300) as usize) {
        ledger.execute(command)?;
    }
    if is_crashed {
        // A copy of an open folder is what a kill would leave, provided that no seal is under way.
        let crashed = folder.with_extension("crashed");
        let modified = || folder.join("journal/db").metadata()?.modified();
        loop {
            let before = modified()?;
            copy(folder, &crashed)?;
            if modified()? == before {
                break;
            }
        }
        drop(ledger);
        copy(&crashed, folder)?;
    }
    Ok(())
}

/// Replaces `to` with a copy of a folder's journal and what belongs to it.
fn copy(from: &Path, to: &Path) -> Result<()> {
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    fs::create_dir_all(to)?;
    let entries = ["turnledger", "head", "journal"].map(|name| from.join(name));
    ensure!(Command::new("cp").arg("-a").args(entries).arg(to).status()?.success(), "cannot copy a store");
    // An open ledger may be replacing files of its cache, and one that is not whole is rebuilt.
    Command::new("cp").arg("-a").args([&from.join("cache"), to]).stderr(Stdio::null()).status()?;
    Ok(())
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
    // Chance alone would never hit the header of a segment, on which half a megabyte depends.
    let stride = if file.ends_with("journal/db") && dice.chance(25) { SEGMENT_BYTES } else { 16 };
    let mut written = Vec::new();
    for start in (0..bytes.len()).step_by(stride) {
        let run = start..bytes.len().min(start + 16);
        if bytes[run.clone()].iter().any(|byte| *byte != 0) {
            written.push(run);
        }
    }
    let run = dice.any(&written).context("a file is all zeroes")?;
    let offset = run.start + dice.below(run.len() as u64) as usize;
    let bit = dice.below(8);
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

/// Verifies, and salvages before and after each opening, and prints a line for each outcome.
pub(crate) fn examine(site: &Path) -> Result<()> {
    crate::on_sled_panic(|| println!("sled panicked, and the ledger caught it"));
    let truth: Truth = serde_json::from_slice(&fs::read(site.join("truth"))?)?;
    let folder = &site.join("flipped/ledger");
    let verified = typed(truth.verify(folder))?;
    println!("verify {}", if verified { "passed the whole history" } else { "found the damage" });
    let before = truth.salvage(folder)?;
    let share = match before {
        0 => "nothing",
        kept if kept == truth.hashes.len() => "everything",
        _ => "a part, and counted the rest",
    };
    println!("salvage kept {share}");
    // The second opening meets whatever the first has made of the files.
    for _ in 0..2 {
        let is_whole = typed(truth.open(folder))?;
        println!("opening gave {}", if is_whole { "the whole history, and exact totals" } else { "a typed error" });
        let after = truth.salvage(folder)?;
        ensure!(after >= before, "salvage kept {before} records before an opening, and {after} after it");
    }
    if typed(truth.open(folder))? {
        Ledger::open(folder)?.acting_as("owner:o").execute(Tick::new())?;
    }
    Ok(())
}

impl Truth {
    fn verify(&self, folder: &Path) -> Result<()> {
        let journal = Journal::open(folder)?;
        let read = self.read(&journal);
        let report = turnledger_replay::verify(journal)?;
        ensure!(report.ok == read.is_ok(), "reading gives {read:?}, and verify {report:?}");
        read
    }

    fn open(&self, folder: &Path) -> Result<()> {
        let ledger = Ledger::open(folder)?;
        let tokens = ledger.view(SettlementsView::new())?.totals.of("tokens");
        ensure!(tokens == self.tokens, "the total is {tokens}, and was {}", self.tokens);
        self.read(&ledger.journal())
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

    /// How many records salvage keeps.
    fn salvage(&self, damaged: &Path) -> Result<usize> {
        let folder = tempfile::tempdir()?;
        let salvaged = match journal::salvage(damaged, &folder, drop) {
            Err(Error::Damaged { .. }) => return Ok(0),
            salvaged => salvaged?,
        };
        let kept = self.count_right(&Journal::open(&folder)?)?;
        let written = self.hashes.len();
        let is_counted = salvaged.kept.seq == kept as u64 && salvaged.lost == (written - kept) as u64;
        ensure!(is_counted, "{kept} of {written} is {salvaged:?}");
        Ok(kept)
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
