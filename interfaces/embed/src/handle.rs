//! The ledger of a connection, which is there only between its opening and its closing.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{PoisonError, RwLock};

use turnledger::prelude::Ledger;

use crate::failure::{Failure, Result};

#[derive(Default)]
pub(crate) struct Handle {
    /// Calls hold this for reading, so closing waits for them.
    ledger: RwLock<Option<Ledger>>,
    is_closing: AtomicBool,
}

impl Handle {
    pub(crate) fn set(&self, ledger: Ledger) -> Result<()> {
        let mut open = self.ledger.write().unwrap_or_else(PoisonError::into_inner);
        // Asked under the lock, so that a close which overtook the opening leaves no ledger open behind it.
        self.ensure_open()?;
        *open = Some(ledger);
        Ok(())
    }

    pub(crate) fn with_ledger<T>(&self, work: impl FnOnce(&Ledger) -> Result<T>) -> Result<T> {
        let ledger = self.ledger.read().unwrap_or_else(PoisonError::into_inner);
        work(ledger.as_ref().ok_or_else(Failure::closed)?)
    }

    pub(crate) fn ensure_open(&self) -> Result<()> {
        if self.is_closing.load(SeqCst) { Err(Failure::closed()) } else { Ok(()) }
    }

    /// Whether there may be a ledger that nobody has begun to close. This never blocks.
    pub(crate) fn needs_closing(&self) -> bool {
        !self.is_closing.load(SeqCst) && self.ledger.try_read().map_or(true, |ledger| ledger.is_some())
    }

    /// Turns new calls away, and has those that wait give up. Calls that are queued still find the ledger.
    pub(crate) fn begin_closing(&self) {
        self.is_closing.store(true, SeqCst);
    }

    /// Takes the ledger away, once no call is using it.
    pub(crate) fn take(&self) -> Option<Ledger> {
        self.ledger.write().unwrap_or_else(PoisonError::into_inner).take()
    }
}
