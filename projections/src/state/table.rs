//! The two containers that all state lives in. Both can take back every change since a mark.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::fmt::Debug;
use std::hash::Hash;
use std::ops::{Deref, RangeBounds};

use bincode::{Decode, Encode};
use foldhash::HashMap;

use super::{BackingStore, Fault, RawRow};
use crate::codec::{self, Strings};
use crate::values::Time;

/// A key whose bytes sort as it does, and of which a tuple's first parts are a prefix.
pub(crate) trait RowKey {
    fn write(&self, bytes: &mut Vec<u8>);
}

impl RowKey for () {
    fn write(&self, _: &mut Vec<u8>) {}
}

impl RowKey for str {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(self.as_bytes());
        bytes.push(0);
    }
}

impl RowKey for u64 {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(&self.to_be_bytes());
    }
}

impl<A: RowKey, B: RowKey> RowKey for (A, B) {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.0.write(bytes);
        self.1.write(bytes);
    }
}

/// One thing that the ledger remembers, such as a Turn. Rows are never deleted.
pub(crate) trait Row: Clone + Encode + Decode<Strings> {
    type Key: RowKey + Clone + Debug + Ord + Hash + Encode + Decode<Strings>;

    /// Whether it belongs to work in progress. Any other row soon leaves memory.
    fn is_live(&self) -> bool {
        false
    }
}

/// A row, from memory or from the backing store.
pub(crate) enum Found<'a, R> {
    Hot(&'a R),
    Cold(Box<R>),
}

impl<R> Deref for Found<'_, R> {
    type Target = R;

    fn deref(&self) -> &R {
        match self {
            Self::Hot(row) => row,
            Self::Cold(row) => row,
        }
    }
}

/// Which rows leave memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evicted {
    /// Those that are not live, from each table that has doubled since its last eviction. This is cheap enough to ask
    /// after every record, so that a row is encoded and freed while the processor's cache still has it.
    Surplus,
    /// All that are not live.
    Dormant,
    /// All.
    Everything,
}

/// A table of fewer rows has no surplus.
const ALWAYS_KEPT: usize = 32;

/// Rows by key. Memory holds those that are live or changed lately, and the backing store the rest.
pub(crate) struct Table<R: Row> {
    /// The first byte of this table's keys on the backing store.
    tag: u8,
    hot: HashMap<R::Key, Box<R>>,
    /// Under a mark, what memory held for each key before its first change.
    undo: Option<HashMap<R::Key, Option<Box<R>>>>,
    /// With this many rows in memory it has a surplus.
    crowded_at: usize,
}

impl<R: Row> Table<R> {
    pub(super) fn new(tag: u8) -> Self {
        Self { tag, hot: HashMap::default(), undo: None, crowded_at: ALWAYS_KEPT }
    }

    pub(crate) fn get(&self, backing: &dyn BackingStore, key: &R::Key) -> Result<Option<Found<'_, R>>, Fault> {
        match self.in_memory(key) {
            Some(row) => Ok(Some(Found::Hot(row))),
            None => Ok(load(self.tag, backing, key)?.map(Found::Cold)),
        }
    }

    pub(crate) fn in_memory(&self, key: &R::Key) -> Option<&R> {
        self.hot.get(key).map(|row| &**row)
    }

    /// The row, brought into memory to be changed.
    pub(crate) fn edit(&mut self, backing: &dyn BackingStore, key: R::Key) -> Result<Option<&mut R>, Fault> {
        self.remember(&key);
        match self.hot.entry(key) {
            Entry::Occupied(entry) => Ok(Some(entry.into_mut())),
            Entry::Vacant(entry) => Ok(load(self.tag, backing, entry.key())?.map(|row| &mut **entry.insert(row))),
        }
    }

    pub(crate) fn put(&mut self, key: R::Key, row: R) {
        self.remember(&key);
        self.hot.insert(key, Box::new(row));
    }

    /// Visits every row whose key starts with `prefix`, in the order of the keys. For `since` see [`BackingStore::rows`].
    pub(crate) fn scan(
        &self,
        backing: &dyn BackingStore,
        prefix: &impl RowKey,
        since: Time,
        mut visit: impl FnMut(&R),
    ) -> Result<(), Fault> {
        let prefix = stored_key(self.tag, prefix);
        let mut scratch = Vec::new();
        let in_range = |key: &R::Key, _: &R| {
            scratch.clear();
            key.write(&mut scratch);
            scratch.starts_with(&prefix[1..])
        };
        let mut hot = self.sorted(in_range).into_iter().map(|(key, row)| (stored_key(self.tag, key), row)).peekable();
        // Both sides are in the order of their keys, and a row in memory hides its stored copy.
        for cold in backing.rows(&prefix, since) {
            let (cold_key, bytes) = cold?;
            let mut superseded = false;
            while let Some((key, row)) = hot.next_if(|(key, _)| *key <= cold_key) {
                superseded = key == cold_key;
                visit(row);
            }
            if !superseded {
                visit(&codec::decode(&bytes)?);
            }
        }
        for (_, row) in hot {
            visit(row);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn evict(&mut self, which: Evicted, take: &mut dyn FnMut(&[u8], &[u8])) {
        if which != Evicted::Surplus || self.hot.len() >= self.crowded_at {
            self.sweep(which == Evicted::Everything, take);
        }
    }

    fn sweep(&mut self, everything: bool, take: &mut dyn FnMut(&[u8], &[u8])) {
        let mut bytes = Vec::with_capacity(512);
        for (key, row) in self.hot.extract_if(|_, row| everything || !row.is_live()) {
            bytes.clear();
            bytes.push(self.tag);
            key.write(&mut bytes);
            let key_length = bytes.len();
            codec::encode_row_into(&row, &mut bytes);
            take(&bytes[..key_length], &bytes[key_length..]);
        }
        // A sweep visits every row. Waiting until they have doubled keeps its cost for each record constant.
        self.crowded_at = ALWAYS_KEPT.max(2 * self.hot.len());
        self.hot.shrink_to(4 * self.crowded_at);
    }

    #[expect(clippy::disallowed_methods, reason = "the rows are sorted before anyone sees them")]
    fn sorted(&self, mut wanted: impl FnMut(&R::Key, &R) -> bool) -> Vec<(&R::Key, &R)> {
        let mut rows: Vec<_> = self.hot.iter().map(|(key, row)| (key, &**row)).filter(|(k, r)| wanted(k, r)).collect();
        rows.sort_unstable_by_key(|(key, _)| *key);
        rows
    }

    fn remember(&mut self, key: &R::Key) {
        if let Some(undo) = &mut self.undo {
            undo.entry(key.clone()).or_insert_with(|| self.hot.get(key).cloned());
        }
    }
}

fn stored_key(tag: u8, key: &impl RowKey) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(48);
    bytes.push(tag);
    key.write(&mut bytes);
    bytes
}

fn load<R: Row>(tag: u8, backing: &dyn BackingStore, key: &R::Key) -> Result<Option<Box<R>>, Fault> {
    Ok(backing.row(&stored_key(tag, key))?.map(|bytes| codec::decode(&bytes)).transpose()?)
}

/// An ordered map over work in progress. All of it stays in memory.
pub(crate) struct Index<K, V> {
    entries: BTreeMap<K, V>,
    undo: Option<Vec<(K, Option<V>)>>,
}

impl<K: Ord + Clone, V> Index<K, V> {
    pub(super) fn new() -> Self {
        Self { entries: BTreeMap::new(), undo: None }
    }

    pub(crate) fn first(&self) -> Option<(&K, &V)> {
        self.entries.first_key_value()
    }

    pub(crate) fn range(&self, keys: impl RangeBounds<K>) -> impl DoubleEndedIterator<Item = (&K, &V)> {
        self.entries.range(keys)
    }

    pub(crate) fn insert(&mut self, key: K, value: V) {
        match &mut self.undo {
            Some(undo) => undo.push((key.clone(), self.entries.insert(key, value))),
            None => {
                self.entries.insert(key, value);
            }
        }
    }

    pub(crate) fn remove(&mut self, key: &K) {
        if let (Some(old), Some(undo)) = (self.entries.remove(key), &mut self.undo) {
            undo.push((key.clone(), Some(old)));
        }
    }
}

/// What the state does to each of its containers alike.
pub(super) trait Container {
    /// Starts to remember changes.
    fn mark(&mut self);
    /// Stops, and keeps the changes.
    fn keep_changes(&mut self);
    /// Stops, and takes the changes back.
    fn roll_back(&mut self);
    fn save(&self, bytes: &mut Vec<u8>);
    fn restore(&mut self, bytes: &mut &[u8]) -> Result<(), Fault>;
    /// Copies out what is in memory.
    fn dump(&self, tag: u8, rows: &mut Vec<RawRow>) {
        let mut bytes = Vec::new();
        self.save(&mut bytes);
        rows.push((vec![tag], bytes));
    }
}

impl<R: Row> Container for Table<R> {
    fn mark(&mut self) {
        self.undo = Some(HashMap::default());
    }

    fn keep_changes(&mut self) {
        self.undo = None;
    }

    fn roll_back(&mut self) {
        for (key, old) in self.undo.take().into_iter().flatten() {
            match old {
                Some(row) => self.hot.insert(key, row),
                None => self.hot.remove(&key),
            };
        }
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        codec::encode_into(&self.hot.len(), bytes);
        for entry in self.sorted(|_, _| true) {
            codec::encode_into(&entry, bytes);
        }
    }

    fn restore(&mut self, bytes: &mut &[u8]) -> Result<(), Fault> {
        let count: usize = codec::decode_next(bytes)?;
        self.hot.reserve(count.min(bytes.len()));
        for _ in 0..count {
            let (key, row) = codec::decode_next(bytes)?;
            self.hot.insert(key, row);
        }
        Ok(())
    }

    fn dump(&self, tag: u8, rows: &mut Vec<RawRow>) {
        for (key, row) in self.sorted(|_, _| true) {
            // The bytes must be those that eviction would give it.
            let mut bytes = Vec::new();
            codec::encode_row_into(row, &mut bytes);
            rows.push((stored_key(tag, key), bytes));
        }
    }
}

impl<K: Ord + Encode + Decode<Strings>, V: Encode + Decode<Strings>> Container for Index<K, V> {
    fn mark(&mut self) {
        self.undo = Some(Vec::new());
    }

    fn keep_changes(&mut self) {
        self.undo = None;
    }

    fn roll_back(&mut self) {
        // Latest first, as a key may have changed more than once.
        for (key, old) in self.undo.take().into_iter().flatten().rev() {
            match old {
                Some(value) => self.entries.insert(key, value),
                None => self.entries.remove(&key),
            };
        }
    }

    fn save(&self, bytes: &mut Vec<u8>) {
        codec::encode_into(&self.entries.len(), bytes);
        for entry in &self.entries {
            codec::encode_into(&entry, bytes);
        }
    }

    fn restore(&mut self, bytes: &mut &[u8]) -> Result<(), Fault> {
        let count: usize = codec::decode_next(bytes)?;
        self.entries = (0..count).map(|_| codec::decode_next(bytes)).collect::<Result<_, _>>()?;
        Ok(())
    }
}
