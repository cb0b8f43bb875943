//! The budgets that stop a Goal as a whole, and whether any caps it at all.

use super::key::Spender;
use super::room::{Bound, Charged};
use super::state::{Account, Budget};
use super::terms::Dimension;
use crate::goals::Goal;
use crate::kit::*;
use crate::runs;

/// Room that returns as soon as this is not worth the owner's time.
const SOON: Span = Span::hours(1);

/// What each budget last refused a Goal, since its latest Turn was admitted. Only views read this.
#[row]
#[derive(Default)]
pub(crate) struct Refused(Vec<Shortfall>);

#[row]
struct Shortfall {
    budget: BudgetId,
    is_of_run: bool,
    unit: Unit,
    wanted: u64,
    /// The record of the refusal.
    seq: Seq,
}

impl Refused {
    pub(crate) fn note(&mut self, refusal: &Refusal, seq: Seq) {
        let (Refusal::BudgetExhausted { budget, unit, wanted, .. }
        | Refusal::RunBudgetExhausted { budget, unit, wanted, .. }) = refusal
        else {
            return;
        };
        let is_of_run = matches!(refusal, Refusal::RunBudgetExhausted { .. });
        // Going by the unit drops what an earlier Run's budget refused, too.
        self.0.retain(|old| {
            old.is_of_run != is_of_run || if is_of_run { old.unit != *unit } else { old.budget != *budget }
        });
        self.0.push(Shortfall { budget: budget.clone(), is_of_run, unit: unit.clone(), wanted: *wanted, seq });
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// What an account must have room for, if it is not to stop the Goal.
    fn wanted_of(&self, charged: &Charged<'_>, account: &Account) -> u64 {
        let set_in = charged.budget.set_in.max(account.own.map_or(0, |own| own.set_in));
        let is_its = |it: &&Shortfall| it.is_of_run == charged.is_of_run && it.budget == charged.budget.terms.budget;
        self.0.iter().find(is_its).filter(|it| it.seq > set_in).map_or(1, |it| it.wanted)
    }
}

/// A budget that stops a Goal.
pub(crate) struct Stoppage {
    pub(crate) budget: BudgetId,
    pub(crate) unit: Unit,
    /// What it would tell the next admission.
    pub(crate) refusal: Refusal,
    /// Whether neither settlements nor the next hour will bring the room.
    pub(crate) needs_owner: bool,
}

/// The budgets that stop a Goal that is not closed, in order.
pub(crate) fn stops(cx: &Cx<'_>, goal: &Goal) -> Result<Vec<Stoppage>, Fault> {
    let run = runs::running_run(cx, goal)?;
    // Nobody in particular has no labels, actor or Turn, so this leaves just the budgets that bind the whole Goal.
    let bound = Bound::now(cx, goal, run, &Spender::ANYONE)?;
    let mut stoppages = Vec::new();
    for charged in bound.charged() {
        let account = charged.budget.account(cx, charged.key)?;
        let wanted = goal.turns.refused.wanted_of(&charged, &account);
        let Some(refusal) = refusal_of(charged.ensure_room(cx, &account, wanted))? else { continue };
        if account.reserved > 0 {
            // A reservation that expires becomes a debit, which may need the owner.
            cx.watch_next_timer();
        }
        let only_reservations_obstruct = wanted <= charged.budget.figures(cx, &account)?.available_beside(0);
        let returns_soon = refusal.retry_at().is_some_and(|time| cx.reached(time - SOON));
        let terms = &charged.budget.terms;
        let needs_owner = !only_reservations_obstruct && !returns_soon;
        stoppages.push(Stoppage { budget: terms.budget.clone(), unit: terms.unit.clone(), refusal, needs_owner });
    }
    Ok(stoppages)
}

/// Whether some budget limits what the Goal's Turns can use. One of `only` or for each Turn lets any number through.
pub(crate) fn is_capped(cx: &Cx<'_>, goal: &Goal) -> Result<bool, Fault> {
    for id in goal.budgets.iter().chain(cx.state.common_budgets.range(..).map(|(_, id)| id)) {
        let terms = &cx.existing::<Budget>(id)?.terms;
        if terms.only.is_empty() && !terms.each.contains(&Dimension::Turn) {
            return Ok(true);
        }
    }
    Ok(runs::latest_run(cx, goal)?.is_some_and(|run| !run.budgets.is_empty()))
}
