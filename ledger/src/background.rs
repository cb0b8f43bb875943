//! Work that no command should wait for.

use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use crate::{Error, Result};

/// One piece of work at a time, on a thread of its own.
pub(crate) struct Background {
    name: &'static str,
    thread: Mutex<Option<JoinHandle<Result<()>>>>,
}

impl Background {
    pub(crate) fn named(name: &'static str) -> Self {
        Self { name, thread: Mutex::new(None) }
    }

    /// Call it when the last piece of work is over.
    pub(crate) fn start(&self, work: impl FnOnce() -> Result<()> + Send + 'static) -> Result<()> {
        // A thread that ends at once must still be found by whoever waits for it.
        let mut thread = self.thread.lock();
        *thread = Some(thread::Builder::new().name(self.name.into()).spawn(work)?);
        Ok(())
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.thread.lock().as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// Waits for the work, if there is any, and tells once how it went.
    pub(crate) fn finish(&self) -> Result<()> {
        let Some(thread) = self.thread.lock().take() else { return Ok(()) };
        thread.join().unwrap_or_else(|_| Err(Error::Broken(format!("the thread {} has stopped", self.name))))
    }
}
