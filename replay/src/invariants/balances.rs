//! Every figure that the ledger gives for a budget or an account must follow from its debits, grants and reservations.

use turnledger::internal::Spill;
use turnledger::prelude::*;

use super::account::{Account, Dates, Figures, Lifetime, Terms};
use super::budgets::Budgets;
use super::check::{Check, Result};
use crate::finding::Finding;
use crate::text::AccountName;

/// Checks the figures in a record that sets or tops up a budget, or refuses for want of room in one.
pub(super) fn check_quoted(budgets: &mut Budgets, check: &mut Check<'_>) -> Result {
    let finding = match &check.record.outcome {
        Outcome::Accepted { result: Some(Output::BudgetSet(balance) | Output::BudgetGrant(balance)), events } => {
            // Sums over all accounts would mean reading them all, which is done only at the journal's end.
            if matches!(&events[..], [Event::BudgetDefined(defined)] if !defined.each.is_empty()) {
                return Ok(());
            }
            let turn_goal = events.iter().find_map(|event| match event {
                Event::AccountDefined(defined) => defined.turn_goal.as_ref(),
                Event::BudgetGranted(granted) => granted.turn_goal.as_ref(),
                _ => None,
            });
            let Some(key) = budgets.key(&balance.budget, balance.of.as_ref(), turn_goal, check) else { return Ok(()) };
            budgets
                .visit(&key, check, |_, terms, account, check| account_mismatch(balance, terms, account, check.now))?
        }
        Outcome::Refused(Refusal::BudgetExhausted { budget, of, wanted, available, retry_at, .. }) => {
            let goal = check.record.command().and_then(Command::goal);
            let Some(key) = budgets.key(budget, of.as_ref(), goal, check) else { return Ok(()) };
            budgets.visit(&key, check, |name, terms, account, check| {
                let summed = account.figures(terms, check.now).available;
                differing(name, "available", u128::from(*available), summed)
                    .or_else(|| differing_time(name, "retry_at", *retry_at, account.room_at(terms, *wanted, check.now)))
            })?
        }
        _ => None,
    };
    if let Some(finding) = finding {
        check.findings.push(finding.at_seq(check.record.seq));
    }
    Ok(())
}

/// Holds every account, and each budget's sums over its accounts, against what `ask` says of it at `now`.
pub(super) fn check_all(
    mut budgets: Budgets,
    spill: Spill,
    now: Time,
    mut ask: impl FnMut(BudgetView) -> crate::error::Result<Option<BudgetBalance>>,
    mut report: impl FnMut(Finding),
) -> crate::error::Result<()> {
    let mut totals: Vec<_> = budgets.all.iter_mut().map(|budget| budget.whole.figures(&budget.terms, now)).collect();
    for row in budgets.accounts.into_rows(spill)? {
        let (key, mut account) = row?;
        let budget = &budgets.all[key.place];
        let figures = account.figures(&budget.terms, now);
        let total = &mut totals[key.place];
        total.granted += figures.granted;
        total.spent += figures.spent;
        total.reserved += figures.reserved;
        total.overrun += figures.overrun;

        // A view cannot say which of the Turns that read `a/b/c` it asks about. The sums still cover them.
        let mut parts = budget.defined.each.iter().zip(&key.of);
        if parts.any(|(dimension, value)| *dimension == Dimension::Turn && value.matches('/').count() > 1) {
            continue;
        }
        if let Some(balance) = ask(BudgetView::new(&budget.defined.budget).of(key.of))?
            && let Some(finding) = account_mismatch(&balance, &budget.terms, &mut account, now)
        {
            report(finding);
        }
    }
    for (budget, total) in budgets.all.iter().zip(totals) {
        if let Some(balance) = ask(BudgetView::new(&budget.defined.budget))?
            && let Some(finding) = mismatch(&balance, total, period_end(&budget.terms, &budget.whole, now))
        {
            report(finding);
        }
    }
    Ok(())
}

fn account_mismatch(balance: &BudgetBalance, terms: &Terms, account: &mut Account, now: Time) -> Option<Finding> {
    mismatch(balance, account.figures(terms, now), period_end(terms, account, now))
}

fn period_end(terms: &Terms, account: &Account, now: Time) -> Option<Time> {
    account.end(terms, Dates::at(now)).filter(|_| matches!(terms.lifetime, Lifetime::Period(_))).map(Time::from_millis)
}

/// The first figure that differs.
fn mismatch(balance: &BudgetBalance, summed: Figures, resets_at: Option<Time>) -> Option<Finding> {
    let name = AccountName { budget: &balance.budget, of: balance.of.as_deref().unwrap_or_default() };
    let pairs = [
        ("limit", balance.limit.into(), summed.limit),
        ("granted", balance.granted.unwrap_or(0), summed.granted),
        ("spent", balance.spent, summed.spent),
        ("reserved", balance.reserved, summed.reserved),
        ("available", balance.available.into(), summed.available),
        ("overrun", balance.overrun, summed.overrun),
    ];
    let in_amounts = pairs.into_iter().find_map(|(figure, quoted, summed)| differing(name, figure, quoted, summed));
    in_amounts.or_else(|| differing_time(name, "resets_at", balance.resets_at, resets_at))
}

fn differing(name: AccountName<'_>, figure: &str, quoted: u128, summed: i128) -> Option<Finding> {
    if u128::try_from(summed) == Ok(quoted) {
        return None;
    }
    let message = format!("Budget {name} shows {quoted} {figure}, and its records make that {summed}.");
    Some(Finding::fault("budget_mismatch", message))
}

fn differing_time(name: AccountName<'_>, field: &str, quoted: Option<Time>, counted: Option<Time>) -> Option<Finding> {
    if quoted == counted {
        return None;
    }
    let [quoted, counted] = [quoted, counted].map(|time| time.map_or("never".into(), |time| time.to_string()));
    let message = format!("Budget {name} gives {quoted} as {field}, and its records make that {counted}.");
    Some(Finding::fault("budget_mismatch", message))
}
