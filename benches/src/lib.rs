//! The same durable work, done by Turnledger and by its peers.

mod ours;
mod peers;
mod work;

use std::path::Path;

use anyhow::Result;
pub use ours::Ours;
pub use peers::{Floor, Sqlite, UmaDb};
pub use work::{GOALS, LIMIT, Operation, RESERVED, USED};

/// A durable ledger that can do the work.
pub trait Contender: Sync {
    /// Makes one in an empty folder, with its Goals and budgets.
    fn create(folder: &Path) -> Result<Self>
    where
        Self: Sized;

    /// Returns once all the steps are durable. A refusal is an error.
    fn commit(&self, steps: Vec<Operation>) -> Result<()>;

    /// The tokens debited over all budgets, by which to check that the work was done.
    fn spent(&self) -> Result<u128>;
}

/// The bytes of all the files under a folder.
pub fn disk_bytes(folder: &Path) -> Result<u64> {
    let size = |entry: std::fs::DirEntry| {
        if entry.path().is_dir() { disk_bytes(&entry.path()) } else { Ok(entry.metadata()?.len()) }
    };
    folder.read_dir()?.map(|entry| size(entry?)).sum()
}

/// The middle one of some measurements.
pub fn median(values: Vec<f64>) -> f64 {
    percentile(values, 50)
}

/// The measurement that this many in a hundred are below.
pub fn percentile(mut values: Vec<f64>, percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() * percent / 100]
}
