//! An RFC 6962 tree, built in one pass without keeping its leaves.
//!
//! A tree of `n` leaves is a row of perfect subtrees, one for each bit set in `n`, largest first. Only
//! their roots, the peaks, are kept. Adding a leaf is adding one in binary: each carry joins two peaks.
//!
//! A proof is gathered on the way. Whenever the peak over the chosen leaf is joined to another, that
//! other is the next hash of its path. The path ends with the joins that fold the peaks into the root.

use tlog_tiles::{Hash, node_hash, record_hash};

/// Computes a ledger's Merkle root, and at most one proof, in memory logarithmic in its length.
#[derive(Clone, Debug, Default)]
pub struct TreeBuilder {
    size: u64,
    peaks: Vec<Peak>,
    /// Records count from 1, so 0 chooses none.
    chosen_seq: u64,
    path: Vec<Hash>,
}

#[derive(Clone, Copy, Debug)]
struct Peak {
    hash: Hash,
    holds_chosen: bool,
}

impl TreeBuilder {
    /// An empty tree.
    pub fn new() -> Self {
        Self::default()
    }

    /// An empty tree that will also gather the proof for the record at `seq`.
    pub fn proving(seq: u64) -> Self {
        Self { chosen_seq: seq, ..Self::default() }
    }

    /// Adds the hash of the next record, starting with `seq` 1.
    pub fn push(&mut self, hash: &[u8; 32]) {
        let carries = self.size.trailing_ones() as usize;
        self.size += 1;
        let leaf = Peak { hash: record_hash(hash), holds_chosen: self.size == self.chosen_seq };
        let carried = self.peaks.drain(self.peaks.len() - carries..);
        let peak = carried.rfold(leaf, |right, left| join(left, right, &mut self.path));
        self.peaks.push(peak);
    }

    /// How many records have been added.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The root over the records added so far.
    pub fn root(&self) -> [u8; 32] {
        self.fold_peaks(&mut Vec::new()).map_or(tlog_tiles::EMPTY_HASH, |peak| peak.hash).0
    }

    /// The record whose proof is gathered, or 0.
    pub(super) fn chosen_seq(&self) -> u64 {
        self.chosen_seq
    }

    /// The hashes beside the chosen record's way to the root, once that record has been added.
    pub(super) fn path(&self) -> Option<Vec<Hash>> {
        let mut path = self.path.clone();
        let root = self.fold_peaks(&mut path)?;
        root.holds_chosen.then_some(path)
    }

    fn fold_peaks(&self, path: &mut Vec<Hash>) -> Option<Peak> {
        self.peaks.iter().copied().rev().reduce(|right, left| join(left, right, path))
    }
}

/// Joins two subtrees. If one holds the chosen leaf, the other extends its path.
fn join(left: Peak, right: Peak, path: &mut Vec<Hash>) -> Peak {
    if left.holds_chosen {
        path.push(right.hash);
    } else if right.holds_chosen {
        path.push(left.hash);
    }
    Peak { hash: node_hash(left.hash, right.hash), holds_chosen: left.holds_chosen || right.holds_chosen }
}
