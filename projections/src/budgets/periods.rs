//! What a budget spent in each of its periods.

use super::key::{AccountKey, AccountValue};
use super::state::{Budget, LimitChange, PeriodSums};
use crate::kit::*;

/// Each period of a budget or account that has a debit or a grant, oldest first.
#[input]
pub struct PeriodsView {
    pub budget: BudgetId,
    /// The account, if the budget has `each`.
    #[check(not_empty)]
    pub of: Option<Vec<AccountValue>>,
    /// Only periods that end after this time.
    pub since: Option<Time>,
    /// Only periods that start before this time.
    pub until: Option<Time>,
}

/// A budget's periods.
#[shown]
pub struct PeriodList {
    /// What the budget counts.
    pub unit: Unit,
    /// The periods, oldest first.
    pub periods: Vec<PeriodBalance>,
}

/// How one period came out, as far as is known by now.
#[shown]
pub struct PeriodBalance {
    /// When it began.
    pub start: Time,
    /// When it ends.
    pub end: Time,
    /// The last limit that was in force in it.
    pub limit: u64,
    /// What was granted in it.
    pub granted: u128,
    /// The debits of the Turns that were admitted in it, as corrected and net of voids.
    pub spent: u128,
    /// The part of that which is an estimate.
    pub estimated: u128,
    /// What was spent above the limit and the grants.
    pub overrun: u128,
}

impl Projection for PeriodsView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<PeriodList> {
        let cx = &lookahead.cx();
        let budget = Budget::named(cx, &self.budget)?;
        refuse_if!(budget.terms.resets.is_none(), Refusal::NoPeriods { budget: self.budget.clone() });
        let key = budget.terms.account_named(cx, self.of.as_deref())?;
        let account = budget.account(cx, &key)?;
        let id = (budget.seq, key);

        let mut of_budget = Vec::new();
        cx.scan(&(budget.seq, AccountKey::WHOLE), |change: &LimitChange| of_budget.push(change.clone()))?;
        let mut own = Vec::new();
        if account.own.is_some() {
            cx.scan(&id, |change: &LimitChange| own.push(change.clone()))?;
        }

        let mut periods = Vec::new();
        let mut visit = |sums: &PeriodSums| {
            let PeriodSums { start, end, spent, estimated, granted } = *sums;
            let is_in_range = self.since.unwrap_or(Time::MIN).max(start) < self.until.unwrap_or(Time::MAX).min(end);
            if is_in_range && spent + granted > 0 {
                let limit = last_before(&own, end).or(last_before(&of_budget, end)).unwrap_or(budget.terms.limit);
                let overrun = spent.saturating_sub(u128::from(limit) + granted);
                periods.push(PeriodBalance { start, end, limit, granted, spent, estimated, overrun });
            }
        };
        cx.scan(&id, &mut visit)?;
        if let Some(latest) = &account.period {
            visit(latest);
        }
        Ok(PeriodList { unit: budget.terms.unit.clone(), periods })
    }
}

fn last_before(changes: &[LimitChange], end: Time) -> Option<u64> {
    changes[..changes.partition_point(|change| change.at < end)].last().map(|change| change.limit)
}
