//! One step: looking at how the Goal stands, and doing what follows from that.

use anyhow::Result;
use turnledger::prelude::*;

use super::shift::{Halt, Shift, Step};
use super::{judging, opening, plan};
use crate::exec;
use crate::options;

/// Room in a budget that returns as soon as this is slept for. Any later, and the money counts as gone.
pub(super) const SOON: Span = Span::hours(1);
/// How far ahead to look for anything that time alone would change.
const FAR: Span = Span::days(30);
/// How often to look at what ends with no record, such as the Turn of a process that was killed.
const GLANCE: Span = Span::seconds(1);

/// The step for an agent that is idle, on a Goal that is not closed. `is_busy` says whether others of ours are at work.
pub(super) fn take(shift: &Shift<'_>, card: &Card, agent: &Actor, is_busy: bool) -> Result<Step> {
    if plan::add_fixes(shift, card)? {
        return Ok(Step::Again);
    }
    if card.status == Status::Active && !is_busy {
        if let Some(steps) = shift.flags.steps.filter(|_| card.run.is_none()) {
            opening::start_run(shift, steps)?;
            return Ok(Step::Again);
        }
        if is_reading_owed(shift, card)? {
            return judging::measure(shift);
        }
    }
    let next = NextView::new(shift.goal, agent).capabilities(&shift.flags.capabilities);
    let advice = shift.ledger.view(next.clone())?;
    if let Some(todo) = advice.reopenable.first() {
        shift.ledger.execute(TodoReopen::new(shift.goal, todo))?;
        return Ok(Step::Again);
    }
    match (advice.action, &advice.todo, &advice.obligation) {
        (Action::Run, Some(todo), _) => start(shift, card, agent, todo),
        (Action::Settle | Action::Done, ..) => Ok(Step::Sleep(card.now + GLANCE)),
        _ if is_busy => Ok(Step::Sleep(advice.wake_at.unwrap_or(card.now + GLANCE))),
        (Action::Run, _, Some(obligation)) => Ok(Step::Stuck(Halt::because(format!(
            "Obligation {obligation} calls for a new plan. Make one, and close it with replan resolve."
        )))),
        (Action::Run, ..) => go_on_without_todos(shift, card),
        (Action::Claim, ..) => judging::claim(shift, card),
        (Action::Audit, ..) => judging::audit(shift, card),
        (Action::Measure, ..) => judging::measure(shift),
        _ => wait(shift, card, &advice, next),
    }
}

/// Whether a loop has no value to beat yet, or the work for its next reading is over.
fn is_reading_owed(shift: &Shift<'_>, card: &Card) -> Result<bool> {
    let Some(summary) = &card.r#loop else { return Ok(false) };
    if summary.progress.best.is_none() && summary.progress.cause.is_none() {
        return Ok(true);
    }
    let todo = shift.find_todo(&plan::loop_todo(shift, summary).todo)?;
    Ok(todo.is_some_and(|todo| matches!(todo.status, TodoStatus::Done | TodoStatus::Cancelled)))
}

fn go_on_without_todos(shift: &Shift<'_>, card: &Card) -> Result<Step> {
    if let Some(summary) = &card.r#loop {
        shift.ledger.execute(plan::loop_todo(shift, summary))?;
        return Ok(Step::Again);
    }
    if plan::add_objective(shift, card)? { Ok(Step::Again) } else { judging::claim(shift, card) }
}

fn start(shift: &Shift<'_>, card: &Card, agent: &Actor, todo: &TodoId) -> Result<Step> {
    if plan::hand_to_owner(shift, &shift.todo(todo)?)? {
        return Ok(Step::Again);
    }
    if !shift.flags.uncapped && !opening::is_any_a_cap(shift, &card.budgets) {
        return Ok(Step::Stuck(Halt::because(format!("No budget caps the Goal any more. {}", opening::UNCAPPED))));
    }
    let mut admit = admission(shift, agent)?.todo(todo);
    let mut refusal = shift.ledger.preview(admit.clone())?.err();
    if let Some(Refusal::LeaseRequired { .. }) = refusal {
        // A pick takes the lease, and is of the same Todo unless something has just changed.
        admit = admission(shift, agent)?.pick(true);
        refusal = shift.ledger.preview(admit.clone())?.err();
    }
    match refusal {
        Some(refusal) if refusal.code() == Code::BudgetExhausted => {
            return lack_of_room(shift, card, agent, admit, &refusal);
        }
        Some(refusal) => return Err(Error::from(refusal).into()),
        None => {}
    }
    // No budget refuses a Turn whose calls pay, but the agenda knows whether its first call would be.
    if shift.reserve.is_none() {
        let agenda = shift.ledger.view(AgendaView::new().agent(agent))?;
        if agenda.runnable.iter().all(|item| item.goal != *shift.goal) {
            return Ok(money_gone(card).map_or(Step::Sleep(agenda.wake_at), Step::Stuck));
        }
    }
    Ok(Step::Start(agent.clone(), Box::new(shift.ledger.turn(admit)?)))
}

pub(super) fn admission(shift: &Shift<'_>, agent: &Actor) -> Result<TurnAdmit> {
    let flags = shift.flags;
    let mut admit = TurnAdmit::new(shift.goal).agent(agent).ttl(flags.ttl);
    admit.reserve.clone_from(&shift.reserve);
    admit.capabilities = Some(flags.capabilities.clone()).filter(|list| !list.is_empty());
    admit.labels = options::once_each("labels", flags.labels.clone())?;
    if shift.reserve.is_some() { Ok(admit) } else { exec::metered(admit) }
}

/// A budget has no room for what a Turn reserves.
fn lack_of_room(shift: &Shift<'_>, card: &Card, agent: &Actor, admit: TurnAdmit, refusal: &Refusal) -> Result<Step> {
    if let Refusal::BudgetExhausted { budget, wanted, .. } | Refusal::RunBudgetExhausted { budget, wanted, .. } =
        refusal
    {
        let balance = card.budgets.iter().find(|balance| balance.budget == *budget);
        if balance.is_some_and(|it| it.reserved > 0 && u128::from(*wanted) <= u128::from(it.available) + it.reserved) {
            return Ok(Step::Sleep(card.now + GLANCE));
        }
    }
    if let Some(time) = refusal.retry_at().filter(|time| *time <= card.now + SOON) {
        return Ok(Step::Sleep(time));
    }
    // Only a refusal on the record tells the owner, through the card and the agenda.
    match shift.ledger.turn(admit) {
        Ok(turn) => Ok(Step::Start(agent.clone(), Box::new(turn))),
        Err(Error::Refused(refusal)) => Ok(Step::Halt(Halt::of_refusal(&refusal))),
        Err(error) => Err(error.into()),
    }
}

fn money_gone(card: &Card) -> Option<Halt> {
    let is_gone = card.needs_owner.iter().flatten().any(|need| need.kind == OwnerNeed::Budget);
    let retry_at = card.next.until.filter(|_| card.status == Status::Active);
    (is_gone && card.status != Status::Auditing).then_some(Halt { why: None, retry_at })
}

/// Sleeps if time alone will bring something to do.
fn wait(shift: &Shift<'_>, card: &Card, advice: &Advice, next: NextView) -> Result<Step> {
    let is_active = card.status == Status::Active;
    if is_active && card.unfinished == 0 && card.r#loop.is_none() && advice.reason == Some(Code::BudgetExhausted) {
        return go_on_without_todos(shift, card);
    }
    if let Some(halt) = money_gone(card) {
        return Ok(Step::Stuck(halt));
    }
    let later = shift.ledger.view(Asked::from(next).now(card.now + FAR))?.action;
    if card.next.until.is_some() || !matches!(later, Action::Wait | Action::Done) {
        return Ok(Step::Sleep(advice.wake_at.unwrap_or(card.now + GLANCE)));
    }
    let why = (advice.reason == Some(Code::CapabilityMissing) || advice.reason == Some(Code::NotAssignee))
        .then(|| advice.message.clone());
    Ok(Step::Stuck(Halt { why: why.flatten(), retry_at: None }))
}
