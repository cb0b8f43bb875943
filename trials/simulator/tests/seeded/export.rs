//! The export loses nothing.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use turnledger::prelude::*;

use crate::walk::{OWNER, for_walks};

#[test]
fn every_record_survives_its_json_with_the_same_bytes() -> Result<()> {
    let mut unseen: BTreeSet<_> = Event::NAMES.iter().copied().collect();
    for_walks(80, |walk| {
        for _ in 0..200 {
            walk.step()?;
        }
        walk.ledger.send(ClockCorrect::new("It was fast").to(walk.generator.beginning()).by(OWNER))?.accepted()?;
        for seq in 1..=walk.ledger.head()?.seq {
            let entry = walk.ledger.entry(seq)?;
            let json = serde_json::to_string(&entry)?;
            ensure!(
                Entry::from_json(&json)?.record.to_bytes() == entry.record.to_bytes(),
                "this reads back changed: {json}"
            );
            for event in entry.record.events() {
                unseen.remove(event.name());
            }
        }
        Ok(())
    })?;
    ensure!(unseen.is_empty(), "these events never happened: {unseen:?}");
    Ok(())
}
