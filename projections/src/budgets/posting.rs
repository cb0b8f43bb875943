//! Changing accounts: reservations, debits and grants.

use super::key::{AccountKey, Spender};
use super::ranking;
use super::state::{Account, AccountId, Accounts, Budget, PeriodSums};
use super::tally::Pages;
use super::terms::BudgetDefined;
use crate::kit::*;
use crate::runs::Run;
use crate::state::{State, Table};

/// What a Turn is charged.
#[derive(Clone, Copy)]
pub(crate) struct Debit<'a> {
    pub(crate) amounts: &'a Amounts,
    /// The units whose amounts are estimates.
    pub(crate) guessed: &'a [Unit],
    /// When a window begins to count it.
    pub(crate) counts_from: Time,
}

/// A change to what one Turn has reserved and been debited.
pub(crate) struct Posting<'a> {
    pub(crate) goal: &'a GoalId,
    pub(crate) accounts: &'a Accounts,
    pub(crate) admitted_at: Time,
    pub(crate) is_call: bool,
    pub(crate) reserve: &'a Amounts,
    pub(crate) release: &'a Amounts,
    pub(crate) debit: Option<Debit<'a>>,
    pub(crate) refund: Option<Debit<'a>>,
}

impl<'a> Posting<'a> {
    /// A posting that changes nothing, to be filled in.
    pub(crate) fn to(goal: &'a GoalId, accounts: &'a Accounts, admitted_at: Time, is_call: bool) -> Self {
        static NOTHING: Amounts = Amounts::new();
        Self { goal, accounts, admitted_at, is_call, reserve: &NOTHING, release: &NOTHING, debit: None, refund: None }
    }

    fn change_in(&self, unit: &Unit) -> Change {
        let line = |debit: Option<Debit<'_>>, sign: i128| {
            let debit = debit?;
            let debits = sign * i128::from(debit.amounts.of(unit));
            let estimated = if debit.guessed.contains(unit) { debits } else { 0 };
            let counts_from = debit.counts_from;
            (debits != 0).then_some(Line { dated: self.admitted_at, counts_from, debits, estimated, grants: 0 })
        };
        let reserved = i128::from(self.reserve.of(unit)) - i128::from(self.release.of(unit));
        Change { reserved, is_call: self.is_call, taken_back: line(self.refund, -1), added: line(self.debit, 1) }
    }
}

/// What happens to one account.
struct Change {
    reserved: i128,
    is_call: bool,
    taken_back: Option<Line>,
    added: Option<Line>,
}

/// A debit, a refund or a grant.
#[derive(Clone, Copy)]
struct Line {
    /// It belongs to the period that holds this.
    dated: Time,
    counts_from: Time,
    debits: i128,
    estimated: i128,
    grants: u64,
}

impl Accounts {
    /// The accounts of a Turn that is admitted on these budgets.
    pub(crate) fn of_admission(
        fold: &Fold<'_>,
        goal: &GoalId,
        spender: &Spender<'_>,
        budgets: &[BudgetId],
        run: Option<RunId>,
    ) -> Result<Self, Fault> {
        let mut keys = Vec::new();
        if fold.state.header.has_accounts {
            let cx = fold.cx();
            for (place, budget) in budgets.iter().enumerate() {
                let terms = &cx.existing::<Budget>(budget)?.terms;
                if terms.has_accounts() {
                    keys.resize(place, AccountKey::WHOLE);
                    keys.push(terms.account_for(goal, spender).map_err(|_| dangling::<Account>())?);
                }
            }
        }
        Ok(Self { budgets: budgets.iter().cloned().collect(), keys, run })
    }
}

pub(crate) fn post(fold: &mut Fold<'_>, posting: &Posting<'_>) -> Folded {
    for (budget, key) in posting.accounts.iter() {
        change_account(fold, budget, key, &|unit| posting.change_in(unit))?;
    }
    let Some(run) = &posting.accounts.run else { return Ok(()) };
    let (now, backing) = (fold.at, fold.backing);
    let State { runs, periods, departures, header, .. } = &mut *fold.state;
    let pages = Pages { table: departures, count: &mut header.departure_pages, backing };
    let mut books = Books { now, periods, pages };
    let run = runs.edit(backing, (posting.goal.clone(), run.clone()))?.ok_or_else(dangling::<Run>)?;
    for Budget { seq, terms, whole, .. } in &mut run.budgets {
        books.enter(terms, (*seq, &AccountKey::WHOLE), whole, None, &posting.change_in(&terms.unit))?;
    }
    Ok(())
}

pub(super) fn grant(fold: &mut Fold<'_>, budget: &BudgetId, key: &AccountKey, amount: u64) -> Folded {
    let line = Line { dated: fold.at, counts_from: fold.at, debits: 0, estimated: 0, grants: amount };
    change_account(fold, budget, key, &|_| Change { reserved: 0, is_call: false, taken_back: None, added: Some(line) })
}

/// Brings an account of a budget with `each` into memory, and into use if it is new.
pub(super) fn open_account(fold: &mut Fold<'_>, budget: &BudgetId, id: &AccountId) -> Folded {
    if fold.find::<Account>(id.clone())?.is_some() {
        return Ok(());
    }
    let budget = fold.edit::<Budget>(budget.clone())?;
    let number = budget.accounts;
    budget.accounts += 1;
    fold.put(id.clone(), Account::new(number));
    ranking::enlist(fold, id, number)
}

fn change_account(
    fold: &mut Fold<'_>,
    budget: &BudgetId,
    key: &AccountKey,
    change_in: &dyn Fn(&Unit) -> Change,
) -> Folded {
    let (now, backing) = (fold.at, fold.backing);
    let State { budgets, accounts, periods, departures, header, .. } = &mut *fold.state;
    let pages = Pages { table: departures, count: &mut header.departure_pages, backing };
    let mut books = Books { now, periods, pages };
    let Budget { seq, terms, whole, .. } = budgets.edit(backing, budget.clone())?.ok_or_else(dangling::<Budget>)?;
    let change = change_in(&terms.unit);
    if !terms.has_accounts() {
        return books.enter(terms, (*seq, key), whole, None, &change);
    }

    let id = (*seq, key.clone());
    let has_window = terms.window.is_some();
    let Some(account) = accounts.edit(backing, id.clone())? else {
        open_account(fold, budget, &id)?;
        return change_account(fold, budget, key, change_in);
    };
    books.enter(terms, (*seq, key), account, Some(whole), &change)?;
    let is_grant = change.added.as_ref().is_some_and(|line| line.grants > 0);
    if change.taken_back.is_some() || (is_grant && account.tally.has_debits()) {
        ranking::reassess(fold, &id, has_window)?;
    } else if change.added.is_some() {
        ranking::raise(fold, &id, has_window)?;
    }
    Ok(())
}

/// The tables that a change may reach beside its account's own row.
struct Books<'a> {
    now: Time,
    periods: &'a mut Table<PeriodSums>,
    pages: Pages<'a>,
}

impl Books<'_> {
    /// Changes an account, and the `sums` over all accounts if its budget has several.
    fn enter(
        &mut self,
        terms: &BudgetDefined,
        id: (Seq, &AccountKey),
        account: &mut Account,
        mut sums: Option<&mut Account>,
        change: &Change,
    ) -> Folded {
        account.has_history = true;
        account.reserved = account.reserved.saturating_add_signed(change.reserved);
        if change.is_call {
            account.reserved_by_calls = account.reserved_by_calls.saturating_add_signed(change.reserved);
        }
        if let Some(sums) = &mut sums {
            sums.reserved = sums.reserved.saturating_add_signed(change.reserved);
        }
        for line in change.taken_back.iter().chain(&change.added) {
            let mut leaves_at = terms.window.map(|window| line.counts_from + window);
            if let Some((start, end)) = account.period_at(terms, line.dated) {
                let period = self.period(id, account, start, end)?;
                period.spent = period.spent.saturating_add_signed(line.debits);
                period.estimated = period.estimated.saturating_add_signed(line.estimated);
                period.granted += u128::from(line.grants);
                leaves_at = Some(end);
            }
            account.tally.add(&mut self.pages, self.now, leaves_at, line.debits, line.grants)?;
            if let Some(sums) = &mut sums {
                sums.tally.add(&mut self.pages, self.now, leaves_at, line.debits, line.grants)?;
            }
        }
        Ok(())
    }

    fn period<'p>(
        &'p mut self,
        (budget, key): (Seq, &AccountKey),
        account: &'p mut Account,
        start: Time,
        end: Time,
    ) -> Result<&'p mut PeriodSums, Fault> {
        let row_key = |start: Time| ((budget, key.clone()), start.since(Time::MIN).millis());
        let empty = PeriodSums { start, end, spent: 0, estimated: 0, granted: 0 };
        if let Some(over) = account.period.take_if(|latest| latest.start < start) {
            self.periods.put(row_key(over.start), over);
        }
        if account.period.as_ref().is_none_or(|latest| latest.start == start) {
            return Ok(account.period.get_or_insert(empty));
        }
        if self.periods.edit(self.pages.backing, row_key(start))?.is_none() {
            self.periods.put(row_key(start), empty);
        }
        self.periods.edit(self.pages.backing, row_key(start))?.ok_or_else(dangling::<PeriodSums>)
    }
}
