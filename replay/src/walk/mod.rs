//! One pass over a journal's hash chain, on which every other check is built.
//!
//! The walk reports each break once and goes on to the end. What it hands to its visitor is only the unbroken run
//! of records from the first: past a break the state is unknown, and judging records against it would only give
//! echoes of that break.

mod export;
mod order;
mod read_ahead;
mod store;

use turnledger::journal::Frame;
use turnledger::prelude::{Entry, Hash, Seq};

use crate::checkpoint::{Checkpoint, CheckpointError, TreeBuilder};
use crate::error::Result;
use crate::source::{Medium, Opened};
use crate::{Finding, Findings, Report, Source};

const PROGRESS_EVERY: Seq = 4096;

/// Checks that each record's hash follows from its bytes and the record before, and that none is missing.
///
/// # Errors
///
/// Fails if the journal cannot be read or is in a newer format. Damage is a finding.
pub fn verify(source: impl Into<Source>) -> Result<Report> {
    walk(&source.into().open()?, |_, _| Ok(()))
}

/// A record whose hash, and those of all before it, are right.
pub(crate) struct Link<'a> {
    pub(crate) seq: Seq,
    pub(crate) previous: Hash,
    pub(crate) hash: Hash,
    pub(crate) size_bytes: usize,
    body: Body<'a>,
}

/// A stored record is decoded only for a visitor that asks.
enum Body<'a> {
    Stored(&'a [u8]),
    Parsed(Box<Entry>),
}

impl Link<'_> {
    pub(crate) fn entry(self) -> Result<Entry, turnledger::Error> {
        let Self { seq, previous, hash, .. } = self;
        match self.body {
            Body::Stored(bytes) => Frame { seq, previous, bytes, hash }.decode(),
            Body::Parsed(entry) => Ok(*entry),
        }
    }
}

pub(crate) fn walk(source: &Opened, mut visit: impl FnMut(Link<'_>, &mut Findings) -> Result<()>) -> Result<Report> {
    let (mut tree, mut intact) = (TreeBuilder::new(), 0);
    let signed = source.checkpoint.as_ref().map_or(0, Checkpoint::size);
    let mut offer = |link: Link<'_>, findings: &mut Findings| {
        if link.seq.is_multiple_of(PROGRESS_EVERY) {
            source.progress.iter().for_each(|progress| progress(link.seq));
        }
        if link.seq != intact + 1 {
            return Ok(());
        }
        intact = link.seq;
        if link.seq <= signed {
            tree.push(&link.hash.0);
        }
        visit(link, findings)
    };
    let mut report = match &source.medium {
        Medium::Store(journal) => store::walk(journal, &mut offer)?,
        Medium::Export(path) => export::walk(path, &mut offer)?,
    };
    report.intact = intact;
    source.checkpoint.iter().for_each(|checkpoint| anchor(&mut report, checkpoint, &tree));
    report.findings.sort();
    report.ok = report.findings.faults() == 0;
    Ok(report)
}

fn anchor(report: &mut Report, checkpoint: &Checkpoint, tree: &TreeBuilder) {
    let Some(ledger) = report.ledger else { return };
    let (seq, message) = match checkpoint.check(&ledger.to_string(), tree) {
        Ok(()) => return (report.anchored, report.anchored_records) = (true, Some(checkpoint.size())),
        Err(CheckpointError::SizeMismatch { .. }) if report.intact < report.records => return,
        Err(CheckpointError::SizeMismatch { signed, found }) => {
            (found + 1, format!("the checkpoint signed {signed} records, and the journal ends after {found}"))
        }
        Err(error @ CheckpointError::RootMismatch { size }) => (size, error.to_string()),
        Err(error) => (1, error.to_string()),
    };
    report.findings.push(Finding::fault("checkpoint_mismatch", message).at_seq(seq));
}

/// The hashes that the next record may be chained to.
///
/// When a record and its hash disagree, either may be the one that was changed. The next record is intact if it
/// follows from one of them, so a single edit gives a single finding.
#[derive(Clone, Copy, Default)]
struct Tip {
    stated: Hash,
    computed: Hash,
}

impl Tip {
    fn sound(hash: Hash) -> Self {
        Self { stated: hash, computed: hash }
    }

    /// The tip after a record: sound if `hash` follows from `bytes`, and otherwise the error.
    fn extend(self, bytes: &[u8], hash: Hash) -> Result<Self, Self> {
        let computed = turnledger::journal::chain(&self.stated, bytes);
        let follows = computed == hash || turnledger::journal::chain(&self.computed, bytes) == hash;
        if follows { Ok(Self::sound(hash)) } else { Err(Self { stated: hash, computed }) }
    }
}

fn edited(seq: Seq) -> Finding {
    Finding::fault("hash_mismatch", "the hash does not follow from this record and the hash before it").at_seq(seq)
}
