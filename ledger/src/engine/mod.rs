//! The engine: the rules, a store and a cache, behind one lock.
//!
//! # The path of a commit
//!
//! The [queue](crate::queue) hands [`Engine::execute`] every request that is waiting. Under the lock, the [`writer`]:
//!
//! 1. takes a snapshot if one is due, and folds any records that other hosts have stored;
//! 2. has the rules decide each command, and fold its record into the state at once, so that the next one sees it;
//! 3. encodes and chains those records in a [`draft`];
//! 4. gives the draft to the store, which returns when it is on the disk;
//! 5. [announces](announcer) the new head.
//!
//! Only then is the lock released, and the replies go out. So the state runs ahead of the disk only under the lock, and
//! nobody learns of a record that a crash could take back. If step 4 fails, the state holds records that may not
//! exist. It is never mended: it is thrown away, and loaded again from what the store really has.
//!
//! A view of the past, or a long one, only has its moment fixed under the lock. It is answered afterwards from a
//! snapshot, by [`past`], and delays no writer. An [`erasure`] has a commit to itself.

mod announcer;
mod draft;
mod erasure;
mod lookup;
mod past;
mod writer;

use std::sync::Arc;
use std::time::Duration;

use announcer::Announcer;
use draft::Pending;
pub(crate) use lookup::{Lookup, digest};
use parking_lot::Mutex;
pub(crate) use past::snapshot_digest;
use past::{Position, Trouble, answer_as_of};
use tempfile::TempDir;
use turnledger_projections::prelude::*;
pub(crate) use writer::Eviction;
use writer::Writer;

use crate::backend::{Backend, Source};
use crate::cache::Cache;
use crate::chain::{Head, Segment};
use crate::store::Store;
use crate::{Error, Result};

/// How often a commit may be cut off, and its commands decided again.
const TRIES: u32 = 10;

pub(crate) struct Engine {
    /// The present state, or the error after which it can no longer be trusted.
    position: Mutex<Result<Position>>,
    cache: Option<Cache>,
    store: Arc<dyn Store>,
    eviction: Eviction,
    announcer: Announcer,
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
            announcer: Announcer::new(store.head()),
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
        self.announcer.stop();
    }

    /// Whether it is closing, or has failed for good.
    pub(crate) fn is_stopped(&self) -> bool {
        self.announcer.is_stopped()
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
        self.announcer.head()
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
            Ok(position) => Writer {
                store: &*self.store,
                cache: self.cache.as_ref(),
                eviction: self.eviction,
                announcer: &self.announcer,
                position,
            },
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
            tracing::warn!(%error, "the state is given up");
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
            Err(Trouble::Cache(_) | Trouble::Erased) => {
                // Another reader may have had it rebuilt meanwhile.
                let is_damaged = || matches!(answer(), Err(Trouble::Cache(_) | Trouble::Erased));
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
        let mut answers = Vec::with_capacity(requests.len());
        let mut tries = 1;
        // The answers that a try has added are durable, so the next goes on from there.
        while let Err(error) = self.write(|writer| writer.answer(&requests, &mut answers, looked)) {
            if !matches!(error, Error::CutOff(_)) || tries == TRIES {
                return Err(error);
            }
            tracing::info!(tries, "a commit was cut off, and is decided again");
            tries += 1;
        }
        // `collect` reuses the answers' memory here, which a loop would not.
        let replies = answers.into_iter().zip(&requests).map(|(answer, request)| match answer {
            Pending::Ready(reply) => Ok(reply),
            Pending::Deferred(seq, now) => self.answer_past(request, seq, now),
        });
        replies.collect()
    }

    fn wait_past(&self, seq: Seq, timeout: Duration) -> Result<Head> {
        Ok(self.announcer.wait_past(seq, timeout))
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
