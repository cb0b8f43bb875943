//! The result of an audit, whichever tool wrote the journal.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use turnledger::prelude::{Hash, LedgerId, Seq};
use turnledger::wording::amounts;

use super::books::Figures;
use super::excerpts::Origin;
use super::periods::Overruns;
use super::spending::Spending;
use super::standings::Standings;
use crate::finding::Findings;
use crate::foreign::{self, Format, GoalOutcomes};
use crate::timeline::Timelines;

/// What an audit found. It serialises as the JSON that `audit journal --json` prints.
#[derive(Serialize)]
pub struct Audit {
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
    /// How far the audit can vouch that the journal is as first written. Show it with every report.
    pub integrity: String,
    /// The name of the journal's file or folder.
    #[serde(skip)]
    pub(super) name: Option<String>,
    #[serde(skip)]
    pub(super) audited_at: Timestamp,
    #[serde(skip)]
    pub(super) standings: Standings,
    #[serde(skip)]
    pub(super) overruns: Overruns,
    #[serde(skip)]
    pub(super) timelines: Timelines,
    #[serde(skip)]
    pub(super) spending: Spending,
    #[serde(skip)]
    pub(super) origin: Origin,
}

/// A journal in figures, which differ by format.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[expect(clippy::large_enum_variant, reason = "an audit has one")]
pub enum Summary {
    /// Those of a Turnledger journal.
    Turnledger(LedgerSummary),
    /// Those of a GLLA or LoopX journal.
    OtherTool(foreign::Summary),
}

/// A Turnledger journal in figures.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LedgerSummary {
    /// The ledger's id, unless its first record is damaged.
    pub ledger: Option<LedgerId>,
    /// How many records it has.
    pub records: Seq,
    /// The hash of the last.
    pub head: Hash,
    /// Whether it matches a signed checkpoint.
    pub anchored: bool,
    /// What its records add up to.
    #[serde(flatten)]
    pub figures: Figures,
}

impl Audit {
    pub(super) fn of_other_tool(report: foreign::Report, path: PathBuf) -> Self {
        let foreign::Report { format, summary, goals, findings, integrity, timelines } = report;
        let summary = Summary::OtherTool(summary);
        let name = name_of(&path);
        let origin = Origin::OtherTool(path);
        Self {
            format,
            summary,
            goals,
            findings,
            integrity: integrity.into(),
            name,
            audited_at: Timestamp::now(),
            standings: Standings::default(),
            overruns: Overruns::default(),
            timelines,
            spending: Spending::default(),
            origin,
        }
    }
}

/// The folders above it are left out, as a report is passed on to others.
pub(super) fn name_of(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().into_owned())
}

impl Summary {
    /// The figures as names and values, in the order of their JSON.
    pub fn rows(&self) -> Vec<(String, String)> {
        let json = serde_json::to_string(self).and_then(|json| serde_json::from_str(&json));
        let fields: serde_json::Map<_, _> = json.unwrap_or_else(|error| {
            tracing::warn!(category = ?error.classify(), "a summary has no JSON, and shows no figures");
            serde_json::Map::new()
        });
        let row = |(name, value): (String, serde_json::Value)| {
            let text = match (self, name.as_str(), value.as_str()) {
                (Self::Turnledger(own), "totals", _) => amounts(&own.figures.totals),
                (_, _, Some(text)) => text.to_owned(),
                _ => value.to_string(),
            };
            (name.replace('_', " "), text)
        };
        fields.into_iter().map(row).collect()
    }
}
