//! Signed checkpoints, which show a rewrite that a hash chain cannot.
//!
//! Whoever can edit a ledger can also compute its chain again. A [`Checkpoint`] is a signed statement
//! of the ledger's id, its length and the root of a Merkle tree over its record hashes. Kept somewhere
//! else, it pins that history, and an [`InclusionProof`] ties one record to it with no ledger at hand.
//! The formats are C2SP's `tlog-checkpoint` and `signed-note`, over an RFC 6962 tree.
//!
//! ```
//! use turnledger_replay::checkpoint::{Checkpoint, KeyPair, SigningKey, TreeBuilder, VerifyingKey};
//!
//! let record_hashes = [[1; 32], [2; 32], [3; 32]];
//! let keys = KeyPair::generate("example.com/audit")?;
//!
//! let mut tree = TreeBuilder::proving(2);
//! record_hashes.iter().for_each(|hash| tree.push(hash));
//! let note = Checkpoint::new("5f0c", &tree)?.sign(&keys.signing.parse::<SigningKey>()?)?;
//! let proof = tree.proof()?;
//!
//! let checkpoint = Checkpoint::open(&note, &keys.verifying.parse::<VerifyingKey>()?)?;
//! proof.check(&record_hashes[1], &checkpoint)?;
//! # Ok::<(), turnledger_replay::checkpoint::CheckpointError>(())
//! ```

mod error;
mod keys;
mod note;
mod proof;
mod tree;

pub use error::CheckpointError;
pub use keys::{KeyPair, SigningKey, VerifyingKey};
pub use note::Checkpoint;
pub use proof::InclusionProof;
pub use tree::TreeBuilder;
