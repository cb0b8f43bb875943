//! What many accounts cost: three nested budgets with `each`, beside three plain ones.
//!
//! Opening runs in a process of its own, so that its peak memory is its own.

use std::path::Path;
use std::process::Command as Process;

use anyhow::{Result, ensure};
use turnledger::prelude::*;
use turnledger_benches::{LIMIT, RESERVED, USED, median};

use crate::age::peak_megabytes;
use crate::scale::{send_all, typical};
use crate::timed;

const USERS_OF_A_CUSTOMER: u64 = 10;
const CUSTOMERS_OF_A_RESELLER: u64 = 100;
/// An account has used nine tenths of this after one Turn, so each warns.
const TIGHT: u64 = USED * 10 / 9;
const BATCH: u64 = 1000;
const ROUNDS: u64 = 100;

pub(crate) fn run(users: u64) -> Result<()> {
    let (nested_folder, plain_folder) = (tempfile::tempdir()?, tempfile::tempdir()?);
    let nested = create(nested_folder.path(), true)?;
    let plain = create(plain_folder.path(), false)?;
    for ledger in [&nested, &plain] {
        send_all(ledger, (0..users).flat_map(|user| [admit(user, user).into(), settle(user).into()]))?;
    }

    println!("| With {users} users | Three nested accounts, µs | Three plain budgets, µs | Ratio |\n|---|---|---|---|");
    compare("in batches", [&nested, &plain], users, users, BATCH)?;
    compare("alone", [&nested, &plain], users, users + ROUNDS * BATCH, 1)?;

    println!("\n| With {users} users | µs |\n|---|---|");
    time_views(&nested, "none near its limit")?;
    nested.execute(BudgetSet::new("user", "tokens", TIGHT))?;
    time_views(&nested, "all near their limits")?;

    drop(nested);
    // The first opening may seal what the log still holds.
    for _ in 0..2 {
        let mut opening = Process::new(std::env::current_exe()?);
        ensure!(opening.arg("accounts-open").arg(nested_folder.path()).status()?.success(), "opening failed");
    }
    Ok(())
}

pub(crate) fn open(folder: &Path) -> Result<()> {
    let (_ledger, seconds) = timed(|| Ledger::open(folder))?;
    println!("| open, in {} MB | {:.0} |", peak_megabytes()?, seconds * 1e6);
    Ok(())
}

/// The clock is manual and stands still, so that no period ends during a run.
fn create(folder: &Path, has_accounts: bool) -> Result<Ledger> {
    const LEVELS: [&str; 3] = ["reseller", "customer", "user"];
    let ledger = Ledger::init_with_clock(folder, Clock::Manual)?.acting_as("owner:bench");
    for level in LEVELS {
        let budget = BudgetSet::new(level, "tokens", LIMIT).resets(Period::Month);
        ledger.execute(if has_accounts { budget.each([Dimension::label(level)]) } else { budget })?;
    }
    ledger.execute(GoalOpen::new("g", "Answer our customers").budgets(LEVELS))?;
    Ok(ledger)
}

fn admit(turn: u64, user: u64) -> Command {
    let customer = user / USERS_OF_A_CUSTOMER;
    let labels = [("reseller", customer / CUSTOMERS_OF_A_RESELLER), ("customer", customer), ("user", user)];
    let labels = labels.map(|(name, number)| (name, number.to_string()));
    TurnAdmit::new("g").turn(format!("t{turn}")).reserve([("tokens", RESERVED)]).labels(labels).into()
}

fn settle(turn: u64) -> Command {
    TurnWriteback::new("g", format!("t{turn}"), TurnOutcome::Progress).usage([("tokens", USED)]).into()
}

/// Times both ledgers in turn, on users from all over, so that most accounts are not in memory.
fn compare(how: &str, ledgers: [&Ledger; 2], users: u64, first_turn: u64, batch: u64) -> Result<()> {
    let mut admissions = [Vec::new(), Vec::new()];
    let mut settlements = [Vec::new(), Vec::new()];
    for round in 0..ROUNDS {
        let turns = first_turn + round * batch..first_turn + (round + 1) * batch;
        for (side, ledger) in ledgers.into_iter().enumerate() {
            let scattered = |turn: u64| admit(turn, turn.wrapping_mul(0x9e37_79b9_7f4a_7c15) % users).into();
            admissions[side].push(send_all(ledger, turns.clone().map(scattered))?);
            settlements[side].push(send_all(ledger, turns.clone().map(|turn| settle(turn).into()))?);
        }
    }
    for (what, times) in [("an admission", admissions), ("a settlement", settlements)] {
        let [nested, plain] = times.map(|times| median(times) * 1e6);
        println!("| {what}, {how} | {nested:.1} | {plain:.1} | {:.2} |", nested / plain);
    }
    Ok(())
}

fn time_views(ledger: &Ledger, when: &str) -> Result<()> {
    let times = [
        ("`agenda`", typical(|| ledger.view(AgendaView::new()))?),
        ("a page of `accounts`", typical(|| ledger.view(AccountsView::new("user")))?),
        ("`budget` of one account", typical(|| ledger.view(BudgetView::new("user").of(["7"])))?),
        ("`budget` of all accounts", typical(|| ledger.view(BudgetView::new("user")))?),
        ("`periods` of one account", typical(|| ledger.view(PeriodsView::new("user").of(["7"])))?),
    ];
    for (what, seconds) in times {
        println!("| {what}, {when} | {:.1} |", seconds * 1e6);
    }
    Ok(())
}
