//! Contracts and completion. Only an owner changes what was promised, and only another's verdict says that it was met.
//!
//! Who claimed, judged and confirmed is read from each record's sender, and never from what an event says of itself.

use bincode::{Decode, Encode};
use turnledger::prelude::*;

use super::book::Row;
use super::goals::Goal;
use super::{Books, Checked, Step};

#[derive(Encode, Decode)]
#[bincode(decode_context = "turnledger::codec::Strings")]
pub(super) struct Claim {
    id: ClaimId,
    claimant: Actor,
    revision: u32,
    is_final: bool,
    approved_by: Option<Actor>,
}

/// The revision that an undecided proposal amends, and the contract that it would bring.
#[derive(Default, Encode, Decode)]
#[bincode(decode_context = "turnledger::codec::Strings")]
pub(super) struct Proposal(Option<(u32, Contract)>);

impl Row for Proposal {
    type Key = (GoalId, ProposalId);
    const TAG: u8 = b'p';

    fn is_live(&self) -> bool {
        false
    }
}

impl Books {
    pub(super) fn enter_for_completion(&mut self, event: &Event, step: &mut Step<'_>) -> Checked {
        match event {
            Event::ContractProposed(ContractProposed { goal, proposal, contract, .. }) => {
                let terms = (self.goals.with(goal.clone(), step, |goal| goal.revision)?, contract.clone());
                self.proposals.with((goal.clone(), proposal.clone()), step, |proposal| proposal.0 = Some(terms))
            }
            Event::ContractDeclined(ContractDeclined { goal, proposal }) => {
                self.proposals.with((goal.clone(), proposal.clone()), step, |proposal| proposal.0 = None)
            }
            Event::ContractConfirmed(event) => {
                let key = (event.goal.clone(), event.proposal.clone());
                let proposed = self.proposals.with(key, step, |proposal| proposal.0.take())?;
                self.update_goal(&event.goal, step, |goal, step| goal.amend(event, proposed, step))
            }
            Event::GoalOpened(event) => self.update_goal(&event.goal, step, |goal, step| goal.promise(event, step)),
            Event::ClaimMade(event) => self.update_goal(&event.goal, step, |goal, step| goal.claim(event, step)),
            Event::AuditJudged(event) => self.update_goal(&event.goal, step, |goal, step| goal.judge(event, step)),
            Event::ClaimSettled(ClaimSettled { outcome: AuditOutcome::Completed, .. }) => Ok(()),
            Event::ClaimSettled(ClaimSettled { goal, .. }) | Event::ClaimVoided(ClaimVoided { goal, .. }) => {
                self.goals.with(goal.clone(), step, |goal| goal.claim = None)
            }
            Event::GoalCompleted(GoalCompleted { goal: id, .. }) => {
                self.update_goal(id, step, |goal, step| goal.complete(id, step))
            }
            _ => Ok(()),
        }
    }

    fn update_goal(
        &mut self,
        id: &GoalId,
        step: &mut Step<'_>,
        change: impl FnOnce(&mut Goal, &mut Step<'_>),
    ) -> Checked {
        self.goals.update(id.clone(), step, |goal, step| {
            change(goal, step);
            Ok(())
        })
    }
}

impl Goal {
    fn promise(&mut self, event: &GoalOpened, step: &mut Step<'_>) {
        if self.revision > 0 {
            step.fault("contract_without_consent", format!("Goal {} was opened a second time.", event.goal));
        }
        self.revision = self.revision.saturating_add(1);
    }

    fn amend(&mut self, event: &ContractConfirmed, proposed: Option<(u32, Contract)>, step: &mut Step<'_>) {
        let ContractConfirmed { goal, proposal, contract, .. } = event;
        let confirmation = Command::from(ContractConfirm::new(goal, proposal));
        let is_confirmed = step.is_sent_by(Role::Owner) && step.record.command() == Some(&confirmation);
        let is_as_proposed = proposed.is_some_and(|(amends, text)| amends == self.revision && text == *contract);
        if !is_confirmed || !is_as_proposed {
            let message = format!("The contract of Goal {goal} changed to one that no owner confirmed.");
            step.fault("contract_without_consent", message);
        }
        self.revision = self.revision.saturating_add(1);
    }

    fn claim(&mut self, event: &ClaimMade, step: &Step<'_>) {
        let (id, claimant) = (event.claim.clone(), step.sender().unwrap_or(&event.by).clone());
        let claim = Claim { id, claimant, revision: self.revision, is_final: event.r#final, approved_by: None };
        self.claim = Some(Box::new(claim));
    }

    fn judge(&mut self, event: &AuditJudged, step: &Step<'_>) {
        let Some(claim) = self.claim.as_mut().filter(|claim| claim.id == event.claim) else { return };
        let approves = matches!(step.record.command(), Some(Command::AuditVerdict(sent))
            if sent.verdict == Verdict::Approved && sent.goal == event.goal && sent.claim == claim.id);
        if approves && (step.is_sent_by(Role::Auditor) || step.is_sent_by(Role::Owner)) {
            claim.approved_by = step.sender().cloned();
        } else {
            self.claim = None;
        }
    }

    fn complete(&mut self, id: &GoalId, step: &mut Step<'_>) {
        let revision = self.revision;
        match self.claim.take().filter(|claim| claim.is_final && claim.revision == revision).as_deref() {
            Some(Claim { claimant, approved_by: Some(auditor), .. }) if claimant.name() == auditor.name() => {
                step.fault("self_approval", format!("Goal {id} was claimed by {claimant} and approved by {auditor}."));
            }
            Some(Claim { approved_by: Some(_), .. }) => {}
            _ => {
                let message = format!("Goal {id} was completed with no approval of revision {revision}.");
                step.fault("completion_without_approval", message);
            }
        }
        if self.unfinished > 0 {
            let message = format!("Goal {id} was completed with unfinished Todos: {}.", self.unfinished);
            step.fault("completion_with_unfinished_work", message);
        }
        self.is_open = false;
    }
}
