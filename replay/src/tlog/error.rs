//! The ways in which a key, a checkpoint or a proof can fail.

/// Why a key, a checkpoint or a proof was refused. No variant quotes a key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CheckpointError {
    /// A key cannot have this name.
    #[error("a key's name must not be empty or hold spaces, control characters or `+`")]
    InvalidKeyName,
    /// An origin line cannot hold this ledger id.
    #[error("a ledger id must not be empty or hold spaces, control characters or `+`")]
    InvalidLedgerId,
    /// The text is not a signing key.
    #[error("not a signing key: expected `PRIVATE+KEY+name+id+key`")]
    MalformedSigningKey,
    /// The text is not a verifying key.
    #[error("not a verifying key: expected `name+id+key`, the public half of a pair")]
    MalformedVerifyingKey,
    /// The text is not a signed note.
    #[error("not a signed note: expected its text, an empty line and signatures")]
    MalformedNote,
    /// The note is well signed, but its text is not a checkpoint.
    #[error("the note is not a checkpoint: expected an origin, a size and a root hash")]
    MalformedCheckpoint,
    /// The note bears no signature by the key.
    #[error("the checkpoint is not signed by this key")]
    NotSignedByKey,
    /// The note bears a signature in the key's name that does not fit its text.
    #[error("the signature does not fit the checkpoint: one of them was changed")]
    BadSignature,
    /// The checkpoint is of another ledger.
    #[error("the checkpoint is of {origin:?}, not of ledger {ledger_id:?}")]
    OtherLedger {
        /// The checkpoint's origin line.
        origin: String,
        /// The ledger that it was held against.
        ledger_id: String,
    },
    /// The tree or proof covers another number of records than the checkpoint.
    #[error("the checkpoint covers {signed} records, not {found}")]
    SizeMismatch {
        /// The checkpoint's size.
        signed: u64,
        /// The size of the tree or proof.
        found: u64,
    },
    /// The records are not those that were signed.
    #[error("the first {size} records are not those that the checkpoint signed")]
    RootMismatch {
        /// The checkpoint's size.
        size: u64,
    },
    /// The record to be proved is not in the tree.
    #[error("there is no record {seq} among the {size} covered")]
    SeqOutOfRange {
        /// The record asked for.
        seq: u64,
        /// The size of the tree.
        size: u64,
    },
    /// The text is not a record with its proof.
    #[error("not a proof: {0}")]
    MalformedProof(String),
    /// The proof does not lead from the record to the checkpoint's root.
    #[error("the proof does not show this record at seq {seq} of the checkpoint")]
    BadProof {
        /// The place that the proof claims.
        seq: u64,
    },
}
