//! A Goal's row, its status, and the guards that nearly every command starts with.

use std::sync::Arc;

use crate::internal::*;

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

impl GoalStanding {
    /// The result before `Output::conclude` has read the status.
    pub(crate) fn of(goal: &GoalId) -> Self {
        Self { goal: goal.clone(), status: Status::Active }
    }
}

impl Goal {
    pub(crate) fn ensure_not_closed(&self) -> Ruling {
        refuse_if!(let Some(ending) = &self.ending, Refusal::GoalClosed { goal: self.id.clone(), status: ending.status() });
        Ok(())
    }

    pub(crate) fn ensure_kind(&self, needs: GoalKind) -> Ruling {
        refuse_if!(self.kind != needs, Refusal::WrongKind { goal: self.id.clone(), needs });
        Ok(())
    }
}

impl<'a> Cx<'a> {
    pub(crate) fn goal(&self, goal: &GoalId) -> Ruling<Found<'a, Goal>> {
        self.named(goal, Noun::Goal, goal)
    }

    pub(crate) fn status(&self, goal: &Goal) -> Result<Status, Fault> {
        Ok(match &goal.ending {
            Some(ending) => ending.status(),
            None if self.ahead_of(goal).is_some() => Status::Queued,
            None if goal.holds.any() => Status::Paused,
            None if goal.audits.pending().is_some() => Status::Auditing,
            None if self.pending_wait(goal)?.is_some() => Status::Waiting,
            None => Status::Active,
        })
    }

    /// The live Goal of its queue, if that is another.
    pub(crate) fn ahead_of(&self, goal: &Goal) -> Option<&'a GoalId> {
        let (queue, joined) = goal.queue.as_ref()?;
        self.state.queues.range((queue.clone(), 0)..(queue.clone(), *joined)).next().map(|(_, ahead)| ahead)
    }

    pub(crate) fn ensure_not_queued(&self, goal: &Goal) -> Ruling {
        let Some(ahead) = self.ahead_of(goal) else { return Ok(()) };
        self.watch_loop(&*self.existing(ahead)?);
        Err(Refusal::Queued { ahead: ahead.clone() }.into())
    }
}

impl<'a> Decision<'a> {
    /// The Goal of a command that names no other id.
    pub(crate) fn open_goal(&self, goal: &GoalId) -> Ruling<Found<'a, Goal>> {
        let goal = self.goal(goal)?;
        self.ensure_open(&goal)?;
        Ok(goal)
    }

    /// The guards that follow `not_found`, in every command but those that report what has happened.
    pub(crate) fn ensure_open(&self, goal: &Goal) -> Ruling {
        self.ensure_not_stale_host(goal)?;
        goal.ensure_not_closed()
    }

    /// As [`Decision::ensure_open`], for the commands that a loop still takes after it ran out.
    pub(crate) fn ensure_not_final(&self, goal: &Goal) -> Ruling {
        self.ensure_not_stale_host(goal)?;
        if goal.ending.as_ref().is_some_and(|ending| ending.is_final()) { goal.ensure_not_closed() } else { Ok(()) }
    }
}
