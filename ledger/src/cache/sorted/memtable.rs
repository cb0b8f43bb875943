//! Entries that are not yet in a file.
//!
//! They lie end to end in one buffer, as a file's entries do, so keeping one allocates nothing.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use itertools::Itertools;

use super::entry::Entry;

#[derive(Debug, Clone, Default)]
pub(crate) struct Memtable {
    entries: Vec<u8>,
    /// Where each key's latest entry starts. There is a table for each first byte, so a scan looks at one kind of key.
    offsets: Vec<HashTable<usize>>,
    hasher: RandomState,
}

impl Memtable {
    pub(super) fn bytes(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn get(&self, key: &[u8]) -> Option<&[u8]> {
        let offsets = self.offsets.get(kind(key))?;
        let offset = offsets.find(self.hasher.hash_one(key), |offset| at(&self.entries, *offset).key == key)?;
        Some(at(&self.entries, *offset).value)
    }

    pub(super) fn put(&mut self, key: &[u8], value: &[u8]) {
        let Self { entries, offsets, hasher } = self;
        offsets.resize_with(offsets.len().max(kind(key) + 1), HashTable::new);
        let key_at = |offset: &usize| at(entries, *offset).key;
        let slot =
            offsets[kind(key)].entry(hasher.hash_one(key), |it| key_at(it) == key, |it| hasher.hash_one(key_at(it)));
        slot.insert(entries.len());
        Entry { key, version: 0, value }.write(entries);
    }

    /// The entries whose keys start with `prefix`, in the order of the keys.
    pub(super) fn sorted(&self, prefix: &[u8]) -> impl ExactSizeIterator<Item = Entry<'_>> {
        let tables = self.offsets.iter().enumerate().filter(|(of, _)| prefix.is_empty() || *of == kind(prefix));
        // Memory is much quicker to read in order.
        let entries =
            tables.flat_map(|(_, offsets)| offsets).copied().sorted_unstable().map(|it| at(&self.entries, it));
        let wanted = entries.filter(|entry| entry.is_under(prefix));
        let mut sorted: Vec<_> = wanted.map(|entry| (beginning(entry.key), entry)).collect();
        sorted.sort_unstable_by_key(|(beginning, entry)| (*beginning, entry.key));
        sorted.into_iter().map(|(_, entry)| entry)
    }

    pub(super) fn clear(&mut self) {
        self.entries.clear();
        for offsets in &mut self.offsets {
            offsets.clear();
        }
    }
}

fn kind(key: &[u8]) -> usize {
    key.first().copied().unwrap_or_default().into()
}

fn at(entries: &[u8], offset: usize) -> Entry<'_> {
    Entry::parse(&entries[offset..]).expect("an entry was written there")
}

/// A key's first bytes as a number, which settles most comparisons without a look at the key.
fn beginning(key: &[u8]) -> u128 {
    u128::from_be_bytes(std::array::from_fn(|place| key.get(place).copied().unwrap_or(0)))
}
