//! Moving recent rows from memory to a file, while commands go on.

use super::rows::EvictedRows;
use super::sorted::{FileSet, Memtable};
use crate::Result;
use crate::background::Background;

pub(super) struct Flusher(Background);

impl Flusher {
    pub(super) fn named(thread: &'static str) -> Self {
        Self(Background::named(thread))
    }

    /// Freezes the recent rows, and starts `write`, which must add them to `files`.
    /// An error is that of the flush before, and after it `rows` is of no use.
    pub(super) fn start(
        &self,
        rows: &mut EvictedRows,
        files: &FileSet,
        write: impl FnOnce(&Memtable) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        // Freezing lets go of the rows that were frozen last time, so they must be in `files` first.
        self.finish()?;
        let frozen = rows.0.freeze(files.files());
        self.0.start(move || write(&frozen))
    }

    /// Waits until the frozen rows are in their file.
    pub(super) fn finish(&self) -> Result<()> {
        self.0.finish()
    }

    pub(super) fn is_busy(&self) -> bool {
        self.0.is_busy()
    }

    /// Waits for the flush. The caller is giving up its rows, so a failure loses nothing.
    pub(super) fn wait(&self) {
        if let Err(error) = self.finish() {
            tracing::warn!(%error, "a cache could not be written");
        }
    }
}
