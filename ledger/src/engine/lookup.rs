//! The backing store that the rules are given: rows from the cache, and records from wherever the caller has them.

use std::cell::RefCell;

use turnledger_projections::prelude::*;
use turnledger_projections::{BackingStore, Fault, RawRow, Rows, State};

use crate::Result;
use crate::cache::EvictedRows;

pub(crate) struct Lookup<'a, F> {
    pub(crate) rows: &'a EvictedRows,
    pub(crate) records: F,
}

impl<F: Fn(Seq) -> Result<Record>> BackingStore for Lookup<'_, F> {
    fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        self.rows.row(key)
    }

    fn rows(&self, prefix: &[u8], since: Time) -> Rows<'_> {
        Box::new(self.rows.rows(prefix, since))
    }

    fn record(&self, seq: Seq) -> Result<Record, Fault> {
        (self.records)(seq).map_err(Fault::from)
    }
}

/// How many rows one command is likely to read and then change.
const REMEMBERED: usize = 8;

/// The backing store for one command. Its rule reads a row to check it, and the fold then reads the row again to change
/// it, so the first few are remembered. Nothing is evicted in between, so they cannot go stale.
pub(super) struct Remembering<B> {
    backing: B,
    rows: RefCell<Vec<RawRow>>,
}

impl<B> Remembering<B> {
    pub(super) fn new(backing: B) -> Self {
        Self { backing, rows: RefCell::default() }
    }
}

impl<B: BackingStore> BackingStore for Remembering<B> {
    fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        let mut remembered = self.rows.borrow_mut();
        if let Some((_, row)) = remembered.iter().find(|(known, _)| known == key) {
            return Ok(Some(row.clone()));
        }
        let found = self.backing.row(key)?;
        if let Some(row) = &found
            && remembered.len() < REMEMBERED
        {
            remembered.push((key.to_vec(), row.clone()));
        }
        Ok(found)
    }

    fn rows(&self, prefix: &[u8], since: Time) -> Rows<'_> {
        self.backing.rows(prefix, since)
    }

    fn record(&self, seq: Seq) -> Result<Record, Fault> {
        self.backing.record(seq)
    }
}

/// A digest of a whole state, which does not depend on what has been evicted.
pub(crate) fn digest(state: &State, rows: &EvictedRows) -> Result<Hash, Fault> {
    let backing = Lookup { rows, records: |seq| Err(Refusal::no_record(seq).into()) };
    let mut hasher = blake3::Hasher::new();
    let mut buffer = Vec::new();
    for row in state.dump(&backing) {
        turnledger_projections::codec::encode_into(&row?, &mut buffer);
        if buffer.len() >= 1 << 16 {
            hasher.update(&buffer);
            buffer.clear();
        }
    }
    Ok(Hash(hasher.update(&buffer).finalize().into()))
}
