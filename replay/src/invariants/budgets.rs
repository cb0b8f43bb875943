//! The ledger's budgets and their accounts: who may change them, and which of them bind a Turn.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::account::{Account, Dates, Sums, Terms};
use super::calendar::Anchor;
use super::check::{Check, Result};
use super::table::{Row, Table};
use crate::text::AccountName;

#[derive(Clone)]
pub(super) struct Budget {
    pub(super) defined: BudgetDefined,
    pub(super) terms: Terms,
    /// Its one account, unless it has `each`.
    pub(super) whole: Account,
}

/// Names an account.
#[derive(Clone, PartialEq, Eq, Hash, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
pub(super) struct AccountKey {
    /// Its budget's place among all.
    pub(super) place: usize,
    /// Empty for a budget without `each`.
    pub(super) of: Vec<AccountValue>,
    /// Tells `a/b` and `c` from `a` and `b/c`, which both read `a/b/c` as a Goal and a Turn.
    turn_goal: Option<GoalId>,
}

impl Row for Account {
    type Key = AccountKey;
    /// Before every letter, so that listing the accounts reads no other row.
    const TAG: u8 = b'$';

    fn is_live(&self) -> bool {
        self.is_busy()
    }
}

/// Other rows name a budget by its place in `all`.
#[derive(Clone, Default)]
pub(super) struct Budgets {
    pub(super) all: Vec<Budget>,
    /// The accounts of the budgets with `each`.
    pub(super) accounts: Table<Account>,
    places: foldhash::HashMap<BudgetId, usize>,
    of_all_goals: Vec<usize>,
}

impl Budgets {
    pub(super) fn define(&mut self, defined: &BudgetDefined, check: &mut Check<'_>) {
        check_owner(&defined.budget, check);
        let terms = Terms::of(defined);
        let place = *self.places.entry(defined.budget.clone()).or_insert(self.all.len());
        match self.all.get_mut(place) {
            Some(budget) => budget.redefine(defined, terms, check),
            None => self.all.push(Budget { defined: defined.clone(), terms, whole: Account::default() }),
        }
        self.of_all_goals.retain(|other| *other != place);
        if defined.all_goals {
            self.of_all_goals.push(place);
        }
    }

    pub(super) fn define_account(&mut self, event: &AccountDefined, check: &mut Check<'_>) -> Result {
        check_owner(&event.budget, check);
        let Some(key) = self.key(&event.budget, Some(&event.of), event.turn_goal.as_ref(), check) else {
            return Ok(());
        };
        self.visit(&key, check, |name, terms, account, check| {
            let old = account.own_anchor.unwrap_or(terms.anchor);
            let new = event.starts.map_or(old, |starts| Anchor::of(Some(starts)));
            if account.is_used && terms.periods_move(old, new) {
                check.fault("budget_terms_changed", format!("The periods of {name} moved after it was used."));
            }
            account.own_limit = Some(event.limit);
            account.own_anchor = Some(new);
        })
    }

    pub(super) fn grant(&mut self, event: &BudgetGranted, check: &mut Check<'_>) -> Result {
        check_owner(&event.budget, check);
        let Some(key) = self.key(&event.budget, event.of.as_ref(), event.turn_goal.as_ref(), check) else {
            return Ok(());
        };
        self.visit(&key, check, |_, terms, account, check| {
            account.is_used = true;
            account.enter(terms, Sums { debited: 0, granted: event.amount.into() }, Dates::at(check.now));
        })
    }

    pub(super) fn places_of(&self, budgets: &[BudgetId]) -> Vec<usize> {
        budgets.iter().filter_map(|budget| self.places.get(budget).copied()).collect()
    }

    /// The accounts that bind a Turn whose Goal has `own` budgets. The admission is not taken at its word on this.
    pub(super) fn binding(&self, own: &[usize], event: &TurnAdmitted, check: &mut Check<'_>) -> Vec<AccountKey> {
        let mut keys = Vec::new();
        for place in own.iter().chain(self.of_all_goals.iter().filter(|place| !own.contains(place))) {
            let BudgetDefined { budget, unit, each, only, .. } = &self.all[*place].defined;
            let is_matched = only.iter().all(|(name, value)| label(event, name) == Some(value));
            if !is_matched || (event.call && unit == "turns") {
                continue;
            }
            match each.iter().map(|dimension| value_in(event, dimension)).collect() {
                Some(of) => keys.push(self.key_at(*place, of, Some(&event.goal))),
                None if event.free.contains(unit) => {}
                None => {
                    let message = format!("Turn {} lacks a label that chooses its account in {budget}.", event.turn);
                    check.fault("budget_evaded", message);
                }
            }
        }
        keys
    }

    /// The account that a record names, or a finding if there can be none such.
    pub(super) fn key(
        &self,
        budget: &BudgetId,
        of: Option<&Vec<AccountValue>>,
        turn_goal: Option<&GoalId>,
        check: &mut Check<'_>,
    ) -> Option<AccountKey> {
        let of = of.cloned().unwrap_or_default();
        let Some(place) = self.place_of(budget).filter(|place| self.all[*place].defined.each.len() == of.len()) else {
            check.fault("budget_mismatch", format!("There is no such budget as {}.", AccountName { budget, of: &of }));
            return None;
        };
        Some(self.key_at(place, of, turn_goal))
    }

    pub(super) fn place_of(&self, budget: &BudgetId) -> Option<usize> {
        self.places.get(budget).copied()
    }

    fn key_at(&self, place: usize, of: Vec<AccountValue>, goal: Option<&GoalId>) -> AccountKey {
        let is_by_turn = self.all[place].defined.each.contains(&Dimension::Turn);
        AccountKey { place, of, turn_goal: goal.filter(|goal| is_by_turn && goal.contains('/')).cloned() }
    }

    /// Lends an account, with its name and its budget's terms.
    pub(super) fn visit<T>(
        &mut self,
        key: &AccountKey,
        check: &mut Check<'_>,
        visit: impl FnOnce(AccountName<'_>, &Terms, &mut Account, &mut Check<'_>) -> T,
    ) -> Result<T> {
        let Budget { defined, terms, whole } = &mut self.all[key.place];
        let name = AccountName { budget: &defined.budget, of: &key.of };
        if key.of.is_empty() {
            return Ok(visit(name, terms, whole, check));
        }
        let now = check.now;
        self.accounts.sweep(check, |account| account.drop_lapsed(now))?;
        self.accounts.checked(key.clone(), check, |account, check| visit(name, terms, account, check))
    }
}

impl Budget {
    fn redefine(&mut self, new: &BudgetDefined, terms: Terms, check: &mut Check<'_>) {
        let old = &self.defined;
        let is_kept = (&old.unit, old.window, old.resets) == (&new.unit, new.window, new.resets)
            && (old.utc_offset, &old.zone_rules) == (new.utc_offset, &new.zone_rules)
            && (&old.each, &old.only) == (&new.each, &new.only)
            && !terms.periods_move(self.terms.anchor, terms.anchor);
        if !is_kept {
            check.fault("budget_terms_changed", format!("Budget {} changed what it counts, or when.", new.budget));
        }
        self.defined = new.clone();
        self.terms = terms;
    }
}

fn check_owner(budget: &BudgetId, check: &mut Check<'_>) {
    if !check.is_sent_by(Role::Owner) {
        check.fault("budget_without_owner", format!("Budget {budget} was set or topped up, and no owner asked."));
    }
}

fn label<'a>(event: &'a TurnAdmitted, name: &LabelName) -> Option<&'a LabelValue> {
    event.labels.as_ref()?.get(name)
}

fn value_in(event: &TurnAdmitted, dimension: &Dimension) -> Option<AccountValue> {
    Some(match dimension {
        Dimension::Goal => event.goal.as_str().into(),
        Dimension::Agent => event.actor.to_string().into(),
        Dimension::Turn => format!("{}/{}", event.goal, event.within.as_ref().unwrap_or(&event.turn)).into(),
        Dimension::Label(name) => label(event, name)?.as_str().into(),
    })
}
