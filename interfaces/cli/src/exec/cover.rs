//! Keeping the Turn's reservation up with what its command says it has used.
//!
//! Reserving the excess, and not just looking at the budgets, means that two commands never count on the same room.

use std::time::{Instant, SystemTime};

use turnledger::money::Money;
use turnledger::prelude::{Amounts, Code, Error, Ledger, MAX_AMOUNT, TurnGuard};
use turnledger::wording::amounts;

use super::handover::Handover;

/// How the reason ends when a command is stopped here.
pub(super) const UNCOVERED: &str = "which is more than its budgets can cover.";
/// A long file is read so seldom that this is how much longer the pauses are than the readings.
const REST: u32 = 10;

pub(super) struct Cover<'a> {
    money: Money<'a>,
    turn: &'a TurnGuard,
    handover: &'a Handover,
    reserved: Amounts,
    /// The version of the file that is known to be covered.
    covered: Option<(u64, SystemTime)>,
    next_reading: Instant,
}

impl<'a> Cover<'a> {
    pub(super) fn new(ledger: &'a Ledger, turn: &'a TurnGuard, handover: &'a Handover, reserved: Amounts) -> Self {
        Self { money: Money::new(ledger), turn, handover, reserved, covered: None, next_reading: Instant::now() }
    }

    /// Reserves what the usage file gives beyond the reservation. If the budgets cannot cover that, says why not.
    pub(super) fn keep_up(&mut self) -> Result<Option<String>, Error> {
        let version = self.handover.usage_version();
        if version == self.covered || Instant::now() < self.next_reading {
            return Ok(None);
        }
        let started = Instant::now();
        let file = self.handover.usage();
        self.next_reading = Instant::now() + started.elapsed() * REST;

        let mut used = Amounts::new();
        let mut excess = Amounts::new();
        // A budget makes a Turn reserve its unit, so no other unit is capped.
        for (unit, sum) in self.money.summed(file.sums())? {
            let sum = sum.rounded_up().min(MAX_AMOUNT);
            if let Some(reserved) = self.reserved.get(&unit).filter(|reserved| unit.is_metered() && sum > **reserved) {
                excess.insert(unit.clone(), sum - reserved);
                used.insert(unit, sum);
            }
        }
        if !excess.is_empty() {
            match self.turn.extend(excess) {
                Ok(extension) => self.reserved = extension.reserve,
                Err(Error::Refused(refusal)) if refusal.code() == Code::BudgetExhausted => {
                    return Ok(Some(format!("It has used {}, {UNCOVERED}", amounts(&used))));
                }
                // A hold or a settlement has just come, and the next verdict tells of that.
                Err(Error::Refused(_)) => return Ok(None),
                Err(error) => return Err(error),
            }
        }
        self.covered = version;
        Ok(None)
    }
}
