//! A table whose memory follows live work: a row that is no longer live moves to the spill, and comes back if asked for.

use std::hash::Hash;

use bincode::{Decode, Encode};
use turnledger::codec::{self, Strings};
use turnledger::prelude::Error;

use super::{Checked, Step};

/// What a [`Book`] holds. A row that no record has touched is the default one.
pub(super) trait Row: Default + Encode + Decode<Strings> {
    type Key: Hash + Eq + Encode;

    /// Keeps this kind of row apart from the others in the spill.
    const TAG: u8;

    fn is_live(&self) -> bool;
}

pub(super) struct Book<R: Row> {
    live: foldhash::HashMap<R::Key, R>,
    /// Buffers that are kept so that the common path allocates nothing.
    key_bytes: Vec<u8>,
    row_bytes: Vec<u8>,
}

impl<R: Row> Default for Book<R> {
    fn default() -> Self {
        Self { live: foldhash::HashMap::default(), key_bytes: Vec::new(), row_bytes: Vec::new() }
    }
}

impl<R: Row> Book<R> {
    /// Lends a row to `change`, wherever it is, and then puts it where it belongs.
    pub(super) fn update<T>(
        &mut self,
        key: R::Key,
        step: &mut Step<'_>,
        change: impl FnOnce(&mut R, &mut Step<'_>) -> Checked<T>,
    ) -> Checked<T> {
        if let Some(row) = self.live.get_mut(&key) {
            let answer = change(row, step)?;
            if !row.is_live() {
                overwrite(&mut self.row_bytes, row);
                overwrite(&mut self.key_bytes, &(R::TAG, &key));
                step.spill.put(&self.key_bytes[..], &self.row_bytes[..])?;
                self.live.remove(&key);
            }
            return Ok(answer);
        }

        overwrite(&mut self.key_bytes, &(R::TAG, &key));
        let stored = step.spill.get(&self.key_bytes)?;
        let mut row = stored.as_deref().map_or_else(|| Ok(R::default()), decode)?;
        let answer = change(&mut row, step)?;
        if row.is_live() {
            self.live.insert(key, row);
        } else {
            overwrite(&mut self.row_bytes, &row);
            if stored.as_deref() != Some(&self.row_bytes[..]) {
                step.spill.put(&self.key_bytes[..], &self.row_bytes[..])?;
            }
        }
        Ok(answer)
    }

    /// [`Book::update`], for a change that cannot fail and has nothing to report.
    pub(super) fn with<T>(&mut self, key: R::Key, step: &mut Step<'_>, change: impl FnOnce(&mut R) -> T) -> Checked<T> {
        self.update(key, step, |row, _| Ok(change(row)))
    }

    pub(super) fn live(&self) -> impl Iterator<Item = (&R::Key, &R)> {
        self.live.iter()
    }
}

fn overwrite(bytes: &mut Vec<u8>, value: &impl Encode) {
    bytes.clear();
    codec::encode_into(value, bytes);
}

fn decode<R: Row>(bytes: &[u8]) -> Checked<R> {
    codec::decode(bytes).map_err(|problem| Error::from(std::io::Error::other(problem)))
}
