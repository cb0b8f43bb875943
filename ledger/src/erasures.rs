//! A count of this process's erasures, for those who must know of one and cannot ask its engine: a reader that has
//! records in hand, and a guest that has waited long for an answer.

use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

static BEGUN: AtomicU64 = AtomicU64::new(0);
static ENDED: AtomicU64 = AtomicU64::new(0);

/// How many erasures have begun and ended, on any ledger.
#[derive(Debug, Clone, Copy, Default, PartialEq, bincode::Encode, bincode::Decode)]
pub(crate) struct Erasures {
    ended: u64,
    begun: u64,
}

impl Erasures {
    pub(crate) fn so_far() -> Self {
        Self { ended: ENDED.load(SeqCst), begun: BEGUN.load(SeqCst) }
    }

    /// Whether one was under way at any time between the two counts.
    pub(crate) fn any_since(self, earlier: Self) -> bool {
        self.begun != earlier.ended
    }
}

/// An erasure is under way for as long as this lasts.
pub(crate) struct UnderWay(());

impl UnderWay {
    pub(crate) fn begin() -> Self {
        BEGUN.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for UnderWay {
    fn drop(&mut self) {
        ENDED.fetch_add(1, SeqCst);
    }
}
