//! A table whose memory follows live work: a row that is no longer live moves to the spill, and comes back if asked for.

use std::hash::Hash;

use bincode::{Decode, Encode};
use turnledger::internal::Spill;
use turnledger::internal::codec::{self, Strings};
use turnledger::prelude::Error;

use super::check::{Check, Result};

/// What a [`Table`] holds. A row that no record has touched is the default one.
pub(super) trait Row: Default + Encode + Decode<Strings> {
    type Key: Clone + Hash + Eq + Encode;

    /// Keeps this kind of row apart from the others in the spill.
    const TAG: u8;

    fn is_live(&self) -> bool;
}

#[derive(Clone)]
pub(super) struct Table<R: Row> {
    live: foldhash::HashMap<R::Key, R>,
    /// How many live rows there must be for the next sweep.
    sweep_at: usize,
    /// Buffers that are kept so that the common path allocates nothing.
    key_bytes: Vec<u8>,
    row_bytes: Vec<u8>,
}

impl<R: Row> Default for Table<R> {
    fn default() -> Self {
        Self { live: foldhash::HashMap::default(), sweep_at: 0, key_bytes: Vec::new(), row_bytes: Vec::new() }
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

    /// For rows that time alone can retire: lets each `age`, and moves out those that are then no longer live.
    /// It does so only when their number has doubled, so calling it often costs little.
    pub(super) fn sweep(&mut self, check: &mut Check<'_>, age: impl Fn(&mut R)) -> Result {
        if self.live.len() < self.sweep_at {
            return Ok(());
        }
        let is_retired = |_: &R::Key, row: &mut R| {
            age(row);
            !row.is_live()
        };
        for (key, row) in self.live.extract_if(is_retired) {
            check.spill.put(codec::encode(&(R::TAG, &key)), codec::encode(&row))?;
        }
        self.sweep_at = 2 * self.live.len() + 64;
        Ok(())
    }

    /// Every row, live or not, in an order that is the same in each run.
    pub(super) fn into_rows(self, mut spill: Spill) -> Result<impl Iterator<Item = Result<(R::Key, R)>>>
    where
        R::Key: Decode<Strings>,
    {
        for (key, row) in &self.live {
            spill.put(codec::encode(&(R::TAG, key)), codec::encode(row))?;
        }
        let up_to_own = spill.entries().take_while(|entry| !matches!(entry, Ok((key, _)) if key[0] > R::TAG));
        Ok(up_to_own.filter(|entry| !matches!(entry, Ok((key, _)) if key[0] < R::TAG)).map(|entry| {
            let (key, row) = entry?;
            let (_, key): (u8, R::Key) = decode(&key)?;
            Ok((key, decode(&row)?))
        }))
    }
}

fn overwrite(bytes: &mut Vec<u8>, value: &impl Encode) {
    bytes.clear();
    codec::encode_into(value, bytes);
}

fn decode<T: Decode<Strings>>(bytes: &[u8]) -> Result<T> {
    codec::decode(bytes).map_err(|problem| Error::from(std::io::Error::other(problem)))
}
