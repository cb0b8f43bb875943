//! The periods that ended up over their limit.
//!
//! A late report, a correction, a grant or a new limit can still change that, so it is told only at the end, of the
//! accounts that gave cause to look.

use std::collections::BTreeMap;

use turnledger::prelude::*;
use turnledger::wording::{amount, figure};

use crate::error::Result;
use crate::finding::{Finding, Findings};
use crate::rerun::Views;

type Account = (BudgetId, Option<Vec<AccountValue>>);

/// For each account, times in the periods that may be over, with the record that gave cause.
#[derive(Default)]
pub(super) struct Overruns(BTreeMap<Account, BTreeMap<Time, Seq>>);

impl Overruns {
    /// Takes in how an account stands after a record that changed its period at `dated`.
    pub(super) fn watch(&mut self, balance: &BudgetBalance, dated: Time, seq: Seq) {
        if balance.period_start.is_some_and(|start| dated < start || balance.overrun > 0) {
            self.0.entry((balance.budget.clone(), balance.of.clone())).or_default().insert(dated, seq);
        }
    }

    /// A budget's new limit may leave any of its accounts over it.
    pub(super) fn watch_all(&mut self, whole: &BudgetBalance, record: &Record, views: &mut Views<'_>) -> Result<()> {
        let mut page = AccountsView::new(&whole.budget).limit(1000);
        while whole.resets.is_some() && whole.overrun > 0 {
            let Some(list) = views.ask(page.clone())? else { break };
            for account in &list.accounts {
                self.watch(account, record.at, record.seq);
            }
            page.after = list.next_after.filter(|_| list.accounts.last().is_some_and(|last| last.overrun > 0));
            if page.after.is_none() {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn report(self, views: &mut Views<'_>, findings: &mut Findings) -> Result<()> {
        for ((budget, of), causes) in self.0 {
            let name = account_name(&budget, of.as_deref());
            let mut view = PeriodsView::new(budget);
            view.of = of;
            let Some(list) = views.ask(view)? else { continue };
            for period in list.periods.iter().filter(|period| period.overrun > 0) {
                let Some(seq) = causes.range(period.start..period.end).map(|(_, seq)| *seq).max() else { continue };
                let overrun = amount(period.overrun, &list.unit);
                let limit = figure(u128::from(period.limit) + period.granted, &list.unit);
                let message =
                    format!("{name} is {overrun} over its limit of {limit} in the period from {}", period.start);
                findings.push(Finding::note("overrun", message).at_seq(seq));
            }
        }
        Ok(())
    }
}

pub(super) fn account_name(budget: &BudgetId, of: Option<&[AccountValue]>) -> String {
    match of {
        Some(of) => format!("the account of {} in budget {budget}", of.join(", ")),
        None => format!("budget {budget}"),
    }
}
