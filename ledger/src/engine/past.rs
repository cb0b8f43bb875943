//! Getting the state at some record: the last snapshot before it, and a fold of the records between.
//!
//! If one of those sets the time back, the state is stale. The fold then [goes back](Position::go_back) to a snapshot
//! from before the records that it redates, and runs again, reading them through the correction.

use turnledger_projections::prelude::*;
use turnledger_projections::{Evicted, Fault, State};

use super::lookup::{Lookup, digest};
use crate::cache::{Cache, EvictedRows};
use crate::chain::{Head, entry_of};
use crate::store::Store;
use crate::{Error, Result};

/// Why the state could not be had. A damaged cache is worth telling apart, as it can be rebuilt.
pub(super) enum Trouble {
    Cache(Fault),
    /// The state holds text that has since been erased, and so does the cache that it came from.
    Erased,
    Other(Error),
}

impl From<Fault> for Trouble {
    fn from(fault: Fault) -> Self {
        if matches!(fault, Fault::Cache(_)) { Self::Cache(fault) } else { Self::Other(fault.into()) }
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Trouble> for Error {
    fn from(trouble: Trouble) -> Self {
        match trouble {
            Trouble::Cache(fault) => fault.into(),
            Trouble::Erased => Fault::Cache("it is from before an erasure".into()).into(),
            Trouble::Other(error) => error,
        }
    }
}

/// The state after some record, with what it needs to go on from there.
#[derive(Default)]
pub(super) struct Position {
    pub(super) head: Head,
    pub(super) state: State,
    pub(super) rows: EvictedRows,
    /// The bytes of journal folded since the snapshot.
    pub(super) uncovered: u64,
}

pub(super) fn stored_entry(store: &dyn Store, seq: Seq) -> Result<Entry> {
    entry_of(store.read(seq)?.as_ref(), seq)
}

impl Position {
    /// At the last snapshot that is not past `seq`, or before the first record if there is none.
    pub(super) fn at_snapshot(store: &dyn Store, cache: Option<&Cache>, seq: Seq) -> Result<Self, Trouble> {
        Self::at_last_snapshot(store, cache, |at, corrected| at.max(corrected) <= seq)
    }

    /// Exchanges a stale state for the latest from which the fold can run again.
    pub(super) fn go_back(&mut self, store: &dyn Store, cache: Option<&Cache>) -> Result<(), Trouble> {
        // The old state goes first, so that memory never holds two.
        let corrections = std::mem::take(self).state.corrections().clone();
        *self = Self::at_last_snapshot(store, cache, |at, corrected| corrections.spare(at, corrected))?;
        self.state.take_corrections(corrections);
        Ok(())
    }

    fn at_last_snapshot(
        store: &dyn Store,
        cache: Option<&Cache>,
        suits: impl Fn(Seq, Seq) -> bool,
    ) -> Result<Self, Trouble> {
        let Some((head, state, rows)) = cache.map(|cache| cache.load(suits)).transpose()?.flatten() else {
            return Ok(Self::default());
        };
        // Its hash vouches for the records up to its own, and not for a later correction that it was folded through.
        let corrected = state.corrections().latest();
        if head.seq.max(corrected) > store.head().seq
            || stored_entry(store, head.seq)?.hash != head.hash
            || (corrected > head.seq && !state.corrections().end_with(&stored_entry(store, corrected)?.record))
        {
            return Err(Fault::Cache("a snapshot is of another journal".into()).into());
        }
        Ok(Self { head, state, rows, uncovered: 0 })
    }

    /// Folds the next stored segment, as far as `until` or a record that leaves the state stale.
    pub(super) fn fold_some(&mut self, store: &dyn Store, until: Seq) -> Result<(), Trouble> {
        let from = self.head.seq + 1;
        if from == 1 {
            self.state.began_after = store.head().seq;
        }
        let segment = store.read(from)?.ok_or_else(|| Error::damaged(from, "it is missing"))?;
        for frame in segment.frames().filter(|frame| (from..=until).contains(&frame.seq)) {
            if frame.previous != self.head.hash {
                return Err(Error::damaged(frame.seq, "it does not follow the record before").into());
            }
            let record = frame.entry()?.record;
            if record.erasure().is_some() && frame.seq > self.state.began_after {
                return Err(Trouble::Erased);
            }
            let backing = Lookup { rows: &self.rows, records: |seq| Ok(stored_entry(store, seq)?.record) };
            self.state.fold(&backing, &record).map_err(|fault| match fault {
                Fault::Dangling(_) => Error::damaged(frame.seq, fault).into(),
                fault => Trouble::from(fault),
            })?;
            self.rows.take_from(&mut self.state, Evicted::Surplus);
            self.head = frame.head();
            self.uncovered += frame.stored_bytes() as u64;
            if self.state.is_stale() {
                break;
            }
        }
        Ok(())
    }
}

/// Answers a view as of a durable record, without holding up the writer.
pub(super) fn answer_as_of(
    store: &dyn Store,
    cache: Option<&Cache>,
    view: &View,
    seq: Seq,
    now: Time,
) -> Result<Reply, Trouble> {
    let mut position = Position::at_snapshot(store, cache, seq)?;
    while position.head.seq < seq {
        position.fold_some(store, seq)?;
        if position.state.is_stale() {
            position.go_back(store, cache)?;
        }
    }
    let backing = Lookup { rows: &position.rows, records: |seq| Ok(stored_entry(store, seq)?.record) };
    Ok(Reply::View(position.state.answer(&backing, view, now)?))
}

/// A digest of the snapshot of that record. A cache that would be rebuilt has none.
pub(crate) fn snapshot_digest(store: &dyn Store, cache: Option<&Cache>, seq: Seq) -> Result<Option<Hash>> {
    let digested = Position::at_snapshot(store, cache, seq).and_then(|Position { head, state, rows, .. }| {
        Ok((head.seq == seq).then(|| digest(&state, &rows)).transpose()?)
    });
    match digested {
        Err(Trouble::Cache(_)) => Ok(None),
        other => Ok(other?),
    }
}
