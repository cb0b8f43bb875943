//! Ledgers of unusual shapes, each at two sizes, to show whether anything grows faster than its job.

use std::path::Path;

use anyhow::{Result, ensure};
use turnledger::prelude::*;
use turnledger_benches::{Contender, LIMIT, Operation, Ours, USED, median};

use crate::{filled, timed};

/// What was timed, and its seconds.
type Times = Vec<(&'static str, f64)>;

/// A shape's name, its larger size, and how to build and time it. The smaller size is a tenth.
type Case = (&'static str, u64, fn(&Path, u64) -> Result<Times>);

const CASES: [Case; 5] = [
    ("Turns of one Goal", 1_000_000, |folder, turns| one_goal(folder, turns, None)),
    ("debits in a rolling window", 1_000_000, |folder, turns| one_goal(folder, turns, Some(Span::days(30)))),
    ("open Goals", 100_000, open_goals),
    ("records over 1,000 Goals", 1_000_000, many_records),
    ("lone commits", 200_000, lone_commits),
];

pub(crate) fn run(only: &str) -> Result<()> {
    for (name, size, measure) in CASES.into_iter().filter(|(name, ..)| name.contains(only)) {
        let [small, large] = [size / 10, size].map(|size| measure(tempfile::tempdir()?.path(), size));
        println!("\n| µs, by {name} | {} | {size} |\n|---|---|---|", size / 10);
        for ((what, small), (_, large)) in small?.into_iter().zip(large?) {
            println!("| {what} | {:.1} | {:.1} |", small * 1e6, large * 1e6);
        }
    }
    Ok(())
}

/// The median of as many calls as fit in about a second, up to 1,000.
pub(crate) fn typical<T>(mut call: impl FnMut() -> Result<T, Error>) -> Result<f64> {
    let mut times = Vec::new();
    while times.len() < 1000 && times.iter().sum::<f64>() < 1.0 {
        times.push(timed(&mut call)?.1);
    }
    Ok(median(times))
}

/// Sends the commands in batches, and gives the seconds for each.
pub(crate) fn send_all(ledger: &Ledger, mut commands: impl Iterator<Item = Addressed>) -> Result<f64> {
    let mut count = 0;
    let mut seconds = 0.0;
    loop {
        let (receipts, took) = timed(|| ledger.batch(commands.by_ref().take(1000)))?;
        ensure!(receipts.iter().all(|receipt| receipt.result.is_ok()), "a command was refused");
        (count, seconds) = (count + receipts.len(), seconds + took);
        if receipts.is_empty() {
            return Ok(seconds / count as f64);
        }
    }
}

/// What every shape is timed on, once it is written. `goal` is one of its Goals.
fn reopened(ledger: Ledger, folder: &Path, goal: &str, writing: f64) -> Result<Times> {
    drop(ledger);
    drop(Ledger::open(folder)?);
    let (ledger, opening) = timed(|| Ledger::open(folder))?;
    let halfway = ledger.head()?.seq / 2;
    let ledger = ledger.acting_as("agent:a");
    let lately = ledger.entry(ledger.head()?.seq / 100 * 99)?.record.at;
    let too_much = LIMIT - USED * (halfway / 2);
    Ok(vec![
        ("a command, in batches", writing),
        ("open", opening),
        ("an admission's preview", typical(|| ledger.preview(TurnAdmit::new(goal).reserve([("tokens", USED)])))?),
        // On a budget with a window, this asks when half of its debits will have left.
        ("a refusal's preview", typical(|| ledger.preview(TurnAdmit::new(goal).reserve([("tokens", too_much)])))?),
        ("`card`", typical(|| ledger.view(CardView::new(goal)))?),
        ("`card` as of halfway", typical(|| ledger.view(CardView::new(goal).as_of(halfway)))?),
        ("`agenda`", typical(|| ledger.view(AgendaView::new()))?),
        ("a Goal's last 20 records", typical(|| ledger.view(HistoryView::new(goal).last(20)))?),
        ("`settlements` of a Goal", typical(|| ledger.view(SettlementsView::new().goal(goal)))?),
        ("`settlements` of the last hundredth", typical(|| ledger.view(SettlementsView::new().since(lately)))?),
        ("`settlements` of all", typical(|| ledger.view(SettlementsView::new()))?),
    ])
}

/// Each Turn comes a second after the last, so that every debit leaves a window at a time of its own.
fn one_goal(folder: &Path, turns: u64, window: Option<Span>) -> Result<Times> {
    let ledger = Ledger::init_with_clock(folder, Clock::Manual)?.acting_as("owner:bench");
    ledger.send(window.into_iter().fold(BudgetSet::new("b", "tokens", LIMIT), BudgetSet::window))?.accepted()?;
    let start = ledger.send(GoalOpen::new("g", "Keep the build green").budgets(["b"]))?.at;
    let turn = |number| {
        let turn = format!("t{number}");
        let at = start + Span::seconds(number);
        let settle = TurnWriteback::new("g", &turn, TurnOutcome::Progress).usage([("tokens", USED)]);
        let admit = TurnAdmit::new("g").turn(turn).reserve([("tokens", USED)]);
        [Command::from(admit).at(at), Command::from(settle).at(at)]
    };
    let writing = send_all(&ledger, (0..turns).flat_map(turn))?;
    reopened(ledger, folder, "g", writing)
}

fn open_goals(folder: &Path, goals: u64) -> Result<Times> {
    let ledger = Ledger::init(folder)?;
    let open = |number| Command::from(GoalOpen::new(format!("g{number}"), "Keep the build green")).by("owner:bench");
    let writing = send_all(&ledger, (0..goals).map(open))?;
    reopened(ledger, folder, "g7", writing)
}

fn many_records(folder: &Path, records: u64) -> Result<Times> {
    let Ours(ledger) = Ours::create(folder)?;
    let writing = send_all(&ledger, (0..records).map(|number| Operation::new(0, number).command()))?;
    reopened(ledger, folder, "goal-7", writing)
}

fn lone_commits(folder: &Path, records: u64) -> Result<Times> {
    let (Ours(ledger), writing) = timed(|| filled(folder, records, 1))?;
    let guest = Ours(Ledger::open(folder)?);
    let mut numbers = 0..;
    let mut commit = || guest.0.batch(numbers.by_ref().take(1).map(|number| Operation::new(1, number).command()));
    Ok(vec![
        ("a command", writing / records as f64),
        ("a guest's command", typical(&mut commit)?),
        ("a guest's `card`", typical(|| guest.0.view(CardView::new("goal-7")))?),
        ("`verify`, a record", timed(|| turnledger_replay::verify(&ledger))?.1 / records as f64),
        ("`replay`, a record", timed(|| turnledger_replay::replay(&ledger))?.1 / records as f64),
    ])
}
