//! The usage that a Turn's work has reported so far.

use std::collections::BTreeMap;

use turnledger_projections::prelude::*;

use crate::Result;
use crate::money::Money;

#[derive(Clone, Default)]
pub(super) struct Reported {
    /// Fractions are kept until all have been added, and dollars until the ledger can be asked what it counts them in.
    sums: BTreeMap<Unit, Decimal>,
    /// The units whose amounts the work itself called guesses.
    pub(super) guesses: Vec<Unit>,
    /// Whether a report was missing or could not be read, so that there may have been much more.
    pub(super) is_unsure: bool,
    /// Whether the work was killed, so that its last report may not have been the last.
    pub(super) was_killed: bool,
    /// Whether the work never began.
    pub(super) is_unstarted: bool,
}

impl Reported {
    /// Adds a report, if `check` passes the new sum. Each is checked when it is made, so that the settlement is always
    /// valid. A bad one still shows that something was used.
    pub(super) fn add(
        &mut self,
        added: impl IntoIterator<Item = (Unit, Decimal)>,
        check: impl FnOnce(Amounts) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let mut sums = self.sums.clone();
        for (unit, amount) in added {
            let sum = sums.entry(unit).or_default();
            *sum = sum.plus(amount);
        }
        let at_most = |unit: &Unit, sum: Decimal| if *unit == Unit::USD { sum.in_micros() } else { sum }.rounded_up();
        let largest = sums.iter().map(|(unit, sum)| (unit.clone(), at_most(unit, *sum))).collect();
        check(largest).inspect_err(|_| self.is_unsure = true)?;
        self.sums = sums;
        Ok(())
    }

    pub(super) fn bill(&self, turn: &TurnDetail, money: &mut Money<'_>) -> Result<Bill> {
        if self.is_unstarted && self.sums.is_empty() && !self.is_unsure {
            return Ok(turn.nothing_used());
        }
        let sums = money.summed(self.sums.iter().map(|(unit, sum)| (unit.as_str(), *sum)))?;
        let amounts: Amounts = sums.into_iter().map(|(unit, sum)| (unit, sum.rounded_up().min(MAX_AMOUNT))).collect();
        let mut guesses = Vec::new();
        for unit in &self.guesses {
            guesses.push(money.counted(unit, Decimal::default())?.0);
        }
        if self.was_killed {
            guesses.extend(amounts.iter().map(|(unit, _)| unit.clone()));
        }
        Ok(turn.bill(&amounts, &guesses, self.is_unsure))
    }
}
