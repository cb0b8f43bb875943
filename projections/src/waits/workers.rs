//! Background workers, known only by what is reported of them.

use crate::goals::{self, Goal};
use crate::kit::*;
use crate::policy;

#[row]
pub(crate) struct Worker {
    seq: Seq,
    deadline: Option<Time>,
    pub(crate) active_at: Time,
    pub(crate) finished: Option<(Seq, Time)>,
}

impl Row for Worker {
    type Key = (GoalId, WorkerId);
}

impl Worker {
    pub(crate) fn named<'a>(cx: &Cx<'a>, goal: &Goal, worker: &WorkerId) -> Ruling<Found<'a, Self>> {
        cx.named(&(goal.id.clone(), worker.clone()), Noun::Worker, worker)
    }
}

/// When all have finished, or the first unfinished one runs out of time or falls silent.
pub(super) fn workers_due_at(cx: &Cx<'_>, goal: &Goal, workers: &[WorkerId], since: Time) -> Result<Time, Fault> {
    let policy = policy::for_goal(cx, goal);
    let mut all_finished_at = since;
    let mut first_lapse: Option<Time> = None;
    for worker in workers {
        let worker = cx.existing::<Worker>(&(goal.id.clone(), worker.clone()))?;
        if let Some((_, at)) = worker.finished {
            all_finished_at = all_finished_at.max(at);
            continue;
        }
        let deadline = worker.deadline.unwrap_or(since + *policy.background_cap());
        let lapse = deadline.min(worker.active_at + *policy.activity_fresh());
        first_lapse = Some(first_lapse.map_or(lapse, |first| first.min(lapse)));
    }
    Ok(first_lapse.unwrap_or(all_finished_at))
}

/// Registers a background worker. Once only.
#[input]
pub struct WorkerStart {
    pub goal: GoalId,
    #[check(fresh)]
    pub worker: WorkerId,
    /// When a wait for it is due, finished or not.
    pub deadline: Option<Time>,
}

impl Rule for WorkerStart {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        cx.once(cx.find::<Worker>(&(self.goal.clone(), self.worker.clone()))?.map(|worker| worker.seq))?;
        goals::require_open(cx, &self.goal)?;
        cx.emit(WorkerStarted { goal: self.goal.clone(), worker: self.worker.clone(), deadline: self.deadline });
        Ok(Done {})
    }
}

/// Reports a sign of life from a worker.
#[input]
pub struct WorkerActivity {
    pub goal: GoalId,
    pub worker: WorkerId,
}

impl Rule for WorkerActivity {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let goal = Goal::named(cx, &self.goal)?;
        Worker::named(cx, &goal, &self.worker)?;
        goals::ensure_open(cx, &goal)?;
        cx.emit(WorkerActive { goal: self.goal.clone(), worker: self.worker.clone() });
        Ok(Done {})
    }
}

/// Reports that a worker has ended. Once only.
#[input]
pub struct WorkerFinish {
    pub goal: GoalId,
    pub worker: WorkerId,
    /// How.
    pub outcome: WorkerOutcome,
}

/// How a worker ended.
#[stored]
pub enum WorkerOutcome {
    /// It did its job.
    Completed,
    /// It did not.
    Failed,
    /// Someone stopped it.
    Stopped,
    /// It cannot be found.
    Missing,
}

impl Rule for WorkerFinish {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let goal = Goal::named(cx, &self.goal)?;
        cx.once(Worker::named(cx, &goal, &self.worker)?.finished.map(|(seq, _)| seq))?;
        goals::ensure_open(cx, &goal)?;
        cx.emit(WorkerFinished { goal: self.goal.clone(), worker: self.worker.clone(), outcome: self.outcome });
        Ok(Done {})
    }
}

/// A worker began.
#[stored]
pub struct WorkerStarted {
    pub goal: GoalId,
    pub worker: WorkerId,
    /// When a wait for it is due, finished or not.
    #[fixed]
    pub deadline: Option<Time>,
}

/// A worker gave a sign of life.
#[stored]
pub struct WorkerActive {
    pub goal: GoalId,
    pub worker: WorkerId,
}

/// A worker ended.
#[stored]
pub struct WorkerFinished {
    pub goal: GoalId,
    pub worker: WorkerId,
    /// How.
    pub outcome: WorkerOutcome,
}

impl Apply for WorkerStarted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let worker = Worker { seq: fold.seq, deadline: self.deadline, active_at: fold.at, finished: None };
        fold.put((self.goal.clone(), self.worker.clone()), worker);
        Ok(())
    }
}

impl Apply for WorkerActive {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let now = fold.at;
        fold.edit::<Worker>((self.goal.clone(), self.worker.clone())).map(|worker| worker.active_at = now)
    }
}

impl Apply for WorkerFinished {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let finished = Some((fold.seq, fold.at));
        fold.edit::<Worker>((self.goal.clone(), self.worker.clone())).map(|worker| worker.finished = finished)
    }
}
