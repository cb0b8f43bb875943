//! Setting a scheduled or background wait. Each replaces the other.

use crate::internal::*;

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

impl Decision<'_> {
    fn ensure_may_replace_wait(&self, goal: &Goal) -> Ruling {
        let Some(wait) = goal.wait.as_ref().filter(|wait| wait.by.is(Owner) && !self.by.is(Owner)) else {
            return Ok(());
        };
        let is_pending = self.is_pending(&self.standing(goal, wait)?);
        refuse_if!(is_pending, Refusal::Reserved { what: "a wait that an owner set".into(), role: Owner });
        Ok(())
    }
}

impl Rule for WaitSchedule {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<WaitDue> {
        self.turn.iter().try_for_each(|turn| cx.turn(&self.goal, turn).map(drop))?;
        let goal = cx.open_goal(&self.goal)?;
        cx.ensure_may_replace_wait(&goal)?;
        let Self { goal: id, until, reason, turn } = self.clone();
        refuse_if!(cx.reached(until), Refusal::DeadlinePast { until });
        refuse_if!(cx.by.is(Agent) && until > cx.now + Span::hours(24), Refusal::DeadlineTooFar { until });
        refuse_if!(!cx.has_live_host(&goal)?, Refusal::NoLiveHost {});
        cx.emit(WaitScheduled { goal: id, by: cx.by.clone(), until, reason, turn });
        Ok(WaitDue { due_at: until })
    }
}

impl Rule for WaitBackground {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<WaitDue> {
        let goal = cx.open_goal(&self.goal)?;
        cx.ensure_may_replace_wait(&goal)?;
        for worker in &self.workers {
            let known = cx.find::<Worker>(&(self.goal.clone(), worker.clone()))?;
            refuse_if!(known.is_none(), Refusal::UnknownWorker { worker: worker.clone() });
        }
        let Self { goal: id, workers, reason } = self.clone();
        cx.emit(WaitBackgrounded { goal: id, by: cx.by.clone(), workers, reason });
        Ok(WaitDue { due_at: cx.workers_due_at(&goal, &self.workers, cx.now)? })
    }
}

/// A Goal began to wait for a time.
#[stored]
pub struct WaitScheduled {
    pub goal: GoalId,
    /// Who set the wait.
    pub by: Actor,
    /// When it is due.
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
        fold.set_wait(&self.goal, &self.by, &self.reason, Until::Time { due_at: self.until, turn: self.turn.clone() })
    }
}

impl Apply for WaitBackgrounded {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        fold.set_wait(&self.goal, &self.by, &self.reason, Until::Workers(self.workers.clone()))
    }
}

impl Fold<'_> {
    fn set_wait(&mut self, goal: &GoalId, by: &Actor, reason: &Text, until: Until) -> Folded {
        let wait = Wait { seq: self.seq, since: self.at, by: by.clone(), reason: reason.clone(), until };
        self.goal(goal).map(|goal| goal.wait = Some(Box::new(wait)))
    }
}
