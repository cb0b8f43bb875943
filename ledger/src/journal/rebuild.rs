//! Building the state afresh from records, trusting no snapshot, in the memory that a live ledger would use.

use std::fmt;
use std::ops::Range;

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
    present: Folding,
    /// The state before the records that the latest correction of the clock redated. It stands in for snapshots, as the
    /// next correction can mostly start from there.
    untouched: Folding,
    earlier: Earlier,
}

/// A state, and the rows that have left it.
#[derive(Default)]
struct Folding {
    state: State,
    dormant: Overflow,
}

impl Folding {
    fn make_room(&mut self) -> Result<()> {
        self.dormant.rows.take_from(&mut self.state, Evicted::Surplus);
        self.dormant.make_room()
    }

    /// Folds records that have been replayed before, up to just before `end`.
    fn fold_again(&mut self, earlier: &Earlier, end: Seq) -> Result<()> {
        for record in earlier.records(self.state.seq() + 1..end) {
            self.make_room()?;
            let backing = Lookup { rows: &self.dormant.rows, records: |seq| earlier.record(seq) };
            if let Err(fault) = unless_unreadable(self.state.fold(&backing, &record?))? {
                tracing::debug!(%fault, "a record makes no sense, as its own replay has said");
            }
        }
        Ok(())
    }

    fn fork(&self) -> Result<Self> {
        Ok(Self { state: State::from_snapshot(&self.state.snapshot())?, dormant: self.dormant.fork()? })
    }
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

    fn records(&self, seqs: Range<Seq>) -> Box<dyn Iterator<Item = Result<Record>> + '_> {
        match self {
            Self::Journal(journal) => {
                Box::new(journal.entries(seqs.start).take(seqs.count()).map(|entry| Ok(entry?.record)))
            }
            Self::Kept(_) => Box::new(seqs.map(|seq| self.record(seq))),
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
        Self { present: Folding::default(), untouched: Folding::default(), earlier }
    }

    /// Decides the record again, folds it as it is stored, and tells how the two differ. The inner error says that the
    /// record makes no sense after those before it; later records can still be replayed.
    pub fn replay(&mut self, record: &Record) -> Result<Result<Option<Difference>, Fault>> {
        if let Earlier::Kept(spill) = &mut self.earlier {
            spill.put(record.seq.to_be_bytes(), record.to_bytes())?;
        }
        self.present.make_room()?;
        let Folding { state, dormant } = &mut self.present;
        let backing = Lookup { rows: &dormant.rows, records: |seq| self.earlier.record(seq) };
        let replayed = unless_unreadable(state.replay(&backing, record))?;
        if state.is_stale() {
            self.go_back()?;
        }
        Ok(replayed)
    }

    /// Runs the fold again after a record that set the time back.
    fn go_back(&mut self) -> Result<()> {
        let corrections = std::mem::take(&mut self.present).state.corrections().clone();
        let untouched = &mut self.untouched;
        if !corrections.spare(untouched.state.seq(), untouched.state.corrections().latest()) {
            *untouched = Folding::default();
        }
        untouched.state.take_corrections(corrections.clone());
        untouched.fold_again(&self.earlier, corrections.latest_reach())?;
        self.present = untouched.fork()?;
        self.present.fold_again(&self.earlier, corrections.latest() + 1)
    }

    /// Answers a view as of the latest record replayed.
    pub fn answer(&mut self, view: &View) -> Result<Result<Answer, Refusal>> {
        let backing = Lookup { rows: &self.present.dormant.rows, records: |seq| self.earlier.record(seq) };
        Ok(self.present.state.answer(&backing, view, Time::MIN)?)
    }

    /// A digest of the whole state. It reads every row.
    pub fn digest(&self) -> Result<Hash> {
        Ok(digest(&self.present.state, &self.present.dormant.rows)?)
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
        f.debug_struct("Rebuild").field("seq", &self.present.state.seq()).finish_non_exhaustive()
    }
}
