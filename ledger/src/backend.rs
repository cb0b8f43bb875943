//! What a handle talks to. An engine in this process is one backend, and a guest of another process is one more.

use std::time::Duration;

use turnledger_projections::prelude::*;

use crate::Result;
use crate::chain::{Head, Segment};

/// Somewhere to read durable records from.
pub(crate) trait Source: Send + Sync {
    fn head(&self) -> Result<Head>;

    /// Some records, among them `from`, unless that is past the head.
    fn read(&self, from: Seq) -> Result<Option<Segment>>;

    fn latest_snapshot(&self) -> Result<Option<Seq>>;

    /// A digest of the state in the snapshot of that record, if there is one that would be used.
    fn snapshot_digest(&self, seq: Seq) -> Result<Option<Hash>>;
}

pub(crate) trait Backend: Source {
    /// Answers prepared requests in order, once all that they wrote is durable.
    fn execute(&self, requests: Vec<Request>) -> Result<Vec<Reply>>;

    /// Returns the head once it is past `seq`, or sooner. The caller looks, and waits again if it must.
    fn wait_past(&self, seq: Seq, timeout: Duration) -> Result<Head>;

    /// Lets go of whatever keeps other processes out, whenever this one has made no call for so long.
    fn release_when_idle(&self, _limit: Duration) {}
}
