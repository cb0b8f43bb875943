//! Reading records, from a live ledger or from a folder that must not change.

use std::collections::VecDeque;
use std::fmt;
use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use turnledger_projections::erasure::Missing;
use turnledger_projections::prelude::*;

use super::{ExportEnd, ExportWriter};
use crate::backend::Source;
use crate::chain::{Head, Segment, entry_of};
use crate::erasures::Erasures;
use crate::fork::Unforked;
use crate::{Error, Result};

/// An erasure by another process takes longer than this, so a reader that pauses for less has not waited for one.
const QUICKEST_ERASURE: Duration = Duration::from_millis(5);
const FEW: usize = 16;

/// A ledger's records, to read. It is cheap to clone.
#[derive(Clone)]
pub struct Journal(Arc<Unforked<Arc<dyn Source>>>);

impl Journal {
    /// Opens a ledger's folder without changing a byte of it, so it may be damaged or on a read-only disk.
    /// It reads through the process that has the ledger open, or else from a temporary copy.
    /// It takes a `postgres://` URL too, which may name a standby and a role that can only read.
    pub fn open(place: impl AsRef<Path>) -> Result<Self> {
        crate::place::read_only(place.as_ref()).map(Self::of)
    }

    pub(crate) fn of(source: Arc<dyn Source>) -> Self {
        Self(Arc::new(Unforked::new(source)))
    }

    /// The latest durable record.
    pub fn head(&self) -> Result<Head> {
        self.0.get()?.head()
    }

    /// What the first record says.
    pub fn origin(&self) -> Result<LedgerCreated> {
        match self.entry(1)?.record.events() {
            [Event::LedgerCreated(created)] => Ok(created.clone()),
            _ => Err(Error::damaged(1, "it does not create a ledger")),
        }
    }

    /// One record.
    pub fn entry(&self, seq: Seq) -> Result<Entry> {
        entry_of(self.segment(seq)?.as_ref(), seq)
    }

    /// The records from `from` to the head, each checked against the chain. It ends after an error.
    pub fn entries(&self, from: Seq) -> Entries {
        Entries {
            journal: self.clone(),
            next: from.max(1),
            previous: None,
            ready: VecDeque::new(),
            is_doubtful: false,
            erasures: Erasures::so_far(),
            last_call: Instant::now(),
            has_failed: false,
        }
    }

    /// Some stored records, among them `from`, unless that is past the head. They are unchecked.
    #[doc(hidden)]
    pub fn segment(&self, from: Seq) -> Result<Option<Segment>> {
        self.0.get()?.read(from.max(1))
    }

    /// The `seq` of the latest snapshot, from which opening would start.
    #[doc(hidden)]
    pub fn latest_snapshot(&self) -> Result<Option<Seq>> {
        self.0.get()?.latest_snapshot()
    }

    /// A digest of the state in that snapshot, to compare with a rebuild's. There is
    /// none if the snapshot has since been replaced, or is damaged and would be rebuilt.
    #[doc(hidden)]
    pub fn snapshot_digest(&self, seq: Seq) -> Result<Option<Hash>> {
        self.0.get()?.snapshot_digest(seq)
    }

    /// Writes every record up to the head as JSON Lines. `progress` is told each `seq`.
    pub fn export(&self, writer: impl Write, mut progress: impl FnMut(Seq)) -> Result<ExportEnd> {
        let mut export = ExportWriter::new(writer);
        let head = self.head()?.seq;
        export.begin(self.origin()?.format, self.entry(head)?.record.rules)?;
        let mut missing = Missing::default();
        for entry in self.entries(1) {
            let entry = entry?;
            export.write(&entry)?;
            progress(entry.record.seq);
            missing.note(&entry.record);
            // If text is erased meanwhile, the export goes on to the record that accounts for that.
            if entry.record.seq >= head && missing.is_empty() {
                break;
            }
        }
        export.finish()
    }
}

impl fmt::Debug for Journal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Journal")
    }
}

/// Records in order, each checked against the chain.
#[derive(Debug)]
pub struct Entries {
    journal: Journal,
    /// The first record not yet handed out, and the hash of the one before it.
    next: Seq,
    previous: Option<Hash>,
    /// Read ahead, from `next` on.
    ready: VecDeque<Entry>,
    /// Whether an erasure may have come since those were read. Any with text are then read again.
    is_doubtful: bool,
    /// This process's erasures, as of the last call.
    erasures: Erasures,
    last_call: Instant,
    has_failed: bool,
}

impl Entries {
    pub(crate) fn next_seq(&self) -> Seq {
        self.next
    }

    /// The next record, if there is one yet. After an error it can be asked again.
    pub(crate) fn try_next(&mut self) -> Result<Option<Entry>> {
        let has_paused = self.last_call.elapsed() > QUICKEST_ERASURE;
        let erasures = Erasures::so_far();
        self.is_doubtful |= has_paused || erasures != self.erasures;
        self.erasures = erasures;
        if self.is_doubtful && self.ready.front().is_some_and(|entry| entry.record.may_have_erasable_text()) {
            self.ready.clear();
        }
        if self.ready.is_empty()
            && let Some(segment) = self.journal.segment(self.next)?
        {
            self.is_doubtful = false;
            // A reader that pauses would only have the rest decoded in vain.
            match self.take_in(&segment, if has_paused { FEW } else { usize::MAX }) {
                // The records before the damage are good, and a later call meets it again.
                Err(_) if !self.ready.is_empty() => {}
                other => other?,
            }
        }
        self.last_call = Instant::now();
        let Some(entry) = self.ready.pop_front() else { return Ok(None) };
        self.next = entry.record.seq + 1;
        self.previous = Some(entry.hash);
        Ok(Some(entry))
    }

    fn take_in(&mut self, segment: &Segment, most: usize) -> Result<()> {
        let mut previous = self.previous;
        for frame in segment.frames().skip_while(|frame| frame.seq < self.next).take(most) {
            if previous.is_some_and(|previous| previous != frame.previous) {
                return Err(Error::damaged(frame.seq, "it does not follow the record before"));
            }
            self.ready.push_back(frame.entry()?);
            previous = Some(frame.hash);
        }
        Ok(())
    }
}

impl Iterator for Entries {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Result<Entry>> {
        if self.has_failed {
            return None;
        }
        let entry = self.try_next().transpose()?;
        self.has_failed = entry.is_err();
        Some(entry)
    }
}
