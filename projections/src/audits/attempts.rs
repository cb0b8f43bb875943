//! Attempts at an audit, and their failures.

use super::state::{Attempt, Audit, Claim, change_audit, infrastructure_delay};
use crate::goals::{self, Goal};
use crate::kit::*;
use crate::policy;

/// The guards of an auditor's command, after its ids are found.
pub(super) fn audit_of<'g>(cx: &Decision<'_>, goal: &'g Goal, claim: &Claim) -> Ruling<&'g Audit> {
    goals::ensure_open(cx, goal)?;
    let is_self = cx.by.name() == claim.made.by.name() && !cx.by.is(Host);
    refuse_if!(is_self, Refusal::SelfAudit { claimant: claim.made.by.clone() });
    goal.audits.of(&claim.made.claim)
}

fn fail_audit(
    cx: &mut Decision<'_>,
    goal: &GoalId,
    audit: &Audit,
    class: AuditFailure,
    cause: Diagnostic,
) -> AuditRetry {
    let failures = audit.failures + 1;
    let retry_at = cx.now + infrastructure_delay(failures);
    let by = cx.sender().cloned();
    let attempt = audit.live.as_ref().map(|_| audit.attempts);
    cx.emit(AuditFailed { goal: goal.clone(), claim: audit.claim.clone(), attempt, by, class, cause, retry_at });
    AuditRetry { failures, retry_at }
}

pub(crate) fn fail_silent_audit(cx: &mut Decision<'_>, id: &GoalId) -> Folded {
    let goal = cx.existing::<Goal>(id)?;
    let audit = goal.audits.pending().ok_or_else(dangling::<Claim>)?;
    let (class, cause) = match &audit.live {
        Some(Attempt { tool: Some(tool), times_out: true, .. }) => {
            (AuditFailure::Timeout, format!("The tool timed out: {tool}"))
        }
        _ => (AuditFailure::Stall, "The auditor fell silent.".into()),
    };
    fail_audit(cx, id, audit, class, cause.chars().take(600).collect::<String>().into());
    Ok(())
}

impl Audit {
    /// Refuses unless `attempt` is the live one, or there is none of either.
    pub(super) fn ensure_live(&self, attempt: Option<u32>) -> Ruling {
        refuse_if!(
            attempt != self.live.as_ref().map(|_| self.attempts),
            Refusal::StaleAttempt { claim: self.claim.clone() }
        );
        Ok(())
    }
}

/// A live attempt.
#[stored]
pub struct AuditAttempt {
    /// Its number, from 1.
    pub attempt: u32,
    /// When the ledger fails it, unless the auditor reports first.
    pub deadline: Time,
}

/// Begins an attempt at a claim, in place of any that is running.
#[input]
pub struct AuditStart {
    pub goal: GoalId,
    pub claim: ClaimId,
}

impl Rule for AuditStart {
    const ROLES: &[Role] = &[Auditor];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<AuditAttempt> {
        let goal = Goal::named(cx, &self.goal)?;
        let audit = audit_of(cx, &goal, &*Claim::named(cx, &goal, &self.claim)?)?;
        goal.holds.ensure_none()?;
        refuse_if!(let Some(retry_at) = audit.retry_at.filter(|time| !cx.reached(*time)), Refusal::AuditNotDue { retry_at });
        let attempt = audit.attempts + 1;
        let deadline = cx.now + *policy::for_goal(cx, &goal).activity_fresh();
        cx.emit(AuditStarted {
            goal: self.goal.clone(),
            claim: self.claim.clone(),
            attempt,
            auditor: cx.by.clone(),
            deadline,
        });
        Ok(AuditAttempt { attempt, deadline })
    }
}

/// Gives a sign of life from an attempt, and says which tool it is running.
#[input]
pub struct AuditProgress {
    pub goal: GoalId,
    pub claim: ClaimId,
    /// The attempt's number.
    pub attempt: u32,
    /// The tool that is now running.
    pub tool: Option<Text>,
    /// How long that tool may stay silent.
    #[check(positive)]
    pub timeout: Option<Span>,
}

impl Rule for AuditProgress {
    const ROLES: &[Role] = &[Auditor];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<AuditAttempt> {
        let goal = Goal::named(cx, &self.goal)?;
        audit_of(cx, &goal, &*Claim::named(cx, &goal, &self.claim)?)?.ensure_live(Some(self.attempt))?;
        let Self { goal: id, claim, attempt, tool, timeout } = self.clone();
        let timeout = timeout.filter(|_| tool.is_some());
        let deadline = cx.now + timeout.unwrap_or(*policy::for_goal(cx, &goal).activity_fresh());
        cx.emit(AuditProgressed { goal: id, claim, attempt, tool, timeout, deadline });
        Ok(AuditAttempt { attempt, deadline })
    }
}

/// Reports that an attempt ended with no verdict. Once only for each attempt.
#[input]
pub struct AuditFail {
    pub goal: GoalId,
    pub claim: ClaimId,
    /// The attempt's number. Leave it out if none could start.
    pub attempt: Option<u32>,
    /// What went wrong.
    pub class: AuditFailure,
    /// The error.
    #[check(not_blank)]
    pub cause: Diagnostic,
}

/// How an attempt ended with no verdict.
#[stored]
pub enum AuditFailure {
    /// The auditor fell silent.
    Stall,
    /// A tool took too long.
    Timeout,
    /// The auditor could not be started.
    Launch,
    /// It ended without saying.
    NoVerdict,
    /// Its credentials were refused.
    Auth,
    /// It is set up wrongly.
    Config,
    /// Anything else.
    Unknown,
}

/// When a failed audit is tried again.
#[stored]
pub struct AuditRetry {
    /// How many attempts at this claim have failed.
    pub failures: u32,
    /// When the next is due.
    pub retry_at: Time,
}

/// The record in which someone reported that an attempt failed, by the claim's `seq` and the attempt's number.
#[row]
pub(crate) struct FailedAttempt(Seq);

impl Row for FailedAttempt {
    type Key = (Seq, u64);
}

impl Rule for AuditFail {
    const ROLES: &[Role] = &[Auditor, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<AuditRetry> {
        let goal = Goal::named(cx, &self.goal)?;
        let claim = Claim::named(cx, &goal, &self.claim)?;
        if let Some(attempt) = self.attempt {
            cx.once(cx.find::<FailedAttempt>(&(claim.seq, attempt.into()))?.map(|failed| failed.0))?;
        }
        let audit = audit_of(cx, &goal, &claim)?;
        audit.ensure_live(self.attempt)?;
        Ok(fail_audit(cx, &self.goal, audit, self.class, self.cause.clone()))
    }
}

/// An attempt began.
#[stored]
pub struct AuditStarted {
    pub goal: GoalId,
    pub claim: ClaimId,
    /// Its number.
    pub attempt: u32,
    /// Who runs it.
    pub auditor: Actor,
    /// When it counts as stalled.
    pub deadline: Time,
}

/// An attempt gave a sign of life.
#[stored]
pub struct AuditProgressed {
    pub goal: GoalId,
    pub claim: ClaimId,
    /// Its number.
    pub attempt: u32,
    /// The tool that is now running.
    pub tool: Option<Text>,
    /// How long that tool may stay silent.
    pub timeout: Option<Span>,
    /// When the attempt counts as stalled or timed out.
    pub deadline: Time,
}

/// An attempt ended with no verdict, or none could start.
#[stored]
pub struct AuditFailed {
    pub goal: GoalId,
    pub claim: ClaimId,
    /// Its number.
    pub attempt: Option<u32>,
    /// Who reported it, unless the ledger did.
    pub by: Option<Actor>,
    /// What went wrong.
    pub class: AuditFailure,
    /// The error.
    pub cause: Diagnostic,
    /// When the next attempt is due.
    pub retry_at: Time,
}

/// An audit's retry was made due now.
#[stored]
pub struct AuditHastened {
    pub goal: GoalId,
}

impl Apply for AuditStarted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let live = Attempt { auditor: self.auditor.clone(), tool: None, deadline: self.deadline, times_out: false };
        change_audit(fold, &self.goal, |audit| {
            audit.attempts = self.attempt;
            audit.live = Some(live);
            audit.retry_at = None;
        })
    }
}

impl Apply for AuditProgressed {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        change_audit(fold, &self.goal, |audit| {
            if let Some(live) = &mut audit.live {
                live.tool = self.tool.clone();
                live.deadline = self.deadline;
                live.times_out = self.timeout.is_some();
            }
        })
    }
}

impl Apply for AuditFailed {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        if let (Some(attempt), Some(_)) = (self.attempt, &self.by) {
            let claim = fold.edit::<Claim>((self.goal.clone(), self.claim.clone()))?.seq;
            fold.put((claim, attempt.into()), FailedAttempt(fold.seq));
        }
        let failure = Some((fold.seq, self.class, self.cause.clone()));
        change_audit(fold, &self.goal, |audit| {
            audit.failures += 1;
            audit.live = None;
            audit.failure = failure;
            audit.retry_at = Some(self.retry_at);
        })
    }
}

impl Apply for AuditHastened {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let now = fold.at;
        change_audit(fold, &self.goal, |audit| audit.retry_at = Some(now))
    }
}
