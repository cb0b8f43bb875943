//! A map that forgets its oldest entries.
//!
//! A goal or loop can come back after another has held its slot, and must not be counted again. To
//! remember every one would let a large journal fill memory, so entries age through two generations.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// At least this many of the latest entries are remembered.
const GENERATION: usize = 20_000;

pub(super) struct Recent<V> {
    young: HashMap<u64, V>,
    old: HashMap<u64, V>,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self { young: HashMap::new(), old: HashMap::new() }
    }
}

impl<V> Recent<V> {
    pub(super) fn remove(&mut self, id: &str) -> Option<V> {
        let key = fingerprint(id);
        self.young.remove(&key).or_else(|| self.old.remove(&key))
    }

    pub(super) fn insert(&mut self, id: &str, value: V) {
        if self.young.len() >= GENERATION {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.insert(fingerprint(id), value);
    }
}

/// Eight bytes that stand for a value of any size.
pub(super) fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
