//! The waits that stand on a Goal, and when each is due.

use super::workers::workers_due_at;
use crate::goals::Goal;
use crate::kit::*;
use crate::recovery;

/// What a Goal waits for.
#[stored]
pub enum WaitKind {
    /// A time that someone chose.
    Scheduled,
    /// Background workers.
    Background,
    /// A provider that failed.
    Recovery,
    /// A measurement that failed. Only a reading or a resume ends this.
    Measurement,
}

/// A scheduled or background wait. It stands, due or not, until the next Turn is admitted.
#[row]
pub(crate) struct Wait {
    pub(crate) seq: Seq,
    pub(crate) since: Time,
    pub(crate) by: Actor,
    pub(crate) reason: Text,
    pub(crate) until: Until,
}

#[row]
pub(crate) enum Until {
    Time { due_at: Time, turn: Option<TurnId> },
    Workers(Vec<WorkerId>),
}

/// A wait of any kind.
pub(crate) struct StandingWait {
    pub(crate) kind: WaitKind,
    pub(crate) due_at: Time,
    pub(crate) reason: Text,
}

pub(crate) fn standing_waits(cx: &Cx<'_>, goal: &Goal) -> Result<impl Iterator<Item = StandingWait> + use<>, Fault> {
    let own = goal.wait.as_ref().map(|wait| standing_wait(cx, goal, wait)).transpose()?;
    Ok([own, recovery::recovery_wait(cx, goal), goal.measurement_wait()].into_iter().flatten())
}

pub(super) fn standing_wait(cx: &Cx<'_>, goal: &Goal, wait: &Wait) -> Result<StandingWait, Fault> {
    let (kind, due_at) = match &wait.until {
        Until::Time { due_at, .. } => (WaitKind::Scheduled, *due_at),
        Until::Workers(workers) => (WaitKind::Background, workers_due_at(cx, goal, workers, wait.since)?),
    };
    Ok(StandingWait { kind, due_at, reason: wait.reason.clone() })
}

pub(crate) fn is_pending(cx: &Cx<'_>, wait: &StandingWait) -> bool {
    !cx.reached(wait.due_at) || wait.kind == WaitKind::Measurement
}

/// Of the waits that stop admission, the one due last.
pub(crate) fn pending_wait(cx: &Cx<'_>, goal: &Goal) -> Result<Option<StandingWait>, Fault> {
    Ok(standing_waits(cx, goal)?.filter(|wait| is_pending(cx, wait)).max_by_key(|wait| wait.due_at))
}

pub(crate) fn ensure_no_wait(cx: &Cx<'_>, goal: &Goal) -> Ruling {
    let Some(wait) = pending_wait(cx, goal)? else { return Ok(()) };
    Err(Refusal::Waiting { wait: wait.kind, retry_at: Some(wait.due_at).filter(|time| *time > cx.now) }.into())
}

/// A wait was made due now. A measurement wait was ended.
#[stored]
pub struct WaitHastened {
    pub goal: GoalId,
    /// Which.
    pub kind: WaitKind,
}

impl Apply for WaitHastened {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let now = fold.at;
        let goal = Goal::edit(fold, &self.goal)?;
        match (self.kind, goal.wait.as_deref_mut()) {
            (WaitKind::Scheduled, Some(Wait { until: Until::Time { due_at, .. }, .. })) => *due_at = now,
            (WaitKind::Recovery, _) => goal.provider.hasten(now),
            (WaitKind::Measurement, _) => {
                if let Some(progress) = &mut goal.progress {
                    progress.retry_at = None;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
