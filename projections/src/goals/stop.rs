//! Stopping a Goal, and all that closes with it.

use super::state::{Ending, Goal, GoalStanding, ensure_not_final};
use crate::audits::{self, ClaimState};
use crate::holds::Holds;
use crate::kit::*;
use crate::runs::{self, RunStopReason};
use crate::todos;

/// Ends a Goal for good, with its holds, waits, claim, recovery and Run. Its Turns can still be settled.
#[input]
pub struct GoalStop {
    pub goal: GoalId,
    /// Why.
    pub reason: Option<Text>,
    /// Whether the owner counts the work as done. That is still not a completion.
    pub finished: Option<bool>,
}

/// Why a Goal stopped.
#[stored]
pub enum StopReason {
    /// The owner stopped it.
    Owner,
    /// The owner stopped it, and counts the work as done.
    Finished,
    /// Its loop stopped improving.
    Plateau,
    /// Its loop ran out of iterations or time.
    Bound,
}

impl Rule for GoalStop {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<GoalStanding> {
        let goal = Goal::named(cx, &self.goal)?;
        ensure_not_final(cx, &goal)?;
        let (stop_reason, run_reason) = match self.finished {
            Some(true) => (StopReason::Finished, RunStopReason::Done),
            _ => (StopReason::Owner, RunStopReason::Cancelled),
        };
        runs::stop_latest_run(cx, &goal, run_reason)?;
        cx.emit(GoalStopped { goal: self.goal.clone(), stop_reason, reason: self.reason.clone() });
        Ok(GoalStanding::of(&self.goal))
    }
}

/// A Goal was stopped.
#[stored]
pub struct GoalStopped {
    pub goal: GoalId,
    /// What stopped it.
    pub stop_reason: StopReason,
    /// The owner's words.
    pub reason: Option<Text>,
}

impl Apply for GoalStopped {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        close_goal(fold, &self.goal, Some(self.stop_reason), self.reason.clone())
    }
}

/// Closes a Goal: completed if there is no `stop_reason`.
pub(crate) fn close_goal(
    fold: &mut Fold<'_>,
    id: &GoalId,
    stop_reason: Option<StopReason>,
    reason: Option<Text>,
) -> Folded {
    let ending = Ending { seq: fold.seq, stop_reason, reason };
    let is_final = ending.is_final();
    audits::end_claim(fold, id, ClaimState::Stopped)?;
    let goal = Goal::edit(fold, id)?;
    goal.ending = Some(Box::new(ending));
    goal.wait = None;
    goal.provider.recovery = None;
    if let Some(progress) = &mut goal.progress {
        progress.retry_at = None;
    }
    if is_final {
        goal.holds = Holds::default();
        goal.proposals.clear();
    }
    let seq = goal.seq;
    let queue = goal.queue.clone();
    let deadline = goal.loop_deadline();
    let is_live = goal.is_live();
    if let Some(place) = &queue {
        fold.state.queues.remove(place);
    }
    if let Some(due) = &deadline {
        fold.state.timers.remove(due);
    }
    if !is_live {
        fold.state.live_goals.remove(&seq);
    }
    if is_final { todos::retire_todos(fold, id, seq) } else { Ok(()) }
}
