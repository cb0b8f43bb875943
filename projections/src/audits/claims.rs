//! Claiming that the work is done.

use std::collections::BTreeSet;

use super::state::{Audit, Claim, ClaimState, end_claim};
use super::verdicts::AuditJudged;
use crate::contracts::{self, Contract, Judgment, Provenance};
use crate::goals::{self, Goal, GoalKind};
use crate::kit::*;
use crate::projects::RequirementState;

/// Claims that the contract is met, which starts an audit of this revision. Once only.
#[input]
pub struct CompletionClaim {
    pub goal: GoalId,
    #[check(fresh)]
    pub claim: ClaimId,
    /// What was done.
    pub summary: Text,
    /// For a project, the numbers of the criteria that are claimed. Without it, all.
    pub criteria: Option<Vec<u32>>,
    /// What was seen to work.
    pub outcomes: Option<Vec<ClaimedOutcome>>,
}

/// Something that had to work, and how far it was seen to.
#[input]
pub struct ClaimedOutcome {
    /// What the contract asks: `loaded` or `executed`.
    pub required: Observed,
    /// What was seen, which must be at least that.
    pub kind: Observed,
    /// What shows it.
    #[check(not_empty)]
    pub evidence: Vec<Text>,
}

/// How far something was seen to work.
#[stored]
pub enum Observed {
    /// A log says so. That supports nothing.
    JournalMarker,
    /// It is in place. That supports nothing.
    Installed,
    /// It was loaded.
    Loaded,
    /// It was run.
    Executed,
}

/// What a claim covers.
#[stored]
pub struct ClaimScope {
    pub claim: ClaimId,
    /// The revision of the contract that is audited.
    pub revision: u32,
    /// The numbers of the criteria that are claimed.
    pub criteria: Vec<u32>,
    /// Whether an approval would complete the Goal.
    pub r#final: bool,
}

impl Rule for CompletionClaim {
    const ROLES: &[Role] = &[Agent, Host];

    fn coherent(&self) -> Result<(), Invalid> {
        for ClaimedOutcome { required, kind, .. } in self.outcomes.iter().flatten() {
            if matches!(required, Observed::JournalMarker | Observed::Installed) {
                return Err(Invalid::at("outcomes.required", "must be loaded or executed"));
            }
            if kind < required {
                return Err(Invalid::at("outcomes.kind", format_args!("{kind} does not show {required}")));
            }
        }
        Ok(())
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<ClaimScope> {
        cx.once(cx.find::<Claim>(&(self.goal.clone(), self.claim.clone()))?.map(|claim| claim.seq))?;
        let goal = goals::require_open(cx, &self.goal)?;
        let mut criteria: BTreeSet<u32> = self.criteria.iter().flatten().copied().collect();
        if criteria.is_empty() {
            criteria.extend(1..=goal.contract.criteria.len() as u32);
        } else {
            goal.ensure_kind(GoalKind::Project)?;
            for number in &criteria {
                goal.contract.index_of(*number)?;
            }
        }
        goals::ensure_not_queued(cx, &goal)?;
        goal.holds.ensure_none()?;
        goal.audits.ensure_none_pending()?;
        let mut numbered = goal.requirements.iter().zip(1..);
        let r#final = numbered.all(|(it, number)| it.state == RequirementState::Verified || criteria.contains(&number));
        refuse_if!(r#final && goal.work.unfinished > 0, Refusal::UnfinishedTodos { unfinished: goal.work.unfinished });

        let claim = self.claim.clone();
        let revision = goal.revision;
        let criteria = Vec::from_iter(criteria);
        cx.emit(ClaimMade {
            goal: self.goal.clone(),
            claim: claim.clone(),
            by: cx.by.clone(),
            revision,
            criteria: criteria.clone(),
            r#final,
            summary: self.summary.clone(),
            outcomes: self.outcomes.clone().unwrap_or_default(),
        });
        Ok(ClaimScope { claim, revision, criteria, r#final })
    }
}

/// Takes back a claim that awaits its verdict.
#[input]
pub struct CompletionWithdraw {
    pub goal: GoalId,
    pub claim: ClaimId,
}

impl Rule for CompletionWithdraw {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let goal = Goal::named(cx, &self.goal)?;
        Claim::named(cx, &goal, &self.claim)?;
        goals::ensure_open(cx, &goal)?;
        goal.audits.of(&self.claim)?;
        cx.emit(ClaimVoided { goal: self.goal.clone(), claim: self.claim.clone() });
        Ok(Done {})
    }
}

/// Completion was claimed.
#[stored]
pub struct ClaimMade {
    pub goal: GoalId,
    pub claim: ClaimId,
    /// The claimant.
    pub by: Actor,
    /// The revision of the contract that is audited.
    pub revision: u32,
    /// The numbers of the criteria that are claimed.
    pub criteria: Vec<u32>,
    /// Whether an approval would complete the Goal.
    pub r#final: bool,
    /// What was done.
    pub summary: Text,
    /// What was seen to work.
    pub outcomes: Vec<ClaimedOutcome>,
}

impl Apply for ClaimMade {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        end_claim(fold, &self.goal, ClaimState::Voided)?;
        let seq = fold.seq;
        let state = ClaimState::Pending;
        let goal = Goal::edit(fold, &self.goal)?;
        let claim = self.claim.clone();
        let claimant = self.by.clone();
        let audit =
            Audit { claim, seq, claimant, state, attempts: 0, live: None, failures: 0, failure: None, retry_at: None };
        goal.audits.latest = Some(Box::new(audit));
        let claim = Claim { seq, made: self.clone(), contract: goal.contract.clone(), state, judged: None };
        fold.put((self.goal.clone(), self.claim.clone()), claim);
        Ok(())
    }
}

/// A claim was withdrawn, or its contract changed.
#[stored]
pub struct ClaimVoided {
    pub goal: GoalId,
    pub claim: ClaimId,
}

impl Apply for ClaimVoided {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        end_claim(fold, &self.goal, ClaimState::Voided)
    }
}

/// All that an auditor is given about a claim.
#[input]
pub struct ClaimView {
    pub goal: GoalId,
    pub claim: ClaimId,
}

/// A claim, with the contract against which it was made.
#[shown]
pub struct ClaimDetail {
    pub claim: ClaimId,
    /// What has become of it.
    pub state: ClaimState,
    /// Who made it.
    pub claimant: Actor,
    /// The revision of the contract that is audited.
    pub revision: u32,
    /// That revision.
    pub contract: Contract,
    /// The numbers of the criteria that are claimed.
    pub criteria: Vec<u32>,
    /// Whether an approval would complete the Goal.
    pub r#final: bool,
    /// Who vouches for the summary, the outcomes and the judgments.
    pub provenance: Provenance,
    /// What the claimant says was done.
    pub summary: Text,
    /// What the claimant says was seen to work.
    pub outcomes: Vec<ClaimedOutcome>,
    /// The Goal's judgments.
    pub judgments: Vec<Judgment>,
    /// The verdict, once there is one.
    pub verdict: Option<AuditJudged>,
}

impl Projection for ClaimView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<ClaimDetail> {
        let cx = &lookahead.cx();
        let goal = Goal::named(cx, &self.goal)?;
        let Claim { made, contract, state, judged, .. } = Claim::named(cx, &goal, &self.claim)?.clone();
        Ok(ClaimDetail {
            claim: made.claim,
            state,
            claimant: made.by,
            revision: made.revision,
            contract: Contract::clone(&contract),
            criteria: made.criteria,
            r#final: made.r#final,
            provenance: Provenance::ExecutorAssertion,
            summary: made.summary,
            outcomes: made.outcomes,
            judgments: contracts::judgments_of(cx, &goal)?,
            verdict: judged.map(|(_, verdict)| verdict),
        })
    }
}
