//! The owner's answer to a proposal.

use std::collections::BTreeMap;

use super::propose::{Contract, Proposal};
use crate::audits::ClaimVoided;
use crate::engine::Timer;
use crate::goals::{self, Goal, GoalKind};
use crate::holds::HoldKind;
use crate::kit::*;
use crate::loops;
use crate::projects::{self, Requirement};

/// Adopts a proposal. That voids a pending claim and reopens each changed criterion. Once only.
#[input]
pub struct ContractConfirm {
    pub goal: GoalId,
    pub proposal: ProposalId,
}

/// Turns a proposal down, and keeps the contract.
#[input]
pub struct ContractDecline {
    pub goal: GoalId,
    pub proposal: ProposalId,
}

/// Which contract stands.
#[stored]
pub struct ContractRevision {
    /// 1 at first, and higher with each confirmed amendment.
    pub revision: u32,
}

fn ensure_undecided(cx: &Decision<'_>, goal: &Goal, id: &ProposalId, proposal: &Proposal) -> Ruling {
    goals::ensure_not_final(cx, goal)?;
    refuse_if!(
        proposal.declined || proposal.revision != goal.revision,
        Refusal::StaleProposal { proposal: id.clone() }
    );
    Ok(())
}

impl Rule for ContractConfirm {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<ContractRevision> {
        let goal = Goal::named(cx, &self.goal)?;
        let proposal = Proposal::named(cx, &goal, &self.proposal)?;
        cx.once(proposal.confirmed)?;
        ensure_undecided(cx, &goal, &self.proposal, &proposal)?;

        if let Some(audit) = goal.audits.standing() {
            cx.emit(ClaimVoided { goal: self.goal.clone(), claim: audit.claim.clone() });
        }
        let contract = proposal.new.clone();
        let revision = goal.revision + 1;
        let kept_from = unchanged_criteria(&goal.contract, &contract);
        let requirements = carry_over(&goal, &kept_from);
        cx.emit(ContractConfirmed {
            goal: self.goal.clone(),
            proposal: self.proposal.clone(),
            revision,
            contract,
            kept_from,
        });
        loops::retune_loop(cx, &goal, &proposal.new);
        if goal.ending.is_none() && !goal.holds.has(HoldKind::Blockers) {
            projects::hold_if_all_blocked(cx, &self.goal, &requirements);
        }
        Ok(ContractRevision { revision })
    }
}

/// For each new criterion, the number of the old one with its text, or 0. A new objective changes them all.
fn unchanged_criteria(old: &Contract, new: &Contract) -> Vec<u32> {
    let mut numbers = BTreeMap::<&Text, Vec<u32>>::new();
    if old.objective == new.objective {
        // Backwards, so that criteria with the same text are popped in their old order.
        for (index, text) in old.criteria.iter().enumerate().rev() {
            numbers.entry(text).or_default().push(index as u32 + 1);
        }
    }
    new.criteria.iter().map(|text| numbers.get_mut(text).and_then(Vec::pop).unwrap_or(0)).collect()
}

fn carry_over(goal: &Goal, kept_from: &[u32]) -> Vec<Requirement> {
    let old = |number: &u32| goal.requirements.get((*number as usize).wrapping_sub(1)).cloned().unwrap_or_default();
    kept_from.iter().filter(|_| goal.kind == GoalKind::Project).map(old).collect()
}

impl Rule for ContractDecline {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<ContractRevision> {
        let goal = Goal::named(cx, &self.goal)?;
        ensure_undecided(cx, &goal, &self.proposal, &*Proposal::named(cx, &goal, &self.proposal)?)?;
        cx.emit(ContractDeclined { goal: self.goal.clone(), proposal: self.proposal.clone() });
        Ok(ContractRevision { revision: goal.revision })
    }
}

/// The owner changed a contract.
#[stored]
pub struct ContractConfirmed {
    pub goal: GoalId,
    pub proposal: ProposalId,
    /// Its new revision.
    pub revision: u32,
    /// The contract from now on.
    pub contract: Contract,
    /// For each criterion, the number that it had before, or 0 if it is new or changed.
    pub kept_from: Vec<u32>,
}

impl Apply for ContractConfirmed {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        fold.edit::<Proposal>((self.goal.clone(), self.proposal.clone()))?.confirmed = Some(seq);
        let goal = Goal::edit(fold, &self.goal)?;
        let old_deadline = goal.loop_deadline();
        goal.requirements = carry_over(goal, &self.kept_from);
        goal.contract = self.contract.clone().into();
        goal.revision = self.revision;
        goal.proposals.clear();
        let new_deadline = goal.loop_deadline().filter(|_| goal.ending.is_none());
        if let Some(due) = &old_deadline {
            fold.state.timers.remove(due);
        }
        if let Some(due) = new_deadline {
            fold.state.timers.insert(due, Timer::LoopStop(self.goal.clone()));
        }
        Ok(())
    }
}

/// The owner turned a proposal down.
#[stored]
pub struct ContractDeclined {
    pub goal: GoalId,
    pub proposal: ProposalId,
}

impl Apply for ContractDeclined {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        fold.edit::<Proposal>((self.goal.clone(), self.proposal.clone()))?.declined = true;
        Goal::edit(fold, &self.goal).map(|goal| goal.proposals.retain(|open| *open != self.proposal))
    }
}
