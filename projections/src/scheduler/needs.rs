//! What only the owner can move, and what each such thing is called.

use super::choice::{Choice, choose};
use super::guards::Applicant;
use super::next::{Action, Advice, Attention, advise, attention};
use crate::budgets::Budget;
use crate::goals::Goal;
use crate::kit::*;
use crate::runs::RunStopReason;
use crate::todos::Todo;
use crate::turns;
use crate::wording::spoken;

/// Something that awaits the owner.
#[shown]
pub struct OwnerItem {
    /// The Goal that it concerns. Only a wrong clock has none.
    pub goal: Option<GoalId>,
    /// What sort of thing it is.
    pub kind: OwnerNeed,
    /// The kind of hold, or the id of the Todo, proposal, budget or Run. For the clock, `ahead` or `jump`.
    pub id: String,
    /// What to call it, in a few words.
    pub title: String,
    /// What it says.
    pub text: String,
}

/// What an owner may be needed for.
#[stored]
pub enum OwnerNeed {
    /// A hold stands.
    Hold,
    /// A gate awaits approval.
    Gate,
    /// A Todo waits for what can no longer happen.
    BrokenWait,
    /// An amendment awaits consent.
    Proposal,
    /// A budget is used up or too low for the last Turn that asked, and time will not refill it.
    Budget,
    /// A Run can go no further, or has stopped without being done or called off.
    Run,
    /// A user action is open.
    Notice,
    /// The ledger's time is over 5 minutes ahead of the clock, or 300 days behind it.
    Clock,
}

fn need(goal: &Goal, kind: OwnerNeed, id: &str, title: String, text: impl ToString) -> OwnerItem {
    OwnerItem { goal: Some(goal.id.clone()), kind, id: id.into(), title, text: text.to_string() }
}

/// The needs of any Goal. Once it is closed, only an amendment that would restart its loop is left.
pub(crate) fn owner_needs(cx: &Cx<'_>, goal: &Goal) -> Ruling<Vec<OwnerItem>> {
    match &goal.ending {
        None => needs_while_open(cx, goal, &advise(cx, goal, &Applicant::hopeful(None))?),
        Some(_) => Ok(amendments(goal).collect()),
    }
}

pub(super) fn needs_while_open(cx: &Cx<'_>, goal: &Goal, advice: &Advice) -> Ruling<Vec<OwnerItem>> {
    let mut needs = Vec::new();
    for hold in goal.holds.iter() {
        needs.push(need(goal, OwnerNeed::Hold, hold.kind.word(), format!("{} hold", spoken(hold.kind)), hold.reason()));
    }
    let of_todo = |kind, noun: &str, todo: &TodoId| -> Ruling<OwnerItem> {
        Ok(need(goal, kind, todo, format!("{noun} {todo}"), Todo::named(cx, goal, todo)?.question().in_words()))
    };
    let Attention { notices, broken_waits, .. } = attention(cx, goal, None)?;
    for (gate, _) in &goal.work.gates {
        needs.push(of_todo(OwnerNeed::Gate, "gate", gate)?);
    }
    for todo in &broken_waits {
        needs.push(of_todo(OwnerNeed::BrokenWait, "broken wait of", todo)?);
    }
    for todo in &notices {
        needs.push(of_todo(OwnerNeed::Notice, "action", todo)?);
    }
    needs.extend(amendments(goal));
    if let Some(refusal) = obstacle(cx, goal, advice)? {
        needs.extend(need_behind(cx, goal, &refusal)?);
    }
    Ok(needs)
}

fn amendments(goal: &Goal) -> impl Iterator<Item = OwnerItem> {
    let text = "An amendment awaits consent.";
    goal.proposals.iter().map(move |id| need(goal, OwnerNeed::Proposal, id, format!("amendment {id}"), text))
}

/// The refusal that the next admission would get from a budget or a Run.
fn obstacle(cx: &Cx<'_>, goal: &Goal, advice: &Advice) -> Ruling<Option<Refusal>> {
    Ok(match (advice.action, advice.reason) {
        (Action::Run, _) => turns::shortfall(cx, goal)?,
        (_, Some(Code::BudgetExhausted | Code::RunStopped | Code::StepCapReached)) => {
            match choose(cx, goal, &Applicant::hopeful(None))? {
                Choice::Stuck(stuck) => Some(stuck.reason),
                _ => None,
            }
        }
        _ => None,
    })
}

fn need_behind(cx: &Cx<'_>, goal: &Goal, refusal: &Refusal) -> Ruling<Option<OwnerItem>> {
    let of_run = |run: &RunId, state: &str| {
        Some(need(goal, OwnerNeed::Run, run, format!("Run {run} {state}"), refusal.in_words()))
    };
    let is_idle = goal.turns.unsettled.is_empty();
    Ok(match (refusal, &goal.run) {
        (Refusal::BudgetExhausted { budget, retry_at: None, .. }, _) if Budget::named(cx, budget)?.reserved == 0 => {
            Some(need(goal, OwnerNeed::Budget, budget, format!("budget {budget}"), refusal.in_words()))
        }
        (Refusal::BudgetExhausted { .. }, _) => {
            // A reservation's expiry may turn this into a need.
            cx.watch_next_timer();
            None
        }
        // These ended as someone meant them to, and it is for a host to start the next.
        (Refusal::RunStopped { reason: RunStopReason::Done | RunStopReason::Cancelled, .. }, _) => None,
        (Refusal::RunStopped { run, .. }, _) => of_run(run, "stopped"),
        (Refusal::StepCapReached { .. }, Some(run)) if is_idle => of_run(run, "out of steps"),
        (Refusal::RunBudgetExhausted { .. }, Some(run)) if is_idle => of_run(run, "out of budget"),
        _ => None,
    })
}
