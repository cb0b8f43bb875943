//! A map for audits, which must remember something of every Turn and yet fit in memory.

use foldhash::HashMap;
use turnledger_projections::RawRow;

use crate::Result;
use crate::cache::{Batch, Shelves};

/// How much it keeps in memory, counting what each entry costs there.
const MEMORY_BYTES: usize = 16 << 20;
const ENTRY_BYTES: usize = 96;

/// A map of bytes to bytes that overflows into a temporary folder.
///
/// ```
/// let mut spill = turnledger::journal::Spill::new()?;
/// spill.put(b"turn", b"settled")?;
/// assert_eq!(spill.get(b"turn")?.as_deref(), Some(&b"settled"[..]));
/// # Ok::<(), turnledger::Error>(())
/// ```
#[derive(Debug)]
pub struct Spill {
    recent: HashMap<Vec<u8>, Vec<u8>>,
    bytes: usize,
    shelves: Shelves,
}

impl Spill {
    /// An empty map.
    pub fn new() -> Result<Self> {
        Ok(Self { recent: HashMap::default(), bytes: 0, shelves: Shelves::scratch() })
    }

    /// The value last put under a key.
    pub fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        match self.recent.get(key) {
            Some(value) => Ok(Some(value.clone())),
            None => Ok(self.shelves.now().row(key)?),
        }
    }

    /// Sets the value under a key.
    pub fn put(&mut self, key: impl Into<Vec<u8>>, value: impl Into<Vec<u8>>) -> Result<()> {
        let (key, value) = (key.into(), value.into());
        self.bytes += key.len() + value.len() + ENTRY_BYTES;
        self.recent.insert(key, value);
        if self.bytes > MEMORY_BYTES { self.overflow() } else { Ok(()) }
    }

    /// Every key and value, in the order of the keys.
    pub fn entries(mut self) -> Result<impl Iterator<Item = Result<RawRow>>> {
        self.overflow()?;
        let rows = self.shelves.now().rows(&[]);
        Ok(rows.map(move |row| {
            let _the_folder_must_outlast_the_rows = &self;
            Ok(row?)
        }))
    }

    fn overflow(&mut self) -> Result<()> {
        let mut batch = Batch::default();
        self.recent.drain().for_each(|(key, value)| batch.push(&key, &value));
        self.bytes = 0;
        self.shelves.add(batch, 0)?;
        Ok(self.shelves.merge_all()?)
    }
}
