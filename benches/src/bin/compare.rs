//! Runs the same durable work on Turnledger, SQLite and a plain file, in interleaved rounds, and prints the medians.
//!
//! It works in the temporary folder, so set `TMPDIR` to a place on the disk that you want to measure.

use std::thread;
use std::time::Instant;

use anyhow::{Result, ensure};
use turnledger_benches::{Contender, Floor, Ours, Sqlite, Step, USED, disk_bytes, median};

const ROUNDS: usize = 5;

struct Load {
    name: &'static str,
    callers: u64,
    batch: u64,
    commits_each: u64,
}

const LOADS: [Load; 3] = [
    Load { name: "One caller", callers: 1, batch: 1, commits_each: 4000 },
    Load { name: "64 threads", callers: 64, batch: 1, commits_each: 600 },
    Load { name: "Batches of 1,024", callers: 1, batch: 1024, commits_each: 200 },
];

/// Records a second, and bytes of disk for each.
fn measure<C: Contender>(load: &Load) -> Result<(f64, f64)> {
    let folder = tempfile::tempdir()?;
    let contender = C::create(folder.path())?;
    let call = |caller| {
        let steps = |commit| (0..load.batch).map(|step| Step::new(caller, commit * load.batch + step)).collect();
        (0..load.commits_each).try_for_each(|commit| contender.commit(steps(commit)))
    };
    let start = Instant::now();
    thread::scope(|scope| {
        let callers: Vec<_> = (0..load.callers).map(|caller| scope.spawn(move || call(caller))).collect();
        callers.into_iter().try_for_each(|caller| caller.join().expect("a caller panicked"))
    })?;
    let (seconds, records) = (start.elapsed().as_secs_f64(), load.callers * load.batch * load.commits_each);
    ensure!(contender.spent()? == u128::from(records / 2 * USED), "the totals are wrong");
    drop(contender);
    Ok((records as f64 / seconds, disk_bytes(folder.path())? as f64 / records as f64))
}

fn main() -> Result<()> {
    println!(
        "| Durable records a second | Turnledger | SQLite | Floor | Against SQLite | Bytes a record, ours and SQLite's |"
    );
    println!("|---|---|---|---|---|---|");
    for load in &LOADS {
        let round = |_| Ok([measure::<Ours>(load)?, measure::<Sqlite>(load)?, measure::<Floor>(load)?]);
        let rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
        let [ours, sqlite, floor] = [0, 1, 2].map(|which| median(rounds.iter().map(|round| round[which].0).collect()));
        let ratio = median(rounds.iter().map(|[ours, sqlite, _]| ours.0 / sqlite.0).collect());
        let [(_, our_bytes), (_, their_bytes), _] = rounds[0];
        println!(
            "| {} | {ours:.0} | {sqlite:.0} | {floor:.0} | {ratio:.2}x | {our_bytes:.0}, {their_bytes:.0} |",
            load.name
        );
    }
    Ok(())
}
