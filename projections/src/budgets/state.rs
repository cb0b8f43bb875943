//! The rows of a budget and its accounts, and how an account stands.

use super::key::AccountKey;
use super::tally::{Sums, Tally};
use super::terms::BudgetDefined;
use crate::kit::*;

#[row]
pub(crate) struct Budget {
    /// The record that created it.
    pub(crate) seq: Seq,
    /// The record that last set it.
    pub(super) set_in: Seq,
    pub(crate) terms: BudgetDefined,
    /// Its one account or, with `each`, the sums of them all.
    pub(super) whole: Account,
    /// How many accounts are in use.
    pub(super) accounts: u64,
}

impl Row for Budget {
    type Key = BudgetId;

    fn is_live(&self) -> bool {
        true
    }
}

#[row]
pub(crate) struct Account {
    /// How many of its budget's accounts came into use before it.
    pub(super) number: u64,
    pub(super) reserved: u128,
    /// The part of that which calls hold.
    pub(super) reserved_by_calls: u128,
    pub(super) tally: Tally,
    /// The latest period with a debit or a grant. Earlier ones have rows of their own.
    pub(super) period: Option<PeriodSums>,
    pub(super) own: Option<OwnTerms>,
    /// Whether it has had a Turn or a grant.
    pub(super) has_history: bool,
}

/// Names an account within the ledger, by its budget's `seq`.
pub(super) type AccountId = (Seq, AccountKey);

impl Row for Account {
    type Key = AccountId;

    fn is_live(&self) -> bool {
        self.reserved > 0
    }
}

impl Account {
    pub(super) const fn new(number: u64) -> Self {
        Self {
            number,
            reserved: 0,
            reserved_by_calls: 0,
            tally: Tally::new(),
            period: None,
            own: None,
            has_history: false,
        }
    }

    pub(super) fn starts(&self) -> Option<LocalTime> {
        self.own.and_then(|own| own.starts)
    }

    /// The start and end of its period that holds `time`, if its budget resets.
    pub(super) fn period_at(&self, terms: &BudgetDefined, time: Time) -> Option<(Time, Time)> {
        match &self.period {
            Some(latest) if (latest.start..latest.end).contains(&time) => Some((latest.start, latest.end)),
            _ => Some(terms.cycle(self.starts())?.period_at(&terms.clock(), time)),
        }
    }
}

/// What an account has in place of its budget's terms.
#[row]
#[derive(Copy)]
pub(super) struct OwnTerms {
    pub(super) limit: u64,
    pub(super) starts: Option<LocalTime>,
    /// The record that last set them.
    pub(super) set_in: Seq,
}

/// What one account was debited and granted in one period.
#[row]
pub(crate) struct PeriodSums {
    pub(super) start: Time,
    pub(super) end: Time,
    pub(super) spent: u128,
    pub(super) estimated: u128,
    pub(super) granted: u128,
}

impl Row for PeriodSums {
    /// The number orders the periods by their starts.
    type Key = (AccountId, u64);
}

/// A limit that was set for a budget that resets, or for one of its accounts.
#[row]
pub(crate) struct LimitChange {
    pub(super) at: Time,
    pub(super) limit: u64,
}

impl Row for LimitChange {
    type Key = (AccountId, Seq);
}

/// The accounts that a Turn was admitted on. It is charged to these, whatever binds its Goal later.
#[row]
pub(crate) struct Accounts {
    pub(crate) budgets: SmallList<BudgetId, 2>,
    /// The account in each of those, as far as the last that has `each`.
    pub(super) keys: Vec<AccountKey>,
    /// The Run whose own budgets it is charged to as well.
    pub(crate) run: Option<RunId>,
}

impl Accounts {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&BudgetId, &AccountKey)> {
        static WHOLE: AccountKey = AccountKey::WHOLE;
        self.budgets.iter().zip(self.keys.iter().chain(std::iter::repeat(&WHOLE)))
    }
}

/// How an account stands now.
#[derive(Clone, Copy)]
pub(super) struct Figures {
    pub(super) limit: u64,
    pub(super) granted: u128,
    pub(super) spent: u128,
    pub(super) reserved: u128,
}

impl Figures {
    pub(super) fn cap(&self) -> u128 {
        u128::from(self.limit) + self.granted
    }

    pub(super) fn available(&self) -> u64 {
        self.available_beside(self.reserved)
    }

    /// What would be available if only this much were reserved.
    pub(super) fn available_beside(&self, reserved: u128) -> u64 {
        self.cap().saturating_sub(self.spent + reserved).try_into().unwrap_or(u64::MAX)
    }

    pub(super) fn overrun(&self) -> u128 {
        self.spent.saturating_sub(self.cap())
    }
}

impl Budget {
    pub(crate) fn new(seq: Seq, terms: BudgetDefined) -> Self {
        Self { seq, set_in: seq, terms, whole: Account::new(0), accounts: 0 }
    }

    pub(crate) fn named<'a>(cx: &Cx<'a>, budget: &BudgetId) -> Ruling<Found<'a, Self>> {
        cx.named(budget, Noun::Budget, budget)
    }

    /// That account, used or not.
    pub(super) fn account<'a>(&'a self, cx: &Cx<'a>, key: &AccountKey) -> Result<Found<'a, Account>, Fault> {
        static UNUSED: Account = Account::new(0);
        if !self.terms.has_accounts() {
            return Ok(Found::Hot(&self.whole));
        }
        Ok(cx.find(&(self.seq, key.clone()))?.unwrap_or(Found::Hot(&UNUSED)))
    }

    pub(super) fn figures(&self, cx: &Cx<'_>, account: &Account) -> Result<Figures, Fault> {
        let Sums { debits: spent, grants: granted } = account.tally.sums(cx)?;
        let limit = account.own.map_or(self.terms.limit, |own| own.limit);
        Ok(Figures { limit, granted, spent, reserved: account.reserved })
    }
}
