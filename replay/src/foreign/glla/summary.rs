//! What a GLLA journal adds up to.

use serde::Serialize;

/// A GLLA journal in figures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct GllaSummary {
    /// Distinct goals.
    pub goals: u64,
    /// Goals that were completed.
    pub completed: u64,
    /// Goals that were aborted.
    pub aborted: u64,
    /// Distinct loops.
    pub loops: u64,
    /// Changes into `paused`.
    pub pauses: u64,
    /// Audits that approved the work and were not vetoed.
    pub approved: u64,
    /// Audits that rejected the work.
    pub rejected: u64,
    /// Audits that the evidence check vetoed.
    pub vetoed: u64,
}
