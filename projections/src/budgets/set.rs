//! Creating a budget, and changing its limit or that of one of its accounts.

use super::calendar::Period;
use super::key::{AccountKey, AccountValue};
use super::posting::open_account;
use super::ranking;
use super::state::{Account, Budget, LimitChange, OwnTerms};
use super::terms::{BudgetDefined, Dimension};
use super::views::{BudgetBalance, balance_of};
use crate::event::Event;
use crate::kit::*;

const MAX_DIMENSIONS: usize = 4;

/// Creates a budget, or changes its limit or that of one of its accounts.
///
/// Setting it again keeps the terms that are left out, and may change only `limit`, `all_goals` and `warn_at`.
#[input]
pub struct BudgetSet {
    pub budget: BudgetId,
    /// What it counts: `turns`, or something metered such as `tokens`.
    pub unit: Unit,
    /// The most that may be spent and reserved, by each account if it has `each`.
    #[check(amount)]
    pub limit: u64,
    /// Count each debit for only this long after its Turn settles.
    #[check(positive)]
    pub window: Option<Span>,
    /// Count each debit only until the next day, week or month.
    pub resets: Option<Period>,
    /// Where that period begins, as `+09:00`. UTC unless this or `zone` is given.
    pub utc_offset: Option<UtcOffset>,
    /// The time zone in which that period begins, as `Europe/Berlin`.
    #[tag(1)]
    pub zone: Option<Zone>,
    /// A local date or time at which a period begins, as `2027-01-15T06:00`. Midnight, Monday and the 1st unless given.
    #[tag(2)]
    pub starts: Option<LocalTime>,
    /// Keep an account with the whole limit for each `goal`, `agent`, `turn` or `label:NAME`, or for each mix of up to 4.
    #[tag(3)]
    #[check(dimensions)]
    pub each: Option<Vec<Dimension>>,
    /// Bind only the Turns that are admitted with all these labels.
    #[tag(4)]
    #[check(Labels::few)]
    pub only: Option<Labels>,
    /// Set only this account's `limit` and `starts`. It has a value for each part of `each`.
    #[tag(5)]
    #[check(not_empty)]
    pub of: Option<Vec<AccountValue>>,
    /// Warn once this percentage is spent: 80 unless given, and 0 for never.
    #[tag(6)]
    #[check(percentage)]
    pub warn_at: Option<u32>,
    /// Bind every later admission in the ledger.
    pub all_goals: Option<bool>,
}

fn dimensions(each: &[Dimension]) -> Result<(), Invalid> {
    if each.len() > MAX_DIMENSIONS {
        return Err(Invalid::new(format_args!("may have {MAX_DIMENSIONS} items")));
    }
    not_empty(each).and_then(|()| distinct(each))
}

fn percentage(number: &u32) -> Result<(), Invalid> {
    if *number > 100 { Err(Invalid::new("must be a percentage, from 0 to 100")) } else { Ok(()) }
}

impl Rule for BudgetSet {
    const ROLES: &[Role] = &[];

    fn coherent(&self) -> Result<(), Invalid> {
        fresh(&self.budget).map_err(|invalid| invalid.inside("budget"))?;
        let is_whole = self.of.is_none();
        let when = "without of";
        only_if("window", &self.window, is_whole, when)?;
        only_if("resets", &self.resets, is_whole, when)?;
        only_if("each", &self.each, is_whole, when)?;
        only_if("only", &self.only, is_whole, when)?;
        only_if("warn_at", &self.warn_at, is_whole, when)?;
        only_if("all_goals", &self.all_goals, is_whole, when)?;
        only_if("resets", &self.resets, self.window.is_none(), "without a window")?;
        only_if("utc_offset", &self.utc_offset, self.resets.is_some(), "with resets")?;
        only_if("zone", &self.zone, self.resets.is_some(), "with resets")?;
        only_if("zone", &self.zone, self.utc_offset.is_none(), "without utc_offset")?;
        only_if("starts", &self.starts, self.resets.is_some() || !is_whole, "with resets or of")
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<BudgetBalance> {
        if let Some(of) = &self.of {
            return self.set_account(cx, of);
        }
        let mut budget = match cx.find::<Budget>(&self.budget)? {
            Some(budget) => budget.clone(),
            None => Budget::new(cx.seq(), self.first_terms(cx)),
        };
        let terms = &mut budget.terms;
        refuse_if!(let Some(term) = self.changed_term(terms), self.fixed(term));
        terms.limit = self.limit;
        terms.all_goals = self.all_goals.unwrap_or(terms.all_goals);
        terms.warn_at = self.warn_at.or(terms.warn_at);
        cx.emit(terms.clone());
        Ok(balance_of(cx, &budget)?)
    }
}

impl BudgetSet {
    pub(crate) fn terms(&self) -> BudgetDefined {
        BudgetDefined {
            budget: self.budget.clone(),
            unit: self.unit.clone(),
            limit: self.limit,
            window: self.window,
            resets: self.resets,
            utc_offset: self.utc_offset,
            zone: self.zone.clone(),
            zone_rules: None,
            starts: self.starts,
            each: self.each.clone().unwrap_or_default(),
            only: self.only.clone().unwrap_or_default(),
            warn_at: None,
            all_goals: false,
        }
    }

    fn first_terms(&self, cx: &Decision<'_>) -> BudgetDefined {
        let mut terms = self.terms();
        if cx.rules < 2 {
            // Version 1 wrote UTC out.
            terms.utc_offset = self.resets.map(|_| self.utc_offset.unwrap_or_default());
        }
        // A record that is decided again keeps the zone's rules that it was written with, whatever they have become.
        let recorded = cx.recorded.iter().find_map(|event| match event {
            Event::BudgetDefined(defined) => defined.zone_rules.clone(),
            _ => None,
        });
        terms.zone_rules = self.zone.as_ref().and_then(|zone| recorded.or_else(|| zone.rules()));
        terms
    }

    /// The first term that is given, differs, and cannot change.
    fn changed_term(&self, terms: &BudgetDefined) -> Option<&'static str> {
        let offset = terms.zone.is_none().then(|| terms.utc_offset.unwrap_or_default());
        let changed = [
            ("unit", self.unit != terms.unit),
            ("window", self.window.is_some() && self.window != terms.window),
            ("resets", self.resets.is_some() && self.resets != terms.resets),
            ("utc_offset", self.utc_offset.is_some() && self.utc_offset != offset),
            ("zone", self.zone.is_some() && self.zone != terms.zone),
            ("starts", terms.cycle(self.starts) != terms.cycle(None)),
            ("each", self.each.as_ref().is_some_and(|each| *each != terms.each)),
            ("only", self.only.as_ref().is_some_and(|only| *only != terms.only)),
        ];
        changed.into_iter().find(|(_, changed)| *changed).map(|(term, _)| term)
    }

    fn fixed(&self, term: &str) -> Refusal {
        Refusal::BudgetTermsFixed { budget: self.budget.clone(), term: term.into() }
    }

    fn set_account(&self, cx: &mut Decision<'_>, of: &[AccountValue]) -> Ruling<BudgetBalance> {
        let budget = Budget::named(cx, &self.budget)?;
        let terms = &budget.terms;
        let key = terms.account_named(cx, Some(of))?;
        refuse_if!(self.starts.is_some() && terms.resets.is_none(), Refusal::NoPeriods { budget: self.budget.clone() });
        refuse_if!(self.unit != terms.unit, self.fixed("unit"));
        let mut account = budget.account(cx, &key)?.clone();
        let starts = self.starts.or(account.starts());
        let moves_periods = terms.cycle(starts) != terms.cycle(account.starts());
        refuse_if!(moves_periods && account.has_history, Refusal::PeriodsFixed { budget: self.budget.clone() });

        account.own = Some(OwnTerms { limit: self.limit, starts, set_in: cx.seq() });
        cx.emit(AccountDefined {
            budget: self.budget.clone(),
            of: of.to_vec(),
            turn_goal: key.turn_goal(),
            unit: self.unit.clone(),
            limit: self.limit,
            starts,
        });
        Ok(BudgetBalance::new(cx, &budget, &key, &account, budget.figures(cx, &account)?))
    }
}

impl Apply for BudgetDefined {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let set_in = fold.seq;
        if fold.find::<Budget>(self.budget.clone())?.is_none() {
            fold.put(self.budget.clone(), Budget::new(set_in, self.clone()));
        }
        let budget = fold.edit::<Budget>(self.budget.clone())?;
        budget.terms = self.clone();
        budget.set_in = set_in;
        let seq = budget.seq;
        match self.all_goals {
            true => fold.state.common_budgets.insert(seq, self.budget.clone()),
            false => fold.state.common_budgets.remove(&seq),
        }
        fold.state.header.has_accounts |= self.has_accounts();
        if self.resets.is_some() {
            fold.put(((seq, AccountKey::WHOLE), set_in), LimitChange { at: fold.at, limit: self.limit });
        }
        Ok(())
    }
}

/// One account of a budget was given terms of its own.
#[stored]
pub struct AccountDefined {
    pub budget: BudgetId,
    /// The account.
    pub of: Vec<AccountValue>,
    /// The Goal in the `GOAL/TURN` of `of`, if its id has a `/`.
    pub turn_goal: Option<GoalId>,
    /// What it counts.
    pub unit: Unit,
    /// Its limit from now on, whatever the budget's becomes.
    pub limit: u64,
    /// A local time at which its periods begin, unless they are the budget's.
    pub starts: Option<LocalTime>,
}

impl Apply for AccountDefined {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let set_in = fold.seq;
        let Budget { seq, terms, .. } = fold.edit(self.budget.clone())?;
        let id = (*seq, AccountKey::of(&self.of, self.turn_goal.as_ref()));
        let has_window = terms.window.is_some();
        if terms.resets.is_some() {
            fold.put((id.clone(), set_in), LimitChange { at: fold.at, limit: self.limit });
        }
        open_account(fold, &self.budget, &id)?;
        let account = fold.edit::<Account>(id.clone())?;
        account.own = Some(OwnTerms { limit: self.limit, starts: self.starts, set_in });
        if account.tally.has_debits() {
            ranking::reassess(fold, &id, has_window)?;
        }
        Ok(())
    }
}
