//! The ledger, reached without blocking the runtime, and whether it is well.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout};
use turnledger::prelude::{Error, Ledger, PolicyView, Reply, Request, Seq};

use crate::problem::Problem;

/// How many reads may run at once. A view of the past can hold a whole state in memory.
const READERS: usize = 4;
/// How long the ledger may take to answer a check of its health.
const CHECK_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a good check stands. Anyone may ask for one, and each takes the committer's lock.
const CHECK_LIFE: Duration = Duration::from_millis(100);

pub(crate) struct Link {
    ledger: Ledger,
    readers: Arc<Semaphore>,
    /// Checks have a thread of their own, so that slow views cannot fail them, and only one, since they may hang.
    checker: Arc<Semaphore>,
    health: Mutex<Health>,
}

#[derive(Default)]
struct Health {
    /// The highest `seq` that the ledger is known to have had.
    head: Seq,
    /// Whether a write failed for storage, and no record is known to have been written since.
    write_failed: bool,
    checked_at: Option<Instant>,
}

impl Health {
    fn saw(&mut self, seq: Seq) {
        if seq > self.head {
            self.head = seq;
            self.write_failed = false;
        }
    }
}

impl Link {
    pub(crate) fn new(ledger: Ledger) -> Self {
        Self {
            ledger,
            readers: Arc::new(Semaphore::new(READERS)),
            checker: Arc::new(Semaphore::new(1)),
            health: Mutex::default(),
        }
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// Does something that may block, on a thread that may.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Ledger) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Problem> {
        self.on_thread(&self.readers, work).await
    }

    /// Answers requests in order. Views alone stay off the committer, where a view of the past would hold up writers.
    pub(super) async fn apply(&self, requests: Vec<Request>) -> Result<Vec<Reply>, Problem> {
        if requests.iter().all(|request| matches!(request, Request::View(_))) {
            return self.read(|ledger| ledger.apply(requests)).await;
        }
        let writes = requests.iter().any(|request| matches!(request, Request::Command(order) if !order.preview));
        let replies = self.ledger.apply_async(requests).await;
        match &replies {
            Ok(replies) => {
                if let Some(seq) = replies.iter().rev().find_map(written) {
                    let mut health = self.health.lock();
                    health.saw(seq);
                    health.write_failed = false;
                }
            }
            Err(error) if writes && error.is_storage() => self.note_failed_write(error).await,
            Err(_) => {}
        }
        Ok(replies?)
    }

    async fn note_failed_write(&self, error: &Error) {
        tracing::warn!(%error, "a write failed");
        // Part of the write may be stored. Reading the head first keeps that from passing for a later success.
        let head = self.check().await;
        let mut health = self.health.lock();
        health.saw(head.unwrap_or_default());
        health.write_failed = true;
    }

    /// Fails while the ledger does not answer, and from a failed write until any process has written again.
    ///
    /// It needs no token, so it gives no cause, which could name a path or a host.
    pub(crate) async fn ensure_healthy(&self) -> Result<(), Problem> {
        let is_fresh = |health: &Health| health.checked_at.is_some_and(|time| time.elapsed() < CHECK_LIFE);
        {
            let health = self.health.lock();
            if !health.write_failed && is_fresh(&health) {
                return Ok(());
            }
        }
        let head = self.check().await;
        let mut health = self.health.lock();
        health.checked_at = head.map(|_| Instant::now());
        health.saw(head.ok_or_else(|| Problem::unavailable("The ledger does not answer."))?);
        if health.write_failed { Err(Problem::unavailable("The ledger's last write failed.")) } else { Ok(()) }
    }

    /// The head, if the ledger answers a view in time.
    async fn check(&self) -> Option<Seq> {
        let ask = |ledger: &Ledger| ledger.view(PolicyView::new()).and_then(|_| ledger.head());
        let head = timeout(CHECK_TIMEOUT, self.on_thread(&self.checker, ask)).await;
        if head.is_err() {
            tracing::warn!("the ledger did not answer a check of its health in time");
        }
        Some(head.ok()?.ok()?.seq)
    }

    async fn on_thread<T: Send + 'static>(
        &self,
        threads: &Arc<Semaphore>,
        work: impl FnOnce(&Ledger) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Problem> {
        let permit = threads.clone().acquire_owned().await.map_err(Problem::unavailable)?;
        let ledger = self.ledger.clone();
        let thread = tokio::task::spawn_blocking(move || {
            // The thread keeps its permit even if the caller stops waiting.
            let _permit = permit;
            work(&ledger)
        });
        let result = thread.await.map_err(Problem::unavailable)?;
        if let Err(error) = &result
            && error.is_storage()
        {
            tracing::warn!(%error, "a read failed");
        }
        Ok(result?)
    }
}

fn written(reply: &Reply) -> Option<Seq> {
    match reply {
        Reply::Receipt(receipt) if !receipt.replayed => Some(receipt.seq),
        _ => None,
    }
}
