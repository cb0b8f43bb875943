//! The work on Turnledger, through its public API.

use std::path::Path;

use anyhow::Result;
use turnledger::prelude::*;

use crate::work::{Action, TEXT, goals};
use crate::{Contender, LIMIT, Operation, RESERVED, USED};

/// Turnledger.
#[derive(Debug)]
pub struct Ours(pub Ledger);

impl Operation {
    /// The step as a command.
    #[inline]
    pub fn command(self) -> Addressed {
        let Self { action, by, goal, budget, item, key } = self;
        let admit = |goal| TurnAdmit::new(goal).turn(&item).reserve([("tokens", RESERVED)]);
        let command: Command = match action {
            Action::Admit => admit(goal).into(),
            Action::AdmitOnTodo => admit(goal).todo(&item).into(),
            Action::Settle => TurnWriteback::new(goal, item, TurnOutcome::Progress).usage([("tokens", USED)]).into(),
            Action::Open => GoalOpen::new(goal, TEXT).budgets([budget]).into(),
            Action::AddTodo => TodoAdd::new(goal, item, TEXT).into(),
            Action::CompleteTodo => TodoComplete::new(goal, item, [TEXT]).into(),
            Action::Hold => HoldPlace::new(goal, HoldKind::User, TEXT).into(),
            Action::Resume => GoalResume::new(goal).into(),
            Action::Claim => CompletionClaim::new(goal, item, TEXT).into(),
            Action::StartAudit => AuditStart::new(goal, item).into(),
            Action::Approve => AuditVerdict::new(goal, item, 1, Verdict::Approved, TEXT).into(),
        };
        key.into_iter().fold(command.by(by), Addressed::key)
    }
}

impl Contender for Ours {
    fn create(folder: &Path) -> Result<Self> {
        let ledger = Ledger::init(folder)?.acting_as("owner:bench");
        ledger.batch(goals().map(|goal| BudgetSet::new(goal, "tokens", LIMIT)))?;
        ledger.batch(goals().map(|goal| GoalOpen::new(&goal, TEXT).budgets([&goal])))?;
        Ok(Self(ledger))
    }

    fn commit(&self, steps: Vec<Operation>) -> Result<()> {
        let receipts = self.0.batch(steps.into_iter().map(Operation::command))?;
        for receipt in receipts {
            receipt.accepted()?;
        }
        Ok(())
    }

    fn spent(&self) -> Result<u128> {
        Ok(self.0.view(BudgetsView::all())?.budgets.iter().map(|budget| budget.spent).sum())
    }
}
