//! Contracts and completion. Only an owner changes what was promised, and only another's verdict says that it was met.
//!
//! Who claimed, judged and confirmed is read from each record's sender, and never from what an event says of itself.

use bincode::{Decode, Encode};
use turnledger::prelude::*;
use turnledger::record::alike;

use super::check::{Check, Result};
use super::goals::{Claim, Goal, Goals};
use super::table::{Row, Table};

/// The revision that an undecided proposal amends, and the contract that it would bring.
#[derive(Clone, Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::internal::codec::Strings")]
struct Proposal(Option<(u32, Contract)>);

impl Row for Proposal {
    type Key = (GoalId, ProposalId);
    const TAG: u8 = b'p';

    fn is_live(&self) -> bool {
        false
    }
}

#[derive(Clone, Default)]
pub(super) struct Proposals(Table<Proposal>);

impl Proposals {
    pub(super) fn propose(&mut self, event: &ContractProposed, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        let amends = goals.with(event.goal.clone(), check, |goal| goal.revision)?;
        let key = (event.goal.clone(), event.proposal.clone());
        self.0.with(key, check, |proposal| proposal.0 = Some((amends, event.contract.clone())))
    }

    pub(super) fn decline(&mut self, event: &ContractDeclined, check: &mut Check<'_>) -> Result {
        self.0.with((event.goal.clone(), event.proposal.clone()), check, |proposal| proposal.0 = None)
    }

    pub(super) fn confirm(&mut self, event: &ContractConfirmed, goals: &mut Goals, check: &mut Check<'_>) -> Result {
        let proposed =
            self.0.with((event.goal.clone(), event.proposal.clone()), check, |proposal| proposal.0.take())?;
        goals.checked(event.goal.clone(), check, |goal, check| goal.amend(event, proposed, check))
    }
}

pub(super) fn claim(event: &ClaimMade, goals: &mut Goals, check: &mut Check<'_>) -> Result {
    goals.checked(event.goal.clone(), check, |goal, check| goal.claim(event, check))
}

pub(super) fn judge(event: &AuditJudged, goals: &mut Goals, check: &mut Check<'_>) -> Result {
    goals.checked(event.goal.clone(), check, |goal, check| goal.judge(event, check))
}

pub(super) fn settle_claim(event: &ClaimSettled, goals: &mut Goals, check: &mut Check<'_>) -> Result {
    if event.outcome == AuditOutcome::Completed {
        // The completion follows in this record, and has to show the claim's approval.
        return Ok(());
    }
    drop_claim(&event.goal, goals, check)
}

pub(super) fn drop_claim(id: &GoalId, goals: &mut Goals, check: &mut Check<'_>) -> Result {
    goals.with(id.clone(), check, |goal| goal.claim = None)
}

pub(super) fn complete(event: &GoalCompleted, goals: &mut Goals, check: &mut Check<'_>) -> Result {
    goals.checked(event.goal.clone(), check, |goal, check| goal.complete(&event.goal, check))
}

impl Goal {
    fn amend(&mut self, event: &ContractConfirmed, proposed: Option<(u32, Contract)>, check: &mut Check<'_>) {
        let ContractConfirmed { goal, proposal, contract, .. } = event;
        let confirmation = Command::from(ContractConfirm::new(goal, proposal));
        let is_confirmed = check.is_sent_by(Role::Owner) && check.record.command() == Some(&confirmation);
        let is_as_proposed = proposed.is_some_and(|(amends, text)| amends == self.revision && alike(&text, contract));
        if !is_confirmed || !is_as_proposed {
            let message = format!("The contract of Goal {goal} changed to one that no owner confirmed.");
            check.fault("contract_without_consent", message);
        }
        self.revision = self.revision.saturating_add(1);
    }

    fn claim(&mut self, event: &ClaimMade, check: &Check<'_>) {
        let id = event.claim.clone();
        let claimant = check.sender().unwrap_or(&event.by).clone();
        let claim = Claim { id, claimant, revision: self.revision, is_final: event.r#final, approved_by: None };
        self.claim = Some(Box::new(claim));
    }

    fn judge(&mut self, event: &AuditJudged, check: &Check<'_>) {
        let Some(claim) = self.claim.as_mut().filter(|claim| claim.id == event.claim) else { return };
        let approves = matches!(check.record.command(), Some(Command::AuditVerdict(sent))
            if sent.verdict == Verdict::Approved && sent.goal == event.goal && sent.claim == claim.id);
        if approves && (check.is_sent_by(Role::Auditor) || check.is_sent_by(Role::Owner)) {
            claim.approved_by = check.sender().cloned();
        } else {
            self.claim = None;
        }
    }

    fn complete(&mut self, id: &GoalId, check: &mut Check<'_>) {
        let revision = self.revision;
        match self.claim.take().filter(|claim| claim.is_final && claim.revision == revision).as_deref() {
            Some(Claim { claimant, approved_by: Some(auditor), .. }) if claimant.name() == auditor.name() => {
                check.fault("self_approval", format!("Goal {id} was claimed by {claimant} and approved by {auditor}."));
            }
            Some(Claim { approved_by: Some(_), .. }) => {}
            _ => {
                let message = format!("Goal {id} was completed with no approval of revision {revision}.");
                check.fault("completion_without_approval", message);
            }
        }
        if self.unfinished > 0 {
            let message = format!("Goal {id} was completed with unfinished Todos: {}.", self.unfinished);
            check.fault("completion_with_unfinished_work", message);
        }
        self.is_open = false;
    }
}
