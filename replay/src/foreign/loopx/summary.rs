//! What a LoopX journal adds up to.

use serde::Serialize;

/// A LoopX journal in figures, over all its goals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct LoopxSummary {
    /// Distinct Turns that were admitted.
    pub turns: u64,
    /// Spends, voided or not.
    pub debits: u64,
    /// Slots spent, less those voided. A spend whose record is missing counts as zero, as in LoopX.
    pub net_slots: u64,
    /// Writebacks that closed a Turn free of charge.
    pub free_closeouts: u64,
}
