//! A folder's records as they are read: those in sled, and after them those that only the write-ahead log has yet.

use std::path::Path;

use turnledger_projections::prelude::Seq;

use super::saved_head::SavedHead;
use super::sled::SledStore;
use super::{JOURNAL, wal};
use crate::chain::{Frame, Head, Segment, entry_of};
use crate::store::{MemoryStore, Store};
use crate::{Error, Result};

pub(super) struct Records {
    pub(super) sealed: SledStore,
    /// A record leaves only once sled has it, so a reader that looks here first misses none.
    pub(super) logged: MemoryStore,
}

impl Records {
    pub(super) fn create(folder: &Path) -> Result<Self> {
        Ok(Self { sealed: SledStore::create(&folder.join(JOURNAL))?, logged: MemoryStore::default() })
    }

    /// Finds every record, and refuses a journal that has a gap or is behind its saved head.
    pub(super) fn open(folder: &Path) -> Result<Self> {
        let journal = folder.join(JOURNAL);
        let records = Self { sealed: SledStore::open(&journal)?, logged: MemoryStore::default() };
        let mut unsealed = Segment::after(records.head());
        for frame in wal::read(&journal)?.iter().flat_map(|log| log.frames().take_while(Frame::is_intact)) {
            let head = unsealed.head();
            if frame.previous == head.hash {
                frame.decode()?;
                unsealed.push_frame(&frame);
            } else if frame.seq > head.seq {
                return Err(Error::damaged(head.seq + 1, "it is missing, and later records are there"));
            }
        }
        records.logged.commit(&unsealed)?;
        records.ensure_reaches(SavedHead::peek(folder))?;
        Ok(records)
    }

    pub(super) fn head(&self) -> Head {
        Some(self.logged.head()).filter(|head| head.seq > 0).unwrap_or_else(|| self.sealed.head())
    }

    pub(super) fn read(&self, from: Seq) -> Result<Option<Segment>> {
        self.logged.read(from)?.map_or_else(|| self.sealed.read(from), |records| Ok(Some(records)))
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

    /// Reads each of these records, which are in order. Any past the head are of a commit that never finished.
    pub(super) fn ensure_holds(&self, records: &[Seq]) -> Result<()> {
        let mut read = 0;
        for &seq in records {
            if seq > read {
                read = self.read(seq)?.map_or(Seq::MAX, |page| page.head().seq);
            }
        }
        Ok(())
    }

    fn ensure_reaches(&self, saved: Option<Head>) -> Result<()> {
        let head = self.head();
        let Some(saved) = saved.or((head.seq == 0).then_some(Head { seq: 1, ..head })) else { return Ok(()) };
        if head.seq < saved.seq {
            let problem = format!("the journal ends at record {}, and it once reached {}", head.seq, saved.seq);
            return Err(Error::damaged(head.seq + 1, problem));
        }
        match entry_of(self.read(saved.seq)?.as_ref(), saved.seq)?.hash == saved.hash {
            true => Ok(()),
            false => Err(Error::damaged(saved.seq, "it is not the record that was written")),
        }
    }
}
