//! Verdicts, and the completion that only an approval brings.

use super::attempts::audit_of;
use super::claims::ClaimedOutcome;
use super::state::{Claim, ClaimState, end_claim};
use crate::contracts::Contract;
use crate::event::Event;
use crate::goals::{self, Goal};
use crate::holds::{self, HoldKind};
use crate::kit::*;
use crate::policy;
use crate::projects::{self, Requirement, RequirementState};
use crate::record::Record;
use crate::runs::{self, RunStopReason};
use crate::todos::{self, Approval};

/// Gives an attempt's verdict on a claim. Once only for each attempt.
#[input]
pub struct AuditVerdict {
    pub goal: GoalId,
    pub claim: ClaimId,
    /// The attempt's number.
    pub attempt: u32,
    /// Whether the claim holds.
    pub verdict: Verdict,
    /// What the auditor found.
    pub report: Text,
    /// What must be mended. The next briefing lists them.
    pub fixes: Option<Vec<Text>>,
}

/// Whether a claim holds.
#[stored]
pub enum Verdict {
    /// It does.
    Approved,
    /// It does not, and work goes on.
    Rejected,
}

/// What a verdict brought about.
#[stored]
pub enum AuditOutcome {
    /// The Goal is complete.
    Completed,
    /// The claimed requirements of a project are verified, and others remain.
    Verified,
    /// Unfinished work appeared since the claim, so nothing is verified.
    Rework,
    /// A hold stands. The approval settles when the last one is released.
    Saved,
    /// The claim is closed, and work goes on.
    Rejected,
}

/// The result of a verdict.
#[stored]
pub struct AuditResult {
    /// What it brought about.
    pub outcome: AuditOutcome,
}

impl Rule for AuditVerdict {
    const ROLES: &[Role] = &[Auditor];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<AuditResult> {
        let goal = Goal::named(cx, &self.goal)?;
        let claim = Claim::named(cx, &goal, &self.claim)?;
        cx.once(claim.judged.as_ref().filter(|(_, judged)| judged.attempt == self.attempt).map(|(seq, _)| *seq))?;
        audit_of(cx, &goal, &claim)?.ensure_live(Some(self.attempt))?;

        let in_a_row = if self.verdict == Verdict::Rejected { goal.audits.rejections + 1 } else { 0 };
        let at_cap = in_a_row >= *policy::for_goal(cx, &goal).rejection_cap();
        let Self { goal: id, claim: claim_id, attempt, verdict, report, fixes } = self.clone();
        let auditor = cx.by.clone();
        let fixes = fixes.unwrap_or_default();
        let rejections = if at_cap { 0 } else { in_a_row };
        let judged = AuditJudged { goal: id, claim: claim_id, attempt, auditor, verdict, report, fixes, rejections };
        cx.emit(judged.clone());
        if at_cap {
            let reason = format!("Claims rejected in a row: {in_a_row}.");
            holds::place_hold(
                cx,
                &self.goal,
                HoldKind::Decision,
                reason,
                "Read the audit's fixes, and decide whether to go on.",
            );
        }
        let outcome = match verdict {
            Verdict::Rejected => AuditOutcome::Rejected,
            Verdict::Approved if goal.holds.any() => AuditOutcome::Saved,
            Verdict::Approved => settle_approval(cx, &goal, &claim, judged)?,
        };
        Ok(AuditResult { outcome })
    }
}

pub(crate) fn settle_saved_approval(cx: &mut Decision<'_>, goal: &Goal) -> Folded {
    let Some(audit) = goal.audits.standing().filter(|audit| audit.state == ClaimState::Saved) else {
        return Ok(());
    };
    let claim = cx.existing::<Claim>(&(goal.id.clone(), audit.claim.clone()))?;
    let (_, judged) = claim.judged.clone().ok_or_else(dangling::<AuditJudged>)?;
    settle_approval(cx, goal, &claim, judged).map(drop)
}

fn settle_approval(
    cx: &mut Decision<'_>,
    goal: &Goal,
    claim: &Claim,
    verdict: AuditJudged,
) -> Result<AuditOutcome, Fault> {
    let made = &claim.made;
    let outcome = match made.r#final {
        true if goal.work.unfinished > 0 => AuditOutcome::Rework,
        true => AuditOutcome::Completed,
        false => AuditOutcome::Verified,
    };
    let verified = if outcome == AuditOutcome::Rework { Vec::new() } else { made.criteria.clone() };
    cx.emit(ClaimSettled { goal: goal.id.clone(), claim: made.claim.clone(), outcome, verified });
    if outcome == AuditOutcome::Verified {
        let mut requirements = goal.requirements.clone();
        verify(&mut requirements, &made.criteria);
        projects::hold_if_all_blocked(cx, &goal.id, &requirements);
    } else if outcome == AuditOutcome::Completed {
        runs::stop_latest_run(cx, goal, RunStopReason::Done)?;
        let archive = Box::new(Archive {
            completed_at: cx.now,
            revision: goal.revision,
            contract: Contract::clone(&goal.contract),
            claimant: made.by.clone(),
            summary: made.summary.clone(),
            evidence: made.outcomes.clone(),
            verdict,
            delivered: goal.turns.delivered,
            totals: goal.turns.totals.clone(),
            approvals: Vec::new(),
        });
        cx.emit(GoalCompleted { goal: goal.id.clone(), archive });
    }
    Ok(outcome)
}

fn verify(requirements: &mut [Requirement], criteria: &[u32]) {
    for (requirement, number) in requirements.iter_mut().zip(1..) {
        if criteria.contains(&number) {
            *requirement = Requirement { state: RequirementState::Verified, report: None };
        }
    }
}

/// An auditor gave a verdict. An approval takes effect in `claim.settled`.
#[stored]
pub struct AuditJudged {
    pub goal: GoalId,
    pub claim: ClaimId,
    /// The attempt's number.
    pub attempt: u32,
    /// Who judged.
    pub auditor: Actor,
    /// Whether the claim holds.
    pub verdict: Verdict,
    /// What the auditor found.
    pub report: Text,
    /// What must be mended.
    pub fixes: Vec<Text>,
    /// How many rejections now count toward the cap.
    pub rejections: u32,
}

impl Apply for AuditJudged {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        let rejected = self.verdict == Verdict::Rejected;
        fold.edit::<Claim>((self.goal.clone(), self.claim.clone()))?.judged = Some((seq, self.clone()));
        let goal = Goal::edit(fold, &self.goal)?;
        goal.audits.rejections = self.rejections;
        goal.audits.fixes = self.fixes.clone();
        goal.work.has_news &= !rejected;
        end_claim(fold, &self.goal, if rejected { ClaimState::Rejected } else { ClaimState::Saved })
    }
}

/// An approval took effect.
#[stored]
pub struct ClaimSettled {
    pub goal: GoalId,
    pub claim: ClaimId,
    /// What it brought about.
    pub outcome: AuditOutcome,
    /// The numbers of the criteria that it verified.
    pub verified: Vec<u32>,
}

impl Apply for ClaimSettled {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        verify(&mut Goal::edit(fold, &self.goal)?.requirements, &self.verified);
        end_claim(fold, &self.goal, ClaimState::Approved)
    }
}

/// A Goal was completed.
#[stored]
pub struct GoalCompleted {
    pub goal: GoalId,
    /// All that there is to keep of it.
    pub archive: Box<Archive>,
}

impl Apply for GoalCompleted {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        goals::close_goal(fold, &self.goal, None, None)
    }
}

/// What was promised, claimed, judged and spent, frozen when the Goal was completed.
#[stored]
pub struct Archive {
    /// When.
    pub completed_at: Time,
    /// The revision of the contract that was met.
    pub revision: u32,
    /// That revision.
    pub contract: Contract,
    /// Who claimed it.
    pub claimant: Actor,
    /// What the claimant said was done.
    pub summary: Text,
    /// What the claimant saw to work.
    pub evidence: Vec<ClaimedOutcome>,
    /// The approval.
    pub verdict: AuditJudged,
    /// How many Turns had made progress.
    pub delivered: u64,
    /// What the Goal's Turns had been debited.
    pub totals: Totals,
    /// The latest 1,000 gates and actions that an owner completed. The view adds these, which have records of their own.
    #[tag(1)]
    pub approvals: Vec<Approval>,
}

/// The archive of a completed Goal.
#[input]
pub struct ArchiveView {
    pub goal: GoalId,
}

impl Projection for ArchiveView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Archive> {
        let cx = &lookahead.cx();
        let goal = Goal::named(cx, &self.goal)?;
        let completion = goal.ending.as_ref().filter(|ending| ending.stop_reason.is_none());
        let record = completion.map(|ending| cx.record(ending.seq)).transpose()?;
        let archive = record.iter().flat_map(Record::events).find_map(|event| match event {
            Event::GoalCompleted(completed) => Some(Archive::clone(&completed.archive)),
            _ => None,
        });
        let archive = archive.ok_or_else(|| unknown(Noun::Archive, &self.goal))?;
        Ok(Archive { approvals: todos::approvals(cx, &self.goal)?, ..archive })
    }
}
