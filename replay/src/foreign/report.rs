//! The result of an audit, in the shape that `audit journal --json` prints.

use serde::Serialize;

use super::detect::Format;
use super::glla::GllaSummary;
use super::loopx::LoopxSummary;
use super::outcomes::GoalOutcomes;
use crate::finding::Findings;
use crate::timeline::Timelines;

pub(super) const NO_CHAIN: &str = "This format has no hash chain, so the audit cannot vouch for the journal's \
    integrity: lines may have been edited, removed or added without a trace.";

/// What an audit of another tool's journal found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The tool that wrote the journal.
    pub format: Format,
    /// The journal in figures.
    pub summary: Summary,
    /// How each goal and loop of a GLLA journal ended or now stands.
    #[serde(flatten)]
    pub goals: GoalOutcomes,
    /// The faults and notes.
    #[serde(flatten)]
    pub findings: Findings,
    /// The statement that this format has no chain. Show it with every report.
    pub integrity: &'static str,
    /// What happened to each goal, for drawing. It is not part of the report's JSON.
    #[serde(skip)]
    pub timelines: Timelines,
}

/// A journal in figures, which differ by format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Summary {
    /// The figures of a GLLA journal.
    Glla(GllaSummary),
    /// The figures of a LoopX journal.
    Loopx(LoopxSummary),
}
