//! Where records are kept. The engine knows only this trait, only `disk/sled.rs` names sled, and only
//! `postgres` speaks SQL.

mod disk;
mod memory;
pub(crate) mod pages;
#[cfg(feature = "postgres")]
pub(crate) mod postgres;
pub(crate) mod remote;
#[cfg(test)]
mod tests;

use std::time::SystemTime;

#[cfg(feature = "testing")]
pub(crate) use disk::wal;
pub(crate) use disk::{DiskStore, Fragments, swap};
pub(crate) use memory::MemoryStore;
use turnledger_projections::erasure::Plan;
use turnledger_projections::prelude::{Seq, Time};

use crate::chain::{Head, Secret, Segment};
use crate::{Error, Result};

/// A long batch is committed whenever it has gathered this much.
pub(crate) const COMMIT_BYTES: usize = 1 << 20;

pub(crate) trait Store: Send + Sync {
    /// The latest durable record that it knows of.
    fn head(&self) -> Head;

    /// Whether others write to it too. Such a store outlasts a failure, so the engine loads its state again and goes
    /// on.
    fn is_shared(&self) -> bool {
        false
    }

    /// Learns what others have written, and gives the time.
    fn look(&self) -> Result<Time> {
        self.begin()
    }

    /// As `look`, and keeps other writers out until `commit` or `release`.
    fn begin(&self) -> Result<Time> {
        Ok(machine_time())
    }

    /// What the salts of the next commit's texts follow from. It is random, except in memory, where the same commands
    /// must give the same hashes on each run.
    fn secret(&self) -> Result<Secret> {
        crate::random::random().map(Secret)
    }

    /// Appends records that go on from the head, and returns once they would survive a power cut.
    /// After [`CutOff`](Error::CutOff) none of them is stored. After any other error some first part of them may
    /// be.
    fn commit(&self, records: &Segment) -> Result<()>;

    /// As `commit`, and with it takes the planned texts out of these records and all before them. Whatever fails, either
    /// both are done or neither is. Once it returns, the store has no copy of those texts.
    fn erase(&self, _plan: &Plan, _records: &Segment) -> Result<()> {
        Err(Error::ReadOnly)
    }

    /// Lets other writers in, if `commit` has not.
    fn release(&self) {}

    /// Fails if what it has open is no longer what others would find in its place.
    fn ensure_in_place(&self) -> Result<()> {
        Ok(())
    }

    /// Some durable records, among them `from`, unless that is past the head. Their hashes are not checked.
    fn read(&self, from: Seq) -> Result<Option<Segment>>;
}

pub(crate) fn machine_time() -> Time {
    let since_epoch = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Time::EPOCH + since_epoch.into()
}
