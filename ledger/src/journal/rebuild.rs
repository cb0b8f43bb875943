//! Building the state afresh from records, trusting no snapshot, in the memory that a live ledger would use.

use std::fmt;

use turnledger_projections::prelude::*;
use turnledger_projections::{Difference, Fault, State, codec};

use super::{Journal, Spill};
use crate::Result;
use crate::cache::{Batch, Shelves};
use crate::engine::{Lookup, digest};

/// Dormant rows leave memory after this many records, or this many bytes of text.
const RECORDS_BETWEEN_EVICTIONS: u64 = 1 << 15;
const TEXT_BETWEEN_EVICTIONS: usize = 16 << 20;

/// A state that is rebuilt one record at a time.
///
/// ```
/// # use turnledger::{journal::Rebuild, prelude::*};
/// # let ledger = Ledger::in_memory().acting_as("owner:me");
/// # ledger.send(GoalOpen::new("g", "Ship it"))?.accepted()?;
/// let journal = ledger.journal();
/// let mut rebuild = Rebuild::beside(&journal)?;
/// for entry in journal.entries(1) {
///     assert_eq!(rebuild.replay(&entry?.record)??, None);
/// }
/// # Ok::<(), Error>(())
/// ```
pub struct Rebuild {
    state: State,
    shelves: Shelves,
    earlier: Earlier,
    records: u64,
    text: usize,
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
                Ok(codec::decode(&bytes).map_err(Fault::from)?)
            }
        }
    }
}

impl Rebuild {
    /// An empty state, for the records of this journal.
    pub fn beside(journal: &Journal) -> Result<Self> {
        Ok(Self::new(Earlier::Journal(journal.clone())))
    }

    /// An empty state, for records that cannot be read twice. It keeps its own copy of them on disk.
    pub fn detached() -> Result<Self> {
        Ok(Self::new(Earlier::Kept(Spill::new()?)))
    }

    fn new(earlier: Earlier) -> Self {
        Self { state: State::default(), shelves: Shelves::scratch(), earlier, records: 0, text: 0 }
    }

    /// Decides the record again, folds it as it is stored, and tells how the two differ. The inner error says that the
    /// record makes no sense after those before it; later records can still be replayed.
    pub fn replay(&mut self, record: &Record) -> Result<Result<Option<Difference>, Fault>> {
        if let Earlier::Kept(spill) = &mut self.earlier {
            spill.put(record.seq.to_be_bytes(), codec::encode(record))?;
        }
        self.records += 1;
        self.text += record.command().map_or(0, Command::text_bytes);
        if self.records >= RECORDS_BETWEEN_EVICTIONS || self.text >= TEXT_BETWEEN_EVICTIONS {
            self.shelves.add(Batch::evicted_from(&mut self.state, false), 0)?;
            self.shelves.merge_all()?;
            (self.records, self.text) = (0, 0);
        }
        let shelf = Lookup { rows: self.shelves.now(), records: |seq| self.earlier.record(seq) };
        match self.state.replay(&shelf, record) {
            Err(fault @ (Fault::Cache(_) | Fault::Storage(_))) => Err(fault.into()),
            replayed => Ok(replayed),
        }
    }

    /// Answers a view as of the latest record replayed.
    pub fn answer(&mut self, view: &View) -> Result<Result<Answer, Refusal>> {
        let shelf = Lookup { rows: self.shelves.now(), records: |seq| self.earlier.record(seq) };
        Ok(self.state.answer(&shelf, view, Time::MIN)?)
    }

    /// A digest of the whole state. It reads every row.
    pub fn digest(&self) -> Result<Hash> {
        Ok(digest(&self.state, self.shelves.now())?)
    }
}

impl fmt::Debug for Rebuild {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Rebuild").field("seq", &self.state.seq()).finish_non_exhaustive()
    }
}
