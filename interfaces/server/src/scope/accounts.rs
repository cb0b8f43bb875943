//! The budgets and accounts that a narrow scope may read.
//!
//! Goals share their budgets, so a scope of Goals reads any balance that it could spend from. Labels tell customers
//! apart, so a scope of labels reads only its own. Neither lists accounts whose names would tell of others.

use std::collections::BTreeSet;

use turnledger::prelude::*;

use super::reach::{Scope, out_of_scope};
use super::reader::Reader;
use crate::problem::Problem;

/// How many of a scope's accounts in one budget the view `budgets` gives. `accounts` has the rest.
const LISTED: u32 = 20;

fn each(budget: &BudgetBalance) -> &[Dimension] {
    budget.each.as_deref().unwrap_or_default()
}

impl Scope {
    /// The one account that all of its Turns go to, if its labels say which.
    fn sole_account(&self, budget: &BudgetBalance) -> Option<Vec<AccountValue>> {
        let value = |dimension: &Dimension| match dimension {
            Dimension::Label(name) => self.labels().get(name).map(|value| value.as_str().into()),
            _ => None,
        };
        budget.each.as_ref()?.iter().map(value).collect()
    }

    /// Whether some accounts of a budget are the scope's own: only its Turns go to them, or its labels name one.
    fn has_part_in(&self, budget: &BudgetBalance) -> bool {
        let tells_apart = |name: &LabelName| {
            budget.only.as_ref().is_some_and(|only| only.get(name).is_some())
                || each(budget).contains(&Dimension::label(name.clone()))
        };
        self.agrees(budget.only.as_ref())
            && (self.labels().iter().all(|(name, _)| tells_apart(name)) || self.sole_account(budget).is_some())
    }

    fn may_read(&self, budget: &BudgetBalance, of: Option<&[AccountValue]>) -> bool {
        let Some(of) = of else { return self.is_within(&budget.only.clone().unwrap_or_default()) };
        let is_own = |(dimension, value): (&Dimension, &AccountValue)| match dimension {
            Dimension::Goal => self.has(&value.as_str().into()),
            Dimension::Agent => true,
            Dimension::Label(name) => self.labels().get(name).is_none_or(|own| own.as_str() == value.as_str()),
            // Ids may hold a `/`, so `GOAL/TURN` does not say whose it is. The view `turn` has the same figures.
            _ => false,
        };
        self.has_part_in(budget) && each(budget).iter().zip(of).all(is_own)
    }

    fn may_list(&self, budget: &BudgetBalance) -> bool {
        let each = each(budget);
        let names_the_scope = self.has_labels() || each.is_empty() || each.contains(&Dimension::Goal);
        names_the_scope && self.has_part_in(budget) && !each.contains(&Dimension::Turn)
    }
}

impl Reader<'_> {
    /// The ledger's budgets that bind the scope's Goals, unless it has all Goals.
    fn binding(&self) -> Result<Option<BTreeSet<BudgetId>>, Error> {
        let mut ids = BTreeSet::new();
        for Card { mut budgets, run, .. } in self.of_each_goal(|goal| CardView::new(goal))? {
            // A Run's own come last, and may have the same ids as the ledger's.
            budgets.truncate(budgets.len().saturating_sub(run.map_or(0, |run| run.budgets.len())));
            ids.extend(budgets.into_iter().map(|balance| balance.budget));
        }
        Ok(self.scope.goals().map(|_| ids))
    }

    /// The answer is the same whether or not a budget outside the scope exists.
    fn ensure(&self, id: &BudgetId, may: impl Fn(&BudgetBalance) -> bool) -> Result<Result<(), Problem>, Error> {
        let binds = self.binding()?.is_none_or(|ids| ids.contains(id));
        let is_open = binds && self.find(BudgetView::new(id))?.is_some_and(|budget| may(&budget));
        Ok(if is_open { Ok(()) } else { Err(out_of_scope(format_args!("That part of budget {id}"))) })
    }

    /// Lets a view of a budget's own figures through, or says why not.
    pub(super) fn ensure_may_read(
        &self,
        id: &BudgetId,
        of: Option<&[AccountValue]>,
    ) -> Result<Result<(), Problem>, Error> {
        self.ensure(id, |budget| self.scope.may_read(budget, of))
    }

    /// The same for a view that only picks the scope's Turns by a budget.
    pub(super) fn ensure_has_part_in(&self, id: &BudgetId) -> Result<Result<(), Problem>, Error> {
        self.ensure(id, |budget| self.scope.has_part_in(budget))
    }

    pub(super) fn ensure_may_list(&self, id: &BudgetId) -> Result<Result<(), Problem>, Error> {
        self.ensure(id, |budget| self.scope.may_list(budget))
    }

    pub(super) fn accounts(&self, mut view: AccountsView) -> Result<AccountList, Error> {
        self.scope.add_labels(&mut view.labels);
        view.goals = view.goals.or_else(|| self.scope.goals().map(|goals| goals.iter().cloned().collect()));
        self.ask(view)
    }

    /// The budgets that it may read whole, and its own accounts in the others.
    pub(super) fn balances(&self) -> Result<Vec<BudgetBalance>, Error> {
        let budgets = match self.binding()? {
            Some(ids) => ids.iter().map(|id| self.ask(BudgetView::new(id))).collect::<Result<_, _>>()?,
            None => self.ask(BudgetsView::all())?.budgets,
        };
        let mut balances = Vec::new();
        for budget in budgets {
            balances.extend(self.own_balances(budget)?);
        }
        Ok(balances)
    }

    pub(super) fn budgets(&self, view: BudgetsView) -> Result<BudgetList, Error> {
        let mut list = self.ask(BudgetsView::new().limit(1u32))?;
        list.budgets = self.balances()?;
        let most = view.limit.map_or(usize::MAX, |limit| limit as usize);
        list.more = Some(list.budgets.len().saturating_sub(most) as u64).filter(|more| *more > 0);
        list.budgets.truncate(most);
        Ok(list)
    }

    fn own_balances(&self, budget: BudgetBalance) -> Result<Vec<BudgetBalance>, Error> {
        if self.scope.may_read(&budget, None) {
            return Ok(vec![budget]);
        }
        if !self.scope.may_list(&budget) {
            return Ok(Vec::new());
        }
        let mut accounts = self.accounts(AccountsView::new(&budget.budget).limit(LISTED))?.accounts;
        // An account shows before its first use, unless the budget may be another plan's.
        let binds_for_sure =
            budget.only.iter().flat_map(Labels::iter).all(|it| self.scope.labels().get(it.0).is_some());
        if let Some(of) = self.scope.sole_account(&budget).filter(|_| accounts.is_empty() && binds_for_sure) {
            accounts.push(self.ask(BudgetView::new(&budget.budget).of(of))?);
        }
        Ok(accounts)
    }

    /// Keeps the warnings that a scope of Goals could have listed.
    pub(super) fn narrow_warnings(&self, warnings: &mut Vec<BudgetWarning>) -> Result<(), Error> {
        if warnings.is_empty() {
            return Ok(());
        }
        let budgets = self.balances()?;
        warnings.retain(|warning| {
            let is_open =
                |it: &BudgetBalance| self.scope.may_list(it) && self.scope.may_read(it, warning.of.as_deref());
            budgets.iter().any(|budget| budget.budget == warning.budget && is_open(budget))
        });
        Ok(())
    }
}
