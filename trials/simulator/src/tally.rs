//! What a simulation went through, so that a clean run can be told from an empty one.

use std::collections::BTreeSet;
use std::fmt;

use turnledger::prelude::*;

/// Counts over any number of histories.
#[derive(Debug, Default, PartialEq)]
pub struct Tally {
    /// Histories that ran to their end.
    pub histories: u64,
    /// Commands, not counting previews or those sent again for want of a reply.
    pub commands: u64,
    /// Commands that were accepted and recorded.
    pub accepted: u64,
    /// Calls that were admitted.
    pub calls: u64,
    /// Turns and calls that were admitted with a free unit.
    pub free: u64,
    /// Admissions and extensions for which one account of a budget had no room.
    pub full_accounts: u64,
    /// Commands that got an earlier receipt.
    pub replayed: u64,
    /// Batches that were sent again although they had been answered.
    pub lost_replies: u64,
    /// Times that the clock was set back.
    pub clock_jumps: u64,
    /// Commands that were refused as the clock had jumped.
    pub jumps_refused: u64,
    /// Records that a correction of the clock redated.
    pub redated: u64,
    /// Commits that failed and kept no record.
    pub failed_commits: u64,
    /// Commits that failed and kept some or all of their records.
    pub torn_commits: u64,
    /// Times that a ledger was opened again and checked.
    pub restarts: u64,
    /// Times that cache files were deleted or damaged.
    pub damaged_caches: u64,
    /// Commands after which every row left memory.
    pub evictions: u64,
    /// The commands that were accepted at least once.
    pub accepted_ops: BTreeSet<&'static str>,
    /// The refusals that were met.
    pub refusals: BTreeSet<Code>,
}

impl Tally {
    pub(crate) fn count(&mut self, command: &Command, reply: &Reply) {
        self.commands += 1;
        self.refusals.extend(reply.code());
        match reply {
            Reply::Receipt(Receipt { replayed: true, .. }) => self.replayed += 1,
            Reply::Unrecorded(_) => self.jumps_refused += 1,
            Reply::Receipt(Receipt { result: Ok(result), .. }) => {
                if let Output::ClockCorrect(correction) = result {
                    self.redated += correction.redated;
                }
                if let Command::TurnAdmit(admit) = command {
                    self.calls += u64::from(admit.within.is_some() || admit.call == Some(true));
                    self.free += u64::from(admit.free.is_some());
                }
                self.accepted += 1;
                self.accepted_ops.insert(command.op());
            }
            Reply::Receipt(Receipt { result: Err(Refusal::BudgetExhausted { of: Some(_), .. }), .. }) => {
                self.full_accounts += 1
            }
            _ => {}
        }
    }

    /// Each count, with its name.
    pub fn counts(&self) -> Vec<(&'static str, u64)> {
        vec![
            ("histories", self.histories),
            ("commands", self.commands),
            ("accepted", self.accepted),
            ("calls admitted", self.calls),
            ("admitted as free work", self.free),
            ("refused by a full account", self.full_accounts),
            ("answered with an earlier receipt", self.replayed),
            ("followed by evicting everything", self.evictions),
            ("lost replies", self.lost_replies),
            ("clocks set back", self.clock_jumps),
            ("refused as the clock had jumped", self.jumps_refused),
            ("records redated", self.redated),
            ("failed commits", self.failed_commits),
            ("torn commits", self.torn_commits),
            ("restarts", self.restarts),
            ("damaged caches", self.damaged_caches),
        ]
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, count) in self.counts() {
            writeln!(f, "{count:>12} {name}")?;
        }
        writeln!(f, "{:>12} of {} commands accepted at least once", self.accepted_ops.len(), Command::ALL.len())?;
        write!(f, "{:>12} refusal codes met", self.refusals.len())
    }
}
