//! Following the journal.

use std::time::{Duration, Instant};

use turnledger_projections::prelude::*;

use crate::journal::Entries;
use crate::{Ledger, Result};

/// Every record from some `seq` on. As an iterator it never ends: it blocks until there is another.
///
/// It reads the journal itself, at its own pace, so a slow reader never stalls a writer or makes memory grow.
///
/// ```
/// # use turnledger::prelude::*;
/// # let ledger = Ledger::in_memory().acting_as("owner:me");
/// let mut records = ledger.subscribe(ledger.head()?.seq + 1);
/// ledger.send(GoalOpen::new("g", "Ship it"))?.accepted()?;
/// let entry = records.next().unwrap()?;
/// assert_eq!(entry.record.events()[0].name(), "goal.opened");
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Subscription {
    ledger: Ledger,
    entries: Entries,
}

impl Ledger {
    /// Every record from `from` on, with no gap, and then each new one as it becomes durable.
    pub fn subscribe(&self, from: Seq) -> Subscription {
        Subscription { ledger: self.clone(), entries: self.journal().entries(from) }
    }
}

impl Subscription {
    /// The next record, or `None` if there is none within the timeout.
    pub fn next_within(&mut self, timeout: Duration) -> Result<Option<Entry>> {
        let start = Instant::now();
        loop {
            if let Some(entry) = self.entries.try_next()? {
                return Ok(Some(entry));
            }
            let left = timeout.saturating_sub(start.elapsed());
            if left.is_zero() {
                return Ok(None);
            }
            self.ledger.wait_past(self.entries.next_seq() - 1, left)?;
        }
    }
}

impl Iterator for Subscription {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Result<Entry>> {
        self.next_within(Duration::MAX).transpose()
    }
}
