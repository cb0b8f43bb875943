//! Obligations to replan. One blocks no other work, and only the host that reviews the plan closes it.

use crate::goals::{self, Goal};
use crate::kit::*;
use crate::turns::{Binding, Turn};

#[row]
pub(crate) struct Obligation {
    pub(crate) id: ObligationId,
    seq: Seq,
    pub(crate) reason: Text,
    resolved: bool,
    /// Its unsettled Turn.
    pub(crate) busy: Option<TurnId>,
}

impl Row for Obligation {
    type Key = (GoalId, ObligationId);
}

impl Obligation {
    pub(crate) fn named<'a>(cx: &Cx<'a>, goal: &Goal, id: &ObligationId) -> Ruling<Found<'a, Self>> {
        cx.named(&(goal.id.clone(), id.clone()), Noun::Obligation, id)
    }

    pub(crate) fn edit<'f>(fold: &'f mut Fold<'_>, goal: &GoalId, id: &ObligationId) -> Result<&'f mut Self, Fault> {
        fold.edit((goal.clone(), id.clone()))
    }

    pub(crate) fn ensure_open(&self) -> Ruling {
        refuse_if!(self.resolved, Refusal::ObligationResolved { obligation: self.id.clone() });
        Ok(())
    }

    pub(crate) fn take_turn(&mut self, turn: &TurnId) -> Binding {
        self.busy = Some(turn.clone());
        Binding::Obligation(self.id.clone())
    }
}

/// Opens an obligation to make a new plan. Once only.
#[input]
pub struct ReplanRequire {
    pub goal: GoalId,
    #[check(fresh)]
    pub obligation: ObligationId,
    /// Why a new plan is needed.
    pub reason: Text,
}

impl Rule for ReplanRequire {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        cx.once(cx.find::<Obligation>(&(self.goal.clone(), self.obligation.clone()))?.map(|known| known.seq))?;
        goals::require_open(cx, &self.goal)?;
        let Self { goal, obligation, reason } = self.clone();
        cx.emit(ReplanRequired { goal, obligation, reason });
        Ok(Done {})
    }
}

/// Judges the plan of a Turn that is bound to an obligation.
#[input]
pub struct ReplanReview {
    pub goal: GoalId,
    pub turn: TurnId,
    /// A digest of the plan.
    pub fingerprint: Text,
    /// Whether the plan will do.
    pub accepted: bool,
    /// Whether it has been saved.
    pub checkpoint: bool,
}

impl Rule for ReplanReview {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let turn = Turn::named(cx, &self.goal, &self.turn)?;
        goals::require_open(cx, &self.goal)?;
        turn.ensure_unsettled()?;
        turn.binding.obligation().ok_or_else(|| turn.bound_elsewhere("an obligation"))?;
        let Self { goal, turn, fingerprint, accepted, checkpoint } = self.clone();
        cx.emit(ReplanReviewed { goal, turn, fingerprint, accepted, checkpoint });
        Ok(Done {})
    }
}

/// Closes an obligation.
#[input]
pub struct ReplanResolve {
    pub goal: GoalId,
    pub obligation: ObligationId,
}

impl Rule for ReplanResolve {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        let goal = Goal::named(cx, &self.goal)?;
        let obligation = Obligation::named(cx, &goal, &self.obligation)?;
        goals::ensure_open(cx, &goal)?;
        obligation.ensure_open()?;
        cx.emit(ReplanResolved { goal: self.goal.clone(), obligation: self.obligation.clone() });
        Ok(Done {})
    }
}

/// An obligation was opened.
#[stored]
pub struct ReplanRequired {
    pub goal: GoalId,
    pub obligation: ObligationId,
    /// Why a new plan is needed.
    pub reason: Text,
}

/// A Turn's plan was judged.
#[stored]
pub struct ReplanReviewed {
    pub goal: GoalId,
    pub turn: TurnId,
    /// A digest of the plan.
    pub fingerprint: Text,
    /// Whether the plan will do.
    pub accepted: bool,
    /// Whether it has been saved.
    pub checkpoint: bool,
}

/// An obligation was closed.
#[stored]
pub struct ReplanResolved {
    pub goal: GoalId,
    pub obligation: ObligationId,
}

impl Apply for ReplanRequired {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let Self { goal, obligation: id, reason } = self.clone();
        Goal::edit(fold, &goal)?.work.obligations.push(id.clone());
        fold.put((goal, id.clone()), Obligation { id, seq: fold.seq, reason, resolved: false, busy: None });
        Ok(())
    }
}

impl Apply for ReplanReviewed {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Turn::edit(fold, &self.goal, &self.turn).map(|turn| turn.review = Some(Box::new(self.clone())))
    }
}

impl Apply for ReplanResolved {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        Obligation::edit(fold, &self.goal, &self.obligation)?.resolved = true;
        Goal::edit(fold, &self.goal).map(|goal| goal.work.obligations.retain(|open| *open != self.obligation))
    }
}
