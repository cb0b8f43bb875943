//! One pass over a journal's hash chain, on which every other check is built.
//!
//! The walk reports each break once and goes on to the end. What it hands to its visitor is only the unbroken run
//! of records from the first: past a break the state is unknown, and judging records against it would only give
//! echoes of that break.

mod erased;
mod export;
mod link;
mod order;
mod read_ahead;
mod store;

use turnledger::prelude::Seq;

use self::erased::ErasedText;
pub(crate) use self::link::Link;
use crate::error::Result;
use crate::finding::{Finding, Findings};
use crate::report::Report;
use crate::source::{Medium, Opened, Source};
use crate::tlog::{Checkpoint, CheckpointError, TreeBuilder};

const PROGRESS_EVERY: Seq = 4096;

/// Checks that each record's hash follows from its bytes and the record before, that none is missing, and
/// that no text is gone but what an erasure took.
///
/// # Errors
///
/// Fails if the journal cannot be read or is in a newer format. Damage is a finding.
pub fn verify(source: impl Into<Source>) -> Result<Report> {
    walk(&source.into().open()?, |_, _| Ok(()))
}

pub(crate) fn walk(source: &Opened, mut visit: impl FnMut(Link<'_>, &mut Findings) -> Result<()>) -> Result<Report> {
    let mut tree = TreeBuilder::new();
    let mut intact = 0;
    let mut erased = ErasedText::default();
    let signed = source.checkpoint.as_ref().map_or(0, Checkpoint::size);
    let mut offer = |link: Link<'_>, findings: &mut Findings| {
        if link.seq.is_multiple_of(PROGRESS_EVERY)
            && let Some(progress) = &source.progress
        {
            progress(link.seq);
        }
        // Past a break, sound records still arrive, and are withheld.
        if link.seq != intact + 1 {
            return Ok(());
        }
        intact = link.seq;
        if link.seq <= signed {
            tree.push(&link.hash.0);
        }
        erased.note(&link);
        visit(link, findings)
    };
    let mut report = match &source.medium {
        Medium::Store(journal) => store::walk(journal, &mut offer)?,
        Medium::Export(path) => export::walk(path, &mut offer)?,
    };
    report.intact = intact;
    erased.finish(&source.medium, &mut report)?;
    if let Some(checkpoint) = &source.checkpoint {
        anchor(&mut report, checkpoint, &tree);
    }
    report.findings.sort();
    report.ok = report.findings.faults() == 0;
    Ok(report)
}

fn anchor(report: &mut Report, checkpoint: &Checkpoint, tree: &TreeBuilder) {
    let Some(ledger) = report.ledger else { return };
    let (seq, message) = match checkpoint.check(&ledger.to_string(), tree) {
        Ok(()) => {
            report.anchored = true;
            report.anchored_records = Some(checkpoint.size());
            return;
        }
        // The break in the chain is already a finding, and is why the tree is short.
        Err(CheckpointError::SizeMismatch { .. }) if report.intact < report.records => return,
        Err(CheckpointError::SizeMismatch { signed, found }) => {
            (found + 1, format!("the checkpoint signed {signed} records, and the journal ends after {found}"))
        }
        Err(error @ CheckpointError::RootMismatch { size }) => (size, error.to_string()),
        Err(error) => (1, error.to_string()),
    };
    report.findings.push(Finding::fault("checkpoint_mismatch", message).at_seq(seq));
}
