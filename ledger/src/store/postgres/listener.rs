//! Waking those who wait for a record. A notification carries nothing: whoever is woken looks at the journal.

use std::sync::{Arc, OnceLock, Weak};
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::connection::Connection;
use super::failure::Attempt;
use super::pool::Pool;
use crate::Result;

/// A notification can be lost, so nobody waits longer than this without a look.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// How often the listening thread checks that it is still wanted and connected.
const CHECK_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Listener {
    /// A count, so that a notification between a waiter's look and its wait is not missed.
    notifications: Mutex<u64>,
    notified: Condvar,
    started: OnceLock<Result<()>>,
}

pub(super) fn channel(ledger: i32) -> String {
    format!("turnledger_{ledger}")
}

impl Listener {
    pub(super) fn notify(&self) {
        *self.notifications.lock() += 1;
        self.notified.notify_all();
    }

    /// Starts listening for other hosts, unless it has. Pass the result to [`Self::wait`], after a look at the journal.
    pub(super) fn listen(self: &Arc<Self>, pool: &Arc<Pool>, ledger: i32) -> Result<u64> {
        self.started.get_or_init(|| start(Arc::downgrade(self), pool.clone(), ledger)).clone()?;
        Ok(*self.notifications.lock())
    }

    pub(super) fn wait(&self, seen: u64, timeout: Duration) {
        self.notified.wait_while_for(&mut self.notifications.lock(), |now| *now == seen, timeout.min(LONGEST_WAIT));
    }
}

fn start(listener: Weak<Listener>, pool: Arc<Pool>, ledger: i32) -> Result<()> {
    thread::Builder::new().name("turnledger-listen".into()).spawn(move || {
        while let Err(failure) = relay(&listener, &pool, ledger) {
            tracing::debug!(problem = failure.message, "listening for other hosts failed");
            thread::sleep(CHECK_INTERVAL);
            if listener.strong_count() == 0 {
                break;
            }
        }
    })?;
    Ok(())
}

/// Passes each notification on, until the listener is dropped or the connection fails.
fn relay(listener: &Weak<Listener>, pool: &Pool, ledger: i32) -> Attempt<()> {
    let weak = listener.clone();
    let notify = move || {
        if let Some(listener) = weak.upgrade() {
            listener.notify();
        }
    };
    let connection = Connection::listening(&pool.settings, notify.clone())?;
    connection.script(&format!("LISTEN {}", channel(ledger)))?;
    // Something may have been written while nobody listened.
    notify();
    while listener.strong_count() > 0 {
        connection.idle(CHECK_INTERVAL)?;
    }
    Ok(())
}
