//! One audit for any journal: a Turnledger ledger or export, GLLA's or LoopX's.
//!
//! On Turnledger's own it is a [replay](crate::replay), and then what the rules allow but an auditor wants to see:
//! a bill paid twice, overruns, voids and estimates that still stand.
//!
//! ```no_run
//! let audit = turnledger_replay::audit::audit("march.jsonl")?;
//! audit.findings.listed().iter().for_each(|finding| println!("{finding}"));
//! std::fs::write("march.html", audit.html()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod books;
mod excerpts;
mod html;
mod moments;
mod sheet;
mod spending;

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;
use turnledger::prelude::{Hash, LedgerId, Seq};

use self::books::Books;
pub use self::books::Figures;
pub(crate) use self::books::billed_turn;
use self::spending::Spending;
use crate::error::Result;
use crate::foreign::{self, Format, JournalError};
use crate::rerun::replay_with;
use crate::source::Medium;
use crate::timeline::Timelines;
use crate::{Findings, Report, Source};

/// Audits a journal of any known format.
///
/// # Errors
///
/// Fails if the journal cannot be read, or is in no known format. Damage inside it is a finding.
pub fn audit(source: impl Into<Source>) -> Result<Audit> {
    let source = source.into();
    match source.path() {
        Some(path) if foreign::detect(path)? != Format::Turnledger => {
            if source.is_anchored() {
                return Err(JournalError::NotALedger { path: path.to_owned() }.into());
            }
            Ok(Audit::of_other_tool(foreign::audit(path)?, path.to_owned()))
        }
        _ => audit_ledger(source, None),
    }
}

/// Audits a Turnledger journal, and writes its settlements to `csv`, a row for each Turn and unit.
///
/// # Errors
///
/// Fails as [`audit`] does, and also if the journal is another tool's or `csv` cannot be written.
pub fn audit_with_settlements(source: impl Into<Source>, csv: &mut dyn Write) -> Result<Audit> {
    let source = source.into();
    match source.path() {
        Some(path) if foreign::detect(path)? != Format::Turnledger => {
            Err(JournalError::NotALedger { path: path.to_owned() }.into())
        }
        _ => audit_ledger(source, Some(csv)),
    }
}

fn audit_ledger(source: Source, csv: Option<&mut dyn Write>) -> Result<Audit> {
    let (source, mut books) = (source.open()?, Books::new(csv)?);
    let report = replay_with(&source, &mut books)?;
    let Books { figures, timelines, spending, .. } = books;
    let integrity = integrity(&report);
    let Report { ledger, records, head, anchored, findings, .. } = report;
    let summary = Summary::Turnledger(LedgerSummary { ledger, records, head, anchored, figures });
    let origin = Origin::Own(source.medium);
    Ok(Audit { format: Format::Turnledger, summary, findings, integrity, timelines, spending, origin })
}

fn integrity(report: &Report) -> String {
    match report.anchored_records {
        _ if report.intact < report.records => {
            format!("The hash chain breaks after record {}. The figures cover the records up to there.", report.intact)
        }
        Some(signed) => format!("The first {signed} of {} records match a signed checkpoint.", report.records),
        None => {
            "No signed checkpoint vouches for these records, and a hash chain alone cannot show a complete rewrite."
                .into()
        }
    }
}

/// What an audit found. It serialises as the JSON that `audit journal --json` prints.
#[derive(Serialize)]
pub struct Audit {
    /// The tool that wrote the journal.
    pub format: Format,
    /// The journal in figures.
    pub summary: Summary,
    /// The faults and notes.
    #[serde(flatten)]
    pub findings: Findings,
    /// How far the audit can vouch that the journal is as first written. Show it with every report.
    pub integrity: String,
    #[serde(skip)]
    timelines: Timelines,
    #[serde(skip)]
    spending: Spending,
    #[serde(skip)]
    origin: Origin,
}

/// Where the records that findings name can be read again.
enum Origin {
    Own(Medium),
    OtherTool(PathBuf),
}

/// A journal in figures, which differ by format.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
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
    fn of_other_tool(report: foreign::Report, path: PathBuf) -> Self {
        let foreign::Report { format, summary, findings, integrity, timelines } = report;
        let (summary, origin) = (Summary::OtherTool(summary), Origin::OtherTool(path));
        Self {
            format,
            summary,
            findings,
            integrity: integrity.into(),
            timelines,
            spending: Spending::default(),
            origin,
        }
    }

    /// The report as one web page, with no script and nothing to fetch. Its size is bounded, whatever the journal's.
    ///
    /// # Errors
    ///
    /// Fails if the journal cannot be read again for the records that findings name.
    pub fn html(&self) -> Result<String> {
        html::page(self)
    }
}

impl Summary {
    /// The figures as names and values, in the order of their JSON.
    pub fn rows(&self) -> Vec<(String, String)> {
        let json = serde_json::to_string(self).and_then(|json| serde_json::from_str(&json));
        let fields: serde_json::Map<_, _> = json.unwrap_or_default();
        let row = |(name, value): (String, serde_json::Value)| {
            let text = match (self, name.as_str(), value.as_str()) {
                (Self::Turnledger(own), "totals", _) => moments::amounts(&own.figures.totals),
                (_, _, Some(text)) => text.to_owned(),
                _ => value.to_string(),
            };
            (name.replace('_', " "), text)
        };
        fields.into_iter().map(row).collect()
    }
}
