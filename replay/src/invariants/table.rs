//! A table whose memory follows live work: a row that is no longer live moves to the spill, and comes back if asked for.

use std::hash::Hash;

use bincode::{Decode, Encode};
use turnledger::internal::codec::{self, Strings};
use turnledger::prelude::Error;

use super::check::{Check, Result};

/// What a [`Table`] holds. A row that no record has touched is the default one.
pub(super) trait Row: Default + Encode + Decode<Strings> {
    type Key: Hash + Eq + Encode;

    /// Keeps this kind of row apart from the others in the spill.
    const TAG: u8;

    fn is_live(&self) -> bool;
}

pub(super) struct Table<R: Row> {
    live: foldhash::HashMap<R::Key, R>,
    /// Buffers that are kept so that the common path allocates nothing.
    key_bytes: Vec<u8>,
    row_bytes: Vec<u8>,
}

impl<R: Row> Default for Table<R> {
    fn default() -> Self {
        Self { live: foldhash::HashMap::default(), key_bytes: Vec::new(), row_bytes: Vec::new() }
    }
}

impl<R: Row> Table<R> {
    /// Lends a row to `change`, wherever it is, and then puts it where it belongs.
    pub(super) fn update<T>(
        &mut self,
        key: R::Key,
        check: &mut Check<'_>,
        change: impl FnOnce(&mut R, &mut Check<'_>) -> Result<T>,
    ) -> Result<T> {
        if let Some(row) = self.live.get_mut(&key) {
            let answer = change(row, check)?;
            if !row.is_live() {
                overwrite(&mut self.row_bytes, row);
                overwrite(&mut self.key_bytes, &(R::TAG, &key));
                check.spill.put(&self.key_bytes[..], &self.row_bytes[..])?;
                self.live.remove(&key);
            }
            return Ok(answer);
        }

        overwrite(&mut self.key_bytes, &(R::TAG, &key));
        let stored = check.spill.get(&self.key_bytes)?;
        let mut row = stored.as_deref().map_or_else(|| Ok(R::default()), decode)?;
        let answer = change(&mut row, check)?;
        if row.is_live() {
            self.live.insert(key, row);
        } else {
            overwrite(&mut self.row_bytes, &row);
            if stored.as_deref() != Some(&self.row_bytes[..]) {
                check.spill.put(&self.key_bytes[..], &self.row_bytes[..])?;
            }
        }
        Ok(answer)
    }

    /// [`Table::update`], for a change that cannot fail and has nothing to report.
    pub(super) fn with<T>(
        &mut self,
        key: R::Key,
        check: &mut Check<'_>,
        change: impl FnOnce(&mut R) -> T,
    ) -> Result<T> {
        self.update(key, check, |row, _| Ok(change(row)))
    }

    /// [`Table::update`], for a change that cannot fail and may have something to report.
    pub(super) fn checked<T>(
        &mut self,
        key: R::Key,
        check: &mut Check<'_>,
        change: impl FnOnce(&mut R, &mut Check<'_>) -> T,
    ) -> Result<T> {
        self.update(key, check, |row, check| Ok(change(row, check)))
    }

    pub(super) fn live(&self) -> impl Iterator<Item = (&R::Key, &R)> {
        self.live.iter()
    }
}

fn overwrite(bytes: &mut Vec<u8>, value: &impl Encode) {
    bytes.clear();
    codec::encode_into(value, bytes);
}

fn decode<R: Row>(bytes: &[u8]) -> Result<R> {
    codec::decode(bytes).map_err(|problem| Error::from(std::io::Error::other(problem)))
}
