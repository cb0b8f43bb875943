//! Several processes write to one folder, and whichever owns it is killed, again and again.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use turnledger_simulator::Dice;

use crate::Tally;
use crate::books::{Books, Census};
use crate::work::{Load, Report, agent};
use crate::worker::{HANG, Worker};

pub(crate) fn run(site: &Path, count: u64, dice: &Dice) -> Result<Tally> {
    let mut books = Books::begin(&site.join("ledger"))?;
    let start = || Worker::start(&books.folder, dice.pick(&[Load::Lone, Load::Lone, Load::Mixed]));
    let (mut living, mut ended) = (vec![start()?, start()?, start()?, start()?], Vec::new());
    for _ in 0..count {
        // Otherwise the next owner dies while it opens the store, or while its guests look for their commands.
        if dice.chance(75) {
            for worker in &mut living {
                worker.listen();
                worker.wait_for_commits(1)?;
            }
        }
        let owner = find_owner(&books.folder, &living)?;
        std::thread::sleep(Duration::from_micros(dice.below(10_000)));
        living[owner].kill()?;
        ended.push(std::mem::replace(&mut living[owner], start()?));
    }
    living.iter_mut().try_for_each(Worker::stop)?;
    ended.extend(living);

    for worker in &ended {
        books.note(&worker.heard)?;
    }
    let census = books.close()?;
    for worker in &ended {
        ensure_each_ran_once(worker, &census)?;
    }
    let mut tally = Tally::default();
    tally.add("owners killed", count);
    tally.add("records acknowledged, each there once", books.records);
    tally.add("tokens, by the ledger and by its records", census.tokens.in_all.try_into()?);
    Ok(tally)
}

fn find_owner(folder: &Path, workers: &[Worker]) -> Result<usize> {
    let start = Instant::now();
    loop {
        let pid = fs::read_to_string(folder.join("run/pid")).unwrap_or_default();
        if let Some(owner) = workers.iter().position(|worker| worker.pid().to_string() == pid) {
            return Ok(owner);
        }
        ensure!(start.elapsed() < HANG, "nobody took the folder over");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// The journal has all that a worker was told of, and beyond that at most what it was sending when it died.
fn ensure_each_ran_once(worker: &Worker, census: &Census) -> Result<()> {
    let told = |report: &Report| if let Report::Acknowledged { records, .. } = report { *records } else { 0 };
    let told: u64 = worker.heard.iter().map(told).sum();
    let unanswered = if let Some(Report::Sending(records)) = worker.heard.last() { *records } else { 0 };
    let recorded = census.records_by.get(&agent(worker.id).to_string()).copied().unwrap_or(0);
    ensure!((told..=told + unanswered).contains(&recorded), "a worker was told of {told} records, and has {recorded}");
    Ok(())
}
