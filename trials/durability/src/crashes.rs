//! Crashes at chosen moments, many to a ledger, so that recovery is itself interrupted.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use turnledger_simulator::Dice;

use crate::Tally;
use crate::books::Books;
use crate::work::{BATCH_RECORDS, Load, Report};
use crate::worker::{HANG, Worker};

/// Every crash is followed by a reading of the whole journal, so a ledger is replaced when it has had either of these.
const CRASHES_PER_LEDGER: u64 = 25;
const RECORDS_PER_LEDGER: u64 = 50_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    Opening,
    Commit(Load),
    Batch,
    /// One that is taken on closing, or between batches.
    Snapshot(Load),
    Erasure,
    /// The renames at the end of an erasure.
    Swap,
}

pub(crate) fn kills(site: &Path, count: u64, dice: &Dice) -> Result<Tally> {
    let moment = |number| match (number % 100, number % 5) {
        (19 | 69, _) => Moment::Batch,
        (44, _) => Moment::Snapshot(Load::Batches),
        (ending, _) if ending % 10 == 5 => Moment::Erasure,
        (ending, _) if ending % 10 == 8 => Moment::Swap,
        (_, 0) => Moment::Commit(Load::Lone),
        (_, 1 | 3) => Moment::Opening,
        (_, 2) => Moment::Commit(Load::Mixed),
        _ => Moment::Snapshot(Load::Sessions),
    };
    run(site, (0..count).map(moment), dice, Worker::kill)
}

/// Strikes at each moment. Whatever the worker was heard to acknowledge by the end of `strike` must be there.
pub(crate) fn run(
    site: &Path,
    moments: impl Iterator<Item = Moment>,
    dice: &Dice,
    mut strike: impl FnMut(&mut Worker) -> Result<()>,
) -> Result<Tally> {
    let (folder, mut tally, mut moments) = (site.join("ledger"), Tally::default(), moments.peekable());
    let mut aim = Aim { dice, opening: Duration::from_millis(5) };
    while moments.peek().is_some() {
        let mut books = Books::begin(&folder)?;
        for moment in moments.by_ref().take(CRASHES_PER_LEDGER as usize) {
            let mut worker = aim.at(moment, &folder)?;
            strike(&mut worker)?;
            books.note(&worker.heard)?;
            books.check().with_context(|| format!("after a crash at {moment:?}"))?;
            tally.add("crashes", 1);
            if folder.join("erasure.old").exists() {
                tally.add("crashes that left a swap to finish", 1);
                if dice.chance(50) {
                    books.close().context("after a crash in a swap")?;
                }
            }
            tally.add(where_it_fell(moment, worker.heard.last()), 1);
            if books.records > RECORDS_PER_LEDGER {
                break;
            }
        }
        tally.add("corrections that set the time back", books.close()?.corrections);
        tally.add("records acknowledged, and none lost", books.records);
        fs::remove_dir_all(&folder)?;
    }
    Ok(tally)
}

/// A busy machine spoils the aim, so this goes by the worker's last words.
fn where_it_fell(moment: Moment, last: Option<&Report>) -> &'static str {
    match (moment, last) {
        (_, Some(Report::Opening)) => "crashes while opening",
        (_, Some(Report::Erasing)) => "crashes in an erasure",
        (Moment::Snapshot(Load::Sessions), Some(Report::Closing)) => "crashes in a close, as its snapshot appeared",
        (Moment::Snapshot(Load::Batches), Some(Report::Sending(_))) => "crashes in a batch, as its snapshot appeared",
        (_, Some(Report::Sending(BATCH_RECORDS))) => "crashes in a batch of 20,000",
        (_, Some(Report::Sending(_))) => "crashes in a smaller commit",
        _ => "crashes between calls",
    }
}

struct Aim<'a> {
    dice: &'a Dice,
    /// How long the last opening took.
    opening: Duration,
}

impl Aim<'_> {
    /// Starts a worker, and returns when it should be at that moment.
    fn at(&mut self, moment: Moment, folder: &Path) -> Result<Worker> {
        let load = match moment {
            Moment::Opening => Load::Lone,
            Moment::Batch => Load::Batches,
            Moment::Erasure | Moment::Swap => Load::Erasures,
            Moment::Commit(load) | Moment::Snapshot(load) => load,
        };
        let mut worker = Worker::start(folder, load)?;
        worker.wait_for(|report| *report == Report::Opening)?;
        if moment == Moment::Opening {
            self.sleep_within(self.opening);
            return Ok(worker);
        }
        self.opening = timed(|| worker.wait_for(|report| *report == Report::Opened))?;
        match moment {
            Moment::Snapshot(_) => wait_for_a_new_file(&folder.join("cache"))?,
            Moment::Batch => self.sleep_within(timed(|| worker.wait_for_commits(1))?),
            Moment::Erasure => {
                worker.wait_for(|report| *report == Report::Erasing)?;
                let erasure = timed(|| worker.wait_for_commits(1))?;
                worker.wait_for(|report| *report == Report::Erasing)?;
                self.sleep_within(erasure);
            }
            Moment::Swap => wait_for_a_swap(folder)?,
            _ => {
                worker.wait_for_commits(self.dice.below(80))?;
                self.sleep_within(Duration::from_millis(2));
            }
        }
        Ok(worker)
    }

    fn sleep_within(&self, span: Duration) {
        sleep(span * self.dice.below(1000) as u32 / 1000);
    }
}

fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}

fn wait_for_a_new_file(folder: &Path) -> Result<()> {
    let names = || -> BTreeSet<OsString> {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.file_name()).collect()
    };
    let (before, start) = (names(), Instant::now());
    while names().is_subset(&before) {
        ensure!(start.elapsed() < HANG, "no snapshot was taken");
        sleep(Duration::from_micros(200));
    }
    Ok(())
}

fn wait_for_a_swap(folder: &Path) -> Result<()> {
    let start = Instant::now();
    while !folder.join("erasure.old").exists() {
        ensure!(start.elapsed() < HANG, "no journal was swapped");
        sleep(Duration::from_micros(50));
    }
    Ok(())
}
