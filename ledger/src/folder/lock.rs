//! The lock on a folder itself, which needs no file and so works on a read-only disk.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::error::{AtPath, Result};
use crate::fork::Withheld;

pub(crate) struct Lock {
    folder: File,
    _withheld: Withheld,
}

impl Lock {
    /// For the one process that writes. `None` if anyone holds the lock.
    pub(crate) fn exclusive(path: &Path) -> Result<Option<Self>> {
        Self::take(path, File::try_lock)
    }

    /// For those that read the files. `None` if a writer holds the lock.
    pub(crate) fn shared(path: &Path) -> Result<Option<Self>> {
        Self::take(path, File::try_lock_shared)
    }

    fn take(path: &Path, try_lock: fn(&File) -> Result<(), TryLockError>) -> Result<Option<Self>> {
        let (folder, withheld) = Withheld::open(|| File::open(path)).at(path)?;
        match try_lock(&folder) {
            Ok(()) => Ok(Some(Self { folder, _withheld: withheld })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).at(path),
        }
    }

    /// The folder that was locked, wherever it is by now.
    pub(super) fn folder(&self) -> &File {
        &self.folder
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is about to `exec` shares the descriptor.
        if let Err(error) = self.folder.unlock() {
            tracing::warn!(%error, "cannot unlock a folder");
        }
    }
}
