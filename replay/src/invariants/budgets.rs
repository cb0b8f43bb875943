//! The ledger's budgets. Every figure that the ledger gives for one must be the sum of its debits and reservations.

use turnledger::prelude::*;

use super::account::{Account, Lifetime};
use super::check::Check;
use crate::finding::Finding;

/// Other rows name a budget by its place in `accounts`.
#[derive(Default)]
pub(super) struct Budgets {
    pub(super) accounts: Vec<(BudgetId, Account)>,
    places: foldhash::HashMap<BudgetId, usize>,
    of_all_goals: Vec<usize>,
}

impl Budgets {
    pub(super) fn define(&mut self, terms: &BudgetDefined) {
        let place = *self.places.entry(terms.budget.clone()).or_insert_with(|| {
            let account = Account::new(terms.unit.clone(), terms.limit, Lifetime::of(terms));
            self.accounts.push((terms.budget.clone(), account));
            self.accounts.len() - 1
        });
        self.accounts[place].1.limit = terms.limit;
        self.of_all_goals.retain(|other| *other != place);
        if terms.all_goals {
            self.of_all_goals.push(place);
        }
    }

    pub(super) fn places_of(&self, budgets: &[BudgetId]) -> Vec<usize> {
        budgets.iter().filter_map(|budget| self.places.get(budget).copied()).collect()
    }

    /// What binds a Goal that has these budgets of its own. An admission is not taken at its word on this.
    pub(super) fn binding(&self, own: &[usize]) -> Vec<usize> {
        own.iter().chain(self.of_all_goals.iter().filter(|place| !own.contains(place))).copied().collect()
    }

    /// A record quotes a budget when it sets one, and when it refuses for want of room in one.
    pub(super) fn check_quoted_figures(&mut self, check: &mut Check<'_>) {
        let finding = match &check.record.outcome {
            Outcome::Accepted { result: Some(Output::BudgetSet(balance)), .. } => self.mismatch(balance, check.now),
            Outcome::Refused(Refusal::BudgetExhausted { budget, available, .. }) => {
                let summed = self.account(budget).map_or(0, |account| account.available(check.now));
                differing(budget, "available", u128::from(*available), summed)
            }
            _ => None,
        };
        if let Some(finding) = finding {
            check.findings.push(finding.at_seq(check.record.seq));
        }
    }

    pub(super) fn mismatch(&mut self, balance: &BudgetBalance, now: Time) -> Option<Finding> {
        let budget = &balance.budget;
        let sums = self.account(budget).map(|account| (account.spent(now), account.reserved, account.available(now)));
        let (spent, reserved, available) = sums.unwrap_or_default();
        differing(budget, "spent", balance.spent, spent)
            .or_else(|| differing(budget, "reserved", balance.reserved, reserved))
            .or_else(|| differing(budget, "available", balance.available.into(), available))
    }

    fn account(&mut self, budget: &BudgetId) -> Option<&mut Account> {
        self.places.get(budget).map(|place| &mut self.accounts[*place].1)
    }
}

fn differing(budget: &BudgetId, figure: &str, quoted: u128, summed: i128) -> Option<Finding> {
    if u128::try_from(summed) == Ok(quoted) {
        return None;
    }
    let message = format!("Budget {budget} shows {quoted} {figure}, and its Turns make that {summed}.");
    Some(Finding::fault("budget_mismatch", message))
}
