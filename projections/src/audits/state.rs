//! A claim's row, and how its audit stands.

use std::sync::Arc;

use super::attempts::AuditFailure;
use super::claims::ClaimMade;
use super::verdicts::AuditJudged;
use crate::contracts::Contract;
use crate::engine::{Timer, TimerKind};
use crate::goals::Goal;
use crate::kit::*;

/// The delay after that many failures of infrastructure: 5s, doubling to 5m, with no end.
pub(crate) fn infrastructure_delay(failures: u32) -> Span {
    Span::seconds(5).doubled(failures.saturating_sub(1), Span::minutes(5))
}

#[row]
pub(crate) struct Claim {
    pub(super) seq: Seq,
    pub(super) made: ClaimMade,
    pub(super) contract: Arc<Contract>,
    pub(super) state: ClaimState,
    pub(super) judged: Option<(Seq, AuditJudged)>,
}

impl Row for Claim {
    type Key = (GoalId, ClaimId);
}

impl Claim {
    pub(super) fn named<'a>(cx: &Cx<'a>, goal: &Goal, claim: &ClaimId) -> Ruling<Found<'a, Self>> {
        cx.named(&(goal.id.clone(), claim.clone()), Noun::Claim, claim)
    }
}

/// What has become of a claim.
#[stored]
pub enum ClaimState {
    /// It awaits a verdict.
    Pending,
    /// It was approved under a hold, and settles when the last hold is released.
    Saved,
    /// It was approved.
    Approved,
    /// It was rejected.
    Rejected,
    /// It was withdrawn, or the contract changed.
    Voided,
    /// Its Goal stopped first.
    Stopped,
}

/// The audit of a Goal's latest claim.
#[row]
pub(crate) struct Audit {
    pub(crate) claim: ClaimId,
    /// The record that made the claim.
    pub(crate) seq: Seq,
    pub(crate) claimant: Actor,
    pub(crate) state: ClaimState,
    pub(crate) attempts: u32,
    pub(crate) live: Option<Attempt>,
    pub(crate) failures: u32,
    /// The latest failure, and its record.
    pub(crate) failure: Option<(Seq, AuditFailure, Diagnostic)>,
    pub(crate) retry_at: Option<Time>,
}

#[row]
pub(crate) struct Attempt {
    pub(crate) auditor: Actor,
    pub(crate) tool: Option<Text>,
    /// When the ledger fails it, and whether that is a tool's timeout rather than a stall.
    pub(crate) deadline: Time,
    pub(crate) times_out: bool,
}

impl Audit {
    pub(super) fn due(&self) -> Option<(Time, TimerKind, Seq)> {
        self.live.as_ref().map(|attempt| (attempt.deadline, TimerKind::AuditFailure, self.seq))
    }
}

/// A Goal's part in its claims.
#[row]
#[derive(Default)]
pub(crate) struct AuditTally {
    pub(crate) latest: Option<Box<Audit>>,
    /// Rejections in a row.
    pub(crate) rejections: u32,
    /// What the latest verdict asked for.
    pub(crate) fixes: Vec<Text>,
}

impl AuditTally {
    /// The audit that awaits a verdict.
    pub(crate) fn pending(&self) -> Option<&Audit> {
        self.latest.as_deref().filter(|audit| audit.state == ClaimState::Pending)
    }

    /// The audit that awaits a verdict, or whose approval is saved.
    pub(crate) fn standing(&self) -> Option<&Audit> {
        self.latest.as_deref().filter(|audit| matches!(audit.state, ClaimState::Pending | ClaimState::Saved))
    }

    pub(crate) fn ensure_none_pending(&self) -> Ruling {
        refuse_if!(let Some(audit) = self.pending(), Refusal::Auditing { claim: audit.claim.clone() });
        Ok(())
    }

    /// The audit of this claim, which must await its verdict.
    pub(super) fn of(&self, claim: &ClaimId) -> Ruling<&Audit> {
        let audit = self.pending().filter(|audit| audit.claim == *claim);
        audit.ok_or_else(|| Refusal::StaleClaim { claim: claim.clone() }.into())
    }
}

/// The claim on which an attempt could start now, with none running.
pub(crate) fn claim_to_audit<'g>(cx: &Cx<'_>, goal: &'g Goal) -> Option<&'g ClaimId> {
    let audit = goal.audits.pending().filter(|_| !goal.holds.any())?;
    if let Some(attempt) = &audit.live {
        cx.watch(attempt.deadline);
    }
    (audit.live.is_none() && audit.retry_at.is_none_or(|time| cx.reached(time))).then_some(&audit.claim)
}

pub(crate) fn audit_summary(cx: &Cx<'_>, goal: &Goal) -> Option<AuditSummary> {
    let audit = goal.audits.latest.as_ref()?;
    let state = match (audit.state, &audit.live) {
        (ClaimState::Voided, _) => return None,
        (ClaimState::Saved | ClaimState::Approved, _) => AuditState::Approved,
        (ClaimState::Rejected, _) => AuditState::Rejected,
        (ClaimState::Stopped, _) => AuditState::Stopped,
        (_, Some(Attempt { tool: Some(_), .. })) => AuditState::WaitingOnTool,
        (_, Some(_)) => AuditState::Running,
        _ if goal.holds.any() => AuditState::Held,
        _ if audit.retry_at.is_some_and(|time| !cx.reached(time)) => AuditState::RetryScheduled,
        _ => AuditState::AwaitingDispatch,
    };
    let (class, cause) = audit.failure.clone().map(|(_, class, cause)| (class, cause)).unzip();
    Some(AuditSummary {
        claim: audit.claim.clone(),
        state,
        saved: audit.state == ClaimState::Saved,
        attempt: audit.attempts,
        auditor: audit.live.as_ref().map(|attempt| attempt.auditor.clone()),
        tool: audit.live.as_ref().and_then(|attempt| attempt.tool.clone()),
        failures: audit.failures,
        class,
        cause,
        retry_at: audit.retry_at,
        fixes: if state == AuditState::Rejected { goal.audits.fixes.clone() } else { Vec::new() },
    })
}

/// Changes a Goal's latest audit, keeping the deadline of its live attempt in step.
pub(super) fn change_audit(fold: &mut Fold<'_>, goal: &GoalId, change: impl FnOnce(&mut Audit)) -> Folded {
    let audit = Goal::edit(fold, goal)?.audits.latest.as_mut().ok_or_else(dangling::<Claim>)?;
    let before = audit.due();
    change(audit);
    let after = audit.due();
    if let Some(due) = &before {
        fold.state.timers.remove(due);
    }
    if let Some(due) = after {
        fold.state.timers.insert(due, Timer::AuditFailure(goal.clone()));
    }
    Ok(())
}

/// Moves the standing claim, if there is one, out of `pending`.
pub(crate) fn end_claim(fold: &mut Fold<'_>, goal: &GoalId, state: ClaimState) -> Folded {
    let Some(claim) = Goal::edit(fold, goal)?.audits.standing().map(|audit| audit.claim.clone()) else { return Ok(()) };
    fold.edit::<Claim>((goal.clone(), claim))?.state = state;
    change_audit(fold, goal, |audit| (audit.state, audit.live, audit.retry_at) = (state, None, None))
}

/// How an audit stands.
#[stored]
pub enum AuditState {
    /// An auditor should start an attempt.
    AwaitingDispatch,
    /// An attempt is live.
    Running,
    /// An attempt is live, and its auditor is running a tool.
    WaitingOnTool,
    /// An attempt failed, and the next is not due.
    RetryScheduled,
    /// A hold keeps any attempt from starting.
    Held,
    /// The Goal stopped first.
    Stopped,
    /// The claim was approved.
    Approved,
    /// The claim was rejected.
    Rejected,
}

/// The audit of a Goal's latest claim.
#[shown]
pub struct AuditSummary {
    pub claim: ClaimId,
    /// How it stands.
    pub state: AuditState,
    /// Whether an approval waits for the holds to be released.
    pub saved: bool,
    /// The number of the latest attempt, or 0.
    pub attempt: u32,
    /// Who runs the live attempt.
    pub auditor: Option<Actor>,
    /// The tool that it is running.
    pub tool: Option<Text>,
    /// How many attempts failed.
    pub failures: u32,
    /// How the latest of them did.
    pub class: Option<AuditFailure>,
    /// Why.
    pub cause: Option<Diagnostic>,
    /// When the next attempt is due.
    pub retry_at: Option<Time>,
    /// What a rejection asked for.
    pub fixes: Vec<Text>,
}
