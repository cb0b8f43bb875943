//! What an orchestrator's author would use instead. Each is as durable as Turnledger, and has the same group commit.

mod floor;
mod grouped;
mod sqlite;
mod umadb;

use anyhow::Result;
pub use floor::Floor;
pub use sqlite::Sqlite;
pub use umadb::UmaDb;

use crate::Operation;

/// The hash chain that the peers keep.
#[derive(Default)]
struct Chain {
    seq: u64,
    hash: [u8; 32],
}

impl Chain {
    /// Chains the next record, and returns its bytes.
    fn push(&mut self, step: &Operation) -> Result<Vec<u8>> {
        self.seq += 1;
        let record = (self.seq, std::time::SystemTime::now(), step, step.debit());
        let body = bincode::encode_to_vec(record, bincode::config::standard())?;
        self.hash = blake3::Hasher::new().update(&self.hash).update(&body).finalize().into();
        Ok(body)
    }
}
