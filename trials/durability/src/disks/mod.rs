//! The trials that need a disk of their own.

mod disk;
mod no_sync;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use disk::Disk;
use turnledger_simulator::Dice;

use crate::Tally;
use crate::books::Books;
use crate::crashes::{self, Moment};
use crate::work::{Load, Report};
use crate::worker::Worker;

pub(crate) fn power_cuts(site: &Path, count: u64, without_sync: bool, dice: &Dice) -> Result<Tally> {
    const MOMENTS: [Moment; 9] = [
        Moment::Commit(Load::Lone),
        Moment::Opening,
        Moment::Snapshot(Load::Sessions),
        Moment::Swap,
        Moment::Commit(Load::Mixed),
        Moment::Erasure,
        Moment::Batch,
        Moment::Opening,
        Moment::Snapshot(Load::Batches),
    ];
    let disk = Disk::new(site, 1 << 30)?;
    if without_sync {
        no_sync::from_now_on()?;
    }
    crashes::run(disk.root(), MOMENTS.into_iter().cycle().take(count as usize), dice, |worker| {
        // A sync that races with the cut may claim a success that a real cut would have kept it from reporting.
        let before = worker.listen().cloned();
        ensure!(!matches!(before, Some(Report::StorageFailed(_))), "a worker met {before:?}");
        disk.cut_power()?;
        worker.abandon()?;
        disk.restore_power()
    })
}

pub(crate) fn full_disks(site: &Path, count: u64, dice: &Dice) -> Result<Tally> {
    let (disk, mut tally) = (Disk::new(site, 48 << 20)?, Tally::default());
    let (folder, ballast) = (disk.root().join("ledger"), disk.root().join("ballast"));
    for load in [Load::Mixed, Load::Erasures, Load::Sessions, Load::Batches, Load::Lone]
        .into_iter()
        .cycle()
        .take(count as usize)
    {
        let mut books = Books::begin(&folder)?;
        // The second worker opens what the first has left, with no room at all.
        for room in [dice.below(if matches!(load, Load::Lone | Load::Erasures) { 1 << 20 } else { 12 << 20 }), 0] {
            fill(&ballast, room)?;
            let mut worker = Worker::start(&folder, load)?;
            worker.join()?;
            let [.., doing, Report::StorageFailed(_)] = &worker.heard[..] else { anyhow::bail!("nothing failed") };
            let place = match doing {
                Report::Opening => "failures in opening",
                Report::Erasing => "failures in an erasure",
                _ => "failures in a commit",
            };
            tally.add(place, 1);
            books.note(&worker.heard)?;
            books.check()?;
        }
        fs::remove_file(&ballast)?;
        let census = books.close().context("once there was room")?;
        tally.add("corrections that set the time back", census.corrections);
        tally.add("full disks", 1);
        tally.add("records acknowledged, and none lost", books.records);
        fs::remove_dir_all(&folder)?;
    }
    Ok(tally)
}

/// Grows a file until the disk has only about so many bytes free.
fn fill(ballast: &Path, room: u64) -> Result<()> {
    let mut file = File::options().append(true).create(true).open(ballast)?;
    let full = io::copy(&mut io::repeat(1), &mut file).err().context("the disk has no end")?;
    ensure!(full.kind() == ErrorKind::StorageFull, full);
    file.set_len(file.metadata()?.len().saturating_sub(room))?;
    Ok(file.sync_all()?)
}
