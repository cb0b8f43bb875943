//! A map for audits, which must remember something of every Turn and yet fit in memory.

use turnledger_projections::RawRow;

use crate::Result;
use crate::cache::{ShelfRows, Shelves};

/// How much it keeps in memory.
const MEMORY_BYTES: usize = 8 << 20;

/// A map of bytes to bytes that overflows into a temporary folder.
///
/// ```
/// let mut spill = turnledger::journal::Spill::default();
/// spill.put(b"turn", b"settled")?;
/// assert_eq!(spill.get(b"turn")?.as_deref(), Some(&b"settled"[..]));
/// # Ok::<(), turnledger::Error>(())
/// ```
#[derive(Debug)]
pub struct Spill {
    pub(super) rows: ShelfRows,
    shelves: Shelves,
}

impl Default for Spill {
    fn default() -> Self {
        Self { rows: ShelfRows::default(), shelves: Shelves::scratch() }
    }
}

impl Spill {
    /// The value last put under a key.
    pub fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(self.rows.row(key)?)
    }

    /// Sets the value under a key.
    pub fn put(&mut self, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Result<()> {
        self.rows.put(key.as_ref(), value.as_ref());
        self.overflow_if_full()
    }

    /// Every key and value, in the order of the keys.
    pub fn entries(self) -> impl Iterator<Item = Result<RawRow>> {
        self.rows.rows(&[]).map(move |row| {
            let _the_folder_must_outlast_the_rows = &self;
            Ok(row?)
        })
    }

    pub(super) fn overflow_if_full(&mut self) -> Result<()> {
        if self.rows.recent_bytes() > MEMORY_BYTES {
            self.shelves.add(&mut self.rows, 0)?;
            self.shelves.merge_all(&mut self.rows)?;
        }
        Ok(())
    }
}
