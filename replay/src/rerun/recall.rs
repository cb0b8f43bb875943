//! Reading records a second time, as the invariants must after a correction of the clock.

use std::fs::File;
use std::io::BufReader;
use std::ops::Range;
use std::path::Path;

use turnledger::internal::Spill;
use turnledger::journal::{ExportLine, ExportReader, Journal};
use turnledger::prelude::{Record, Seq};

use crate::error::{Error, Result};
use crate::source::Medium;

pub(super) enum Recall<'a> {
    Store(&'a Journal),
    /// Few journals have a correction, so a file's records are copied only when the first comes.
    File(&'a Path),
    /// A copy of the records so far. A pipe needs one from the start.
    Kept(Spill),
}

impl<'a> Recall<'a> {
    pub(super) fn of(medium: &'a Medium) -> Self {
        match medium {
            Medium::Store(journal) => Self::Store(journal),
            Medium::Export(path) if path.is_file() => Self::File(path),
            Medium::Export(_) => Self::Kept(Spill::default()),
        }
    }

    pub(super) fn note(&mut self, record: &Record) -> Result<()> {
        if let Self::Kept(spill) = self {
            spill.put(record.seq.to_be_bytes(), record.to_bytes())?;
        }
        Ok(())
    }

    /// Those records, which must end with the latest that was noted.
    pub(super) fn records(&mut self, seqs: Range<Seq>) -> Result<Box<dyn Iterator<Item = Result<Record>> + '_>> {
        match self {
            Self::Store(journal) => {
                let entries = journal.entries(seqs.start).take(seqs.count());
                Ok(Box::new(entries.map(|entry| Ok(entry?.record))))
            }
            Self::File(path) => {
                *self = Self::copy_of(path, seqs.end)?;
                self.records(seqs)
            }
            Self::Kept(spill) => Ok(Box::new(seqs.map(|seq| {
                let bytes = spill.get(&seq.to_be_bytes())?.unwrap_or_default();
                Record::from_bytes(&bytes).map_err(|error| Error::Scratch(error.to_string()))
            }))),
        }
    }

    /// The records of an export before `end`, which the walk has found intact.
    fn copy_of(path: &Path, end: Seq) -> Result<Self> {
        let mut lines = ExportReader::new(BufReader::new(File::open(path).map_err(Error::reading(path))?));
        let mut copy = Self::Kept(Spill::default());
        let mut next = 1;
        while next < end
            && let Some(line) = lines.next()
        {
            // A line that is doubled or out of its place is a finding already.
            if let (_, ExportLine::Entry(entry)) = line?
                && entry.record.seq == next
            {
                copy.note(&entry.record)?;
                next += 1;
            }
        }
        Ok(copy)
    }
}
