//! Does to real ledgers what machines do to them, and checks that nothing acknowledged is lost.
//!
//! Each trial starts this same program again as a [`worker`], which writes to a ledger and reports each receipt. The
//! trial then harms the worker, its disk or its files, and holds what is left against the [`books`].

mod books;
mod crashes;
#[cfg(target_os = "linux")]
mod disks;
mod flips;
mod space;
mod takeovers;
mod work;
mod worker;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use turnledger_simulator::Dice;

/// Kills, power cuts, full disks and flipped bits, done to real ledgers.
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    trial: Trial,
    /// Chooses the loads, the delays and the bits. Timing still differs from run to run.
    #[arg(long, global = true, default_value_t = 0)]
    seed: u64,
}

#[derive(Subcommand)]
enum Trial {
    /// Kill the owner of a folder that four processes write to
    Takeovers { count: u64 },
    /// Kill a process that is opening, committing or taking a snapshot
    Kills { count: u64 },
    /// Cut the power to a disk at such moments (needs root)
    #[cfg(target_os = "linux")]
    PowerCuts {
        count: u64,
        /// Make the worker's `fdatasync` do nothing, so that the trial must fail
        #[arg(long)]
        without_sync: bool,
    },
    /// Write until a disk is full, and then make room (needs root)
    #[cfg(target_os = "linux")]
    FullDisks { count: u64 },
    /// Flip one bit in each of so many stores
    Flips { count: u64 },
    /// Watch sled's files through so many commits
    Space { count: u64 },
    #[command(hide = true)]
    Work(work::Work),
    #[command(hide = true)]
    Examine { site: PathBuf },
}

/// What a trial went through, so that a clean run can be told from an empty one.
#[derive(Default)]
struct Tally(BTreeMap<String, u64>);

impl Tally {
    fn add(&mut self, what: &str, count: u64) {
        *self.0.entry(what.into()).or_default() += count;
    }

    fn print(&self) {
        for (what, count) in &self.0 {
            println!("{count:>12} {what}");
        }
    }
}

fn main() -> Result<()> {
    let Arguments { trial, seed } = Arguments::parse();
    let dice = &Dice::new(seed);
    match trial {
        Trial::Takeovers { count } => in_a_new_site(|site| takeovers::run(site, count, dice)),
        Trial::Kills { count } => in_a_new_site(|site| crashes::kills(site, count, dice)),
        #[cfg(target_os = "linux")]
        Trial::PowerCuts { count, without_sync } => {
            in_a_new_site(|site| disks::power_cuts(site, count, without_sync, dice))
        }
        #[cfg(target_os = "linux")]
        Trial::FullDisks { count } => in_a_new_site(|site| disks::full_disks(site, count, dice)),
        Trial::Flips { count } => in_a_new_site(|site| flips::run(site, count, dice)),
        Trial::Space { count } => in_a_new_site(|site| space::run(site, count)),
        Trial::Work(work) => work.run(),
        Trial::Examine { site } => flips::examine(&site),
    }
}

/// sled panics on some damaged files, and on closing a disk that has failed. The ledger must catch those, so they are
/// only noted. One that it does not catch still ends the process.
fn on_sled_panic(note: fn()) {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.location().is_some_and(|place| place.file().contains("sled-0.")) { note() } else { usual(panic) }
    }));
}

/// Runs a trial in a temporary folder, which is kept if it fails.
fn in_a_new_site(trial: impl FnOnce(&Path) -> Result<Tally>) -> Result<()> {
    let site = tempfile::Builder::new().prefix("turnledger-trial-").tempdir()?;
    let tally = trial(site.path()).with_context(|| format!("the trial failed in {}", site.keep().display()))?;
    tally.print();
    Ok(())
}
