//! Building the state afresh from records, trusting no snapshot, in the memory that a live ledger would use.

use std::fmt;

use turnledger_projections::prelude::*;
use turnledger_projections::{Difference, Evicted, Fault, State};

use super::reader::Journal;
use super::spill::Spill;
use crate::Result;
use crate::cache::Overflow;
use crate::engine::{Lookup, digest};

/// A state that is rebuilt one record at a time.
///
/// ```
/// # use turnledger::{internal::Rebuild, prelude::*};
/// # let ledger = Ledger::in_memory().acting_as("owner:me");
/// # ledger.send(GoalOpen::new("g", "Ship it"))?.accepted()?;
/// let journal = ledger.journal();
/// let mut rebuild = Rebuild::beside(&journal);
/// for entry in journal.entries(1) {
///     assert_eq!(rebuild.replay(&entry?.record)??, None);
/// }
/// # Ok::<(), Error>(())
/// ```
pub struct Rebuild {
    state: State,
    dormant: Overflow,
    earlier: Earlier,
}

/// Where the rules find an earlier record, when a command may repeat it.
enum Earlier {
    Journal(Journal),
    Kept(Spill),
}

impl Earlier {
    fn record(&self, seq: Seq) -> Result<Record> {
        match self {
            Self::Journal(journal) => Ok(journal.entry(seq)?.record),
            Self::Kept(spill) => {
                let bytes = spill.get(&seq.to_be_bytes())?.ok_or_else(|| Refusal::no_record(seq))?;
                Ok(Record::from_bytes(&bytes).map_err(Fault::from)?)
            }
        }
    }

    /// Every record up to `last`, in order.
    fn records(&self, last: Seq) -> Box<dyn Iterator<Item = Result<Record>> + '_> {
        match self {
            Self::Journal(journal) => Box::new(journal.entries(1).take(last as usize).map(|entry| Ok(entry?.record))),
            Self::Kept(_) => Box::new((1..=last).map(|seq| self.record(seq))),
        }
    }
}

impl Rebuild {
    /// An empty state, for the records of this journal.
    pub fn beside(journal: &Journal) -> Self {
        Self::new(Earlier::Journal(journal.clone()))
    }

    /// An empty state, for records that cannot be read twice. It keeps its own copy of them on disk.
    pub fn detached() -> Self {
        Self::new(Earlier::Kept(Spill::default()))
    }

    fn new(earlier: Earlier) -> Self {
        Self { state: State::default(), dormant: Overflow::default(), earlier }
    }

    /// Decides the record again, folds it as it is stored, and tells how the two differ. The inner error says that the
    /// record makes no sense after those before it; later records can still be replayed.
    pub fn replay(&mut self, record: &Record) -> Result<Result<Option<Difference>, Fault>> {
        if let Earlier::Kept(spill) = &mut self.earlier {
            spill.put(record.seq.to_be_bytes(), record.to_bytes())?;
        }
        self.dormant.rows.take_from(&mut self.state, Evicted::Surplus);
        self.dormant.make_room()?;
        let backing = Lookup { rows: &self.dormant.rows, records: |seq| self.earlier.record(seq) };
        let replayed = unless_unreadable(self.state.replay(&backing, record))?;
        if self.state.is_stale() {
            self.fold_again()?;
        }
        Ok(replayed)
    }

    /// Runs the fold again after a record that set the time back. With no snapshots, it starts from the first.
    fn fold_again(&mut self) -> Result<()> {
        let stale = std::mem::take(&mut self.state);
        self.state.take_corrections(stale.corrections().clone());
        self.dormant = Overflow::default();
        for record in self.earlier.records(stale.seq()) {
            self.dormant.rows.take_from(&mut self.state, Evicted::Surplus);
            self.dormant.make_room()?;
            let backing = Lookup { rows: &self.dormant.rows, records: |seq| self.earlier.record(seq) };
            if let Err(fault) = unless_unreadable(self.state.fold(&backing, &record?))? {
                tracing::debug!(%fault, "a record makes no sense, as its own replay has said");
            }
        }
        Ok(())
    }

    /// Answers a view as of the latest record replayed.
    pub fn answer(&mut self, view: &View) -> Result<Result<Answer, Refusal>> {
        let backing = Lookup { rows: &self.dormant.rows, records: |seq| self.earlier.record(seq) };
        Ok(self.state.answer(&backing, view, Time::MIN)?)
    }

    /// A digest of the whole state. It reads every row.
    pub fn digest(&self) -> Result<Hash> {
        Ok(digest(&self.state, &self.dormant.rows)?)
    }
}

/// Parts a failure to read, which ends a replay, from a fault of the record's own.
fn unless_unreadable<T>(result: Result<T, Fault>) -> Result<Result<T, Fault>> {
    match result {
        Err(fault @ (Fault::Cache(_) | Fault::Storage(_))) => Err(fault.into()),
        other => Ok(other),
    }
}

impl fmt::Debug for Rebuild {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rebuild").field("seq", &self.state.seq()).finish_non_exhaustive()
    }
}
