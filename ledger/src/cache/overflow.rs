//! Rows that nothing need outlast, such as those of a replay, kept in a temporary folder once memory has its share.

use std::sync::Arc;

use super::{EvictedRows, Shelves};
use crate::Result;
use crate::background::Background;

/// How much gathers in memory, while as much again is on its way to the folder.
const MEMORY_BYTES: usize = 4 << 20;

pub(crate) struct Overflow {
    pub(crate) rows: EvictedRows,
    shelves: Arc<Shelves>,
    writer: Background,
}

impl Default for Overflow {
    fn default() -> Self {
        let writer = Background::named("turnledger-spill");
        Self { rows: EvictedRows::default(), shelves: Arc::new(Shelves::scratch()), writer }
    }
}

impl Overflow {
    pub(crate) fn make_room(&mut self) -> Result<()> {
        if self.rows.recent_bytes() < MEMORY_BYTES {
            return Ok(());
        }
        self.writer.finish()?;
        let (shelves, leaving) = (self.shelves.clone(), self.rows.set_apart(self.shelves.runs()));
        self.writer.start(move || Ok(shelves.absorb(&leaving)?))
    }
}

impl Drop for Overflow {
    fn drop(&mut self) {
        // The folder goes with the last handle on the shelves, which must not be that of a thread that outlives us.
        let _ = self.writer.finish();
    }
}
