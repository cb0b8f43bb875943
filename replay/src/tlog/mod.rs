//! The formats of a transparency log: keys, signed notes, the Merkle tree and its proofs.
//!
//! Nothing here reads a journal. `checkpoint` joins the two, and makes these types public.

mod error;
mod keys;
mod note;
mod proof;
mod tree;

pub use error::CheckpointError;
pub(crate) use keys::bare;
pub use keys::{KeyPair, SigningKey, VerifyingKey};
pub use note::Checkpoint;
pub use proof::InclusionProof;
pub use tree::TreeBuilder;
