//! Adding room to a budget: top-ups and prepaid credit.

use super::key::{AccountKey, AccountValue};
use super::posting;
use super::state::Budget;
use super::views::BudgetBalance;
use crate::kit::*;

/// Adds room to a budget or to one of its accounts, for as long as a debit made now would count.
///
/// Grants add up, so top-ups that are sent together all count. Give each a `key`, so that a retry does not.
#[input]
pub struct BudgetGrant {
    pub budget: BudgetId,
    /// The account, if the budget has `each`.
    #[check(not_empty)]
    pub of: Option<Vec<AccountValue>>,
    /// How much, in the budget's unit.
    #[check(grantable)]
    pub amount: u64,
    /// Why, such as the id of a payment.
    pub reason: Text,
}

fn grantable(number: &u64) -> Result<(), Invalid> {
    if *number == 0 { Err(Invalid::new("must be 1 or more")) } else { amount(number) }
}

impl Rule for BudgetGrant {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<BudgetBalance> {
        let budget = Budget::named(cx, &self.budget)?;
        let key = budget.terms.account_named(cx, self.of.as_deref())?;
        let account = budget.account(cx, &key)?;
        let mut figures = budget.figures(cx, &account)?;
        figures.granted += u128::from(self.amount);
        let balance = BudgetBalance::new(cx, &budget, &key, &account, figures);
        cx.emit(BudgetGranted {
            budget: self.budget.clone(),
            of: self.of.clone(),
            turn_goal: key.turn_goal(),
            unit: budget.terms.unit.clone(),
            amount: self.amount,
            reason: self.reason.clone(),
        });
        Ok(balance)
    }
}

/// A budget or one of its accounts was given more room.
#[stored]
pub struct BudgetGranted {
    pub budget: BudgetId,
    /// The account, if the budget has `each`.
    pub of: Option<Vec<AccountValue>>,
    /// The Goal in the `GOAL/TURN` of `of`, if its id has a `/`.
    pub turn_goal: Option<GoalId>,
    /// What it counts.
    pub unit: Unit,
    /// How much.
    pub amount: u64,
    /// Why.
    pub reason: Text,
}

impl Apply for BudgetGranted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let key = AccountKey::of(self.of.as_deref().unwrap_or_default(), self.turn_goal.as_ref());
        posting::grant(fold, &self.budget, &key, self.amount)
    }
}
