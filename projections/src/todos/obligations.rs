//! Obligations to replan. One blocks no other work, and only the host that reviews the plan closes it.

use crate::internal::*;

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
    pub(crate) fn ensure_open(&self) -> Ruling {
        refuse_if!(self.resolved, Refusal::ObligationResolved { obligation: self.id.clone() });
        Ok(())
    }

    pub(crate) fn take_turn(&mut self, turn: &TurnId) -> Binding {
        self.busy = Some(turn.clone());
        Binding::Obligation(self.id.clone())
    }
}

impl<'a> Cx<'a> {
    pub(crate) fn obligation(&self, goal: &Goal, id: &ObligationId) -> Ruling<Found<'a, Obligation>> {
        self.named(&(goal.id.clone(), id.clone()), Noun::Obligation, id)
    }
}

impl Fold<'_> {
    pub(crate) fn obligation(&mut self, goal: &GoalId, id: &ObligationId) -> Result<&mut Obligation, Fault> {
        self.edit((goal.clone(), id.clone()))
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
        cx.open_goal(&self.goal)?;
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
        let turn = cx.turn(&self.goal, &self.turn)?;
        cx.open_goal(&self.goal)?;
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
        let goal = cx.goal(&self.goal)?;
        let obligation = cx.obligation(&goal, &self.obligation)?;
        cx.ensure_open(&goal)?;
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
        fold.goal(&goal)?.work.obligations.push(id.clone());
        fold.put((goal, id.clone()), Obligation { id, seq: fold.seq, reason, resolved: false, busy: None });
        Ok(())
    }
}

impl Apply for ReplanReviewed {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        fold.turn(&self.goal, &self.turn).map(|turn| turn.review = Some(Box::new(self.clone())))
    }
}

impl Apply for ReplanResolved {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        fold.obligation(&self.goal, &self.obligation)?.resolved = true;
        fold.goal(&self.goal).map(|goal| goal.work.obligations.retain(|open| *open != self.obligation))
    }
}
