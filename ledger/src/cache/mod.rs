//! What spares the engine from folding the whole journal, and from holding the whole state in memory.
//!
//! The state has two parts. *Live* rows, such as open Turns and budgets, stay in memory. The rest, such as settled
//! Turns and used keys, grows without end and is seldom read, so it is *evicted* into a [sorted map](sorted) on disk,
//! where the rules can still look any row up. A *snapshot* is the live part after some record. So the state at record
//! `n` is the last snapshot before `n`, the map as it was at that snapshot, and a fold of the records between. Opening
//! a ledger and answering `as_of` are both just that.
//!
//! ```text
//! manifest          the list of the other files, with the record and hash that each snapshot follows
//! snapshot-SEQ-ID   the live rows after record SEQ
//! run-ID            a sorted file of evicted rows, each marked with the SEQ of the snapshot that it went with
//! ```
//!
//! Because rows carry that mark and merges keep every version, one set of sorted files serves every snapshot.
//! When a correction of the clock has the fold run again, the cache is [rewound](Cache::rewind) to where that starts.
//!
//! # Who does what
//!
//! 1. The engine, under its own lock, evicts into [`EvictedRows`], which is in memory. After every few megabytes of
//!    journal it calls [`Cache::save`], which copies the live rows, freezes the evicted ones, and returns.
//! 2. The saving thread writes the sorted file, the snapshot, and last the manifest. Until the next save the engine
//!    still reads the frozen rows from memory, so it waits only if that one comes due first.
//! 3. The merging thread merges files, removes those that the manifest no longer names, and syncs them, or
//!    [publishes](shared) them to other hosts. That can take seconds, so no save waits for it.
//!
//! # After a crash
//!
//! All of this is derived from the journal, so nothing here needs to be durable or atomic: damage only has to be
//! *noticed*. Every read has a checksum, and the engine checks a snapshot's hash against the chain. Whatever fails is a
//! [`Fault::Cache`], at which the engine clears the cache and folds the journal again.

mod contents;
mod flusher;
mod manifest;
mod overflow;
mod rows;
mod shared;
mod sorted;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use contents::Contents;
use flusher::Flusher;
#[cfg(feature = "postgres")]
pub(crate) use manifest::VERSION;
use manifest::{Manifest, STRIDE_BYTES, Snapshot};
pub(crate) use overflow::Overflow;
pub(crate) use rows::EvictedRows;
use shared::Shared;
use turnledger_projections::prelude::Seq;
use turnledger_projections::{Fault, State};

use crate::Result;
use crate::background::Background;
use crate::chain::Head;
use crate::store::remote::RemoteStore;

/// A ledger that closes with less than this uncovered leaves it for the next to fold.
const CLOSING_BYTES: u64 = 48 << 10;

pub(crate) struct Cache {
    contents: Arc<Contents>,
    saver: Flusher,
    merger: Arc<Background>,
}

impl Cache {
    /// Opens what is there without changing it. If anything is amiss the cache is empty.
    pub(crate) fn open(folder: &Path) -> Self {
        let contents = Contents::empty(folder.into(), None);
        if let Err(error) = contents.read_manifest() {
            tracing::info!(%error, "a cache is not used");
        }
        Self::of(contents)
    }

    /// A cache that is empty until it adopts what the remote store has.
    #[cfg_attr(not(feature = "postgres"), allow(dead_code))]
    pub(crate) fn shared(remote: Arc<dyn RemoteStore>) -> Result<Self> {
        let shared = Shared::new(remote)?;
        Ok(Self::of(Contents::empty(shared.folder(), Some(shared))))
    }

    fn of(contents: Contents) -> Self {
        Self {
            contents: Arc::new(contents),
            saver: Flusher::named("turnledger-save"),
            merger: Arc::new(Background::named("turnledger-merge")),
        }
    }

    /// The last snapshot that `suits`, with its rows. That is told its record, and the latest correction of the clock
    /// that it was folded through.
    pub(crate) fn load(&self, suits: impl Fn(Seq, Seq) -> bool) -> Result<Option<(Head, State, EvictedRows)>, Fault> {
        // Files that are opened under the lock stay readable, even if they are removed afterwards.
        let snapshots = self.contents.snapshots.lock();
        let Some(snapshot) = snapshots.iter().rfind(|snapshot| suits(snapshot.head.seq, snapshot.corrected)).cloned()
        else {
            return Ok(None);
        };
        let file = self.contents.open(snapshot.name())?;
        let rows = EvictedRows(self.contents.files.map_at(snapshot.head.seq));
        drop(snapshots);
        Ok(Some((snapshot.head, State::from_snapshot(&snapshot.state.read(&*file)?)?, rows)))
    }

    /// Fails once for damage that was met in the background, so that the caller rebuilds.
    pub(crate) fn ensure_sound(&self) -> Result<(), Fault> {
        if self.contents.is_damaged.swap(false, Relaxed) {
            return Err(Fault::Cache("a merge met a damaged file".into()));
        }
        Ok(())
    }

    pub(crate) fn latest(&self) -> Option<Seq> {
        self.contents.snapshots.lock().last().map(|snapshot| snapshot.head.seq)
    }

    /// Whether that many bytes of journal since the latest snapshot call for another.
    pub(crate) fn is_due(&self, uncovered: u64, closing: bool) -> bool {
        let snapshots = self.contents.snapshots.lock();
        let latest = snapshots.last();
        if closing {
            let state_bytes = latest.map_or(0, |latest| latest.state.bytes as u64);
            return uncovered >= CLOSING_BYTES.max(state_bytes / 4);
        }
        let stride = latest.map_or(STRIDE_BYTES, Snapshot::stride);
        uncovered >= self.contents.shared.as_ref().map_or(stride, |shared| shared.stride(stride))
    }

    /// Starts to save the state, and the rows that have left it. An error is that of the save before, and after it the
    /// state is of no use.
    pub(crate) fn save(&self, state: &State, rows: &mut EvictedRows, head: Head, uncovered: u64) -> Result<()> {
        let time = state.time();
        let corrected = state.corrections().latest();
        let state = state.snapshot();
        let contents = self.contents.clone();
        let merger = self.merger.clone();
        self.saver.start(rows, &self.contents.files, move |frozen| {
            contents.save(&state, frozen, head, corrected, time, uncovered)?;
            start_maintenance(&merger, contents);
            Ok(())
        })
    }

    /// Removes every file for good, as text that they may hold is about to be erased.
    pub(crate) fn purge(&self) -> Result<()> {
        self.wait_for_threads();
        self.contents.purge()
    }

    /// Whether another host has published since this one last adopted or published.
    pub(crate) fn is_superseded(&self) -> bool {
        let Some(shared) = &self.contents.shared else { return false };
        !self.saver.is_busy() && !self.merger.is_busy() && shared.is_superseded()
    }

    /// Takes the remote store's files in place of its own, and tells whether they are new to this host.
    /// The state must then be loaded again. A cache that is not shared stays as it is.
    pub(crate) fn adopt(&self) -> Result<bool, Fault> {
        let Some(shared) = &self.contents.shared else { return Ok(false) };
        self.wait_for_threads();
        let (manifest, is_new) = shared.adopt()?;
        let manifest = manifest.unwrap_or_else(|| Manifest::new(Vec::new(), Vec::new()));
        // This host's other files may hold text that has been erased since.
        self.contents.remove_strays(&manifest)?;
        self.contents.replace(manifest)?;
        Ok(is_new)
    }

    /// Forgets all that was saved after this state, which is one of its snapshots or the empty one, so that saving can
    /// go on from there. Otherwise a row that the new fold never writes would show through from the old.
    ///
    /// The caller has [waited](Self::wait_for_threads) before it chose that snapshot, as a save may replace one.
    pub(crate) fn rewind(&self, state: &State) -> Result<(), Fault> {
        if state.seq() == 0 {
            self.contents.clear();
            return Ok(());
        }
        Ok(self.contents.rewind(state.seq(), state.time())?)
    }

    /// Forgets everything, so that it can be rebuilt.
    pub(crate) fn clear(&self) {
        self.wait_for_threads();
        self.contents.clear();
    }

    pub(crate) fn wait_for_threads(&self) {
        // The saver goes first, since it is what starts the merger.
        self.saver.wait();
        if let Err(error) = self.merger.finish() {
            tracing::warn!(%error, "a cache's files could not be merged");
        }
        self.contents.is_damaged.store(false, Relaxed);
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.wait_for_threads();
    }
}

/// If the merging thread is still at work, what is due now waits for the next save.
fn start_maintenance(merger: &Background, contents: Arc<Contents>) {
    if merger.is_busy() {
        return;
    }
    let started = merger.start(move || {
        contents.maintain();
        Ok(())
    });
    if let Err(error) = started {
        tracing::warn!(%error, "merging a cache's files could not start");
    }
}
