//! What only the owner can move, and what each such thing is called.

use super::choice::{Choice, choose};
use super::guards::Applicant;
use super::next::{Advice, Attention, advise, attention};
use crate::budgets::{self, Stoppage};
use crate::goals::Goal;
use crate::kit::*;
use crate::runs::{self, RunStopReason};
use crate::todos::Todo;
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
    /// A budget is used up or too low for what it last refused, and the next hour will not refill it.
    Budget,
    /// A Run has no steps left, is stale, or has stopped without being done or called off.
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
        None => needs_while_open(cx, goal, &advise(cx, goal, &Applicant::hopeful(None))?, &budgets::stops(cx, goal)?),
        Some(_) => Ok(amendments(goal).collect()),
    }
}

pub(super) fn needs_while_open(
    cx: &Cx<'_>,
    goal: &Goal,
    advice: &Advice,
    stoppages: &[Stoppage],
) -> Ruling<Vec<OwnerItem>> {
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
    for Stoppage { budget, refusal, .. } in stoppages.iter().filter(|stoppage| stoppage.needs_owner) {
        needs.push(need(goal, OwnerNeed::Budget, budget, format!("budget {budget}"), refusal.in_words()));
    }
    needs.extend(need_of_run(cx, goal, advice)?);
    Ok(needs)
}

fn amendments(goal: &Goal) -> impl Iterator<Item = OwnerItem> {
    let text = "An amendment awaits consent.";
    goal.proposals.iter().map(move |id| need(goal, OwnerNeed::Proposal, id, format!("amendment {id}"), text))
}

fn need_of_run(cx: &Cx<'_>, goal: &Goal, advice: &Advice) -> Ruling<Option<OwnerItem>> {
    let Some(run) = runs::latest_run(cx, goal)? else { return Ok(None) };
    let of_run =
        |state: &str, text: String| Some(need(goal, OwnerNeed::Run, &run.id, format!("Run {} {state}", run.id), text));
    if matches!(advice.reason, Some(Code::RunStopped | Code::StepCapReached))
        && let Choice::Stuck(stuck) = choose(cx, goal, &Applicant::hopeful(None))?
    {
        let text = stuck.reason.in_words().to_string();
        match stuck.reason {
            // These ended as someone meant them to, and it is for a host to start the next.
            Refusal::RunStopped { reason: RunStopReason::Done | RunStopReason::Cancelled, .. } => return Ok(None),
            Refusal::RunStopped { .. } => return Ok(of_run("stopped", text)),
            Refusal::StepCapReached { .. } if goal.turns.unsettled.is_empty() => {
                return Ok(of_run("out of steps", text));
            }
            _ => {}
        }
    }
    if runs::is_stale(cx, goal, &run)? {
        return Ok(of_run("stale", "Its host has gone quiet. Continue it, or start another.".into()));
    }
    Ok(None)
}
