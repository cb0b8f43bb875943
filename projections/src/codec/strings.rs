//! Numbers the different strings of one value, in the order in which they are first met.

use smol_str::SmolStr;

/// Most values have no more different strings than this, and so few are quicker to search than to hash.
pub(super) const FEW: usize = 8;

#[derive(Default)]
pub(super) struct Numbering {
    first: Vec<SmolStr>,
    rest: foldhash::HashMap<SmolStr, usize>,
}

impl Numbering {
    /// The string's number, unless it is new. A new one gets the next.
    #[inline]
    pub(super) fn note(&mut self, text: &SmolStr) -> Option<usize> {
        if let Some(index) = self.first.iter().position(|known| known == text) {
            return Some(index);
        }
        if self.first.len() < FEW {
            self.first.push(text.clone());
            return None;
        }
        let next = FEW + self.rest.len();
        Some(*self.rest.entry(text.clone()).or_insert(next)).filter(|index| *index != next)
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.first.clear();
        if !self.rest.is_empty() {
            self.rest.clear();
            self.rest.shrink_to(2 * FEW);
        }
    }
}
