//! A random walk through a ledger's states.

use anyhow::{Context, Result, bail};
use turnledger::prelude::*;
use turnledger_simulator::{Dice, Generator};

pub(crate) const OWNER: &str = "owner:olga";

pub(crate) struct Walk {
    pub(crate) ledger: Ledger,
    pub(crate) dice: Dice,
    pub(crate) generator: Generator,
    pub(crate) now: Time,
}

/// Gives `property` that many walks. Set `WALKS` for another number.
pub(crate) fn for_walks(count: u64, mut property: impl FnMut(&mut Walk) -> Result<()>) -> Result<()> {
    let count = std::env::var("WALKS").map_or(Ok(count), |count| count.parse())?;
    for seed in 0..count {
        let generator = Generator::new(seed);
        let mut walk =
            Walk { ledger: Ledger::in_memory(), dice: Dice::new(!seed), now: generator.beginning(), generator };
        property(&mut walk).with_context(|| format!("with seed {seed}, after {:?}", walk.ledger.head()))?;
    }
    Ok(())
}

/// Gives `property` the Goal of each accepted command of that many walks, just after it or at a later time.
pub(crate) fn for_states(walks: u64, mut property: impl FnMut(&mut Walk, &GoalId) -> Result<()>) -> Result<()> {
    for_walks(walks, |walk| {
        for _ in 0..200 {
            if let Some(goal) = walk.step()? {
                property(walk, &goal).context(goal)?;
            }
        }
        Ok(())
    })
}

impl Walk {
    /// Sends a random command, lets time pass, and returns the Goal that the command changed.
    pub(crate) fn step(&mut self) -> Result<Option<GoalId>> {
        let submission = self.generator.submission(self.now);
        let order = Order { submission, at: Some(self.now), preview: false };
        let reply = self.ledger.apply(vec![Request::Command(order)])?.pop();
        self.now = self.generator.later(self.now);
        let Some(Reply::Receipt(receipt)) = reply else { return Ok(None) };
        self.generator.observe(&receipt);
        Ok(receipt.events.iter().find_map(Event::goal).cloned())
    }

    pub(crate) fn view<Q: Question>(&self, view: Q) -> Result<Q::Answer> {
        Ok(self.ledger.view(view.now(self.now))?)
    }

    /// What the command would get now.
    pub(crate) fn attempt(&self, by: impl Into<Actor>, command: impl Into<Command>) -> Result<Result<Output, Refusal>> {
        match self.ledger.apply(vec![command.into().by(by).at(self.now).preview().into_request(None)?])?.pop() {
            Some(Reply::Preview { outcome: Outcome::Accepted { result: Some(result), .. }, .. }) => Ok(Ok(result)),
            Some(Reply::Preview { outcome: Outcome::Refused(refusal), .. }) => Ok(Err(refusal)),
            other => bail!("a new command was answered with {other:?}"),
        }
    }
}
