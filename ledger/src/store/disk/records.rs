//! A folder's records as they are read: those in sled, and after them those that only the write-ahead log has yet.

use std::path::Path;

use turnledger_projections::prelude::Seq;

use super::fragments::Fragments;
use super::saved_head::SavedHead;
use super::sled::SledStore;
use super::swap::JOURNAL;
use super::wal;
use crate::chain::{Frame, Head, Segment, entry_of};
use crate::error::{Error, Result};
use crate::store::{MemoryStore, Store};

pub(super) struct Records {
    pub(super) sealed: SledStore,
    /// A record leaves only once sled has it, so a reader that looks here first misses none.
    pub(super) logged: MemoryStore,
}

impl Records {
    pub(super) fn create(folder: &Path) -> Result<Self> {
        Ok(Self { sealed: SledStore::create(&folder.join(JOURNAL))?, logged: MemoryStore::default() })
    }

    /// Finds every record. It refuses a journal that has a gap, is behind its saved head, or has lost a record of
    /// which the log or `rescued` has a copy, since those copies are about to go.
    pub(super) fn open(folder: &Path, rescued: &Fragments) -> Result<Self> {
        let journal = folder.join(JOURNAL);
        let records = Self { sealed: SledStore::open(&journal)?, logged: MemoryStore::default() };
        let logs = wal::read(&journal)?;
        for log in &logs {
            if let Some(gap) = records.take_up(log)? {
                return Err(Error::damaged(gap, "it is missing, and later records are there"));
            }
        }
        records.ensure_reaches(SavedHead::peek(folder))?;

        for log in &logs {
            records.ensure_holds(log.frames().take_while(Frame::is_intact).map(|frame| frame.seq))?;
        }
        records.ensure_holds(rescued.first_records())?;
        for page in rescued.pages() {
            records.ensure_holds(page.frames().map(|frame| frame.seq))?;
            // sled may have dropped whole records as a torn write. After a power cut the saved head cannot tell those
            // from acknowledged ones, so they are kept. Any beyond a gap are of a commit that never finished.
            records.take_up(&page)?;
        }
        Ok(records)
    }

    pub(super) fn head(&self) -> Head {
        let logged = self.logged.head();
        if logged.seq > 0 { logged } else { self.sealed.head() }
    }

    pub(super) fn read(&self, from: Seq) -> Result<Option<Segment>> {
        match self.logged.read(from)? {
            Some(records) => Ok(Some(records)),
            None => self.sealed.read(from),
        }
    }

    /// Puts all that is logged into sled. Only one thread seals at a time.
    pub(super) fn seal(&self) -> Result<()> {
        let records = self.logged.since(self.sealed.head());
        if !records.is_empty() {
            self.sealed.commit(&records)?;
            self.logged.forget_through(records.head().seq);
        }
        Ok(())
    }

    /// Adds the records that go on from the head, as far as their hashes follow. If they begin beyond it, it gives
    /// the first record that is missing.
    fn take_up(&self, found: &Segment) -> Result<Option<Seq>> {
        let mut taken = Segment::after(self.head());
        let mut gap = None;
        for frame in found.frames().take_while(Frame::is_intact) {
            let head = taken.head();
            if frame.previous == head.hash {
                frame.decode()?;
                taken.push_frame(&frame);
            } else if frame.seq > head.seq {
                gap = Some(head.seq + 1);
                break;
            }
        }
        if !taken.is_empty() {
            tracing::info!(from = taken.before().seq + 1, to = taken.head().seq, "recovered records that sled lacks");
            self.logged.commit(&taken)?;
        }
        Ok(gap)
    }

    /// Reads those of these records that are not past the head. They are in order.
    fn ensure_holds(&self, records: impl Iterator<Item = Seq>) -> Result<()> {
        let mut read = 0;
        for seq in records {
            if seq > read {
                let Some(page) = self.read(seq)? else { break };
                read = page.head().seq;
            }
        }
        Ok(())
    }

    fn ensure_reaches(&self, saved: Option<Head>) -> Result<()> {
        let head = self.head();
        let reached = saved.map_or(1, |saved| saved.seq);
        if head.seq < reached {
            let problem = format!("the journal ends at record {}, and it once reached {reached}", head.seq);
            return Err(Error::damaged(head.seq + 1, problem));
        }
        if let Some(saved) = saved
            && entry_of(self.read(saved.seq)?.as_ref(), saved.seq)?.hash != saved.hash
        {
            return Err(Error::damaged(saved.seq, "it is not the record that was written"));
        }
        Ok(())
    }
}
