//! What every request shares: the ledger, reached without blocking the runtime, and news of its head.

use std::sync::{Arc, OnceLock};
use std::thread::sleep;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore, watch};
use tokio::time::Instant;
use turnledger::prelude::*;

use super::metrics::Metrics;
use super::{Settings, Stopper};
use crate::problem::Problem;
use crate::tokens::Keyring;

/// How many reads may run at once. A view of the past can hold a whole state in memory.
const READERS: usize = 4;
/// The least time between two announcements of the head, so that a busy ledger wakes its waiters in bunches.
const PULSE: Duration = Duration::from_millis(5);
/// How soon the thread that follows the head sees that the server has stopped.
const GLANCE: Duration = Duration::from_millis(200);

pub(super) type App = axum::extract::State<Arc<Shared>>;

pub(super) struct Shared {
    ledger: Ledger,
    pub(super) keyring: Keyring,
    pub(super) settings: Settings,
    pub(super) metrics: Metrics,
    pub(super) stopper: Stopper,
    /// Why the server stopped by itself.
    pub(super) failure: OnceLock<Error>,
    /// When the next of those who wait on the agenda may look at it again.
    pub(super) agenda_turn: Mutex<Instant>,
    head: watch::Sender<Seq>,
    readers: Arc<Semaphore>,
}

impl Shared {
    pub(super) fn new(ledger: Ledger, keyring: Keyring, settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            head: watch::Sender::new(ledger.head()?.seq),
            ledger,
            keyring,
            settings,
            metrics: Metrics::default(),
            stopper: Stopper(watch::Sender::new(false)),
            failure: OnceLock::new(),
            agenda_turn: Mutex::new(Instant::now()),
            readers: Arc::new(Semaphore::new(READERS)),
        })
    }

    /// Answers requests in order. Views alone stay off the committer, where a view of the past would hold up writers.
    pub(super) async fn apply(&self, requests: Vec<Request>) -> Result<Vec<Reply>, Problem> {
        if requests.iter().all(|request| matches!(request, Request::View(_))) {
            return self.read(|ledger| ledger.apply(requests)).await;
        }
        let started = Instant::now();
        let replies = self.ledger.apply_async(requests).await;
        if let Err(Error::Storage(_)) = replies {
            // The failure may have broken the ledger. Asking now spares the next caller from finding that out.
            let _ = self.read(|ledger| ledger.view(PolicyView::new())).await;
        }
        let replies = replies.map_err(|error| self.failed(error))?;
        self.metrics.count_commands(&replies, started.elapsed());
        Ok(replies)
    }

    pub(super) async fn apply_one(&self, request: Request) -> Result<Reply, Problem> {
        self.apply(vec![request]).await?.pop().ok_or_else(|| Problem::unavailable("The ledger gave no reply."))
    }

    /// Does something that may block, on a thread that may.
    pub(super) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Ledger) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Problem> {
        let (permit, ledger) = (self.readers.clone().acquire_owned().await, self.ledger.clone());
        let (result, _) =
            tokio::task::spawn_blocking(move || (work(&ledger), permit)).await.map_err(Problem::unavailable)?;
        result.map_err(|error| self.failed(error))
    }

    /// A broken ledger answers nothing more, so the server stops and leaves it to its supervisor to start another.
    fn failed(&self, error: Error) -> Problem {
        if matches!(error, Error::Broken(_)) {
            self.failure.get_or_init(|| error.clone());
            self.stopper.stop();
        }
        error.into()
    }

    pub(super) fn is_stopping(&self) -> bool {
        *self.stopper.0.borrow()
    }

    pub(super) async fn stopping(&self) {
        let _ = self.stopper.0.subscribe().wait_for(|is_stopping| *is_stopping).await;
    }

    /// Waits until there is a record after `seq`, whichever process wrote it.
    pub(super) async fn past(&self, seq: Seq) {
        let _ = self.head.subscribe().wait_for(|head| *head > seq).await;
    }

    /// Announces the head until the server stops. It blocks.
    pub(super) fn follow_head(&self) {
        while !self.is_stopping() {
            let known = *self.head.borrow();
            match self.ledger.subscribe(known + 1).next_within(GLANCE).and_then(|_| self.ledger.head()) {
                Ok(head) if head.seq == known => continue,
                Ok(head) => _ = self.head.send_replace(head.seq),
                Err(error) => {
                    self.failed(error);
                    sleep(GLANCE);
                }
            }
            sleep(PULSE);
        }
    }
}
