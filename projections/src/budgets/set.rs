//! Creating a budget, and changing its limit.

use super::accounts::Budget;
use super::views::{BudgetBalance, balance_of};
use crate::kit::*;

/// Creates a budget, or changes its limit.
///
/// Setting it again keeps the terms that are left out, and may change only `limit` and `all_goals`.
#[input]
pub struct BudgetSet {
    pub budget: BudgetId,
    /// What it counts: `turns`, or something metered such as `tokens`.
    pub unit: Unit,
    /// The most that may be spent and reserved.
    #[check(amount)]
    pub limit: u64,
    /// Count each debit for only this long.
    #[check(positive)]
    pub window: Option<Span>,
    /// Count each debit only until the next day or month.
    pub resets: Option<Period>,
    /// Where that day or month begins, as `+09:00`. UTC unless given.
    pub utc_offset: Option<UtcOffset>,
    /// Bind every later admission in the ledger.
    pub all_goals: Option<bool>,
}

/// A stretch of the calendar.
#[stored]
pub enum Period {
    /// From midnight to midnight.
    Day,
    /// From the first of a month to the first of the next.
    Month,
}

impl Rule for BudgetSet {
    const ROLES: &[Role] = &[];

    fn coherent(&self) -> Result<(), Invalid> {
        fresh(&self.budget).map_err(|invalid| invalid.inside("budget"))?;
        only_if("resets", &self.resets, self.window.is_none(), "without a window")?;
        only_if("utc_offset", &self.utc_offset, self.resets.is_some(), "with resets")
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<BudgetBalance> {
        let mut budget = match cx.find::<Budget>(&self.budget)? {
            Some(budget) => budget.clone(),
            None => Budget::new(cx.seq(), self.terms()),
        };
        let terms = &mut budget.terms;
        let changed = [
            ("unit", self.unit != terms.unit),
            ("window", self.window.is_some() && self.window != terms.window),
            ("resets", self.resets.is_some() && self.resets != terms.resets),
            ("utc_offset", self.utc_offset.is_some() && self.utc_offset != terms.utc_offset),
        ];
        refuse_if!(
            let Some((term, _)) = changed.into_iter().find(|(_, changed)| *changed),
            Refusal::BudgetTermsFixed { budget: self.budget.clone(), term: term.into() }
        );
        terms.limit = self.limit;
        terms.all_goals = self.all_goals.unwrap_or(terms.all_goals);
        cx.emit(terms.clone());
        Ok(balance_of(cx, &budget))
    }
}

impl BudgetSet {
    pub(crate) fn terms(&self) -> BudgetDefined {
        BudgetDefined {
            budget: self.budget.clone(),
            unit: self.unit.clone(),
            limit: self.limit,
            window: self.window,
            resets: self.resets,
            utc_offset: self.resets.map(|_| self.utc_offset.unwrap_or_default()),
            all_goals: false,
        }
    }
}

/// A budget was created or changed. These are all its terms from now on.
#[stored]
pub struct BudgetDefined {
    pub budget: BudgetId,
    /// What it counts.
    pub unit: Unit,
    /// The most that may be spent and reserved.
    pub limit: u64,
    /// How long each debit counts.
    pub window: Option<Span>,
    /// The period at whose end debits stop counting.
    pub resets: Option<Period>,
    /// Where that period begins.
    pub utc_offset: Option<UtcOffset>,
    /// Whether it binds every admission.
    pub all_goals: bool,
}

impl Apply for BudgetDefined {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        if fold.find::<Budget>(self.budget.clone())?.is_none() {
            fold.put(self.budget.clone(), Budget::new(fold.seq, self.clone()));
        }
        let budget = fold.edit::<Budget>(self.budget.clone())?;
        budget.terms = self.clone();
        let seq = budget.seq;
        match self.all_goals {
            true => fold.state.common_budgets.insert(seq, self.budget.clone()),
            false => fold.state.common_budgets.remove(&seq),
        }
        Ok(())
    }
}
