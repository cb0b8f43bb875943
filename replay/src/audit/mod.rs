//! One audit for any journal: a Turnledger ledger or export, GLLA's or LoopX's.
//!
//! On Turnledger's own it is a [replay](crate::replay), and then what the rules allow but an auditor wants to see:
//! a bill paid twice, overruns, voids and estimates that still stand.
//!
//! ```no_run
//! let audit = turnledger_replay::audit::audit("march.jsonl")?;
//! for finding in audit.findings.listed() {
//!     println!("{finding}");
//! }
//! std::fs::write("march.html", audit.html()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod books;
mod excerpts;
mod html;
mod moments;
mod periods;
mod report;
mod sheet;
mod spending;
mod standings;

use std::io::Write;

use jiff::Timestamp;

use self::books::Books;
pub use self::books::Figures;
pub(crate) use self::books::billed_turn;
use self::excerpts::Origin;
use self::report::name_of;
pub use self::report::{Audit, LedgerSummary, Summary};
pub use self::sheet::defuse;
use crate::error::Result;
use crate::foreign::{self, Format, GoalOutcomes, JournalError};
use crate::report::Report;
use crate::rerun::replay_with;
use crate::source::Source;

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
    let name = source.path().and_then(name_of);
    let source = source.open()?;
    let mut books = Books::new(csv)?;
    let report = replay_with(&source, &mut books)?;
    let Books { figures, timelines, spending, standings, overruns, .. } = books;
    let integrity = integrity(&report);
    let Report { ledger, records, head, anchored, findings, .. } = report;
    let summary = Summary::Turnledger(LedgerSummary { ledger, records, head, anchored, figures });
    let origin = Origin::Own(source.medium);
    Ok(Audit {
        format: Format::Turnledger,
        summary,
        goals: GoalOutcomes::default(),
        findings,
        integrity,
        name,
        audited_at: Timestamp::now(),
        standings,
        overruns,
        timelines,
        spending,
        origin,
    })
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
