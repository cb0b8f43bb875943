//! Calls: single requests to a provider, capped one by one.
//!
//! A call is a Turn as far as money goes, with the same row, events, expiry and corrections. To every other rule it is no
//! Turn: it has no binding, is no step, and is not among its Goal's unsettled Turns.

use super::state::Turn;
use crate::goals::Goal;
use crate::kit::*;
use crate::runs::{self, Run};

/// What only a call has.
#[row]
pub(crate) struct Call {
    pub(crate) within: Option<TurnId>,
    /// That of the Turn that it is within.
    pub(crate) todo: Option<TodoId>,
    /// When it was last admitted or extended.
    pub(super) active_at: Time,
}

/// The calls within a Turn.
#[row]
#[derive(Default)]
pub(crate) struct CallTally {
    pub(super) admitted: u64,
    /// As corrected, net of voids.
    pub(super) debits: Totals,
}

/// On whose behalf a call is made.
pub(super) struct Caller {
    pub(super) actor: Actor,
    pub(super) labels: Option<Labels>,
    pub(super) run: Option<RunId>,
    pub(super) todo: Option<TodoId>,
}

impl Caller {
    /// The guards of a call by itself.
    pub(super) fn alone(cx: &Cx<'_>, goal: &Goal, actor: &Actor, labels: Option<&Labels>) -> Ruling<Self> {
        goal.holds.ensure_work_may_go_on()?;
        let run = runs::running_run(cx, goal)?.cloned();
        Ok(Self { actor: actor.clone(), labels: labels.cloned(), run, todo: None })
    }

    /// The guards of a call within a Turn.
    pub(super) fn within(cx: &Decision<'_>, goal: &Goal, turn: &Turn, own_labels: Option<&Labels>) -> Ruling<Self> {
        turn.ensure_sender(cx.by)?;
        turn.ensure_no_call()?;
        turn.ensure_unsettled()?;
        let mut labels = turn.labels.clone();
        for (name, value) in own_labels.into_iter().flat_map(Labels::iter) {
            let is_changed = labels.get(name).is_some_and(|old| old != value);
            refuse_if!(
                is_changed && cx.by.is(Agent),
                Refusal::LabelFixed { turn: turn.id.clone(), label: name.clone() }
            );
            labels.insert(name.clone(), value.clone());
        }
        goal.holds.ensure_work_may_go_on()?;
        if let Some(run) = &turn.accounts.run {
            cx.existing::<Run>(&(goal.id.clone(), run.clone()))?.ensure_running()?;
        }
        Ok(Self {
            actor: turn.actor.clone(),
            labels: (!labels.is_empty()).then_some(labels),
            run: turn.accounts.run.clone(),
            todo: turn.binding.todo().cloned(),
        })
    }
}

/// When one of a Goal's unsettled calls was last admitted or extended, if it has any.
pub(crate) fn latest_call_activity(cx: &Cx<'_>, goal: &Goal) -> Option<Time> {
    let mut open = cx.state.open_calls.range((goal.seq, Time::MIN, 0)..=(goal.seq, Time::MAX, Seq::MAX));
    open.next_back().map(|((_, active_at, _), ())| *active_at)
}

/// Moves a call among its Goal's unsettled ones: in at its admission, on at a sign of life, and out at its settlement.
pub(super) fn note_activity(
    fold: &mut Fold<'_>,
    goal: &GoalId,
    call: Seq,
    from: Option<Time>,
    to: Option<Time>,
) -> Folded {
    let goal = Goal::edit(fold, goal)?.seq;
    if let Some(time) = from {
        fold.state.open_calls.remove(&(goal, time, call));
    }
    if let Some(time) = to {
        fold.state.open_calls.insert((goal, time, call), ());
    }
    Ok(())
}
