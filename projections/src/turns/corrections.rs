//! Mending a charge. A correction is a new record, and the receipt that it corrects stays as it was.

use super::settle::{Recharge, check_estimated};
use super::state::{Charge, Turn};
use crate::kit::*;

/// Replaces a settled Turn's debits in the units that it names, as when the invoice comes. Its other debits stay.
#[input]
pub struct DebitCorrect {
    pub goal: GoalId,
    pub turn: TurnId,
    /// What the provider really billed. A 0 clears a unit, and `"unknown"` stands for what was reserved.
    pub usage: Usage,
    /// The units of `usage` whose amounts are guesses.
    #[tag(1)]
    #[check(distinct)]
    pub estimated: Option<Vec<Unit>>,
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
    /// Whether some of those are an estimate.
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

    fn coherent(&self) -> Result<(), Invalid> {
        check_estimated(self.estimated.as_deref(), Some(&self.usage))
    }

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Correction> {
        let turn = Turn::named(cx, &self.goal, &self.turn)?;
        let replaced = turn.correctable_debits()?.clone();
        let (debits, estimated_units) = if cx.rules < 2 {
            // Version 1 replaced every metered debit.
            (turn.debits_for(Some(&self.usage), replaced.of(&Unit::TURNS))?, Vec::new())
        } else {
            self.merged_into(&turn, &replaced)
        };
        let estimated = self.usage == Usage::Unknown || !estimated_units.is_empty();
        let (goal, turn) = turn.key();
        let reason = self.reason.clone();
        cx.emit(DebitCorrected {
            goal,
            turn: turn.clone(),
            debits: debits.clone(),
            estimated,
            estimated_units,
            reason,
        });
        Ok(Correction { turn, replaced, debits, estimated })
    }
}

impl DebitCorrect {
    /// The Turn's debits from now on, and the units of them that are guesses.
    fn merged_into(&self, turn: &Turn, replaced: &Amounts) -> (Amounts, Vec<Unit>) {
        let (named, mut guessed): (Amounts, Vec<Unit>) = match &self.usage {
            Usage::Known(amounts) => (amounts.clone(), self.estimated.clone().unwrap_or_default()),
            Usage::Unknown => {
                let reserved = || turn.reserve.metered().map(|(unit, amount)| (unit.clone(), *amount));
                (reserved().collect(), reserved().map(|(unit, _)| unit).collect())
            }
        };
        let mut debits = replaced.clone();
        for (unit, amount) in named.iter() {
            debits.insert(unit.clone(), *amount);
        }
        debits.retain(|_, amount| *amount > 0);
        // An expiry's guess at `turns` stands from here on, since no late report can change it.
        let earlier = turn.charge.iter().flat_map(|charge| &charge.guessed);
        guessed.extend(earlier.filter(|unit| unit.is_metered() && named.get(*unit).is_none()).cloned());
        guessed.sort();
        (debits, guessed)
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
    /// Whether some are an estimate. In version 1 of the rules, that is all the metered ones.
    pub estimated: bool,
    /// The units whose debits are.
    #[tag(1)]
    pub estimated_units: Vec<Unit>,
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
        let guessed = if fold.state.rules() < 2 && self.estimated {
            self.debits.metered().map(|(unit, _)| unit.clone()).collect()
        } else {
            self.estimated_units.clone()
        };
        amend_charge(fold, &self.goal, &self.turn, |charge| {
            charge.debits = self.debits.clone();
            charge.estimated = self.estimated;
            charge.guessed = guessed;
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
