//! Waking those who wait for a record. A notification carries nothing: whoever is woken looks at the journal.

use std::sync::{Arc, OnceLock, Weak};
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::connection::{Attempt, Connection};
use super::pool::Pool;
use crate::Result;

/// A notification can be lost, so nobody waits longer than this without a look.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// How often the listener checks that it is still wanted and connected.
const BEAT: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Bell {
    times_rung: Mutex<u64>,
    rung: Condvar,
    listener: OnceLock<Result<()>>,
}

pub(super) fn channel(ledger: i32) -> String {
    format!("turnledger_{ledger}")
}

impl Bell {
    pub(super) fn ring(&self) {
        *self.times_rung.lock() += 1;
        self.rung.notify_all();
    }

    /// Starts listening for other hosts, unless it has. Pass the result to [`Bell::wait`], after a look at the journal.
    pub(super) fn listen(self: &Arc<Self>, pool: &Arc<Pool>, ledger: i32) -> Result<u64> {
        let start = || {
            let (bell, pool) = (Arc::downgrade(self), pool.clone());
            thread::Builder::new().name("turnledger-listen".into()).spawn(move || {
                while bell.strong_count() > 0 {
                    let _ = relay(&bell, &pool, ledger);
                    thread::sleep(BEAT);
                }
            })?;
            Ok(())
        };
        self.listener.get_or_init(start).clone().map(|()| *self.times_rung.lock())
    }

    pub(super) fn wait(&self, times_rung: u64, timeout: Duration) {
        self.rung.wait_while_for(&mut self.times_rung.lock(), |now| *now == times_rung, timeout.min(LONGEST_WAIT));
    }
}

/// Rings for each notification, for as long as one connection and the bell last.
fn relay(bell: &Weak<Bell>, pool: &Pool, ledger: i32) -> Attempt<()> {
    let weak = bell.clone();
    let ring = move || weak.upgrade().iter().for_each(|bell| bell.ring());
    let connection = Connection::listening(&pool.settings, ring.clone())?;
    connection.script(&format!("LISTEN {}", channel(ledger)))?;
    // Something may have been written while nobody listened.
    ring();
    while bell.strong_count() > 0 && connection.idle(BEAT) {}
    Ok(())
}
