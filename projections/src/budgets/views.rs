//! How budgets and their accounts stand.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::calendar::Period;
use super::key::{AccountKey, AccountValue, Spender};
use super::ranking::{self, Fullness};
use super::room::budgets_of;
use super::state::{Account, Budget, Figures};
use super::terms::Dimension;
use crate::goals::{Goal, page_size};
use crate::kit::*;
use crate::runs;

const USUAL_PAGE: u32 = 100;

/// How a budget or one of its accounts stands. No figure is ever negative.
///
/// For a budget with `each` and no `of`, `available` is that of an unused account, and the other figures are sums.
#[stored]
pub struct BudgetBalance {
    pub budget: BudgetId,
    /// The account.
    #[tag(1)]
    pub of: Option<Vec<AccountValue>>,
    /// What it counts.
    pub unit: Unit,
    /// The most that may be spent and reserved, beside what is granted.
    pub limit: u64,
    /// The grants that count now. Only a receipt of format 1 lacks this.
    #[tag(2)]
    pub granted: Option<u128>,
    /// The debits that count now.
    pub spent: u128,
    /// What unsettled Turns hold.
    pub reserved: u128,
    /// What a new Turn could reserve.
    pub available: u64,
    /// What was spent above the limit and the grants.
    pub overrun: u128,
    /// How long each debit counts.
    pub window: Option<Span>,
    /// The period at whose end debits stop counting.
    pub resets: Option<Period>,
    /// When the present period began.
    #[tag(3)]
    pub period_start: Option<Time>,
    /// When the present period ends.
    pub resets_at: Option<Time>,
    /// The time zone of its periods.
    #[tag(4)]
    pub zone: Option<Zone>,
    /// The offset of its periods.
    #[tag(5)]
    pub utc_offset: Option<UtcOffset>,
    /// A local time at which a period begins.
    #[tag(6)]
    pub starts: Option<LocalTime>,
    /// What it keeps an account for.
    #[tag(7)]
    pub each: Option<Vec<Dimension>>,
    /// The labels that a Turn must have to be bound by it.
    #[tag(8)]
    pub only: Option<Labels>,
    /// The percentage at which it warns, if one was set in place of 80.
    #[tag(9)]
    pub warn_at: Option<u32>,
    /// Whether it binds every admission.
    pub all_goals: bool,
}

impl BudgetBalance {
    pub(super) fn new(cx: &Cx<'_>, budget: &Budget, key: &AccountKey, account: &Account, figures: Figures) -> Self {
        let terms = &budget.terms;
        let (period_start, resets_at) = account.period_at(terms, cx.now).unzip();
        let balance = Self {
            budget: terms.budget.clone(),
            of: key.values(),
            unit: terms.unit.clone(),
            limit: figures.limit,
            granted: Some(figures.granted),
            spent: figures.spent,
            reserved: figures.reserved,
            available: figures.available(),
            overrun: figures.overrun(),
            window: terms.window,
            resets: terms.resets,
            period_start,
            resets_at,
            zone: terms.zone.clone(),
            utc_offset: terms.utc_offset,
            starts: account.starts().or(terms.starts),
            each: terms.has_accounts().then(|| terms.each.clone()),
            only: (!terms.only.is_empty()).then(|| terms.only.clone()),
            warn_at: terms.warn_at,
            all_goals: terms.all_goals,
        };
        if cx.rules < 2 { Self { granted: None, period_start: None, utc_offset: None, ..balance } } else { balance }
    }
}

/// How a budget stands as a whole.
pub(crate) fn balance_of(cx: &Cx<'_>, budget: &Budget) -> Result<BudgetBalance, Fault> {
    let mut balance =
        BudgetBalance::new(cx, budget, &AccountKey::WHOLE, &budget.whole, budget.figures(cx, &budget.whole)?);
    if budget.terms.has_accounts() {
        balance.available = budget.terms.limit;
        balance.overrun = 0;
        for key in ranking::fullest(cx, budget, usize::MAX, |fullness| fullness > Fullness::new(1, 1))? {
            balance.overrun += budget.figures(cx, &*budget.account(cx, &key)?)?.overrun();
        }
    }
    Ok(balance)
}

fn account_balance(cx: &Cx<'_>, budget: &Budget, key: &AccountKey) -> Result<BudgetBalance, Fault> {
    let account = budget.account(cx, key)?;
    Ok(BudgetBalance::new(cx, budget, key, &account, budget.figures(cx, &account)?))
}

/// The budgets that may bind a Goal, in order. Of one that has an account for each Goal, this gives that account.
pub(crate) fn balances_of(cx: &Cx<'_>, goal: &Goal) -> Result<Vec<BudgetBalance>, Fault> {
    let mut balances = Vec::new();
    let run = runs::latest_run(cx, goal)?;
    let of_ledger = budgets_of(cx, goal)?;
    for budget in of_ledger.iter().map(|budget| &**budget).chain(run.iter().flat_map(|run| &run.budgets)) {
        balances.push(match budget.terms.account_for(&goal.id, &Spender::ANYONE) {
            Ok(key) => account_balance(cx, budget, &key)?,
            Err(_) => balance_of(cx, budget)?,
        });
    }
    Ok(balances)
}

/// How one budget stands, or one of its accounts.
#[input]
pub struct BudgetView {
    pub budget: BudgetId,
    /// The account, used or not. It has a value for each part of `each`.
    #[check(not_empty)]
    pub of: Option<Vec<AccountValue>>,
}

impl BudgetView {
    pub(crate) fn balance(&self, cx: &Cx<'_>) -> Ruling<BudgetBalance> {
        let budget = Budget::named(cx, &self.budget)?;
        Ok(match &self.of {
            Some(of) => account_balance(cx, &budget, &budget.terms.account_named(cx, Some(of))?)?,
            None => balance_of(cx, &budget)?,
        })
    }
}

impl Projection for BudgetView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<BudgetBalance> {
        self.balance(&lookahead.cx())
    }
}

/// How the ledger's budgets stand: all of them, or the fullest if there are many.
#[input]
pub struct BudgetsView {
    /// How many to list. 100 unless given.
    #[check(at_least_one)]
    pub limit: Option<u32>,
}

impl BudgetsView {
    /// Lists every budget, however many there are.
    pub fn all() -> Self {
        Self::new().limit(u32::MAX)
    }
}

/// The ledger's budgets.
#[shown]
pub struct BudgetList {
    /// The budgets, by id.
    pub budgets: Vec<BudgetBalance>,
    /// How many are left out, if any are. None is fuller than these, where one with `each` goes by its fullest account.
    pub more: Option<u64>,
}

impl Projection for BudgetsView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<BudgetList> {
        let cx = &lookahead.cx();
        let most = self.limit.unwrap_or(USUAL_PAGE) as usize;
        // The emptiest that is kept so far is on top.
        let mut kept = BinaryHeap::new();
        let mut more = 0;
        let mut scanned = Ok(());
        cx.scan(&(), |budget: &Budget| match fullness_of(cx, budget) {
            Ok(fullness) => {
                kept.push((Reverse(fullness), budget.terms.budget.clone()));
                if kept.len() > most {
                    kept.pop();
                    more += 1;
                }
            }
            Err(fault) => scanned = Err(fault),
        })?;
        scanned?;
        let mut ids: Vec<BudgetId> = kept.into_iter().map(|(_, id)| id).collect();
        ids.sort();
        let budgets = ids.iter().map(|id| balance_of(cx, &*cx.existing(id)?)).collect::<Result<_, _>>()?;
        Ok(BudgetList { budgets, more: Some(more).filter(|more| *more > 0) })
    }
}

fn fullness_of(cx: &Cx<'_>, budget: &Budget) -> Result<Fullness, Fault> {
    let fullest = if budget.terms.has_accounts() { ranking::fullest(cx, budget, 1, |_| true)?.pop() } else { None };
    let account = budget.account(cx, &fullest.unwrap_or(AccountKey::WHOLE))?;
    Ok(Fullness::of(&budget.figures(cx, &account)?))
}

/// The accounts of a budget that have had a Turn, a grant or their own limit, fullest first.
#[input]
pub struct AccountsView {
    pub budget: BudgetId,
    /// Only the accounts of these values, for the labels that are in `each`.
    pub labels: Option<Labels>,
    /// Only the accounts of these Goals, if `each` has `goal`.
    pub goals: Option<Vec<GoalId>>,
    /// The `next_after` of the page before.
    pub after: Option<u64>,
    /// How many to list, up to 10,000. 100 unless given.
    #[check(page_size)]
    pub limit: Option<u32>,
}

/// A page of a budget's accounts.
#[shown]
pub struct AccountList {
    /// The accounts, by the share of their limit and grants that is spent, and then by `of`.
    pub accounts: Vec<BudgetBalance>,
    /// How many there are on all pages.
    pub count: u64,
    /// The `after` that gives the next page, if there is one.
    pub next_after: Option<u64>,
}

impl AccountsView {
    /// The values that are wanted in this part of `each`, unless any will do.
    fn values_of(&self, dimension: &Dimension) -> Option<Vec<AccountValue>> {
        match dimension {
            Dimension::Goal => Some(self.goals.as_ref()?.iter().map(|goal| goal.as_str().into()).collect()),
            Dimension::Label(name) => Some(vec![self.labels.as_ref()?.get(name)?.as_str().into()]),
            Dimension::Agent | Dimension::Turn => None,
        }
    }
}

impl Projection for AccountsView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<AccountList> {
        let cx = &lookahead.cx();
        let budget = Budget::named(cx, &self.budget)?;
        let start = self.after.unwrap_or(0);
        let end = start.saturating_add(self.limit.unwrap_or(USUAL_PAGE).into());
        let wanted: Vec<_> = budget.terms.each.iter().map(|dimension| self.values_of(dimension)).collect();
        let (keys, count) = match budget.terms.has_accounts() {
            true if wanted.iter().any(Option::is_some) => {
                let mut keys = ranking::fullest_of(cx, &budget, &wanted)?;
                let count = keys.len() as u64;
                keys.truncate(end as usize);
                (keys, count)
            }
            true if start >= budget.accounts => (Vec::new(), budget.accounts),
            true => (ranking::fullest(cx, &budget, end as usize, |_| true)?, budget.accounts),
            false if budget.whole.has_history => (vec![AccountKey::WHOLE], 1),
            false => (Vec::new(), 0),
        };
        let accounts = keys.iter().skip(start as usize).map(|key| account_balance(cx, &budget, key));
        Ok(AccountList {
            accounts: accounts.collect::<Result<_, _>>()?,
            count,
            next_after: (end < count).then_some(end),
        })
    }
}
