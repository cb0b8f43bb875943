//! Keeping a process from being suspended while it holds a lock that others wait for.

use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

static GATE: RwLock<()> = RwLock::new(());

/// Hold this while taking such a lock, or for all of a short use of one. Never take it twice on one thread.
pub(crate) fn postpone() -> RwLockReadGuard<'static, ()> {
    GATE.read().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for all who have postponed it, and holds up any others.
pub(crate) fn begin() -> RwLockWriteGuard<'static, ()> {
    GATE.write().unwrap_or_else(PoisonError::into_inner)
}
