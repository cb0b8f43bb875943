//! Rows that nothing need outlast, such as those of a replay, kept in a temporary folder once memory has its share.

use std::sync::Arc;

use super::flusher::Flusher;
use super::rows::EvictedRows;
use super::sorted::FileSet;
use crate::Result;

/// How much gathers in memory, while as much again is on its way to the folder.
const MEMORY_BYTES: usize = 4 << 20;

pub(crate) struct Overflow {
    pub(crate) rows: EvictedRows,
    files: Arc<FileSet>,
    flusher: Flusher,
}

impl Default for Overflow {
    fn default() -> Self {
        Self::new(EvictedRows::default(), FileSet::temporary())
    }
}

impl Overflow {
    fn new(rows: EvictedRows, files: FileSet) -> Self {
        Self { rows, files: Arc::new(files), flusher: Flusher::named("turnledger-spill") }
    }

    /// A copy that can go on by itself. Only what is in memory is copied.
    pub(crate) fn fork(&self) -> Result<Self> {
        self.flusher.finish()?;
        Ok(Self::new(self.rows.clone(), self.files.fork()))
    }

    pub(crate) fn make_room(&mut self) -> Result<()> {
        if self.rows.recent_bytes() < MEMORY_BYTES {
            return Ok(());
        }
        let files = self.files.clone();
        self.flusher.start(&mut self.rows, &self.files, move |frozen| Ok(files.absorb(frozen)?))
    }
}

impl Drop for Overflow {
    fn drop(&mut self) {
        // The folder goes with the last handle on the files, which must not be that of a thread that outlives us.
        self.flusher.wait();
    }
}
