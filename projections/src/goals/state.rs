//! A Goal's row, its status, and the guards that nearly every command starts with.

use std::sync::Arc;

use super::open::GoalKind;
use super::stop::StopReason;
use crate::audits::AuditTally;
use crate::contracts::{Contract, JudgmentTally};
use crate::holds::Holds;
use crate::kit::*;
use crate::loops::{self, LoopProgress};
use crate::policy::PolicySet;
use crate::projects::Requirement;
use crate::recovery::{Compaction, Provider};
use crate::todos::{LeaseMode, WorkTally};
use crate::turns::TurnTally;
use crate::waits::{self, Hosting, Wait};

/// All that is live about a Goal. Each subject keeps its own part; what grows with history has rows of its own.
#[row]
pub(crate) struct Goal {
    pub(crate) id: GoalId,
    /// The record that opened it.
    pub(crate) seq: Seq,
    pub(crate) kind: GoalKind,
    pub(crate) contract: Arc<Contract>,
    pub(crate) revision: u32,
    pub(crate) budgets: Vec<BudgetId>,
    /// Its queue, and the record by which it joined.
    pub(crate) queue: Option<(QueueId, Seq)>,
    pub(crate) leases: LeaseMode,
    pub(crate) policy: Option<Box<PolicySet>>,
    pub(crate) ending: Option<Box<Ending>>,
    pub(crate) last_command_at: Time,
    /// How many records concern it.
    pub(crate) records: u64,
    /// Its latest records. Earlier ones are in [`History`] rows.
    pub(crate) recent_records: Vec<Seq>,
    pub(crate) turns: TurnTally,
    pub(crate) work: WorkTally,
    pub(crate) holds: Holds,
    pub(crate) hosting: Hosting,
    pub(crate) wait: Option<Box<Wait>>,
    /// Proposals that await the owner.
    pub(crate) proposals: Vec<ProposalId>,
    pub(crate) judgments: JudgmentTally,
    pub(crate) audits: AuditTally,
    /// One for each criterion of a project.
    pub(crate) requirements: Vec<Requirement>,
    pub(crate) progress: Option<Box<LoopProgress>>,
    /// The record of its loop's latest measurement.
    pub(crate) measured: Seq,
    pub(crate) provider: Provider,
    pub(crate) compaction: Compaction,
    /// Its latest Run.
    pub(crate) run: Option<RunId>,
}

impl Row for Goal {
    type Key = GoalId;

    fn is_live(&self) -> bool {
        self.ending.is_none() || !self.turns.unsettled.is_empty()
    }
}

/// How a Goal closed.
#[row]
pub(crate) struct Ending {
    pub(crate) seq: Seq,
    /// None for a completion.
    pub(crate) stop_reason: Option<StopReason>,
    pub(crate) reason: Option<Text>,
}

impl Ending {
    /// A loop that ran out can be restarted. Every other ending is for good.
    pub(crate) fn is_final(&self) -> bool {
        !matches!(self.stop_reason, Some(StopReason::Plateau | StopReason::Bound))
    }

    fn status(&self) -> Status {
        if self.stop_reason.is_some() { Status::Stopped } else { Status::Completed }
    }
}

/// What state a Goal is in. The first that applies counts.
#[stored]
pub enum Status {
    /// An auditor approved its final claim.
    Completed,
    /// It ended without that.
    Stopped,
    /// An older Goal in its queue is still open.
    Queued,
    /// A hold stands.
    Paused,
    /// A claim awaits its verdict.
    Auditing,
    /// A wait is not over.
    Waiting,
    /// Nothing about the Goal as a whole stops work.
    Active,
}

/// How a Goal stands after a command.
#[stored]
pub struct GoalStanding {
    pub goal: GoalId,
    /// Its status.
    pub status: Status,
}

impl Conclude for GoalStanding {
    fn conclude(&mut self, after: &Cx<'_>) -> Result<(), Fault> {
        self.status = status_of(after, &*after.existing(&self.goal)?)?;
        Ok(())
    }
}

impl GoalStanding {
    /// The result before [`Conclude`] has read the status.
    pub(crate) fn of(goal: &GoalId) -> Self {
        Self { goal: goal.clone(), status: Status::Active }
    }
}

impl Goal {
    pub(crate) fn named<'a>(cx: &Cx<'a>, goal: &GoalId) -> Ruling<Found<'a, Self>> {
        cx.named(goal, Noun::Goal, goal)
    }

    pub(crate) fn edit<'f>(fold: &'f mut Fold<'_>, goal: &GoalId) -> Result<&'f mut Self, Fault> {
        fold.edit(goal.clone())
    }

    pub(crate) fn ensure_not_closed(&self) -> Ruling {
        refuse_if!(let Some(ending) = &self.ending, Refusal::GoalClosed { goal: self.id.clone(), status: ending.status() });
        Ok(())
    }

    pub(crate) fn ensure_kind(&self, needs: GoalKind) -> Ruling {
        refuse_if!(self.kind != needs, Refusal::WrongKind { goal: self.id.clone(), needs });
        Ok(())
    }
}

pub(crate) fn status_of(cx: &Cx<'_>, goal: &Goal) -> Result<Status, Fault> {
    Ok(match &goal.ending {
        Some(ending) => ending.status(),
        None if ahead_of(cx, goal).is_some() => Status::Queued,
        None if goal.holds.any() => Status::Paused,
        None if goal.audits.pending().is_some() => Status::Auditing,
        None if waits::pending_wait(cx, goal)?.is_some() => Status::Waiting,
        None => Status::Active,
    })
}

/// The live Goal of its queue, if that is another.
pub(crate) fn ahead_of<'a>(cx: &Cx<'a>, goal: &Goal) -> Option<&'a GoalId> {
    let (queue, joined) = goal.queue.as_ref()?;
    cx.state.queues.range((queue.clone(), 0)..(queue.clone(), *joined)).next().map(|(_, ahead)| ahead)
}

pub(crate) fn ensure_not_queued(cx: &Cx<'_>, goal: &Goal) -> Ruling {
    let Some(ahead) = ahead_of(cx, goal) else { return Ok(()) };
    loops::watch_loop(cx, &*cx.existing(ahead)?);
    Err(Refusal::Queued { ahead: ahead.clone() }.into())
}

/// The Goal of a command that names no other id.
pub(crate) fn require_open<'a>(cx: &Decision<'a>, goal: &GoalId) -> Ruling<Found<'a, Goal>> {
    let goal = Goal::named(cx, goal)?;
    ensure_open(cx, &goal)?;
    Ok(goal)
}

/// The guards that follow `not_found`, in every command but those that report what has happened.
pub(crate) fn ensure_open(cx: &Decision<'_>, goal: &Goal) -> Ruling {
    waits::ensure_not_stale_host(cx, goal)?;
    goal.ensure_not_closed()
}

/// As [`ensure_open`], for the commands that a loop still takes after it ran out.
pub(crate) fn ensure_not_final(cx: &Decision<'_>, goal: &Goal) -> Ruling {
    waits::ensure_not_stale_host(cx, goal)?;
    if goal.ending.as_ref().is_some_and(|ending| ending.is_final()) { goal.ensure_not_closed() } else { Ok(()) }
}
