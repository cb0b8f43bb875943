//! Getting the state at some record: the last snapshot before it, and a fold of the records between.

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
        let Some((head, state, rows)) = cache.map(|cache| cache.load(seq)).transpose()?.flatten() else {
            return Ok(Self::default());
        };
        if head.seq > store.head().seq || stored_entry(store, head.seq)?.hash != head.hash {
            return Err(Fault::Cache("a snapshot is of another journal".into()).into());
        }
        Ok(Self { head, state, rows, uncovered: 0 })
    }

    /// Folds the next stored segment, as far as `until`.
    pub(super) fn fold_some(&mut self, store: &dyn Store, until: Seq) -> Result<(), Trouble> {
        let from = self.head.seq + 1;
        let segment = store.read(from)?.ok_or_else(|| Error::damaged(from, "it is missing"))?;
        for frame in segment.frames().filter(|frame| (from..=until).contains(&frame.seq)) {
            if frame.previous != self.head.hash {
                return Err(Error::damaged(frame.seq, "it does not follow the record before").into());
            }
            let backing = Lookup { rows: &self.rows, records: |seq| Ok(stored_entry(store, seq)?.record) };
            self.state.fold(&backing, &frame.entry()?.record).map_err(|fault| match fault {
                Fault::Dangling(_) => Error::damaged(frame.seq, fault).into(),
                fault => Trouble::from(fault),
            })?;
            self.rows.take_from(&mut self.state, Evicted::Surplus);
            self.head = frame.head();
            self.uncovered += frame.stored_bytes() as u64;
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
