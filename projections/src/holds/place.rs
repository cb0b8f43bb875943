//! Placing and releasing one hold.

use super::answers::answer_holds;
use super::state::{Hold, HoldKind, HoldReason};
use crate::audits;
use crate::goals::{self, Goal, GoalStanding};
use crate::kit::*;

/// Freezes a Goal until someone deliberately releases it. A second hold of a kind adds its reason to the first.
#[input]
pub struct HoldPlace {
    pub goal: GoalId,
    /// `user` is an owner's; `supervisor` and `load` a host's; `decision`, `permission` and `manual_action` anyone's.
    pub kind: HoldKind,
    /// Why.
    pub reason: Text,
    /// What a person has to do about it.
    pub next: Option<Text>,
}

impl Rule for HoldPlace {
    const ROLES: &[Role] = &[Agent, Host, Auditor];

    fn permits(&self, actor: &Actor) -> bool {
        match self.kind {
            HoldKind::User => false,
            HoldKind::Supervisor | HoldKind::Load => actor.is(Host),
            _ => Self::ROLES.contains(&actor.role()),
        }
    }

    fn coherent(&self) -> Result<(), Invalid> {
        match self.kind {
            HoldKind::Deterministic | HoldKind::Blockers => {
                Err(Invalid::at("kind", "is one that only the ledger places"))
            }
            _ => Ok(()),
        }
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<GoalStanding> {
        goals::require_open(cx, &self.goal)?;
        let Self { goal, kind, reason, next } = self.clone();
        cx.emit(HoldPlaced { goal, kind, by: Some(cx.by.clone()), reason, next });
        Ok(GoalStanding::of(&self.goal))
    }
}

/// Releases one hold. A host may release only `supervisor`.
#[input]
pub struct HoldRelease {
    pub goal: GoalId,
    /// Which.
    pub kind: HoldKind,
    /// The answer to what it asked, for the next Turn's briefing.
    #[tag(1)]
    pub answer: Option<Text>,
}

impl Rule for HoldRelease {
    const ROLES: &[Role] = &[Host];

    fn permits(&self, actor: &Actor) -> bool {
        actor.is(Host) && self.kind == HoldKind::Supervisor
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<GoalStanding> {
        let goal = goals::require_open(cx, &self.goal)?;
        refuse_if!(!goal.holds.has(self.kind), unknown(Noun::Hold, &self.kind));
        answer_holds(cx, &self.goal, &[self.kind], self.answer.as_ref());
        release_holds(cx, &goal, &[self.kind])?;
        Ok(GoalStanding::of(&self.goal))
    }
}

/// Places a hold of the ledger's own.
pub(crate) fn place_hold(cx: &mut Decision<'_>, goal: &GoalId, kind: HoldKind, reason: impl Into<Text>, next: &str) {
    cx.emit(HoldPlaced { goal: goal.clone(), kind, by: None, reason: reason.into(), next: Some(next.into()) });
}

/// Releases standing holds. An approval that was saved settles with the last of them.
pub(crate) fn release_holds(cx: &mut Decision<'_>, goal: &Goal, kinds: &[HoldKind]) -> Folded {
    for kind in kinds {
        cx.emit(HoldReleased { goal: goal.id.clone(), kind: *kind });
    }
    if goal.holds.iter().all(|hold| kinds.contains(&hold.kind)) {
        audits::settle_saved_approval(cx, goal)
    } else {
        Ok(())
    }
}

/// A hold was placed, or given another reason.
#[stored]
pub struct HoldPlaced {
    pub goal: GoalId,
    /// Which.
    pub kind: HoldKind,
    /// Who placed it, unless the ledger did.
    pub by: Option<Actor>,
    /// Why.
    pub reason: Text,
    /// What a person has to do about it.
    pub next: Option<Text>,
}

impl Apply for HoldPlaced {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        let since = fold.at;
        let keeps_all_reasons = fold.state.rules() < 2;
        let Self { goal, kind, by, reason, next } = self.clone();
        let given = HoldReason { by: by.clone(), reason };
        let holds = &mut Goal::edit(fold, &goal)?.holds.standing;
        match holds.iter_mut().find(|hold| hold.kind == kind) {
            None => holds.push(Hold { kind, seq, since, by, reasons: vec![given], omitted: 0, next }),
            Some(hold) => {
                hold.next = next.or(hold.next.take());
                if hold.reasons.iter().all(|kept| kept.reason != given.reason) {
                    hold.reasons.push(given);
                }
                if !keeps_all_reasons {
                    hold.trim();
                }
            }
        }
        Ok(())
    }
}

/// A hold was released.
#[stored]
pub struct HoldReleased {
    pub goal: GoalId,
    /// Which.
    pub kind: HoldKind,
}

impl Apply for HoldReleased {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let holds = &mut Goal::edit(fold, &self.goal)?.holds;
        holds.standing.retain(|hold| hold.kind != self.kind);
        holds.recheck.take_if(|_| self.kind == HoldKind::Blockers);
        Ok(())
    }
}
