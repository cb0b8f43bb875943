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

mod error;
mod journal;
mod keys;
mod note;
mod proof;
mod tree;

pub use error::CheckpointError;
pub use journal::{RecordProof, checkpoint, prove};
pub use keys::{KeyPair, SigningKey, VerifyingKey};
pub use note::Checkpoint;
pub use proof::InclusionProof;
pub use tree::TreeBuilder;
