//! Setting a scheduled or background wait. Each replaces the other.

use super::hosts::has_live_host;
use super::state::{Until, Wait, is_pending, standing_wait};
use super::workers::{Worker, workers_due_at};
use crate::goals::{self, Goal};
use crate::kit::*;
use crate::turns::Turn;

/// Has a Goal admit nothing until a time. The first Turn after it is an assessment.
#[input]
pub struct WaitSchedule {
    pub goal: GoalId,
    /// When the wait is due. An agent may ask for up to 24h.
    pub until: Time,
    /// What is being waited for.
    pub reason: Text,
    /// The Turn that the host is expected to abort because of it.
    pub turn: Option<TurnId>,
}

/// Has a Goal admit nothing until its workers finish, run out of time or fall silent.
#[input]
pub struct WaitBackground {
    pub goal: GoalId,
    /// The workers to wait for.
    #[check(not_empty)]
    pub workers: Vec<WorkerId>,
    /// What they are doing.
    pub reason: Text,
}

/// When a wait will be over.
#[stored]
pub struct WaitDue {
    /// As things stand now. A worker's activity moves it.
    pub due_at: Time,
}

fn ensure_may_replace_wait(cx: &Decision<'_>, goal: &Goal) -> Ruling {
    let Some(wait) = goal.wait.as_ref().filter(|wait| wait.by.is(Owner) && !cx.by.is(Owner)) else {
        return Ok(());
    };
    let is_pending = is_pending(cx, &standing_wait(cx, goal, wait)?);
    refuse_if!(is_pending, Refusal::Reserved { what: "a wait that an owner set".into(), role: Owner });
    Ok(())
}

impl Rule for WaitSchedule {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<WaitDue> {
        if let Some(turn) = &self.turn {
            Turn::named(cx, &self.goal, turn)?;
        }
        let goal = goals::require_open(cx, &self.goal)?;
        ensure_may_replace_wait(cx, &goal)?;
        let Self { goal: id, until, reason, turn } = self.clone();
        refuse_if!(cx.reached(until), Refusal::DeadlinePast { until });
        refuse_if!(cx.by.is(Agent) && until > cx.now + Span::hours(24), Refusal::DeadlineTooFar { until });
        refuse_if!(!has_live_host(cx, &goal)?, Refusal::NoLiveHost {});
        cx.emit(WaitScheduled { goal: id, by: cx.by.clone(), until, reason, turn });
        Ok(WaitDue { due_at: until })
    }
}

impl Rule for WaitBackground {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<WaitDue> {
        let goal = goals::require_open(cx, &self.goal)?;
        ensure_may_replace_wait(cx, &goal)?;
        for worker in &self.workers {
            let known = cx.find::<Worker>(&(self.goal.clone(), worker.clone()))?;
            refuse_if!(known.is_none(), Refusal::UnknownWorker { worker: worker.clone() });
        }
        let Self { goal: id, workers, reason } = self.clone();
        cx.emit(WaitBackgrounded { goal: id, by: cx.by.clone(), workers, reason });
        Ok(WaitDue { due_at: workers_due_at(cx, &goal, &self.workers, cx.now)? })
    }
}

/// A Goal began to wait for a time.
#[stored]
pub struct WaitScheduled {
    pub goal: GoalId,
    /// Who set the wait.
    pub by: Actor,
    /// When it is due.
    #[fixed]
    pub until: Time,
    /// What is being waited for.
    pub reason: Text,
    /// The Turn that the host is expected to abort.
    pub turn: Option<TurnId>,
}

/// A Goal began to wait for workers.
#[stored]
pub struct WaitBackgrounded {
    pub goal: GoalId,
    /// Who set the wait.
    pub by: Actor,
    /// The workers.
    pub workers: Vec<WorkerId>,
    /// What they are doing.
    pub reason: Text,
}

impl Apply for WaitScheduled {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        set_wait(fold, &self.goal, &self.by, &self.reason, Until::Time { due_at: self.until, turn: self.turn.clone() })
    }
}

impl Apply for WaitBackgrounded {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        set_wait(fold, &self.goal, &self.by, &self.reason, Until::Workers(self.workers.clone()))
    }
}

fn set_wait(fold: &mut Fold<'_>, goal: &GoalId, by: &Actor, reason: &Text, until: Until) -> Folded {
    let wait = Wait { seq: fold.seq, since: fold.at, by: by.clone(), reason: reason.clone(), until };
    Goal::edit(fold, goal).map(|goal| goal.wait = Some(Box::new(wait)))
}
