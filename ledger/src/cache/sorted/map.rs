//! Some files and two memtables, read as one map.

use std::mem;
use std::sync::Arc;

use itertools::Either;
use xxhash_rust::xxh3::xxh3_64;

use super::error::Result;
use super::file::{Cursor, Files};
use super::memtable::Memtable;
use super::merge::Merge;

type Pair = (Vec<u8>, Vec<u8>);

/// The files as they stood at some version, and what has been put since. Later writes and merges do not change it.
#[derive(Clone, Default)]
pub(crate) struct Map {
    files: Files,
    /// Entries of a later version are not seen.
    ceiling: u64,
    /// On its way to a file, which is not among `files`.
    frozen: Arc<Memtable>,
    recent: Memtable,
}

impl Map {
    pub(super) fn over(files: Files, ceiling: u64) -> Self {
        Self { files, ceiling, ..Self::default() }
    }

    pub(crate) fn put(&mut self, key: &[u8], value: &[u8]) {
        self.recent.put(key, value);
    }

    /// How much was put since the last freeze.
    pub(crate) fn recent_bytes(&self) -> usize {
        self.recent.bytes()
    }

    /// Sets the recent entries apart, to be made a file. `files` must hold all that was put before them.
    pub(crate) fn freeze(&mut self, files: Files) -> Arc<Memtable> {
        // The two memtables take turns, so that their memory is allocated once.
        let mut emptied = Arc::into_inner(mem::take(&mut self.frozen)).unwrap_or_default();
        emptied.clear();
        self.frozen = Arc::new(mem::replace(&mut self.recent, emptied));
        self.files = files;
        self.ceiling = u64::MAX;
        self.frozen.clone()
    }

    pub(crate) fn get(&self, key: &[u8]) -> Result<Option<Vec<u8>>> {
        if let Some(value) = self.recent.get(key).or_else(|| self.frozen.get(key)) {
            return Ok(Some(value.into()));
        }
        let hash = xxh3_64(key);
        for file in self.files.iter().rev() {
            if let Some(value) = file.get(key, hash, self.ceiling)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// The keys that start with `prefix`, in order, with their values. It ends after its first error.
    /// It may leave out a key that was last written with a stamp below `since`.
    pub(crate) fn scan(&self, prefix: &[u8], since: i64) -> impl Iterator<Item = Result<Pair>> + use<> {
        let newest = [&self.recent, &self.frozen].map(|memtable| Cursor::over(memtable.sorted(prefix)));
        let too_old = self.files.partition_point(|file| file.meta.stamp < since);
        match Merge::seek(newest.into(), &self.files[too_old..], prefix) {
            Ok(merge) => {
                Either::Left(Scan { merge: Some(merge), prefix: prefix.into(), ceiling: self.ceiling, last_key: None })
            }
            Err(error) => Either::Right(std::iter::once(Err(error))),
        }
    }
}

struct Scan {
    /// Gone after an error.
    merge: Option<Merge>,
    prefix: Vec<u8>,
    ceiling: u64,
    /// Its older versions come next, and are passed over.
    last_key: Option<Vec<u8>>,
}

impl Iterator for Scan {
    type Item = Result<Pair>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let cursor = self.merge.as_mut()?.first()?;
            let entry = cursor.entry().filter(|entry| entry.is_under(&self.prefix))?;
            let is_wanted = entry.version <= self.ceiling && self.last_key.as_deref() != Some(entry.key);
            let pair = is_wanted.then(|| (entry.key.to_vec(), entry.value.to_vec()));
            if let Err(error) = cursor.advance() {
                self.merge = None;
                return Some(Err(error));
            }
            if let Some((key, value)) = pair {
                self.last_key.get_or_insert_default().clone_from(&key);
                return Some(Ok((key, value)));
            }
        }
    }
}
