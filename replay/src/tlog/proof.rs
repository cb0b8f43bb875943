//! The proof that one record is under a checkpoint: the hashes beside its path to the root.

use serde::{Deserialize, Serialize, Serializer};
use tlog_tiles::{Hash, check_record, record_hash};

use super::error::CheckpointError;
use super::note::Checkpoint;
use super::tree::TreeBuilder;

/// An RFC 6962 inclusion proof. As JSON it is `seq`, `size` and `path`, a list of hashes in base64.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct InclusionProof {
    seq: u64,
    size: u64,
    /// From the leaf's sibling up to a child of the root.
    #[serde(serialize_with = "in_base64")]
    path: Vec<Hash>,
}

fn in_base64<S: Serializer>(path: &[Hash], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(path.iter().map(Hash::to_string))
}

impl TreeBuilder {
    /// The proof for the chosen record, in the tree as it stands.
    ///
    /// # Errors
    ///
    /// Fails if that record has not been added, or none was chosen.
    pub fn proof(&self) -> Result<InclusionProof, CheckpointError> {
        let seq = self.chosen_seq();
        let size = self.size();
        let path = self.path().ok_or(CheckpointError::SeqOutOfRange { seq, size })?;
        Ok(InclusionProof { seq, size, path })
    }
}

impl InclusionProof {
    /// The record that it proves.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// Checks that the record with this hash is at [`seq`](Self::seq) under `checkpoint`.
    ///
    /// # Errors
    ///
    /// Fails if the proof is for a tree of another size, or does not lead to the checkpoint's root.
    pub fn check(&self, hash: &[u8; 32], checkpoint: &Checkpoint) -> Result<(), CheckpointError> {
        let Self { seq, size, ref path } = *self;
        if size != checkpoint.size() {
            return Err(CheckpointError::SizeMismatch { signed: checkpoint.size(), found: size });
        }
        if !(1..=size).contains(&seq) {
            return Err(CheckpointError::SeqOutOfRange { seq, size });
        }
        check_record(path, size, Hash(checkpoint.root()), seq - 1, record_hash(hash))
            .map_err(|_| CheckpointError::BadProof { seq })
    }
}
