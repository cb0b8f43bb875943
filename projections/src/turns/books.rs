//! What the ledger keeps up as Turns are charged, so that the commonest questions about spending read no Turn.

use super::state::Charge;
use crate::event::Event;
use crate::kit::*;

/// What is known of some settled Turns, beside their totals.
#[row]
#[derive(Default)]
pub(crate) struct Settled {
    pub(super) count: u64,
    /// The record that admitted the newest of them.
    pub(super) newest: Seq,
    pub(super) estimated: Totals,
}

impl Settled {
    /// Takes in the new charge of the Turn that was admitted in that record.
    pub(super) fn note(&mut self, admitted: Seq, before: Option<&Charge>, after: &Charge) {
        self.count += u64::from(before.is_none());
        self.newest = self.newest.max(admitted);
        self.estimated.add(after.estimates());
        if let Some(before) = before.filter(|before| before.estimated) {
            self.estimated.subtract(&before.estimates().map(|(unit, amount)| (unit.clone(), *amount)).collect());
        }
    }
}

impl Charge {
    /// The debits that count and are estimates.
    pub(super) fn estimates(&self) -> impl Iterator<Item = (&Unit, &u64)> {
        self.debits.iter().filter(|(unit, _)| self.voided.is_none() && self.guessed.contains(unit))
    }
}

/// The books of the whole ledger.
#[row]
#[derive(Default)]
pub(crate) struct Books {
    pub(super) totals: Totals,
    pub(super) settled: Settled,
    usd_is_capped: bool,
    usd_is_used: bool,
    micros_are_capped: bool,
}

impl Books {
    /// Whether `usd` is a unit of its own here, and so is no way to type `usd_micros`.
    ///
    /// Once a budget counts `usd_micros`, a stray report in `usd` does not make it one. Any agent could send that.
    pub(super) fn has_unit_usd(&self) -> bool {
        self.usd_is_capped || (self.usd_is_used && !self.micros_are_capped)
    }

    #[inline]
    pub(crate) fn note_units(&mut self, event: &Event) {
        let has_usd = |amounts: &Amounts| amounts.get(&Unit::USD).is_some();
        match event {
            Event::BudgetDefined(defined) => {
                self.usd_is_capped |= defined.unit == Unit::USD;
                self.micros_are_capped |= defined.unit == Unit::USD_MICROS;
            }
            Event::RunStarted(started) => self.usd_is_capped |= has_usd(&started.budgets),
            Event::TurnAdmitted(admitted) => self.usd_is_used |= has_usd(&admitted.reserve),
            Event::TurnSettled(settled) => self.usd_is_used |= has_usd(&settled.debits),
            _ => {}
        }
    }
}
