//! Projects: Goals whose criteria are requirements, each open, blocked or verified on its own.
//!
//! A project goes on while any requirement can move. When none can, a `blockers` hold says so.

use crate::goals::{self, Goal, GoalKind};
use crate::holds::{self, HoldKind};
use crate::kit::*;

const MAX_SUMMARY_CHARS: usize = 240;

/// Where a requirement stands.
#[stored]
#[derive(Default)]
pub enum RequirementState {
    /// It can be worked on.
    #[default]
    Open,
    /// Someone outside must act first.
    Blocked,
    /// An auditor approved it.
    Verified,
}

#[row]
#[derive(Default)]
pub(crate) struct Requirement {
    pub(crate) state: RequirementState,
    pub(crate) report: Option<Box<BlockerReport>>,
}

/// Whether something is unverified, and all that is unverified is blocked.
pub(crate) fn is_all_blocked(requirements: &[Requirement]) -> bool {
    let any = |state| requirements.iter().any(|requirement| requirement.state == state);
    any(RequirementState::Blocked) && !any(RequirementState::Open)
}

pub(crate) fn hold_if_all_blocked(cx: &mut Decision<'_>, goal: &GoalId, requirements: &[Requirement]) {
    if is_all_blocked(requirements) {
        let reason = "Every requirement that is not verified is blocked.";
        holds::place_hold(cx, goal, HoldKind::Blockers, reason, "Clear one of the blockers.");
    }
}

/// The guards that blocking and unblocking share.
fn named_requirement(goal: &Goal, criterion: u32) -> Ruling<(usize, &Requirement)> {
    goal.ensure_kind(GoalKind::Project)?;
    let index = goal.contract.index_of(criterion)?;
    Ok((index, goal.requirements.get(index).ok_or_else(dangling::<Requirement>)?))
}

/// Reports what stands in the way of one requirement.
#[input]
pub struct RequirementBlock {
    pub goal: GoalId,
    /// The requirement's number, from 1.
    pub criterion: u32,
    /// `work` leaves it open. `external` blocks it, and needs every other field.
    pub kind: BlockerKind,
    /// What is in the way.
    pub reason: Text,
    /// What should happen next.
    pub next_action: Text,
    /// The blocker in 240 characters.
    #[check(short)]
    pub summary: Option<Text>,
    /// Who must act.
    pub owner: Option<Text>,
    /// What will show that it is cleared.
    pub expected_result: Option<Text>,
    /// Why the agent cannot clear it.
    pub why_blocked: Option<Text>,
}

/// Who can clear a blocker.
#[stored]
pub enum BlockerKind {
    /// The agent, with more work.
    Work,
    /// Only someone outside.
    External,
}

fn short(summary: &str) -> Result<(), Invalid> {
    let fits = summary.chars().count() <= MAX_SUMMARY_CHARS;
    if fits { Ok(()) } else { Err(Invalid::new(format_args!("must have at most {MAX_SUMMARY_CHARS} characters"))) }
}

/// What stands in the way of a requirement, as last reported.
#[stored]
pub struct BlockerReport {
    /// Who can clear it.
    pub kind: BlockerKind,
    /// What is in the way.
    pub reason: Text,
    /// What should happen next.
    pub next_action: Text,
    /// The blocker in short.
    pub summary: Option<Text>,
    /// Who must act.
    pub owner: Option<Text>,
    /// What will show that it is cleared.
    pub expected_result: Option<Text>,
    /// Why the agent cannot clear it.
    pub why_blocked: Option<Text>,
}

impl BlockerReport {
    fn requirement(&self) -> Requirement {
        let state = if self.kind == BlockerKind::Work { RequirementState::Open } else { RequirementState::Blocked };
        Requirement { state, report: Some(Box::new(self.clone())) }
    }
}

/// What became of a requirement.
#[stored]
pub struct RequirementChange {
    /// Its number.
    pub criterion: u32,
    /// Where it now stands.
    pub state: RequirementState,
    /// False for a repeat, so that nobody is shown the same blocker twice.
    pub changed: bool,
}

impl Rule for RequirementBlock {
    const ROLES: &[Role] = &[Agent];

    fn coherent(&self) -> Result<(), Invalid> {
        let external = self.kind == BlockerKind::External;
        let when = "for an external blocker";
        required("summary", &self.summary, external, when)?;
        required("owner", &self.owner, external, when)?;
        required("expected_result", &self.expected_result, external, when)?;
        required("why_blocked", &self.why_blocked, external, when)
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<RequirementChange> {
        let Self { goal: id, criterion, kind, reason, next_action, summary, owner, expected_result, why_blocked } =
            self.clone();
        let goal = goals::require_open(cx, &id)?;
        let (index, old) = named_requirement(&goal, criterion)?;
        goal.audits.ensure_none_pending()?;
        refuse_if!(old.state == RequirementState::Verified, Refusal::AlreadyVerified { criterion });

        let report =
            Box::new(BlockerReport { kind, reason, next_action, summary, owner, expected_result, why_blocked });
        let mut requirements = goal.requirements.clone();
        requirements[index] = report.requirement();
        let changed = old.report.as_ref() != Some(&report);
        if changed {
            cx.emit(RequirementReported { goal: id, criterion, report });
        }
        match goal.holds.has(HoldKind::Blockers) {
            false => hold_if_all_blocked(cx, &self.goal, &requirements),
            true if kind == BlockerKind::Work => holds::release_holds(cx, &goal, &[HoldKind::Blockers])?,
            true => {}
        }
        Ok(RequirementChange { criterion, state: requirements[index].state, changed })
    }
}

/// Opens a blocked requirement. That verifies nothing, and releases no hold.
#[input]
pub struct RequirementUnblock {
    pub goal: GoalId,
    /// The requirement's number, from 1.
    pub criterion: u32,
    /// What shows that the blocker is gone.
    #[check(not_empty)]
    pub evidence: Vec<Text>,
}

impl Rule for RequirementUnblock {
    const ROLES: &[Role] = &[Agent];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<RequirementChange> {
        let Self { goal: id, criterion, evidence } = self.clone();
        let goal = goals::require_open(cx, &id)?;
        let (_, old) = named_requirement(&goal, criterion)?;
        refuse_if!(old.state == RequirementState::Verified, Refusal::AlreadyVerified { criterion });
        cx.emit(RequirementUnblocked { goal: id, criterion, evidence });
        Ok(RequirementChange {
            criterion,
            state: RequirementState::Open,
            changed: old.state == RequirementState::Blocked,
        })
    }
}

/// An agent reported what stands in the way of a requirement.
#[stored]
pub struct RequirementReported {
    pub goal: GoalId,
    /// Its number.
    pub criterion: u32,
    /// The report.
    pub report: Box<BlockerReport>,
}

/// A requirement's blocker is gone.
#[stored]
pub struct RequirementUnblocked {
    pub goal: GoalId,
    /// Its number.
    pub criterion: u32,
    /// What shows it.
    pub evidence: Vec<Text>,
}

impl Apply for RequirementReported {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        set_requirement(fold, &self.goal, self.criterion, self.report.requirement())
    }
}

impl Apply for RequirementUnblocked {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        set_requirement(fold, &self.goal, self.criterion, Requirement::default())
    }
}

fn set_requirement(fold: &mut Fold<'_>, goal: &GoalId, criterion: u32, requirement: Requirement) -> Folded {
    let slot = Goal::edit(fold, goal)?.requirements.get_mut((criterion as usize).wrapping_sub(1));
    slot.map(|slot| *slot = requirement).ok_or_else(dangling::<Requirement>)
}

/// The whole report of each blocker in a project.
#[input]
pub struct BlockersView {
    pub goal: GoalId,
}

/// A project's blockers.
#[shown]
pub struct BlockerList {
    /// In the order of their requirements.
    pub blockers: Vec<Blocker>,
}

/// A requirement, and what stands in its way.
#[shown]
pub struct Blocker {
    /// The requirement's number.
    pub criterion: u32,
    /// Its text.
    pub requirement: Text,
    /// The latest report on it.
    #[serde(flatten)]
    pub report: BlockerReport,
}

impl Goal {
    pub(crate) fn blockers(&self) -> Vec<Blocker> {
        let numbered = self.requirements.iter().zip(&self.contract.criteria).zip(1..);
        let blocker = |((it, text), criterion): ((&Requirement, &Text), u32)| {
            Some(Blocker { criterion, requirement: text.clone(), report: *it.report.clone()? })
        };
        numbered.filter_map(blocker).collect()
    }
}

impl Projection for BlockersView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<BlockerList> {
        Ok(BlockerList { blockers: Goal::named(&lookahead.cx(), &self.goal)?.blockers() })
    }
}
