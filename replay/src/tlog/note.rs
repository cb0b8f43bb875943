//! A checkpoint, and the signed note that carries it.
//!
//! The only public way from text to a [`Checkpoint`] is through a signature check, so nothing unsigned can
//! be mistaken for one.

use signed_note::{Note, NoteError, VerifierList};
use tlog_tiles::Hash;

use super::error::CheckpointError;
use super::keys::{SigningKey, VerifyingKey, bare, is_valid_name};
use super::tree::TreeBuilder;

const ORIGIN_PREFIX: &str = "turnledger/";

/// A statement that a ledger's first [`size`](Self::size) records have a certain Merkle root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    origin: String,
    size: u64,
    root: [u8; 32],
}

impl Checkpoint {
    /// The checkpoint of a ledger whose record hashes have been pushed into `tree`.
    ///
    /// # Errors
    ///
    /// Fails if the id is empty or holds spaces, control characters or `+`.
    pub fn new(ledger_id: &str, tree: &TreeBuilder) -> Result<Self, CheckpointError> {
        if !is_valid_name(ledger_id) {
            return Err(CheckpointError::InvalidLedgerId);
        }
        Ok(Self { origin: format!("{ORIGIN_PREFIX}{ledger_id}"), size: tree.size(), root: tree.root() })
    }

    /// Reads a signed note. Signatures by other keys, such as a witness's, are ignored.
    ///
    /// # Errors
    ///
    /// Fails unless the note is a checkpoint with a valid signature by `key`.
    pub fn open(note: &str, key: &VerifyingKey) -> Result<Self, CheckpointError> {
        let note = parse(note)?;
        note.verify(&VerifierList::new(vec![Box::new(key.0.clone())])).map_err(|error| match error {
            NoteError::InvalidSignature { .. } => CheckpointError::BadSignature,
            _ => CheckpointError::NotSignedByKey,
        })?;
        Self::stated_in(&note)
    }

    /// What a note says, whoever signed it. That is enough to make a proof, and never to check one.
    pub(crate) fn unverified(note: &str) -> Result<Self, CheckpointError> {
        Self::stated_in(&parse(note)?)
    }

    fn stated_in(note: &Note) -> Result<Self, CheckpointError> {
        let body = tlog_tiles::Checkpoint::from_bytes(note.text()).map_err(|_| CheckpointError::MalformedCheckpoint)?;
        Ok(Self { origin: body.origin().to_owned(), size: body.size(), root: body.hash().0 })
    }

    /// Writes the signed note.
    ///
    /// # Errors
    ///
    /// Fails only if the ledger's id is too long for a note, which holds a megabyte.
    pub fn sign(&self, key: &SigningKey) -> Result<String, CheckpointError> {
        let text = format!("{}\n{}\n{}\n", self.origin, self.size, Hash(self.root));
        let mut note = Note::new(text.as_bytes(), &[]).map_err(|_| CheckpointError::MalformedNote)?;
        note.add_sigs(&[&key.0]).map_err(|_| CheckpointError::MalformedSigningKey)?;
        String::from_utf8(note.to_bytes()).map_err(|_| CheckpointError::MalformedNote)
    }

    /// Holds a ledger against this checkpoint. The ledger may have grown since, so `tree` must be
    /// given only its first [`size`](Self::size) records, or all of them if it has fewer.
    ///
    /// # Errors
    ///
    /// Fails if it is another ledger, or if records were cut off or changed.
    pub fn check(&self, ledger_id: &str, tree: &TreeBuilder) -> Result<(), CheckpointError> {
        if self.ledger_id() != Some(ledger_id) {
            return Err(CheckpointError::OtherLedger { origin: self.origin.clone(), ledger_id: ledger_id.to_owned() });
        }
        if tree.size() != self.size {
            return Err(CheckpointError::SizeMismatch { signed: self.size, found: tree.size() });
        }
        if tree.root() != self.root {
            return Err(CheckpointError::RootMismatch { size: self.size });
        }
        Ok(())
    }

    /// The ledger that the origin line names, unless the checkpoint is of some other kind of log.
    pub fn ledger_id(&self) -> Option<&str> {
        self.origin.strip_prefix(ORIGIN_PREFIX)
    }

    /// How many records it covers, which is the `seq` of the last.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The root of the tree over those records.
    pub fn root(&self) -> [u8; 32] {
        self.root
    }
}

/// Editors and mail add a byte-order mark, carriage returns and blank lines. No note has any, so they can be undone.
fn parse(saved: &str) -> Result<Note, CheckpointError> {
    let lines = bare(saved).lines().map(str::trim_end).filter(|line| !line.is_empty());
    let (signatures, text): (Vec<_>, Vec<_>) = lines.partition(|line| line.starts_with("— "));
    let note = format!("{}\n\n{}\n", text.join("\n"), signatures.join("\n"));
    Note::from_bytes(note.as_bytes()).map_err(|_| CheckpointError::MalformedNote)
}
