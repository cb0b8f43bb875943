//! The same durable work on Turnledger, its peers and a plain file, in interleaved rounds.

use std::thread;

use anyhow::{Result, ensure};
use turnledger_benches::{Contender, Floor, Operation, Ours, Sqlite, UmaDb, disk_bytes, median};

use crate::timed;

const ROUNDS: usize = 5;
const HEADING: &str = "\
| Durable records a second | Turnledger | SQLite | UmaDB | Floor | x SQLite | x UmaDB | Disk, x SQLite |
|---|---|---|---|---|---|---|---|
";

/// Gives a caller's step of that number.
type Mix = fn(u64, u64) -> Operation;

const MIXES: [(&str, Mix); 2] = [("Turns", Operation::new), ("Supervised", Operation::supervised)];

struct Load {
    name: &'static str,
    callers: u64,
    batch: u64,
    commits_each: u64,
}

const LOADS: [Load; 3] = [
    Load { name: "one caller", callers: 1, batch: 1, commits_each: 10_000 },
    Load { name: "64 threads", callers: 64, batch: 1, commits_each: 900 },
    Load { name: "batches of 1,024", callers: 1, batch: 1024, commits_each: 150 },
];

#[derive(Clone, Copy)]
struct Figures {
    records_a_second: f64,
    bytes_a_record: f64,
}

/// Runs the loads whose names contain `only`, and prints medians. A ratio is the median of the rounds' ratios.
pub(crate) fn run(only: &str) -> Result<()> {
    let mut table = String::from(HEADING);
    for ((mix_name, mix), load) in MIXES.into_iter().flat_map(|mix| LOADS.iter().map(move |load| (mix, load))) {
        let name = format!("{mix_name}, {}", load.name);
        if !name.contains(only) {
            continue;
        }
        let contenders = [measure::<Ours>, measure::<Sqlite>, measure::<UmaDb>, measure::<Floor>];
        let round = |_| contenders.iter().map(|measure| measure(mix, load)).collect::<Result<Vec<_>>>();
        let rounds = (0..ROUNDS).map(round).collect::<Result<Vec<_>>>()?;
        let of = |figure: &dyn Fn(&[Figures]) -> f64| median(rounds.iter().map(|round| figure(round)).collect());
        let [ours, sqlite, umadb, floor] = [0, 1, 2, 3].map(|which| of(&|round| round[which].records_a_second));
        let [over_sqlite, over_umadb] =
            [1, 2].map(|peer| of(&|round| round[0].records_a_second / round[peer].records_a_second));
        let disk = of(&|round| round[0].bytes_a_record / round[1].bytes_a_record);
        table += &format!(
            "| {name} | {ours:.0} | {sqlite:.0} | {umadb:.0} | {floor:.0} | {over_sqlite:.2} | {over_umadb:.2} | {disk:.2} |\n"
        );
    }
    // It comes last, since UmaDB prints as it opens.
    print!("\n{table}");
    Ok(())
}

fn measure<C: Contender>(mix: Mix, load: &Load) -> Result<Figures> {
    let folder = tempfile::tempdir()?;
    let contender = C::create(folder.path())?;
    // The steps are made beforehand, so that only the ledger is timed.
    let batch = |caller, commit| (0..load.batch).map(|step| mix(caller, commit * load.batch + step)).collect();
    let share = |caller| (0..load.commits_each).map(|commit| batch(caller, commit)).collect();
    let shares: Vec<Vec<Vec<Operation>>> = (0..load.callers).map(share).collect();
    let debits: u64 = shares.iter().flatten().flatten().map(Operation::debit).sum();

    let call = |share: Vec<Vec<Operation>>| share.into_iter().try_for_each(|steps| contender.commit(steps));
    let ((), seconds) = timed(|| {
        thread::scope(|scope| {
            let callers: Vec<_> = shares.into_iter().map(|share| scope.spawn(move || call(share))).collect();
            for caller in callers {
                caller.join().expect("a caller panicked")?;
            }
            anyhow::Ok(())
        })
    })?;
    ensure!(contender.spent()? == u128::from(debits), "the totals are wrong");
    drop(contender);
    let records = (load.callers * load.batch * load.commits_each) as f64;
    Ok(Figures { records_a_second: records / seconds, bytes_a_record: disk_bytes(folder.path())? as f64 / records })
}
