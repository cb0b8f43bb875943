//! Telling those who wait that a record has become durable.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use turnledger_projections::prelude::Seq;

use crate::chain::Head;

/// The longest that one wait lasts. Its caller waits again.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// It has a lock of its own, so that asking for the head never waits for a commit.
pub(super) struct Announcer {
    head: Mutex<Head>,
    /// It changes under the head's lock, so that no waiter misses it.
    is_stopped: AtomicBool,
    changed: Condvar,
}

impl Announcer {
    pub(super) fn new(head: Head) -> Self {
        Self { head: Mutex::new(head), is_stopped: AtomicBool::new(false), changed: Condvar::new() }
    }

    pub(super) fn head(&self) -> Head {
        *self.head.lock()
    }

    pub(super) fn announce(&self, head: Head) {
        *self.head.lock() = head;
        self.changed.notify_all();
    }

    /// Returns the head once it is past `seq`, or sooner.
    pub(super) fn wait_past(&self, seq: Seq, timeout: Duration) -> Head {
        let mut head = self.head.lock();
        self.changed.wait_while_for(&mut head, |head| head.seq <= seq && !self.is_stopped(), timeout.min(LONGEST_WAIT));
        *head
    }

    /// Ends every wait, now and later.
    pub(super) fn stop(&self) {
        let _head = self.head.lock();
        self.is_stopped.store(true, Relaxed);
        self.changed.notify_all();
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed)
    }
}
