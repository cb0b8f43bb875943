//! Numbers the different strings of one value, in the order in which they are first met.

use std::hash::Hash;

/// Most values have no more different strings than this, and so few are quicker to search than to hash.
pub(super) const FEW: usize = 8;

/// A few facts that tell most different strings apart, for far less than comparing them.
#[inline]
pub(super) fn glance(text: &str) -> u32 {
    match text.as_bytes() {
        [first, .., last] => u32::from_le_bytes([text.len() as u8, *first, *last, 0]),
        _ => 0,
    }
}

pub(super) struct Numbering<T> {
    all: Vec<T>,
    /// The glances of the first few.
    glances: [u32; FEW],
    /// The numbers of all but the first few.
    rest: foldhash::HashMap<T, usize>,
}

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self { all: Vec::new(), glances: [0; FEW], rest: foldhash::HashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Numbering<T> {
    /// The item's number, unless it is new. A new one gets the next. Equal items must have the same [`glance`].
    #[inline]
    pub(super) fn note(&mut self, item: &T, glance: u32) -> Option<usize> {
        for (number, (known, its_glance)) in self.all.iter().zip(self.glances).enumerate() {
            if its_glance == glance && known == item {
                return Some(number);
            }
        }
        let next = self.all.len();
        if next < FEW {
            self.glances[next] = glance;
        } else {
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
