//! All the rows that have left a state, read as one sorted map.

use std::sync::Arc;

use turnledger_projections::prelude::{Seq, Time};
use turnledger_projections::{Evicted, Fault, RawRow, State};
use xxhash_rust::xxh3::xxh3_64;

use super::memtable::Memtable;
use super::run::{Cursor, Run};

/// The runs as they stood after some record, and the rows that have been put since.
#[derive(Debug, Default)]
pub(crate) struct EvictedRows {
    pub(super) runs: Arc<[Arc<Run>]>,
    pub(super) ceiling: Seq,
    /// Rows on their way to a run, which is not among `runs`.
    pub(super) leaving: Arc<Memtable>,
    pub(super) recent: Memtable,
}

impl EvictedRows {
    pub(crate) fn put(&mut self, key: &[u8], value: &[u8]) {
        self.recent.put(key, value);
    }

    /// Takes those rows out of the state.
    #[inline]
    pub(crate) fn take_from(&mut self, state: &mut State, which: Evicted) {
        state.evict(which, &mut |key, value| self.put(key, value));
    }

    /// Sets the recent rows apart, to be made a run. `runs` must hold all that was put before them.
    pub(super) fn set_apart(&mut self, runs: Arc<[Arc<Run>]>) -> Arc<Memtable> {
        let mut emptied = Arc::into_inner(std::mem::take(&mut self.leaving)).unwrap_or_default();
        emptied.clear();
        self.leaving = Arc::new(std::mem::replace(&mut self.recent, emptied));
        (self.runs, self.ceiling) = (runs, Seq::MAX);
        self.leaving.clone()
    }

    /// How much was put since the last were set apart.
    pub(crate) fn recent_bytes(&self) -> usize {
        self.recent.bytes()
    }

    pub(crate) fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        if let Some(value) = self.recent.get(key).or_else(|| self.leaving.get(key)) {
            return Ok(Some(value.into()));
        }
        let hash = xxh3_64(key);
        self.runs.iter().rev().find_map(|run| run.get(key, hash, self.ceiling).transpose()).transpose()
    }

    pub(crate) fn rows(&self, prefix: &[u8], since: Time) -> impl Iterator<Item = Result<RawRow, Fault>> + use<> {
        let newest = [&self.recent, &self.leaving].map(|rows| Cursor::over(rows.sorted(prefix)));
        let runs = &self.runs[self.runs.partition_point(|run| run.meta.until < since)..];
        let merge = Merge::seek(newest.into(), runs, prefix);
        let (mut merge, prefix, ceiling) = (Some(merge), prefix.to_vec(), self.ceiling);
        std::iter::from_fn(move || {
            let row =
                merge.as_mut()?.as_mut().map_err(|fault| fault.clone()).and_then(|it| it.next_row(&prefix, ceiling));
            merge.take_if(|_| row.is_err());
            row.transpose()
        })
    }
}

/// Several runs read as one: by key, and newest first within a key.
pub(super) struct Merge {
    /// Newest first.
    cursors: Vec<Cursor>,
    last_key: Option<Vec<u8>>,
}

impl Merge {
    pub(super) fn seek(newest: Vec<Cursor>, runs: &[Arc<Run>], from: &[u8]) -> Result<Self, Fault> {
        let older = runs.iter().rev().map(|run| Cursor::seek(run.clone(), from));
        let cursors = newest.into_iter().map(Ok).chain(older).collect::<Result<_, _>>()?;
        Ok(Self { cursors, last_key: None })
    }

    /// The cursor whose entry comes next.
    pub(super) fn first(&mut self) -> Option<&mut Cursor> {
        let keys = self.cursors.iter().enumerate().filter_map(|(index, cursor)| Some((cursor.entry()?.key, index)));
        let (_, index) = keys.min()?;
        Some(&mut self.cursors[index])
    }

    fn next_row(&mut self, prefix: &[u8], ceiling: Seq) -> Result<Option<RawRow>, Fault> {
        let mut last_key = self.last_key.take();
        while let Some(cursor) = self.first() {
            let Some(entry) = cursor.entry().filter(|entry| entry.is_under(prefix)) else { break };
            let is_wanted = entry.version <= ceiling && last_key.as_deref() != Some(entry.key);
            let row = is_wanted.then(|| (entry.key.to_vec(), entry.value.to_vec()));
            cursor.advance()?;
            if let Some(row) = row {
                last_key.get_or_insert_default().clone_from(&row.0);
                self.last_key = last_key;
                return Ok(Some(row));
            }
        }
        Ok(None)
    }
}
