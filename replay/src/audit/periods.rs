//! Every period of a budget or account that ended up over its limit.
//!
//! A debit belongs to the period of its admission, and may be settled or corrected long after that has ended. So
//! periods are judged only at the journal's end, from the bills as they then stand.

use std::collections::HashMap;

use turnledger::internal::{Spill, codec};
use turnledger::prelude::*;
use turnledger::wording::{amount, figure};

use crate::error::Result;
use crate::finding::{Finding, Findings};
use crate::rerun::Views;
use crate::text::AccountName;

/// A budget, and the values that name one of its accounts if it has any.
type Account = (BudgetId, Vec<AccountValue>);

/// A period that ended up over its limit.
pub(super) struct Overrun {
    pub(super) account: String,
    /// Such as `the week from 2027-01-04`, by the budget's own calendar.
    pub(super) name: String,
    pub(super) unit: Unit,
    pub(super) period: PeriodBalance,
}

/// The first [`Findings::LIMIT_PER_CODE`] overruns, and how many more there are.
#[derive(Default)]
pub(super) struct Overruns {
    pub(super) listed: Vec<Overrun>,
    pub(super) omitted: u64,
}

#[derive(Default)]
pub(super) struct Periods {
    /// The budgets that reset.
    budgets: HashMap<BudgetId, BudgetDefined>,
    /// When each charged Turn was admitted and the record that last changed its bill, grouped by account.
    charges: Spill,
}

impl Periods {
    pub(super) fn define(&mut self, defined: &BudgetDefined) {
        if defined.resets.is_some() {
            self.budgets.insert(defined.budget.clone(), defined.clone());
        }
    }

    /// Takes a bill as it finally stands, and the record that made it so.
    pub(super) fn charge(&mut self, seq: Seq, turn: &TurnDetail) -> Result<()> {
        for defined in turn.budgets.iter().filter_map(|budget| self.budgets.get(budget)) {
            if !turn.voided && turn.debits.of(&defined.unit) > 0 {
                let account: Account =
                    (defined.budget.clone(), account_in(turn, &defined.budget).unwrap_or_default().to_vec());
                self.charges.put(codec::encode(&(account, turn.seq)), codec::encode(&(turn.admitted_at, seq)))?;
            }
        }
        Ok(())
    }

    /// Notes each overrun at the last record that charged its period.
    pub(super) fn finish(mut self, views: &mut Views<'_>, findings: &mut Findings) -> Result<Overruns> {
        let mut overruns = Overruns::default();
        let mut current: Option<(Account, Vec<(PeriodBalance, Seq)>)> = None;
        for row in std::mem::take(&mut self.charges).entries() {
            let (key, value) = row?;
            let (account, _): (Account, Seq) = codec::decode(&key)?;
            let (admitted_at, seq): (Time, Seq) = codec::decode(&value)?;
            if let Some((done, periods)) = current.take_if(|(current, _)| *current != account) {
                self.report(&done, periods, &mut overruns, findings);
            }
            let periods = match &mut current {
                Some((_, periods)) => periods,
                None => &mut current.insert((account.clone(), periods_over(account, views)?)).1,
            };
            let place = periods.partition_point(|(period, _)| period.end <= admitted_at);
            if let Some((_, last)) = periods.get_mut(place).filter(|(period, _)| period.start <= admitted_at) {
                *last = seq.max(*last);
            }
        }
        if let Some((done, periods)) = current {
            self.report(&done, periods, &mut overruns, findings);
        }
        overruns
            .listed
            .sort_by(|one, other| (one.period.start, &one.account).cmp(&(other.period.start, &other.account)));
        Ok(overruns)
    }

    fn report(
        &self,
        (budget, of): &Account,
        periods: Vec<(PeriodBalance, Seq)>,
        overruns: &mut Overruns,
        findings: &mut Findings,
    ) {
        let defined = &self.budgets[budget];
        for (period, seq) in periods {
            let account = AccountName { budget, of }.to_string();
            let overrun = Overrun { account, name: name_of(&period, defined), unit: defined.unit.clone(), period };
            findings.push(Finding::note("overrun", overrun.message()).at_seq(seq));
            if overruns.listed.len() < Findings::LIMIT_PER_CODE {
                overruns.listed.push(overrun);
            } else {
                overruns.omitted += 1;
            }
        }
    }
}

impl Overrun {
    fn message(&self) -> String {
        let Self { account, name, unit, period } = self;
        let over = amount(period.overrun, unit);
        let limit = figure(period.limit, unit);
        let grants = match period.granted {
            0 => String::new(),
            granted => format!(" and the {} granted", figure(granted, unit)),
        };
        format!("in {name}, budget {account} ended up {over} over its limit of {limit}{grants}")
    }
}

/// The values that name a Turn's account in a budget that has `each`.
pub(super) fn account_in<'a>(turn: &'a TurnDetail, budget: &BudgetId) -> Option<&'a [AccountValue]> {
    turn.accounts.iter().find(|account| account.budget == *budget).map(|account| &account.of[..])
}

/// An account's periods that are over their limit, oldest first, each with no record yet.
fn periods_over((budget, of): Account, views: &mut Views<'_>) -> Result<Vec<(PeriodBalance, Seq)>> {
    let mut view = PeriodsView::new(budget);
    view.of = Some(of).filter(|of| !of.is_empty());
    let periods = views.ask(view)?.map(|list| list.periods).unwrap_or_default();
    Ok(periods.into_iter().filter(|period| period.overrun > 0).map(|period| (period, 0)).collect())
}

fn name_of(period: &PeriodBalance, defined: &BudgetDefined) -> String {
    let offset = defined.utc_offset.unwrap_or_default();
    let clock = defined.zone_rules.as_ref().map_or_else(|| offset.into(), ZoneRules::clock);
    format!("the {} from {}", defined.resets.map_or("period", Period::word), clock.day(period.start))
}
