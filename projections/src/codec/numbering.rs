//! Numbers the different strings of one value, in the order in which they are first met.

use std::hash::Hash;

/// Most values have no more different strings than this, and so few are quicker to search than to hash.
pub(super) const FEW: usize = 8;

pub(super) struct Numbering<T> {
    all: Vec<T>,
    /// The numbers of all but the first few.
    rest: foldhash::HashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { all: Vec::new(), rest: foldhash::HashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    /// The item's number, unless it is new. A new one gets the next.
    #[inline]
    pub(super) fn note(&mut self, item: &T) -> Option<usize> {
        if let Some(number) = self.all.iter().take(FEW).position(|known| known == item) {
            return Some(number);
        }
        let next = self.all.len();
        if next >= FEW {
            let number = *self.rest.entry(item.clone()).or_insert(next);
            if number != next {
                return Some(number);
            }
        }
        self.all.push(item.clone());
        None
    }

    pub(super) fn all(&self) -> &[T] {
        &self.all
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.all.clear();
        if !self.rest.is_empty() {
            self.all.shrink_to(2 * FEW);
            self.rest.clear();
            self.rest.shrink_to(2 * FEW);
        }
    }
}
