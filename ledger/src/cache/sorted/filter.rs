//! A Bloom filter over the keys of a file. Each key sets bits in one word, so asking costs one look at memory.

/// About 1 in 200 absent keys gets through.
const KEYS_PER_WORD: u64 = 4;
const WORD_BYTES: usize = 8;

#[derive(Debug)]
pub(super) struct Filter(pub(super) Vec<u8>);

impl Filter {
    pub(super) fn with_room_for(keys: u64) -> Self {
        Self(vec![0; keys.div_ceil(KEYS_PER_WORD).max(1) as usize * WORD_BYTES])
    }

    pub(super) fn insert(&mut self, hash: u64) {
        let (place, bits) = self.probe(hash);
        let word = &mut self.0.as_chunks_mut().0[place];
        *word = (u64::from_le_bytes(*word) | bits).to_le_bytes();
    }

    pub(super) fn may_hold(&self, hash: u64) -> bool {
        let (place, bits) = self.probe(hash);
        self.0.as_chunks().0.get(place).is_some_and(|word| u64::from_le_bytes(*word) & bits == bits)
    }

    /// The word for a key, and the bits that the key sets in it.
    fn probe(&self, hash: u64) -> (usize, u64) {
        let bits = (0..5).fold(0, |bits, part| bits | 1 << (hash >> (6 * part) & 63));
        ((((hash >> 32) * (self.0.len() / WORD_BYTES) as u64) >> 32) as usize, bits)
    }
}
