//! Keeping a Turn alive.

use super::admit::reservation;
use super::calls;
use super::state::Turn;
use crate::budgets::{self, Bound, Posting};
use crate::engine::Timer;
use crate::goals::{self, Goal};
use crate::kit::*;
use crate::policy;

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
        let goal = Goal::named(cx, &self.goal)?;
        let turn = Turn::named(cx, &self.goal, &self.turn)?;
        goals::ensure_open(cx, &goal)?;
        turn.ensure_sender(cx.by)?;
        turn.ensure_unsettled()?;
        goal.holds.ensure_work_may_go_on()?;
        let delivers = !turn.binding.is_monitor() && turn.call.is_none();
        let added = reservation(self.reserve.as_ref(), 0, delivers);
        refuse_if!(
            let Some(unit) = turn.free.iter().find(|unit| added.get(*unit).is_some()),
            Refusal::UnitIsFree { turn: self.turn.clone(), unit: unit.clone() }
        );
        Bound::as_admitted(cx, &self.goal, &turn.accounts)?.ensure_room(cx, |unit| added.of(unit))?;
        let mut reserve = turn.reserve.clone();
        for (unit, amount) in added.iter() {
            let total = reserve.entry(unit);
            *total = total.saturating_add(*amount);
            refuse_if!(*total > MAX_AMOUNT, Refusal::ReservationTooLarge { unit: unit.clone() });
        }

        let deadline = cx.now + self.ttl.unwrap_or(*policy::for_goal(cx, &goal).turn_ttl());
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
        let at = fold.at;
        let turn = Turn::edit(fold, &self.goal, &self.turn)?;
        let before = turn.expiry();
        turn.deadline = self.deadline;
        for (unit, amount) in self.added.iter() {
            let total = turn.reserve.entry(unit);
            *total = total.saturating_add(*amount);
        }
        let call_was_active_at = turn.call.as_mut().map(|call| std::mem::replace(&mut call.active_at, at));
        let turn = turn.clone();
        fold.state.timers.remove(&before);
        fold.state.timers.insert(turn.expiry(), Timer::TurnExpiry(turn.key()));
        let posting = Posting::to(&self.goal, &turn.accounts, turn.admitted_at, turn.call.is_some());
        budgets::post(fold, &Posting { reserve: &self.added, ..posting })?;
        if turn.call.is_some() {
            return calls::note_activity(fold, &self.goal, turn.seq, call_was_active_at, Some(at));
        }
        let turns = &mut Goal::edit(fold, &self.goal)?.turns;
        if let Ok(place) = turns.place(&turn.actor, turn.seq) {
            let open = &mut turns.unsettled[place];
            open.deadline = self.deadline;
            open.active_at = at;
        }
        Ok(())
    }
}
