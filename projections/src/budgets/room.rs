//! Which budgets bind a Turn, and whether they have room for it.

use std::collections::BTreeSet;

use smallvec::SmallVec;

use super::key::{AccountKey, Spender};
use super::state::{Account, Accounts, Budget};
use super::terms::{BudgetDefined, Dimension};
use crate::goals::Goal;
use crate::kit::*;
use crate::runs::Run;

/// The ledger's budgets that may bind a Goal's Turns: its own in order, and then those of all Goals.
pub(super) fn budgets_of<'a>(cx: &Cx<'a>, goal: &Goal) -> Result<SmallVec<[Found<'a, Budget>; 4]>, Fault> {
    let mut budgets = SmallVec::new();
    for budget in &goal.budgets {
        budgets.push(cx.existing(budget)?);
    }
    if cx.state.common_budgets.first().is_some() {
        let own: BTreeSet<_> = goal.budgets.iter().collect();
        for (_, budget) in cx.state.common_budgets.range(..).filter(|(_, budget)| !own.contains(budget)) {
            budgets.push(cx.existing(budget)?);
        }
    }
    Ok(budgets)
}

/// Whether a delivery quota may bind a Goal's Turns.
pub(crate) fn has_quota(cx: &Cx<'_>, goal: &Goal) -> Result<bool, Fault> {
    let is_quota = |budget: &Budget| !budget.terms.unit.is_metered();
    Ok(budgets_of(cx, goal)?.iter().any(|budget| is_quota(budget))
        || find_run(cx, &goal.id, goal.run.as_ref())?.is_some_and(|run| run.budgets.iter().any(is_quota)))
}

/// The account that is charged, or the part of its budget's `each` that cannot be told.
type Told = Result<AccountKey, Dimension>;

/// The budgets that bind some work, in the order in which they refuse.
pub(crate) struct Bound<'a> {
    budgets: SmallVec<[(Found<'a, Budget>, Told); 4]>,
    run: Option<Found<'a, Run>>,
}

/// One account that some work would be charged to.
pub(super) struct Charged<'a> {
    pub(super) budget: &'a Budget,
    pub(super) key: &'a AccountKey,
    pub(super) is_of_run: bool,
}

impl<'a> Bound<'a> {
    /// What binds work that is admitted now, as part of this Run.
    pub(crate) fn now(cx: &Cx<'a>, goal: &Goal, run: Option<&RunId>, spender: &Spender<'_>) -> Result<Self, Fault> {
        let mut budgets = SmallVec::new();
        for budget in budgets_of(cx, goal)?.into_iter().filter(|budget| budget.terms.matches(spender.labels)) {
            let key = budget.terms.account_for(&goal.id, spender).map_err(Dimension::clone);
            budgets.push((budget, key));
        }
        Ok(Self { budgets, run: find_run(cx, &goal.id, run)? })
    }

    /// What a Turn was admitted on.
    pub(crate) fn as_admitted(cx: &Cx<'a>, goal: &GoalId, accounts: &Accounts) -> Result<Self, Fault> {
        let budgets = accounts.iter().map(|(budget, key)| Ok((cx.existing(budget)?, Ok(key.clone()))));
        Ok(Self { budgets: budgets.collect::<Result<_, Fault>>()?, run: find_run(cx, goal, accounts.run.as_ref())? })
    }

    /// Without the delivery quotas of the ledger, which bind no call.
    pub(crate) fn metered(mut self) -> Self {
        self.budgets.retain(|(budget, _)| budget.terms.unit.is_metered());
        self
    }

    /// The ledger's budgets whose accounts can be told.
    pub(crate) fn ids(&self) -> Vec<BudgetId> {
        let mut ids = Vec::with_capacity(self.budgets.len());
        ids.extend(self.budgets.iter().filter(|(_, key)| key.is_ok()).map(|(budget, _)| budget.terms.budget.clone()));
        ids
    }

    pub(crate) fn ensure_labelled(&self, free: &[Unit]) -> Ruling {
        for (budget, key) in &self.budgets {
            if let Err(Dimension::Label(label)) = key {
                let BudgetDefined { budget, unit, .. } = &budget.terms;
                refuse_if!(
                    !free.contains(unit),
                    Refusal::LabelRequired { budget: budget.clone(), label: label.clone() }
                );
            }
        }
        Ok(())
    }

    pub(crate) fn ensure_reserved(&self, reserve: &Amounts, free: &[Unit]) -> Ruling {
        for budget in self.budgets.iter().map(|(budget, _)| &**budget).chain(self.of_run()) {
            let BudgetDefined { budget, unit, .. } = &budget.terms;
            let is_missing = unit.is_metered() && reserve.get(unit).is_none() && !free.contains(unit);
            refuse_if!(is_missing, Refusal::ReserveRequired { budget: budget.clone(), unit: unit.clone() });
        }
        Ok(())
    }

    /// Refuses unless every account that can be told has room for what is `wanted` in its unit.
    pub(crate) fn ensure_room(&self, cx: &Cx<'_>, wanted: impl Fn(&Unit) -> u64) -> Ruling {
        for charged in self.charged() {
            let wanted = wanted(&charged.budget.terms.unit);
            if wanted > 0 {
                charged.ensure_room(cx, &*charged.budget.account(cx, charged.key)?, wanted)?;
            }
        }
        Ok(())
    }

    pub(super) fn charged(&self) -> impl Iterator<Item = Charged<'_>> {
        static WHOLE: AccountKey = AccountKey::WHOLE;
        let told = self.budgets.iter().filter_map(|(budget, key)| Some((&**budget, key.as_ref().ok()?)));
        let of_run = self.of_run().iter().map(|budget| Charged { budget, key: &WHOLE, is_of_run: true });
        told.map(|(budget, key)| Charged { budget, key, is_of_run: false }).chain(of_run)
    }

    fn of_run(&self) -> &[Budget] {
        self.run.as_ref().map_or(&[], |run| &run.budgets)
    }
}

fn find_run<'a>(cx: &Cx<'a>, goal: &GoalId, run: Option<&RunId>) -> Result<Option<Found<'a, Run>>, Fault> {
    run.map(|run| cx.existing(&(goal.clone(), run.clone()))).transpose()
}

impl Charged<'_> {
    pub(super) fn ensure_room(&self, cx: &Cx<'_>, account: &Account, wanted: u64) -> Ruling {
        let figures = self.budget.figures(cx, account)?;
        let available = figures.available();
        if wanted <= available {
            return Ok(());
        }
        let terms = &self.budget.terms;
        let budget = terms.budget.clone();
        let unit = terms.unit.clone();
        let by_calls = account.reserved_by_calls;
        let available_without_calls = (by_calls > 0).then(|| figures.available_beside(figures.reserved - by_calls));
        refuse_if!(
            self.is_of_run,
            Refusal::RunBudgetExhausted { budget, unit, wanted, available, available_without_calls }
        );

        if account.reserved > 0 && (terms.window.is_some() || terms.resets.is_some()) {
            // An expiring Turn turns its reservation into a debit, and that can leave too.
            cx.watch_next_timer();
        }
        // The reservations are taken to stay as they are.
        let retry_at =
            account.tally.frees(cx, figures.spent + figures.reserved + u128::from(wanted) - figures.cap())?;
        if let Some(time) = retry_at {
            cx.watch(time);
        }
        let of = self.key.values();
        Err(Refusal::BudgetExhausted { budget, unit, wanted, available, retry_at, of, available_without_calls }.into())
    }
}
