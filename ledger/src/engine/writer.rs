//! One turn at the state: decide, fold, chain, and commit. Whoever holds this holds the engine's lock, so nobody
//! else sees a record before it is durable.

use std::cell::RefCell;

use turnledger_projections::erasure::Plan;
use turnledger_projections::prelude::*;
use turnledger_projections::{BackingStore, Evicted, Fault, Ruled, State};

use super::announcer::Announcer;
use super::draft::{Decided, Draft, Pending, drafted};
use super::erasure::Erasing;
use super::lookup::{Lookup, Remembering};
use super::past::{Position, Trouble, stored_entry};
use crate::Result;
use crate::cache::Cache;
use crate::chain::Segment;
use crate::store::Store;

/// A writer that has missed more records than this folds them before it keeps the others waiting.
const FAR_BEHIND: Seq = 8192;

/// Which rows leave memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Eviction {
    /// Those that are not live.
    Dormant,
    /// All, after every command. Answers must not depend on what is in memory, and tests show that with this.
    Everything,
}

pub(super) struct Writer<'a> {
    pub(super) store: &'a dyn Store,
    pub(super) cache: Option<&'a Cache>,
    pub(super) eviction: Eviction,
    pub(super) announcer: &'a Announcer,
    pub(super) position: &'a mut Position,
}

impl Writer<'_> {
    /// Answers the requests that have no reply yet. Even after an error, each reply that it has added is durable.
    ///
    /// Requests that write nothing come with the time at which the store was `looked` at, and hold up no other host.
    pub(super) fn answer(
        &mut self,
        requests: &[Request],
        replies: &mut Vec<Pending>,
        looked: Option<Time>,
    ) -> Result<()> {
        let mut rebuilds = 0;
        while replies.len() < requests.len() {
            let durable = replies.len();
            // This comes before a commit and not after, so that its failure is never taken for the commit's.
            self.snapshot_if_due(false)?;
            let committed = self.commit_some(&requests[durable..], replies, looked);
            if looked.is_none() {
                self.store.release();
            }
            let Err(trouble) = committed else {
                rebuilds = 0;
                continue;
            };
            replies.truncate(durable);
            match trouble {
                Trouble::Erased => {}
                // A shared cache is first replaced by a newer one, and only then rebuilt.
                Trouble::Cache(_) if rebuilds < 2 => rebuilds += 1,
                trouble => return Err(trouble.into()),
            }
            self.rebuild()?;
        }
        Ok(())
    }

    /// Answers as many requests as fill one commit.
    fn commit_some(
        &mut self,
        requests: &[Request],
        replies: &mut Vec<Pending>,
        looked: Option<Time>,
    ) -> Result<(), Trouble> {
        if let Some(cache) = self.cache {
            cache.ensure_sound()?;
        }
        let store = self.store;
        let mut erasing = Erasing::begin(store, &requests[0])?;
        let mut now = looked.map_or_else(|| store.begin(), Ok)?;
        let mut is_far_behind = store.head().seq > self.position.head.seq + FAR_BEHIND;
        while is_far_behind || !self.catch_up_quickly()? {
            store.release();
            self.catch_up()?;
            now = looked.map_or_else(|| store.begin(), Ok)?;
            is_far_behind = false;
        }
        let commands = if looked.is_none() { requests.len() } else { 0 };
        let secret = store.secret()?;
        let records = drafted(self.position.head, secret, commands, replies, |draft| {
            self.fill(draft, requests, now, erasing.as_mut())
        })?;
        if let Some(plan) = erasing.as_ref().and_then(Erasing::plan) {
            return Ok(self.commit_erasure(plan, &records)?);
        }
        if !records.is_empty() {
            store.commit(&records)?;
            self.position.head = records.head();
            self.position.uncovered += records.bytes().len() as u64;
            self.announcer.announce(records.head());
        }
        Ok(())
    }

    /// The last three steps of an [erasure](super::erasure).
    fn commit_erasure(&mut self, plan: &Plan, records: &Segment) -> Result<()> {
        *self.position = Position::default();
        if let Some(cache) = self.cache {
            self.store.ensure_in_place()?;
            cache.purge()?;
        }
        self.store.erase(plan, records)?;
        self.announcer.announce(records.head());
        self.rebuild()
    }

    /// `erasing` is there if the first request may erase. Any later one that may is left for the next commit.
    fn fill<'r>(
        &mut self,
        draft: &mut Draft<'_, 'r>,
        requests: &'r [Request],
        now: Time,
        mut erasing: Option<&mut Erasing>,
    ) -> Result<(), Trouble> {
        let store = self.store;
        let Position { head, state, rows, .. } = &mut *self.position;
        // A command may repeat one of this same commit, whose record only the draft has yet.
        let draft = RefCell::new(draft);
        let entry = |seq| if seq > head.seq { draft.borrow_mut().entry(seq) } else { stored_entry(store, seq) };
        for (index, request) in requests.iter().enumerate() {
            if index > 0 && (erasing.is_some() || request.may_erase()) {
                break;
            }
            let backing = Remembering::new(Lookup { rows, records: |seq| Ok(entry(seq)?.record) });
            let answered = |reply| Decided::NoWrite(Pending::Ready(reply));
            let mut decided = match request {
                Request::View(query) => Decided::NoWrite(view(self.cache, state, &backing, query, now)?),
                Request::Command(order) => match state.execute(&backing, order, now)? {
                    Ruled::Write { due, record } => Decided::Write { due, record },
                    Ruled::Reply(reply) => answered(reply),
                    Ruled::Replay { seq, live } => {
                        let Entry { hash, record } = entry(seq)?;
                        answered(Reply::Receipt(Receipt { replayed: true, live, ..Receipt::of(record, hash) }))
                    }
                },
            };
            if let Some(erasing) = &mut erasing {
                erasing.complete(store, head.seq, &mut decided)?;
            }
            draft.borrow_mut().add(decided);
            rows.take_from(state, Evicted::Surplus);
            if draft.borrow().is_full() || state.is_stale() || self.eviction == Eviction::Everything {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn snapshot_if_due(&mut self, closing: bool) -> Result<()> {
        let Some(cache) = self.cache else { return Ok(()) };
        let Position { head, state, rows, uncovered } = &mut *self.position;
        let everything = self.eviction == Eviction::Everything;
        // Small commands on large rows that are not live fill memory faster than they do the journal.
        let covers = (*uncovered).max(rows.recent_bytes() as u64 / 2);
        if *uncovered == 0 || state.is_stale() || !(everything || cache.is_due(covers, closing)) {
            return Ok(());
        }
        if cache.is_superseded() {
            return if closing { Ok(()) } else { self.load() };
        }
        // The cache writes and removes files by their paths.
        self.store.ensure_in_place()?;
        let evicted = if everything { Evicted::Everything } else { Evicted::Dormant };
        rows.take_from(state, evicted);
        *uncovered = 0;
        cache.save(state, rows, *head, covers)
    }

    /// Starts again from the latest snapshot, or from the first record if that cannot be trusted.
    pub(super) fn load(&mut self) -> Result<()> {
        self.adopt()?;
        match self.resume() {
            Err(Trouble::Cache(_) | Trouble::Erased) => self.rebuild(),
            resumed => Ok(resumed?),
        }
    }

    /// Gives up a cache that cannot be read: for a newer one, if another host has published that, or else for none.
    pub(super) fn rebuild(&mut self) -> Result<()> {
        if self.adopt()? {
            match self.resume() {
                Err(Trouble::Cache(_) | Trouble::Erased) => {}
                resumed => return Ok(resumed?),
            }
        }
        tracing::info!(records = self.store.head().seq, "rebuilding the cache from the journal");
        if let Some(cache) = self.cache {
            cache.clear();
        }
        *self.position = Position::default();
        match self.catch_up() {
            // Another host has erased text meanwhile.
            Err(Trouble::Erased) => self.rebuild(),
            rebuilt => Ok(rebuilt?),
        }
    }

    /// Takes what other hosts have put in a shared cache, and tells whether any of it is new.
    fn adopt(&self) -> Result<bool> {
        let is_new = self.cache.map_or(Ok(false), Cache::adopt)?;
        // Its latest snapshot may be of a record that the store has not yet seen.
        self.store.look().map(|_| is_new)
    }

    fn resume(&mut self) -> Result<(), Trouble> {
        // The old state goes first, so that memory never holds two.
        *self.position = Position::default();
        *self.position = Position::at_snapshot(self.store, self.cache, Seq::MAX)?;
        self.catch_up()
    }

    /// Folds the records that the store has and the state does not, and again those that a correction redates.
    fn catch_up(&mut self) -> Result<(), Trouble> {
        let head = self.store.head();
        loop {
            if self.position.state.is_stale() {
                self.go_back()?;
            }
            if self.position.head.seq >= head.seq {
                return Ok(());
            }
            self.position.fold_some(self.store, head.seq)?;
            self.snapshot_if_due(false)?;
        }
    }

    /// As `catch_up`, while other hosts wait: it takes no snapshot, and gives up if the fold must run again.
    fn catch_up_quickly(&mut self) -> Result<bool, Trouble> {
        let head = self.store.head();
        while self.position.head.seq < head.seq && !self.position.state.is_stale() {
            self.position.fold_some(self.store, head.seq)?;
        }
        Ok(!self.position.state.is_stale())
    }

    fn go_back(&mut self) -> Result<(), Trouble> {
        tracing::info!(seq = self.position.head.seq, "folding again, as a record has set the time back");
        let Some(cache) = self.cache else { return self.position.go_back(self.store, None) };
        cache.wait_for_threads();
        // The cache opens and removes files by their paths.
        self.store.ensure_in_place()?;
        self.position.go_back(self.store, Some(cache))?;
        Ok(cache.rewind(&self.position.state)?)
    }
}

fn view(
    cache: Option<&Cache>,
    state: &mut State,
    backing: &dyn BackingStore,
    query: &Query,
    now: Time,
) -> Result<Pending, Fault> {
    let Query { view, as_of, now: later } = query;
    let seq = as_of.unwrap_or(state.seq());
    let later = later.unwrap_or(Time::MIN);
    if seq == 0 || seq > state.seq() {
        return Ok(Pending::Ready(Reply::View(Err(Refusal::no_record(seq)))));
    }
    let time = if as_of.is_some() { later } else { later.max(state.present(now)) };
    if seq < state.seq() || (cache.is_some() && state.takes_long(backing, view)?) {
        return Ok(Pending::Deferred(seq, time));
    }
    let mut answer = state.answer(backing, view, time)?;
    if let (Ok(answer), None) = (&mut answer, as_of) {
        state.warn_of_clock(answer, now);
    }
    Ok(Pending::Ready(Reply::View(answer)))
}
