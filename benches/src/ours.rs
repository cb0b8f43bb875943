//! The work on Turnledger, through its public API.

use std::path::Path;

use anyhow::Result;
use turnledger::prelude::*;

use crate::{Contender, GOALS, LIMIT, RESERVED, Step, USED};

/// Turnledger.
#[derive(Debug)]
pub struct Ours(pub Ledger);

impl Step {
    /// The step as a command.
    pub fn command(self) -> Addressed {
        let command: Command = match self.settles {
            false => TurnAdmit::new(self.goal).turn(self.turn).reserve([("tokens", RESERVED)]).into(),
            true => TurnWriteback::new(self.goal, self.turn, TurnOutcome::Progress).usage([("tokens", USED)]).into(),
        };
        command.by(self.agent)
    }
}

impl Contender for Ours {
    fn create(folder: &Path) -> Result<Self> {
        let ledger = Ledger::init(folder)?.acting_as("owner:bench");
        let goals = || (0..GOALS).map(|number| format!("goal-{number}"));
        ledger.batch(goals().map(|goal| BudgetSet::new(goal, "tokens", LIMIT)))?;
        ledger.batch(goals().map(|goal| GoalOpen::new(&goal, "Keep the build green").budgets([&goal])))?;
        Ok(Self(ledger))
    }

    fn commit(&self, steps: Vec<Step>) -> Result<()> {
        let receipts = self.0.batch(steps.into_iter().map(Step::command))?;
        Ok(receipts.into_iter().try_for_each(|receipt| receipt.accepted().map(drop))?)
    }

    fn spent(&self) -> Result<u128> {
        Ok(self.0.view(BudgetsView::new())?.budgets.iter().map(|budget| budget.spent).sum())
    }
}
