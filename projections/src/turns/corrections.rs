//! Mending a charge. A correction is a new record, and the receipt that it corrects stays as it was.

use super::settle::Recharge;
use super::state::{Charge, Turn};
use crate::kit::*;

/// Replaces a settled Turn's metered debits, as when the invoice comes.
#[input]
pub struct DebitCorrect {
    pub goal: GoalId,
    pub turn: TurnId,
    /// What the provider really billed.
    pub usage: Usage,
    /// Why.
    pub reason: Text,
}

/// Takes all of a settled Turn's debits off its budgets. Once only.
#[input]
pub struct DebitVoid {
    pub goal: GoalId,
    pub turn: TurnId,
    /// Why.
    pub reason: Text,
}

/// What a correction or a void changed.
#[stored]
pub struct Correction {
    pub turn: TurnId,
    /// The debits that counted before.
    pub replaced: Amounts,
    /// The debits that count now.
    pub debits: Amounts,
    /// Whether those are an estimate.
    pub estimated: bool,
}

impl Turn {
    fn correctable_debits(&self) -> Ruling<&Amounts> {
        refuse_if!(self.charge.is_none(), Refusal::NotSettled { turn: self.id.clone() });
        self.standing_debits().ok_or_else(|| Refusal::TurnVoided { turn: self.id.clone() }.into())
    }
}

impl Rule for DebitCorrect {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Correction> {
        let turn = Turn::named(cx, &self.goal, &self.turn)?;
        let replaced = turn.correctable_debits()?.clone();
        let debits = turn.debits_for(Some(&self.usage), replaced.of(&Unit::TURNS))?;
        let (goal, turn) = turn.key();
        let estimated = self.usage == Usage::Unknown;
        let reason = self.reason.clone();
        cx.emit(DebitCorrected { goal, turn: turn.clone(), debits: debits.clone(), estimated, reason });
        Ok(Correction { turn, replaced, debits, estimated })
    }
}

impl Rule for DebitVoid {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Correction> {
        let turn = Turn::named(cx, &self.goal, &self.turn)?;
        cx.once(turn.charge.as_ref().and_then(|charge| charge.voided))?;
        let replaced = turn.correctable_debits()?.clone();
        cx.emit(DebitVoided { goal: self.goal.clone(), turn: self.turn.clone(), reason: self.reason.clone() });
        Ok(Correction { turn: self.turn.clone(), replaced, debits: Amounts::new(), estimated: false })
    }
}

/// A Turn's debits were replaced.
#[stored]
pub struct DebitCorrected {
    pub goal: GoalId,
    pub turn: TurnId,
    /// All its debits from now on, `turns` too.
    pub debits: Amounts,
    /// Whether the metered ones are an estimate.
    pub estimated: bool,
    /// Why.
    pub reason: Text,
}

/// A Turn's debits were taken off its budgets.
#[stored]
pub struct DebitVoided {
    pub goal: GoalId,
    pub turn: TurnId,
    /// Why.
    pub reason: Text,
}

impl Apply for DebitCorrected {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        amend_charge(fold, &self.goal, &self.turn, |charge| {
            charge.debits = self.debits.clone();
            charge.estimated = self.estimated;
            charge.guessed = self.debits.metered().filter(|_| self.estimated).map(|(unit, _)| unit.clone()).collect();
            charge.corrected = true;
        })
    }
}

impl Apply for DebitVoided {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let seq = fold.seq;
        amend_charge(fold, &self.goal, &self.turn, |charge| charge.voided = Some(seq))
    }
}

fn amend_charge(fold: &mut Fold<'_>, goal: &GoalId, turn: &TurnId, amend: impl FnOnce(&mut Charge)) -> Folded {
    let turn = Turn::edit(fold, goal, turn)?;
    let mut charge = turn.charge.clone().ok_or_else(dangling::<Charge>)?;
    amend(&mut charge);
    Recharge::of(turn, charge).post(fold, goal)
}
