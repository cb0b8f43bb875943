//! The engine: the rules, a store and a cache, behind one lock.

mod draft;
mod lookup;
mod past;
mod writer;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use draft::Answered;
pub(crate) use lookup::{Lookup, digest};
use parking_lot::{Condvar, Mutex};
pub(crate) use past::snapshot_digest;
use past::{Position, Trouble, answer_as_of};
use tempfile::TempDir;
use turnledger_projections::prelude::*;
use writer::Writer;

use crate::backend::{Backend, Source};
use crate::cache::Cache;
use crate::chain::{Head, Segment};
use crate::store::Store;
use crate::{Error, Result};

/// The longest that one wait lasts. Its caller waits again.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// How often a commit may be cut off, and its commands decided again.
const TRIES: u32 = 10;

/// Which rows leave memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Eviction {
    /// Those that are not live.
    Dormant,
    /// All, after every command. Answers must not depend on what is in memory, and tests show that with this.
    Everything,
}

pub(crate) struct Engine {
    /// The present state, or the error after which it can no longer be trusted.
    position: Mutex<Result<Position>>,
    cache: Option<Cache>,
    store: Arc<dyn Store>,
    eviction: Eviction,
    /// The durable head.
    announced: Mutex<Head>,
    /// Set when it is closing, or has failed for good. It changes under `announced`, so that no waiter misses it.
    is_stopped: AtomicBool,
    changed: Condvar,
    /// Where an export was unpacked. Such an engine takes no commands.
    unpacked: Option<TempDir>,
}

impl Engine {
    pub(crate) fn open(store: Arc<dyn Store>, cache: Option<Cache>) -> Result<Self> {
        Self::open_evicting(store, cache, Eviction::Dormant)
    }

    pub(crate) fn open_evicting(store: Arc<dyn Store>, cache: Option<Cache>, eviction: Eviction) -> Result<Self> {
        let engine = Self {
            position: Mutex::new(Ok(Position::default())),
            announced: Mutex::new(store.head()),
            is_stopped: AtomicBool::new(false),
            changed: Condvar::new(),
            unpacked: None,
            cache,
            store,
            eviction,
        };
        engine.write(|writer| writer.load())?;
        Ok(engine)
    }

    /// An engine that takes no commands, over an export that was unpacked into `folder`.
    pub(crate) fn of_unpacked(store: Arc<dyn Store>, folder: TempDir) -> Result<Self> {
        let mut engine = Self::open(store, Some(Cache::open(&folder.path().join(crate::folder::CACHE))))?;
        engine.unpacked = Some(folder);
        Ok(engine)
    }

    /// Ends every wait, now and later.
    pub(crate) fn stop(&self) {
        let _announced = self.announced.lock();
        self.is_stopped.store(true, Relaxed);
        self.changed.notify_all();
    }

    pub(crate) fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }

    /// Gives the error that stopped it, if one did.
    pub(crate) fn ensure_sound(&self) -> Result<()> {
        // Only a stopped engine is locked here, so that this never waits for a commit.
        if self.is_stopped()
            && let Err(error) = &*self.position.lock()
        {
            return Err(error.clone());
        }
        Ok(())
    }

    pub(crate) fn announced_head(&self) -> Head {
        *self.announced.lock()
    }

    fn announce(&self, head: Head) {
        *self.announced.lock() = head;
        self.changed.notify_all();
    }

    /// Takes a turn at the state. After an error the state may be ahead of the store, so there is no other turn,
    /// unless the store is one from which it can be loaded again.
    fn write<T>(&self, work: impl FnOnce(&mut Writer<'_>) -> Result<T>) -> Result<T> {
        let mut position = self.position.lock();
        let is_lost = position.is_err() && self.store.is_shared();
        if is_lost {
            *position = Ok(Position::default());
        }
        let mut writer = match &mut *position {
            Ok(position) => Writer { engine: self, position },
            // Those who were in line behind a failed write share its cause.
            Err(error @ Error::Storage(_)) => return Err(error.clone()),
            Err(error) => return Err(Error::Broken(error.to_string())),
        };
        let result = Error::catching(Error::Broken, || {
            if is_lost {
                writer.load()?;
            }
            work(&mut writer)
        });
        if let Err(error) = &result {
            *position = Err(error.clone());
            if !self.store.is_shared() {
                self.stop();
            }
        }
        result
    }

    fn answer_past(&self, request: &Request, seq: Seq, now: Time) -> Result<Reply> {
        let Request::View(query) = request else { return Err(Error::Broken("a command went unanswered".into())) };
        let answer = || answer_as_of(&*self.store, self.cache.as_ref(), &query.view, seq, now);
        Error::catching(Error::Broken, || match answer() {
            Err(Trouble::Cache(_)) => {
                // Another reader may have had it rebuilt meanwhile.
                let is_damaged = || matches!(answer(), Err(Trouble::Cache(_)));
                self.write(|writer| if is_damaged() { writer.rebuild() } else { Ok(()) })?;
                Ok(answer()?)
            }
            other => Ok(other?),
        })
    }
}

impl Source for Engine {
    fn head(&self) -> Result<Head> {
        Ok(self.announced_head())
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        self.store.read(from)
    }

    fn latest_snapshot(&self) -> Result<Option<Seq>> {
        Ok(self.cache.as_ref().and_then(Cache::latest))
    }

    fn snapshot_digest(&self, seq: Seq) -> Result<Option<Hash>> {
        snapshot_digest(&*self.store, self.cache.as_ref(), seq)
    }
}

impl Backend for Engine {
    fn execute(&self, requests: Vec<Request>) -> Result<Vec<Reply>> {
        let writes = requests.iter().any(|it| matches!(it, Request::Command(order) if !order.preview));
        if writes && self.unpacked.is_some() {
            return Err(Error::ReadOnly);
        }
        let looked = if writes { None } else { Some(self.store.look()?) };
        let (mut replies, mut tries) = (Vec::with_capacity(requests.len()), 1);
        loop {
            match self.write(|writer| writer.answer(&requests, &mut replies, looked)) {
                Err(Error::CutOff(_)) if tries < TRIES => tries += 1,
                answered => break answered?,
            }
        }
        replies
            .into_iter()
            .zip(&requests)
            .map(|(reply, request)| match reply {
                Answered::Now(reply) => Ok(reply),
                Answered::Later(seq, now) => self.answer_past(request, seq, now),
            })
            .collect()
    }

    fn wait_past(&self, seq: Seq, timeout: Duration) -> Result<Head> {
        let mut announced = self.announced.lock();
        self.changed.wait_while_for(
            &mut announced,
            |head| head.seq <= seq && !self.is_stopped(),
            timeout.min(LONGEST_WAIT),
        );
        Ok(*announced)
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        // A snapshot only makes the next open quicker.
        if self.position.get_mut().is_ok()
            && let Err(error) = self.write(|writer| writer.snapshot_if_due(self.unpacked.is_none()))
        {
            tracing::warn!(%error, "cannot take a snapshot on closing");
        }
    }
}
