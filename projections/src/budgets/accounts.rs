//! What each budget has spent and reserved, and whether it has room.

use std::collections::BTreeSet;
use std::ops::Bound::{Excluded, Included};

use super::set::{BudgetDefined, Period};
use crate::goals::Goal;
use crate::kit::*;
use crate::runs::Run;

#[row]
pub(crate) struct Budget {
    /// The record that created it.
    pub(crate) seq: Seq,
    pub(crate) terms: BudgetDefined,
    /// Its debits, with those in `State::leaving` whose time has come but which no fold has taken out yet.
    counted: u128,
    pub(crate) reserved: u128,
}

impl Row for Budget {
    type Key = BudgetId;

    fn is_live(&self) -> bool {
        true
    }
}

impl Budget {
    pub(crate) fn new(seq: Seq, terms: BudgetDefined) -> Self {
        Self { seq, terms, counted: 0, reserved: 0 }
    }

    /// When a debit with this date stops counting.
    pub(super) fn leaves_at(&self, dated: Time) -> Option<Time> {
        let offset = self.terms.utc_offset.unwrap_or_default();
        match self.terms.resets {
            Some(Period::Day) => Some(dated.next_midnight(offset)),
            Some(Period::Month) => Some(dated.next_month(offset)),
            None => self.terms.window.map(|window| dated + window),
        }
    }

    fn forgets(&self) -> bool {
        self.terms.window.is_some() || self.terms.resets.is_some()
    }
}

/// The budgets that a Turn was admitted on. It is charged to these, whatever binds its Goal later.
#[row]
pub(crate) struct Accounts {
    pub(crate) budgets: SmallList<BudgetId, 2>,
    /// The Run whose own budgets it is charged to as well.
    pub(crate) run: Option<RunId>,
}

/// What binds a Turn admitted now: the Goal's budgets in order, those of all Goals, and its Run's.
pub(crate) fn accounts_of(cx: &Cx<'_>, goal: &Goal) -> Accounts {
    let mut budgets: SmallList<_, _> = goal.budgets.iter().cloned().collect();
    let mut common = cx.state.common_budgets.range(..).map(|(_, budget)| budget).peekable();
    if common.peek().is_some() {
        let own: BTreeSet<_> = goal.budgets.iter().collect();
        budgets.extend(common.filter(|budget| !own.contains(budget)).cloned());
    }
    Accounts { budgets, run: goal.run.clone() }
}

/// Visits the budgets in order, until `visit` refuses. It is also told whether the budget is a Run's own.
pub(crate) fn each_budget(
    cx: &Cx<'_>,
    goal: &GoalId,
    accounts: &Accounts,
    mut visit: impl FnMut(&Budget, bool) -> Ruling,
) -> Ruling {
    for budget in accounts.budgets.iter() {
        visit(&*cx.existing(budget)?, false)?;
    }
    let Some(run) = &accounts.run else { return Ok(()) };
    for budget in &cx.existing::<Run>(&(goal.clone(), run.clone()))?.budgets {
        visit(budget, true)?;
    }
    Ok(())
}

pub(crate) fn spent(cx: &Cx<'_>, budget: &Budget) -> u128 {
    if !budget.forgets() {
        return budget.counted;
    }
    let gone = cx.state.leaving.range((budget.seq, Time::MIN)..=(budget.seq, cx.now));
    budget.counted.saturating_sub(gone.map(|(_, amount)| amount).sum())
}

pub(crate) fn available(cx: &Cx<'_>, budget: &Budget) -> u64 {
    u128::from(budget.terms.limit).saturating_sub(spent(cx, budget) + budget.reserved) as u64
}

/// Refuses unless every budget has room for what is `wanted` in its unit.
pub(crate) fn ensure_room(cx: &Cx<'_>, goal: &GoalId, accounts: &Accounts, wanted: impl Fn(&Unit) -> u64) -> Ruling {
    each_budget(cx, goal, accounts, |budget, of_run| {
        let wanted = wanted(&budget.terms.unit);
        let available = available(cx, budget);
        if wanted <= available {
            return Ok(());
        }
        let id = budget.terms.budget.clone();
        let unit = budget.terms.unit.clone();
        refuse_if!(of_run, Refusal::RunBudgetExhausted { budget: id, unit, wanted, available });
        let retry_at = room_at(cx, budget, wanted);
        Err(Refusal::BudgetExhausted { budget: id, unit, wanted, available, retry_at }.into())
    })
}

/// When enough old debits will have left, if the reservations stay as they are.
fn room_at(cx: &Cx<'_>, budget: &Budget, wanted: u64) -> Option<Time> {
    if budget.forgets() && budget.reserved > 0 {
        // An expiring Turn turns its reservation into a debit, and that can leave too.
        cx.watch_next_timer();
    }
    let most_spent = u128::from(budget.terms.limit).checked_sub(budget.reserved + u128::from(wanted))?;
    let mut spent = spent(cx, budget);
    let mut later = cx.state.leaving.range((Excluded((budget.seq, cx.now)), Included((budget.seq, Time::MAX))));
    let ((_, time), _) = later.find(|(_, amount)| {
        spent = spent.saturating_sub(**amount);
        spent <= most_spent
    })?;
    cx.watch(*time);
    Some(*time)
}

/// A change to what one Turn has reserved and been debited.
pub(crate) struct Posting<'a> {
    pub(crate) goal: &'a GoalId,
    pub(crate) accounts: &'a Accounts,
    pub(crate) admitted_at: Time,
    pub(crate) reserve: &'a Amounts,
    pub(crate) release: &'a Amounts,
    pub(crate) debit: &'a Amounts,
    pub(crate) refund: &'a Amounts,
}

impl<'a> Posting<'a> {
    /// A posting that changes nothing, to be filled in.
    pub(crate) fn to(goal: &'a GoalId, accounts: &'a Accounts, admitted_at: Time) -> Self {
        static NOTHING: Amounts = Amounts::new();
        Self { goal, accounts, admitted_at, reserve: &NOTHING, release: &NOTHING, debit: &NOTHING, refund: &NOTHING }
    }

    /// Changes the budget's sums, and returns when the debit leaves and by how much it changed, if it does leave.
    fn enter(&self, budget: &mut Budget, now: Time) -> Option<(Time, i128)> {
        let unit = &budget.terms.unit;
        let net = |plus: &Amounts, minus: &Amounts| i128::from(plus.of(unit)) - i128::from(minus.of(unit));
        let reserved = net(self.reserve, self.release);
        let debited = net(self.debit, self.refund);
        budget.reserved = budget.reserved.saturating_add_signed(reserved);
        if debited == 0 {
            return None;
        }
        let leaves_at = budget.leaves_at(self.admitted_at);
        if leaves_at.is_some_and(|time| time <= now) {
            return None;
        }
        budget.counted = budget.counted.saturating_add_signed(debited);
        leaves_at.map(|time| (time, debited))
    }
}

pub(crate) fn post(fold: &mut Fold<'_>, posting: &Posting<'_>) -> Folded {
    let now = fold.at;
    for id in posting.accounts.budgets.iter() {
        let budget = fold.edit::<Budget>(id.clone())?;
        let seq = budget.seq;
        if let Some((time, change)) = posting.enter(budget, now) {
            let before = fold.state.leaving.get(&(seq, time)).copied().unwrap_or(0);
            fold.state.leaving.insert((seq, time), before.saturating_add_signed(change));
            forget_old_debits(fold, id, seq)?;
        }
    }
    if let Some(run) = &posting.accounts.run {
        for budget in &mut fold.edit::<Run>((posting.goal.clone(), run.clone()))?.budgets {
            posting.enter(budget, now);
        }
    }
    Ok(())
}

fn forget_old_debits(fold: &mut Fold<'_>, id: &BudgetId, seq: Seq) -> Folded {
    let old = fold.state.leaving.range((seq, Time::MIN)..=(seq, fold.at));
    for (key, amount) in old.map(|(key, amount)| (*key, *amount)).collect::<Vec<_>>() {
        fold.state.leaving.remove(&key);
        let budget = fold.edit::<Budget>(id.clone())?;
        budget.counted = budget.counted.saturating_sub(amount);
    }
    Ok(())
}
