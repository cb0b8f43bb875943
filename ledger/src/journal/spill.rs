//! A map for audits, which must remember something of every Turn and yet fit in memory.

use std::fmt;

use turnledger_projections::RawRow;
use turnledger_projections::prelude::Time;

use crate::Result;
use crate::cache::Overflow;

/// A map of bytes to bytes that overflows into a temporary folder.
///
/// ```
/// let mut spill = turnledger::internal::Spill::default();
/// spill.put(b"turn", b"settled")?;
/// assert_eq!(spill.get(b"turn")?.as_deref(), Some(&b"settled"[..]));
/// # Ok::<(), turnledger::Error>(())
/// ```
#[derive(Default)]
pub struct Spill(Overflow);

impl Spill {
    /// The value last put under a key.
    pub fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        Ok(self.0.rows.row(key)?)
    }

    /// Sets the value under a key.
    pub fn put(&mut self, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Result<()> {
        self.0.rows.put(key.as_ref(), value.as_ref());
        self.0.make_room()
    }

    /// A copy that can go on by itself. It costs no more than the part that is in memory.
    pub fn fork(&self) -> Result<Self> {
        self.0.fork().map(Self)
    }

    /// Every key and value, in the order of the keys.
    pub fn entries(self) -> impl Iterator<Item = Result<RawRow>> {
        self.0.rows.rows(&[], Time::MIN).map(move |row| {
            // The iterator takes the folder with it, so that it is removed only after the last row is read.
            let _folder = &self;
            Ok(row?)
        })
    }
}

impl fmt::Debug for Spill {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Spill")
    }
}
