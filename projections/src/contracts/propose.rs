//! Proposing an amendment.

use std::sync::Arc;

use super::quoting::{only_command, only_mends_quotes};
use crate::goals::{self, Goal, GoalKind};
use crate::kit::*;
use crate::loops::{LoopSettings, LoopTerms};
use crate::request::Request;

/// What a Goal is for, and what must be true for it to be complete.
#[stored]
pub struct Contract {
    /// What it is for.
    pub objective: Text,
    /// What must be true, numbered from 1.
    pub criteria: Vec<Text>,
    /// The terms of a loop.
    pub r#loop: Option<LoopTerms>,
}

impl Contract {
    /// Where a criterion is in the list.
    pub(crate) fn index_of(&self, criterion: u32) -> Ruling<usize> {
        let index = (criterion as usize).checked_sub(1).filter(|index| *index < self.criteria.len());
        index.ok_or_else(|| unknown(Noun::Criterion, &criterion))
    }

    fn bytes(&self) -> usize {
        self.objective.len() + self.criteria.iter().map(|criterion| criterion.len()).sum::<usize>()
    }
}

/// Proposes a change to a Goal's contract, for the owner to confirm. An absent field is kept. Once only.
#[input]
pub struct ContractPropose {
    pub goal: GoalId,
    #[check(fresh)]
    pub proposal: ProposalId,
    /// The new objective.
    pub objective: Option<Text>,
    /// The new criteria, whole. An empty list clears them.
    pub criteria: Option<Vec<Text>>,
    /// Terms to merge over the loop's.
    pub r#loop: Option<LoopSettings>,
    /// A new command for one criterion, in place of all the other fields.
    pub command: Option<CommandFix>,
}

/// A replacement for the one back-quoted command in a criterion.
#[input]
pub struct CommandFix {
    /// The criterion's number, from 1.
    #[check(at_least_one)]
    pub criterion: u32,
    /// The new command, without back-quotes.
    #[check(no_back_quotes)]
    pub text: Text,
}

fn no_back_quotes(text: &str) -> Result<(), Invalid> {
    if text.contains('`') { Err(Invalid::new("must have no back-quotes")) } else { Ok(()) }
}

/// How much an amendment changes.
#[stored]
pub enum AmendmentKind {
    /// It only closes a quote in a command that could not run.
    Syntax,
    /// Anything else.
    Substantive,
}

/// A proposed change, with the old and the new contract whole.
#[stored]
pub struct Amendment {
    pub proposal: ProposalId,
    /// The revision that it would replace.
    pub revision: u32,
    /// That revision.
    pub old: Box<Contract>,
    /// What would replace it.
    pub new: Box<Contract>,
    /// How much that changes.
    pub change: AmendmentKind,
}

impl Rule for ContractPropose {
    const ROLES: &[Role] = &[Agent, Host];

    fn coherent(&self) -> Result<(), Invalid> {
        let is_alone = self.objective.is_none() && self.criteria.is_none() && self.r#loop.is_none();
        only_if("command", &self.command, is_alone, "without objective, criteria or loop")?;
        if let Some(settings) = &self.r#loop {
            settings.coherent().map_err(|invalid| invalid.inside("loop"))?;
        }
        Ok(())
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Amendment> {
        let goal = Goal::named(cx, &self.goal)?;
        cx.once(cx.find::<Proposal>(&(self.goal.clone(), self.proposal.clone()))?.map(|proposal| proposal.seq))?;
        goals::ensure_not_final(cx, &goal)?;
        let (new, change) = match &self.command {
            Some(fix) => fix.amend(&goal.contract)?,
            None => (self.amend(&goal)?, AmendmentKind::Substantive),
        };
        refuse_if!(new == *goal.contract, Refusal::NoChange {});
        let proposal = self.proposal.clone();
        cx.emit(ContractProposed {
            goal: self.goal.clone(),
            proposal: proposal.clone(),
            contract: new.clone(),
            change,
        });
        let old = Box::new(Contract::clone(&goal.contract));
        Ok(Amendment { proposal, revision: goal.revision, old, new: Box::new(new), change })
    }
}

impl ContractPropose {
    fn amend(&self, goal: &Goal) -> Ruling<Contract> {
        let old = &goal.contract;
        if self.r#loop.is_some() {
            goal.ensure_kind(GoalKind::Loop)?;
        }
        let criteria = self.criteria.as_ref().unwrap_or(&old.criteria).clone();
        refuse_if!(goal.kind == GoalKind::Project && criteria.is_empty(), Refusal::ProjectNeedsCriteria {});
        let terms = old.r#loop.as_ref().map(|terms| self.r#loop.as_ref().map_or(terms.clone(), |new| new.over(terms)));
        Ok(Contract { objective: self.objective.as_ref().unwrap_or(&old.objective).clone(), criteria, r#loop: terms })
    }
}

impl CommandFix {
    fn amend(&self, old: &Contract) -> Ruling<(Contract, AmendmentKind)> {
        let index = old.index_of(self.criterion)?;
        let needs_full = || Refusal::NeedsFullContract { criterion: self.criterion };
        let (before, command, after) = only_command(&old.criteria[index]).ok_or_else(needs_full)?;
        let mut new = old.clone();
        new.criteria[index] = format!("{before}`{}`{after}", self.text).into();
        // Otherwise fix upon fix could grow a contract past what any one command may hold.
        refuse_if!(new.criteria[index].check().is_err() || new.bytes() > Request::MAX_BYTES, needs_full());
        let is_syntax = only_mends_quotes(command, &self.text);
        Ok((new, if is_syntax { AmendmentKind::Syntax } else { AmendmentKind::Substantive }))
    }
}

/// An amendment was proposed.
#[stored]
pub struct ContractProposed {
    pub goal: GoalId,
    pub proposal: ProposalId,
    /// The contract that it would make.
    pub contract: Contract,
    /// How much that changes.
    pub change: AmendmentKind,
}

#[row]
pub(crate) struct Proposal {
    seq: Seq,
    /// The revision that it would replace.
    pub(super) revision: u32,
    old: Arc<Contract>,
    pub(super) new: Contract,
    change: AmendmentKind,
    pub(super) declined: bool,
    pub(super) confirmed: Option<Seq>,
}

impl Row for Proposal {
    type Key = (GoalId, ProposalId);
}

impl Proposal {
    pub(super) fn named<'a>(cx: &Cx<'a>, goal: &Goal, proposal: &ProposalId) -> Ruling<Found<'a, Self>> {
        cx.named(&(goal.id.clone(), proposal.clone()), Noun::Proposal, proposal)
    }
}

impl Apply for ContractProposed {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        let Self { goal: id, proposal, contract: new, change } = self.clone();
        let goal = Goal::edit(fold, &id)?;
        goal.proposals.push(proposal.clone());
        let revision = goal.revision;
        let old = goal.contract.clone();
        fold.put((id, proposal), Proposal { seq, revision, old, new, change, declined: false, confirmed: None });
        Ok(())
    }
}

/// One proposal, with the old and the new contract.
#[input]
pub struct ProposalView {
    pub goal: GoalId,
    pub proposal: ProposalId,
}

impl Projection for ProposalView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Amendment> {
        let cx = &lookahead.cx();
        let Proposal { revision, old, new, change, .. } =
            Proposal::named(cx, &*Goal::named(cx, &self.goal)?, &self.proposal)?.clone();
        let old = Box::new(Arc::unwrap_or_clone(old));
        let new = Box::new(new);
        Ok(Amendment { proposal: self.proposal.clone(), revision, old, new, change })
    }
}
