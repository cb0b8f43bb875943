//! The process that has the store open.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::listener::Listener;
use crate::cache::Cache;
use crate::chain::Head;
use crate::engine::Engine;
use crate::error::Result;
use crate::folder::{CACHE, Claim, Folder, FolderStore, Lock};
use crate::fork::locked;
use crate::queue::Queue;
use crate::store::Store;

/// sled is the store of record, so the write-ahead log is sealed into it once no commit has come for this long.
const SEAL_WHEN_IDLE: Duration = Duration::from_secs(1);

/// The fields are dropped in this order: the guests are answered, the store is closed, and only then the lock goes.
pub(super) struct Owner {
    listener: Listener,
    queue: Arc<Queue>,
    engine: Arc<Engine>,
    store: Arc<FolderStore>,
    claim: Claim,
    opened: Instant,
    /// The head when it was last looked at, and since when it has been that.
    latest: Mutex<(Head, Instant)>,
}

impl Owner {
    pub(super) fn open(folder: &Folder, lock: Lock) -> Result<Self> {
        let claim = Claim::new(folder, lock)?;
        let store = Arc::new(FolderStore::open(folder, &claim)?);
        let engine = Arc::new(Engine::open(store.clone(), Some(Cache::open(&folder.join(CACHE))))?);
        let queue = Arc::new(Queue::new(engine.clone()));
        let listener = Listener::start(folder, &claim, engine.clone(), queue.clone())?;
        tracing::debug!(folder = %folder.path().display(), records = store.head().seq, "opened the folder");
        let opened = Instant::now();
        let latest = Mutex::new((store.head(), opened));
        Ok(Self { listener, queue, engine, store, claim, opened, latest })
    }

    pub(super) fn queue(&self) -> &Queue {
        &self.queue
    }

    /// The last record that anyone has been told of.
    pub(super) fn head(&self) -> Head {
        self.engine.announced_head()
    }

    pub(super) fn age(&self) -> Duration {
        self.opened.elapsed()
    }

    /// Whether it must take no more calls.
    pub(super) fn is_spent(&self) -> bool {
        self.engine.is_stopped()
    }

    pub(super) fn stop_serving(&self) {
        self.engine.stop();
    }

    /// Does what is due now and then. After an error it should step down.
    pub(super) fn look_after(&self) -> Result<()> {
        self.engine.ensure_sound()?;
        self.store.ensure_in_place()?;
        self.listener.ensure_in_place()?;
        self.claim.hand_back();

        let head = self.head();
        let mut latest = locked(&self.latest);
        if latest.0 != head {
            *latest = (head, Instant::now());
        }
        if latest.1.elapsed() >= SEAL_WHEN_IDLE {
            self.store.seal()?;
        }
        Ok(())
    }
}
