//! One piece of work, admit and settle across 1,000 Goals with budgets, done by Turnledger and by its peers.

mod floor;
mod grouped;
mod ours;
mod sqlite;

use std::path::Path;

use anyhow::Result;
pub use floor::Floor;
pub use ours::Ours;
pub use sqlite::Sqlite;

/// How many Goals there are. Each has a budget of its own.
pub const GOALS: u64 = 1000;
/// The limit of each budget, which is never reached.
pub const LIMIT: u64 = 1 << 50;
/// The tokens that each Turn reserves.
pub const RESERVED: u64 = 8000;
/// The tokens that each Turn uses.
pub const USED: u64 = 5200;

/// One command of the work. Step `2n` admits Turn `n`, and step `2n + 1` settles it.
#[derive(Debug, Clone, bincode::Encode)]
pub struct Step {
    settles: bool,
    agent: String,
    goal: String,
    turn: String,
}

impl Step {
    /// That step of the caller's own sequence.
    pub fn new(caller: u64, number: u64) -> Self {
        // Ids and Goals come in no order, as they do from a real orchestrator.
        let scattered = ((caller << 40) | (number / 2)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (goal, turn) = (format!("goal-{}", (scattered >> 20) % GOALS), format!("{scattered:016x}"));
        Self { settles: number % 2 == 1, agent: format!("agent:{caller}"), goal, turn }
    }
}

/// A durable ledger that can do the work.
pub trait Contender: Sync {
    /// Makes one in an empty folder, with its Goals and budgets.
    fn create(folder: &Path) -> Result<Self>
    where
        Self: Sized;

    /// Returns once all the steps are durable. A refusal is an error.
    fn commit(&self, steps: Vec<Step>) -> Result<()>;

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
pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
