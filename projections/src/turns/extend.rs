//! Keeping a Turn alive.

use super::admit::reservation;
use crate::internal::*;

/// Gives a sign of life: moves a Turn's deadline, and may add to its reservation.
#[input]
pub struct TurnExtend {
    pub goal: GoalId,
    pub turn: TurnId,
    /// How long from now until the Turn expires, up to 24h.
    #[check(ttl)]
    pub ttl: Option<Span>,
    /// What to add to the reservation.
    #[check(Amounts::reservable)]
    pub reserve: Option<Amounts>,
}

/// A Turn's new terms.
#[stored]
pub struct Extension {
    pub turn: TurnId,
    /// When it expires.
    pub deadline: Time,
    /// All that it now reserves.
    pub reserve: Amounts,
}

impl Rule for TurnExtend {
    const ROLES: &[Role] = &[Agent, Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Extension> {
        let (goal, turn) = (cx.goal(&self.goal)?, cx.turn(&self.goal, &self.turn)?);
        cx.ensure_open(&goal)?;
        turn.ensure_sender(cx.by)?;
        turn.ensure_unsettled()?;
        goal.holds.ensure_work_may_go_on()?;
        let added = reservation(self.reserve.as_ref(), 0, &turn.binding);
        cx.ensure_room(&self.goal, &turn.accounts, |unit| added.of(unit))?;
        let mut reserve = turn.reserve.clone();
        for (unit, amount) in added.iter() {
            let total = reserve.entry(unit);
            *total = total.saturating_add(*amount);
            refuse_if!(*total > MAX_AMOUNT, Refusal::ReservationTooLarge { unit: unit.clone() });
        }

        let deadline = cx.now + self.ttl.unwrap_or(*cx.policy(&goal).turn_ttl());
        cx.emit(TurnExtended { goal: self.goal.clone(), turn: self.turn.clone(), deadline, added });
        Ok(Extension { turn: self.turn.clone(), deadline, reserve })
    }
}

/// A Turn was extended.
#[stored]
pub struct TurnExtended {
    pub goal: GoalId,
    pub turn: TurnId,
    /// When it now expires.
    pub deadline: Time,
    /// What was added to its reservation.
    pub added: Amounts,
}

impl Apply for TurnExtended {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let turn = fold.turn(&self.goal, &self.turn)?;
        let before = turn.expiry();
        turn.deadline = self.deadline;
        for (unit, amount) in self.added.iter() {
            let total = turn.reserve.entry(unit);
            *total = total.saturating_add(*amount);
        }
        let turn = turn.clone();
        fold.state.deadlines.remove(&before);
        fold.state.deadlines.insert(turn.expiry(), Owed::TurnExpiry(turn.key()));
        fold.post(&Posting { reserve: &self.added, ..Posting::to(&self.goal, &turn.accounts, turn.admitted_at) })?;
        let at = fold.at;
        let turns = &mut fold.goal(&self.goal)?.turns;
        if let Ok(place) = turns.place(&turn.actor, turn.seq) {
            let open = &mut turns.unsettled[place];
            (open.deadline, open.active_at) = (self.deadline, at);
        }
        Ok(())
    }
}
