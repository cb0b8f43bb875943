//! How budgets stand.

use super::accounts::{Budget, available, spent};
use super::set::Period;
use crate::kit::*;

/// How a budget stands. No figure is ever negative.
#[stored]
pub struct BudgetBalance {
    pub budget: BudgetId,
    /// What it counts.
    pub unit: Unit,
    /// The most that may be spent and reserved.
    pub limit: u64,
    /// The debits that count now.
    pub spent: u128,
    /// What unsettled Turns hold.
    pub reserved: u128,
    /// What a new Turn could reserve.
    pub available: u64,
    /// What was spent above the limit.
    pub overrun: u128,
    /// How long each debit counts.
    pub window: Option<Span>,
    /// The period at whose end debits stop counting.
    pub resets: Option<Period>,
    /// When the present period ends.
    pub resets_at: Option<Time>,
    /// Whether it binds every admission.
    pub all_goals: bool,
}

pub(crate) fn balance_of(cx: &Cx<'_>, budget: &Budget) -> BudgetBalance {
    let terms = &budget.terms;
    let spent = spent(cx, budget);
    BudgetBalance {
        budget: terms.budget.clone(),
        unit: terms.unit.clone(),
        limit: terms.limit,
        spent,
        reserved: budget.reserved,
        available: available(cx, budget),
        overrun: spent.saturating_sub(terms.limit.into()),
        window: terms.window,
        resets: terms.resets,
        resets_at: terms.resets.and_then(|_| budget.leaves_at(cx.now)),
        all_goals: terms.all_goals,
    }
}

/// How one budget stands.
#[input]
pub struct BudgetView {
    pub budget: BudgetId,
}

impl Projection for BudgetView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<BudgetBalance> {
        let cx = &lookahead.cx();
        Ok(balance_of(cx, &*Budget::named(cx, &self.budget)?))
    }
}

/// How every budget of the ledger stands.
#[input]
pub struct BudgetsView {}

/// The ledger's budgets.
#[shown]
pub struct BudgetList {
    /// The budgets, by id.
    pub budgets: Vec<BudgetBalance>,
}

impl Projection for BudgetsView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<BudgetList> {
        let cx = &lookahead.cx();
        let mut budgets = Vec::new();
        cx.scan(&(), |budget| budgets.push(balance_of(cx, budget)))?;
        Ok(BudgetList { budgets })
    }
}

impl Budget {
    pub(crate) fn named<'a>(cx: &Cx<'a>, budget: &BudgetId) -> Ruling<Found<'a, Self>> {
        cx.named(budget, Noun::Budget, budget)
    }
}
