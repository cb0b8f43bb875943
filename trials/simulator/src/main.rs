//! Runs the simulator for as long as it is asked to.

use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use turnledger_simulator::{Tally, simulate};

/// Simulates short histories of random commands and storage faults, each from the next seed, until one goes wrong.
#[derive(Parser)]
struct Arguments {
    /// Stop after the history that reaches this many commands.
    #[arg(long, default_value_t = 100_000)]
    commands: u64,
    /// The seed of the first history.
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

fn main() -> Result<()> {
    let Arguments { commands, mut seed } = Arguments::parse();
    let mut tally = Tally::default();
    let start = Instant::now();
    while tally.commands < commands {
        let millions = tally.commands / 1_000_000;
        simulate(seed, &mut tally)?;
        seed = seed.wrapping_add(1);
        if tally.commands / 1_000_000 > millions {
            eprintln!("{} commands in {:.0?}", tally.commands, start.elapsed());
        }
    }
    println!("{tally}\nNothing went wrong, in {:.1?}. The next seed is {seed}.", start.elapsed());
    Ok(())
}
