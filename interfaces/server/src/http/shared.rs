//! What every request shares: the ledger, the tokens, and news of the head.

use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use tokio::sync::{Mutex, watch};
use tokio::time::Instant;
use turnledger::prelude::{Clock, Error, Ledger, Seq};

use super::counters::Counters;
use super::settings::{Settings, Stopper};
use crate::gateway::Link;
use crate::tokens::Keyring;

/// The least time between two announcements of the head, so that a busy ledger wakes its waiters in bunches.
const ANNOUNCE_INTERVAL: Duration = Duration::from_millis(5);
/// How soon the thread that follows the head sees that the server has stopped, or tries a failed ledger again.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

pub(super) type App = axum::extract::State<Arc<Shared>>;

pub(super) struct Shared {
    pub(super) link: Arc<Link>,
    pub(super) clock: Clock,
    pub(super) keyring: Keyring,
    pub(super) settings: Settings,
    pub(super) counters: Counters,
    pub(super) stopper: Stopper,
    /// When the next of those who wait for a change may ask their views again.
    pub(super) next_recheck: Mutex<Instant>,
    head: watch::Sender<Seq>,
}

impl Shared {
    pub(super) fn new(ledger: Ledger, keyring: Keyring, settings: Settings) -> Result<Self, Error> {
        Ok(Self {
            head: watch::Sender::new(ledger.head()?.seq),
            clock: ledger.journal().origin()?.clock,
            link: Arc::new(Link::new(ledger)),
            keyring,
            settings,
            counters: Counters::new(),
            stopper: Stopper::new(),
            next_recheck: Mutex::new(Instant::now()),
        })
    }

    /// Asks views again after a change. They take the committer's lock, so all who wait share a quarter of its time.
    pub(super) async fn recheck<T>(&self, views: impl Future<Output = T>) -> T {
        let mut next_recheck = self.next_recheck.lock().await;
        tokio::time::sleep_until(*next_recheck).await;
        let started = Instant::now();
        let answer = views.await;
        *next_recheck = Instant::now() + started.elapsed() * 3;
        answer
    }

    /// Waits until there is a record after `seq`, whichever process wrote it.
    pub(super) async fn past(&self, seq: Seq) {
        self.head.subscribe().wait_for(|head| *head > seq).await.expect("the sender is borrowed for the whole wait");
    }

    /// Announces the head until the server stops. It blocks.
    pub(super) fn follow_head(&self) {
        let ledger = self.link.ledger();
        let mut is_failing = false;
        while !self.stopper.is_stopping() {
            let known = *self.head.borrow();
            let head = ledger.subscribe(known + 1).next_within(POLL_INTERVAL).and_then(|_| ledger.head());
            match &head {
                Ok(head) if head.seq == known => {}
                Ok(head) => {
                    self.head.send_replace(head.seq);
                    sleep(ANNOUNCE_INTERVAL);
                }
                Err(error) => {
                    if !is_failing {
                        tracing::warn!(%error, "cannot follow the ledger's head");
                    }
                    sleep(POLL_INTERVAL);
                }
            }
            is_failing = head.is_err();
        }
    }
}
