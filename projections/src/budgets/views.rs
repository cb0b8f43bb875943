//! How budgets stand.

use crate::internal::*;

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

impl Cx<'_> {
    pub(crate) fn balance(&self, budget: &Budget) -> BudgetBalance {
        let (terms, spent) = (&budget.terms, self.spent(budget));
        BudgetBalance {
            budget: terms.budget.clone(),
            unit: terms.unit.clone(),
            limit: terms.limit,
            spent,
            reserved: budget.reserved,
            available: self.available(budget),
            overrun: spent.saturating_sub(terms.limit.into()),
            window: terms.window,
            resets: terms.resets,
            resets_at: terms.resets.and_then(|_| budget.leaves_at(self.now)),
            all_goals: terms.all_goals,
        }
    }

    pub(crate) fn budget(&self, budget: &BudgetId) -> Ruling<Found<'_, Budget>> {
        self.named(budget, Noun::Budget, budget)
    }
}

/// How one budget stands.
#[input]
pub struct BudgetView {
    pub budget: BudgetId,
}

impl Projection for BudgetView {
    fn answer(&self, scene: &mut Scene<'_>) -> Ruling<BudgetBalance> {
        let cx = scene.cx();
        Ok(cx.balance(&*cx.budget(&self.budget)?))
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
    fn answer(&self, scene: &mut Scene<'_>) -> Ruling<BudgetList> {
        let (cx, mut budgets) = (scene.cx(), Vec::new());
        cx.scan(&(), |budget| budgets.push(cx.balance(budget)))?;
        Ok(BudgetList { budgets })
    }
}
