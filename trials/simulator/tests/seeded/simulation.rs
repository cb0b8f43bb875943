//! The simulator, briefly.

use anyhow::Result;
use turnledger::prelude::Command;
use turnledger_simulator::{Tally, simulate};

#[test]
fn every_command_and_every_fault_is_met_and_nothing_goes_wrong() -> Result<()> {
    let mut tally = Tally::default();
    for seed in 0..50 {
        simulate(seed, &mut tally)?;
    }
    let ops = Command::ALL.iter().map(|command| command.name);
    assert_eq!(ops.filter(|op| !tally.accepted_ops.contains(op)).collect::<Vec<_>>(), [""; 0], "never accepted");
    assert!(tally.counts().iter().all(|(_, count)| *count > 0), "{tally}");
    Ok(())
}

#[test]
fn a_seed_repeats_its_history() -> Result<()> {
    let mut tallies = [7, 7, 8].map(|seed| (seed, Tally::default()));
    for (seed, tally) in &mut tallies {
        simulate(*seed, tally)?;
    }
    assert_eq!(tallies[0].1, tallies[1].1);
    assert_ne!(tallies[0].1, tallies[2].1);
    Ok(())
}
