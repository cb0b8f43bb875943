//! A Run's row, and the view of it.

use super::note::{ActTally, ResumeNote};
use super::stop::RunStopReason;
use super::workspaces::{MergePolicy, merge_policy};
use crate::budgets::{self, Budget, BudgetBalance};
use crate::goals::{self, Goal, Status};
use crate::kit::*;
use crate::policy;

pub(crate) type RunKey = (GoalId, RunId);

#[row]
pub(crate) struct Run {
    pub(crate) id: RunId,
    /// The record that started it.
    pub(super) seq: Seq,
    pub(crate) workspace: WorkspaceId,
    pub(crate) steps: u32,
    pub(crate) steps_used: u32,
    pub(crate) budgets: Vec<Budget>,
    pub(super) continues: Option<RunId>,
    pub(crate) note: Option<Box<ResumeNote>>,
    pub(crate) stop: Option<Stopped>,
    pub(super) acts: ActTally,
}

impl Row for Run {
    type Key = RunKey;

    fn is_live(&self) -> bool {
        self.stop.is_none()
    }
}

#[row]
pub(crate) struct Stopped {
    pub(crate) reason: RunStopReason,
    pub(super) at: Time,
    /// The `run.stop` that did it, unless the ledger did.
    pub(super) command: Option<Seq>,
}

impl Run {
    pub(super) fn named<'a>(cx: &Cx<'a>, goal: &Goal, run: &RunId) -> Ruling<Found<'a, Self>> {
        cx.named(&(goal.id.clone(), run.clone()), Noun::Run, run)
    }

    pub(crate) fn edit<'f>(fold: &'f mut Fold<'_>, goal: &GoalId, run: &RunId) -> Result<&'f mut Self, Fault> {
        fold.edit((goal.clone(), run.clone()))
    }

    pub(crate) fn ensure_running(&self) -> Ruling {
        refuse_if!(let Some(stop) = &self.stop, Refusal::RunStopped { run: self.id.clone(), reason: stop.reason });
        Ok(())
    }
}

pub(crate) fn latest_run<'a>(cx: &Cx<'a>, goal: &Goal) -> Result<Option<Found<'a, Run>>, Fault> {
    goal.run.as_ref().map(|run| cx.existing(&(goal.id.clone(), run.clone()))).transpose()
}

pub(crate) fn running_run<'g>(cx: &Cx<'_>, goal: &'g Goal) -> Result<Option<&'g RunId>, Fault> {
    let is_running = latest_run(cx, goal)?.is_some_and(|run| run.stop.is_none());
    Ok(goal.run.as_ref().filter(|_| is_running))
}

/// Whether a Run that has not stopped was left behind, as by a host that died.
pub(crate) fn is_stale(cx: &Cx<'_>, goal: &Goal, run: &Run) -> Result<bool, Fault> {
    let is_idle = run.stop.is_none() && goal.turns.unsettled.is_empty();
    let is_old = cx.reached(goal.last_command_at + *policy::for_goal(cx, goal).run_stale());
    Ok(is_idle && is_old && goals::status_of(cx, goal)? == Status::Active)
}

/// Whether a Run that has not stopped can do no more: it has used all its steps, and they are settled.
pub(super) fn is_spent(cx: &Cx<'_>, goal: &Goal, run: &Run) -> bool {
    // Under version 1 such a Run had to be stopped before it could be continued.
    cx.rules >= 2 && run.stop.is_none() && run.steps_used >= run.steps && goal.turns.unsettled.is_empty()
}

pub(crate) fn ensure_run_admits(cx: &Cx<'_>, goal: &Goal) -> Ruling {
    let Some(run) = latest_run(cx, goal)? else { return Ok(()) };
    run.ensure_running()?;
    refuse_if!(run.steps_used >= run.steps, Refusal::StepCapReached { run: run.id.clone(), steps: run.steps });
    Ok(())
}

pub(crate) fn run_detail(cx: &Cx<'_>, goal: &Goal, run: &Run) -> Result<RunDetail, Fault> {
    let reason = run.stop.as_ref().map(|stop| stop.reason);
    let stale = is_stale(cx, goal, run)?;
    Ok(RunDetail {
        run: run.id.clone(),
        workspace: run.workspace.clone(),
        state: if reason.is_some() { RunState::Stopped } else { RunState::Running },
        reason,
        stale,
        steps: run.steps,
        steps_used: run.steps_used,
        can_continue: stale || is_spent(cx, goal, run) || reason.is_some_and(RunStopReason::is_resumable),
        continues: run.continues.clone(),
        merge_policy: merge_policy(cx, goal, Some(&run.workspace))?,
        budgets: run.budgets.iter().map(|budget| budgets::balance_of(cx, budget)).collect::<Result<_, _>>()?,
        note: run.note.as_deref().cloned(),
    })
}

/// Whether a Run is going.
#[stored]
pub enum RunState {
    /// It is.
    Running,
    /// It has stopped.
    Stopped,
}

/// One Run.
#[input]
pub struct RunView {
    pub goal: GoalId,
    pub run: RunId,
}

/// All about a Run.
#[shown]
pub struct RunDetail {
    pub run: RunId,
    pub workspace: WorkspaceId,
    /// Whether it is going.
    pub state: RunState,
    /// Why it stopped.
    pub reason: Option<RunStopReason>,
    /// Whether it has not stopped, and yet nothing has happened for too long.
    pub stale: bool,
    /// How many Turns it may admit.
    pub steps: u32,
    /// How many it has.
    pub steps_used: u32,
    /// Whether it is resumable, stale or out of steps, whatever else may stand in the way of a Continue.
    pub can_continue: bool,
    /// The Run that it continues.
    pub continues: Option<RunId>,
    /// The merge policy in force.
    pub merge_policy: MergePolicy,
    /// Its own budgets.
    pub budgets: Vec<BudgetBalance>,
    /// What it was told of the Run before it.
    pub note: Option<ResumeNote>,
}

impl Projection for RunView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<RunDetail> {
        let cx = &lookahead.cx();
        let goal = Goal::named(cx, &self.goal)?;
        Ok(run_detail(cx, &goal, &*Run::named(cx, &goal, &self.run)?)?)
    }
}
