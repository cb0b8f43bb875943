//! The budgets that the owner should hear about: those that are nearly spent, and those that bind nothing.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::key::{AccountKey, AccountValue};
use super::ranking::{self, Fullness};
use super::state::Budget;
use super::terms::Dimension;
use crate::kit::*;

const MOST_WARNINGS: usize = 100;

/// A budget or account that has spent at least its `warn_at` share.
#[shown]
pub struct BudgetWarning {
    pub budget: BudgetId,
    /// The account, if the budget has `each`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of: Option<Vec<AccountValue>>,
    /// What it counts.
    pub unit: Unit,
    /// The debits that count now.
    pub spent: u128,
    /// Its limit, without grants.
    pub limit: u64,
    /// The grants that count now.
    pub granted: u128,
}

pub(crate) struct Survey {
    /// Fullest first.
    pub(crate) warnings: Vec<BudgetWarning>,
    /// The budgets that bind nothing, by id.
    pub(crate) unused: Vec<BudgetId>,
}

/// Looks over every budget, given those that are `listed` by a Goal that is not closed.
pub(crate) fn survey(cx: &Cx<'_>, listed: &BTreeSet<BudgetId>) -> Result<Survey, Fault> {
    let mut unused = Vec::new();
    let mut warnings = Vec::new();
    let mut scanned = Ok(());
    cx.scan(&(), |budget: &Budget| {
        if !budget.terms.all_goals && !listed.contains(&budget.terms.budget) {
            unused.push(budget.terms.budget.clone());
        } else if scanned.is_ok() {
            scanned = add_warnings(cx, budget, &mut warnings);
        }
    })?;
    scanned?;
    // They were added by budget and then by `of` where equally full, and this keeps that order.
    warnings.sort_by_key(|(fullness, _)| Reverse(*fullness));
    Ok(Survey { warnings: warnings.into_iter().take(MOST_WARNINGS).map(|(_, warning)| warning).collect(), unused })
}

fn add_warnings(cx: &Cx<'_>, budget: &Budget, warnings: &mut Vec<(Fullness, BudgetWarning)>) -> Result<(), Fault> {
    let terms = &budget.terms;
    if terms.warning_percentage() == 0 || terms.each.contains(&Dimension::Turn) {
        return Ok(());
    }
    let threshold = Fullness::new(terms.warning_percentage().into(), 100);
    let keys = match terms.has_accounts() {
        true => ranking::fullest(cx, budget, MOST_WARNINGS, |fullness| fullness >= threshold)?,
        false => vec![AccountKey::WHOLE],
    };
    for key in keys {
        let figures = budget.figures(cx, &*budget.account(cx, &key)?)?;
        let fullness = Fullness::of(&figures);
        if fullness >= threshold {
            let warning = BudgetWarning {
                budget: terms.budget.clone(),
                of: key.values(),
                unit: terms.unit.clone(),
                spent: figures.spent,
                limit: figures.limit,
                granted: figures.granted,
            };
            warnings.push((fullness, warning));
        }
    }
    Ok(())
}
