//! One turn at the state: decide, fold, chain, and commit. Whoever holds this holds the engine's lock, so nobody
//! else sees a record before it is durable.

use turnledger_projections::Ruled;
use turnledger_projections::prelude::*;

use super::past::{Position, Trouble, stored_entry};
use super::{Engine, Eviction, Lookup};
use crate::Result;
use crate::journal::{Segment, entry_of};
use crate::store::{COMMIT_BYTES, Store};

pub(super) struct Writer<'a> {
    engine: &'a Engine,
    position: &'a mut Position,
    /// Records that are in the state and not yet in the store.
    pending: Segment,
}

impl<'a> Writer<'a> {
    pub(super) fn new(engine: &'a Engine, position: &'a mut Position) -> Self {
        Self { engine, pending: Segment::after(position.head), position }
    }

    /// Answers a request, and rebuilds the cache first if that turns out to be damaged.
    /// A view of the past gets `None`, as it is answered outside the lock.
    pub(super) fn answer(&mut self, request: &Request, now: Time) -> Result<Option<Reply>> {
        let reply = match self.try_answer(request, now) {
            Err(Trouble::Cache(_)) => {
                self.store_pending()?;
                self.rebuild()?;
                self.try_answer(request, now)?
            }
            other => other?,
        };
        if self.pending.bytes().len() >= COMMIT_BYTES || self.engine.eviction == Eviction::Everything {
            self.commit()?;
        }
        Ok(reply)
    }

    fn try_answer(&mut self, request: &Request, now: Time) -> Result<Option<Reply>, Trouble> {
        let (store, pending, Position { state, rows, .. }) = (&*self.engine.store, &self.pending, &mut *self.position);
        let shelf = Lookup { rows: rows.clone(), records: |seq| Ok(any_entry(store, pending, seq)?.record) };
        let order = match request {
            Request::Command(order) => order,
            Request::View(Query { as_of: Some(seq), .. }) if *seq == 0 || *seq > state.seq() => {
                return Ok(Some(Reply::View(Err(Refusal::no_record(*seq)))));
            }
            Request::View(Query { as_of: Some(seq), .. }) if *seq < state.seq() => return Ok(None),
            Request::View(Query { view, as_of, now: later }) => {
                let present = if as_of.is_some() { state.time() } else { state.present(now) };
                return Ok(Some(Reply::View(state.answer(
                    &shelf,
                    view,
                    later.map_or(present, |it| it.max(present)),
                )?)));
            }
        };
        Ok(Some(match state.execute(&shelf, order, now)? {
            Ruled::Reply(reply) => reply,
            Ruled::Replay { seq, live } => {
                let Entry { hash, record } = any_entry(store, pending, seq)?;
                Reply::Receipt(Receipt { replayed: true, live, ..Receipt::of(record, hash) })
            }
            Ruled::Write { owed, record } => {
                owed.iter().for_each(|record| _ = self.pending.push(record));
                let hash = self.pending.push(&record);
                Reply::Receipt(Receipt::of(record, hash))
            }
        }))
    }

    /// Makes all that was decided durable, and takes a snapshot if one is due.
    pub(super) fn commit(&mut self) -> Result<()> {
        self.store_pending()?;
        self.snapshot_if_due(false)
    }

    fn store_pending(&mut self) -> Result<()> {
        if !self.pending.is_empty() {
            self.engine.store.commit(&self.pending)?;
            self.position.head = self.pending.head();
            self.position.uncovered += self.pending.bytes().len() as u64;
            self.pending = Segment::after(self.position.head);
            self.engine.announce(self.position.head);
        }
        Ok(())
    }

    pub(super) fn snapshot_if_due(&mut self, closing: bool) -> Result<()> {
        let (Some(cache), Position { head, state, rows, uncovered }) = (&self.engine.cache, &mut *self.position) else {
            return Ok(());
        };
        let everything = self.engine.eviction == Eviction::Everything;
        if *uncovered > 0 && (everything || cache.is_due(*uncovered, closing)) {
            cache.save(state, *head, *uncovered, everything)?;
            (*rows, *uncovered) = (cache.rows(), 0);
        }
        Ok(())
    }

    /// Starts again from the latest snapshot, or from the first record if that cannot be trusted.
    pub(super) fn load(&mut self) -> Result<()> {
        let loaded =
            Position::at_snapshot(&*self.engine.store, self.engine.cache.as_ref(), Seq::MAX).and_then(|position| {
                *self.position = position;
                self.catch_up()
            });
        if let Err(Trouble::Cache(_)) = loaded { self.rebuild() } else { Ok(loaded?) }
    }

    pub(super) fn rebuild(&mut self) -> Result<()> {
        self.engine.cache.iter().for_each(|cache| cache.clear());
        *self.position = Position::default();
        Ok(self.catch_up()?)
    }

    /// Folds the records that the store has and the state does not.
    pub(super) fn catch_up(&mut self) -> Result<(), Trouble> {
        let head = self.engine.store.head();
        if self.position.head.seq < head.seq {
            while self.position.head.seq < head.seq {
                self.position.fold_some(&*self.engine.store, head.seq)?;
                self.snapshot_if_due(false)?;
            }
            self.engine.announce(head);
        }
        self.pending = Segment::after(self.position.head);
        Ok(())
    }
}

fn any_entry(store: &dyn Store, pending: &Segment, seq: Seq) -> Result<Entry> {
    if pending.contains(seq) { entry_of(Some(pending), seq) } else { stored_entry(store, seq) }
}
