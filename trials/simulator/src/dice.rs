//! The one source of chance. It is SplitMix64, written out so that a seed means the same in every release.

use std::cell::Cell;

/// Seeded random choices. Rolling needs no `&mut`, so that one choice can be made inside another.
#[derive(Debug)]
pub struct Dice(Cell<u64>);

impl Dice {
    /// The same seed gives the same rolls.
    pub fn new(seed: u64) -> Self {
        Self(Cell::new(seed))
    }

    /// Any number.
    pub fn roll(&self) -> u64 {
        self.0.set(self.0.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
        let mut bits = self.0.get();
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// A number below `limit`, or 0 if there is none.
    pub fn below(&self, limit: u64) -> u64 {
        self.roll() % limit.max(1)
    }

    /// True that many times in a hundred.
    pub fn chance(&self, percent: u64) -> bool {
        self.below(100) < percent
    }

    /// A value that many times in a hundred.
    pub fn maybe<T>(&self, percent: u64, value: impl FnOnce() -> T) -> Option<T> {
        self.chance(percent).then(value)
    }

    /// One of the items, if there are any.
    pub fn any<'a, T>(&self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len() as u64) as usize)
    }

    /// One of a list that is not empty.
    pub fn pick<T: Copy>(&self, items: &[T]) -> T {
        *self.any(items).expect("the list is not empty")
    }
}
