//! The usage that a Turn's work has reported so far.

use turnledger_projections::prelude::*;

#[derive(Default)]
pub(super) struct Reported {
    sum: Amounts,
    /// Whether there may have been more.
    is_unsure: bool,
    /// Whether the work never began.
    pub(super) is_unstarted: bool,
}

impl Reported {
    /// Adds a report, if `check` passes the new sum. Each is checked when it is made, so that the settlement is always
    /// valid. A bad one still shows that something was used.
    pub(super) fn add(
        &mut self,
        usage: Usage,
        check: impl FnOnce(Amounts) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let Usage::Known(added) = usage else {
            self.is_unsure = true;
            return Ok(());
        };
        let mut sum = self.sum.clone();
        for (unit, amount) in added.iter() {
            sum.insert(unit.clone(), self.sum.of(unit).saturating_add(*amount));
        }
        check(sum.clone()).inspect_err(|_| self.is_unsure = true)?;
        self.sum = sum;
        Ok(())
    }

    pub(super) fn to_charge(&self, turn: &TurnDetail) -> Usage {
        if self.is_unstarted && self.sum.is_empty() && !self.is_unsure {
            return turn.nothing_used();
        }
        turn.usage_to_charge(&self.sum, self.is_unsure)
    }
}
