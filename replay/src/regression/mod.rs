//! Tells whether a release would show an old journal differently.
//!
//! [`replay`](crate::replay) checks receipts, which the journal holds. Cards, settlements and resume eligibility are
//! computed afresh by each release, so they need a record of their own: a trace, which lists after each record the
//! fields that it changed. [`record`] saves one as a baseline, and [`compare`] holds a later release against that.
//!
//! In a test of your own, [`trace`] gives the same thing as a value to snapshot:
//!
//! ```no_run
//! let trace = turnledger_replay::regression::trace("tests/march.jsonl")?;
//! assert!(trace.report.ok);
//! insta::assert_json_snapshot!(trace.steps);
//! # Ok::<(), turnledger_replay::Error>(())
//! ```

mod baseline;
mod compare;
mod pacing;
mod steps;

use std::io::Write;

pub use compare::{Change, ChangeKind, Comparison, Strictness, compare};
use schemars::JsonSchema;
use serde::Serialize;
pub use steps::Step;

use self::baseline::BaselineWriter;
use self::steps::Tracer;
use crate::error::Result;
use crate::report::Report;
use crate::rerun::replay_with;
use crate::source::Source;

/// A journal's replay, and what its views showed along the way.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Trace {
    /// The result of the replay.
    pub report: Report,
    /// What each record changed. They hold no hash and no ledger id, so equal commands at equal times give equal steps.
    pub steps: Vec<Step>,
}

/// Replays a journal and keeps its trace in memory.
///
/// # Errors
///
/// Fails as [`replay`](crate::replay) does.
pub fn trace(source: impl Into<Source>) -> Result<Trace> {
    let mut steps = Vec::new();
    let mut tracer = Tracer::new(|step| {
        steps.push(step);
        Ok(())
    });
    let report = replay_with(&source.into().open()?, &mut tracer)?;
    drop(tracer);
    Ok(Trace { report, steps })
}

/// Replays a journal and writes its trace to `baseline`, as JSON Lines. It covers the report's `intact` records.
///
/// # Errors
///
/// Fails as [`replay`](crate::replay) does, or if `baseline` cannot be written.
pub fn record(source: impl Into<Source>, baseline: impl Write) -> Result<Report> {
    let mut writer = BaselineWriter::new(baseline)?;
    let mut tracer = Tracer::new(|step| writer.step(&step));
    let report = replay_with(&source.into().open()?, &mut tracer)?;
    let head = tracer.head();
    writer.finish(head)?;
    Ok(report)
}
