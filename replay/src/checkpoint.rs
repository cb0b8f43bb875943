//! Signed checkpoints, which show a rewrite that a hash chain cannot.
//!
//! Whoever can edit a ledger can also compute its chain again. A [`Checkpoint`] is a signed statement
//! of the ledger's id, its length and the root of a Merkle tree over its record hashes. Kept somewhere
//! else, it pins that history, and an [`InclusionProof`] ties one record to it with no ledger at hand.
//! The formats are C2SP's `tlog-checkpoint` and `signed-note`, over an RFC 6962 tree.
//!
//! ```
//! use turnledger::Ledger;
//! use turnledger_replay::checkpoint::{Checkpoint, KeyPair, checkpoint, prove};
//! use turnledger_replay::{Source, verify};
//!
//! let ledger = Ledger::in_memory();
//! let keys = KeyPair::generate("example.com/audit")?;
//! let note = checkpoint(&ledger)?.sign(&keys.signing.parse()?)?;
//! let proof = prove(&ledger, 1, Some(&note))?;
//!
//! let signed = Checkpoint::open(&note, &keys.verifying.parse()?)?;
//! assert_eq!(proof.check(&signed)?.record.seq, 1);
//! assert!(verify(Source::from(&ledger).anchored_by(signed))?.anchored);
//! # Ok::<(), turnledger_replay::Error>(())
//! ```

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use turnledger::journal::chain;
use turnledger::prelude::{Entry, Event, Hash, Seq};

use crate::error::{Error, Result};
use crate::finding::Severity;
use crate::source::Source;
use crate::tlog::bare;
pub use crate::tlog::{Checkpoint, CheckpointError, InclusionProof, KeyPair, SigningKey, TreeBuilder, VerifyingKey};
use crate::walk::{Link, walk};

/// The checkpoint of a whole journal, ready to be [signed](Checkpoint::sign).
///
/// # Errors
///
/// Fails if the journal cannot be read or does not verify.
pub fn checkpoint(source: impl Into<Source>) -> Result<Checkpoint> {
    checkpoint_after(source, |_| Ok(None))
}

/// As [`checkpoint`], for a journal that must go on from an earlier one. `latest_note` is asked for that checkpoint's
/// note, by the ledger's id.
///
/// The note's signature is not checked: this is for a signer that keeps its own latest note, so as to sign no fork.
///
/// # Errors
///
/// Fails as [`checkpoint`] does, and with [`Error::Checkpoint`] if the journal is not the one that the note signed.
pub fn checkpoint_after(
    source: impl Into<Source>,
    mut latest_note: impl FnMut(&str) -> Result<Option<String>>,
) -> Result<Checkpoint> {
    let mut tree = TreeBuilder::new();
    let mut earlier: Option<Checkpoint> = None;
    let mut tree_then = None;
    let ledger = walk_whole(source.into(), |link| {
        if earlier.as_ref().is_some_and(|earlier| earlier.size() == tree.size()) {
            tree_then = Some(tree.clone());
        }
        tree.push(&link.hash.0);
        // A first record that names no ledger is a fault, which the walk reports.
        if link.seq == 1
            && let Ok(first) = link.entry()
            && let [Event::LedgerCreated(origin)] = first.record.events()
            && let Some(note) = latest_note(&origin.ledger.to_string())?
        {
            earlier = Some(Checkpoint::unverified(&note)?);
        }
        Ok(())
    })?;
    if let Some(earlier) = earlier {
        // A journal that has not grown is held against the note whole.
        earlier.check(&ledger, tree_then.as_ref().unwrap_or(&tree))?;
    }
    Ok(Checkpoint::new(&ledger, &tree)?)
}

/// Proves the record at `seq` under the checkpoint in `note`, or else under one of the journal as it stands.
///
/// # Errors
///
/// Fails if the journal does not verify, is not the one that the note signed, or has no such record under it.
pub fn prove(source: impl Into<Source>, seq: Seq, note: Option<&str>) -> Result<RecordProof> {
    let checkpoint = note.map(Checkpoint::unverified).transpose()?;
    let size = checkpoint.as_ref().map_or(Seq::MAX, Checkpoint::size);
    let mut tree = TreeBuilder::proving(seq);
    let mut chosen = None;
    let ledger = walk_whole(source.into(), |link| {
        if link.seq <= size {
            tree.push(&link.hash.0);
        }
        if link.seq == seq {
            chosen = Some((link.previous, link.entry()?));
        }
        Ok(())
    })?;
    if let Some(checkpoint) = &checkpoint {
        checkpoint.check(&ledger, &tree)?;
    }
    let (previous, record) = chosen.ok_or(CheckpointError::SeqOutOfRange { seq, size: tree.size() })?;
    Ok(RecordProof { record, previous, inclusion: tree.proof()? })
}

/// Visits every record of a journal that must have no fault, and gives the ledger's id.
fn walk_whole(source: Source, mut visit: impl FnMut(Link<'_>) -> Result<()>) -> Result<String> {
    let report = walk(&source.open()?, |link, _| visit(link))?;
    match report.findings.listed().iter().find(|finding| finding.severity == Severity::Fault) {
        Some(fault) => Err(Error::Unverified(Box::new(fault.clone()))),
        None => Ok(report.ledger.map(|id| id.to_string()).unwrap_or_default()),
    }
}

/// One record, with all that ties it to a checkpoint. It serialises as JSON and parses from that.
#[derive(Clone, Debug, Serialize)]
pub struct RecordProof {
    #[serde(serialize_with = "as_exported")]
    record: Entry,
    previous: Hash,
    inclusion: InclusionProof,
}

/// A proof outlives the wording of a refusal.
fn as_exported<S: serde::Serializer>(entry: &Entry, serializer: S) -> Result<S::Ok, S::Error> {
    entry.exported().serialize(serializer)
}

impl RecordProof {
    /// The record, if it is among those that `checkpoint` signed. Its hash is computed from its content.
    ///
    /// # Errors
    ///
    /// Fails if any part of the record or the proof was changed, or the checkpoint is another.
    pub fn check(&self, checkpoint: &Checkpoint) -> Result<&Entry, CheckpointError> {
        let hash = chain(&self.previous, &self.record.record.to_bytes());
        self.inclusion.check(&hash.0, checkpoint)?;
        let seq = self.inclusion.seq();
        let agrees = hash == self.record.hash && seq == self.record.record.seq;
        if agrees { Ok(&self.record) } else { Err(CheckpointError::BadProof { seq }) }
    }
}

impl FromStr for RecordProof {
    type Err = CheckpointError;

    fn from_str(text: &str) -> Result<Self, CheckpointError> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Parts<'a> {
            #[serde(borrow)]
            record: &'a RawValue,
            previous: Hash,
            inclusion: InclusionProof,
        }
        let Parts { record, previous, inclusion } =
            serde_json::from_str(bare(text)).map_err(|error| CheckpointError::MalformedProof(error.to_string()))?;
        let record = Entry::from_json(record.get())
            .map_err(|invalid| CheckpointError::MalformedProof(format!("its record: {invalid}")))?;
        Ok(Self { record, previous, inclusion })
    }
}
