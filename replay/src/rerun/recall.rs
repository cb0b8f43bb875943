//! Reading a journal's first records a second time, as the invariants must after a correction of the clock.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use turnledger::internal::Spill;
use turnledger::journal::{ExportLine, ExportReader, Journal};
use turnledger::prelude::{Record, Seq};

use crate::error::{Error, Result};
use crate::source::Medium;

pub(super) enum Recall<'a> {
    Store(&'a Journal),
    File(&'a Path),
    /// A pipe can be read only once, so its records are kept as they pass.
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

    /// Visits the records up to `last`, which the walk has found intact.
    pub(super) fn each(&self, last: Seq, mut visit: impl FnMut(Record) -> Result<()>) -> Result<()> {
        match self {
            Self::Store(journal) => {
                for entry in journal.entries(1).take(last as usize) {
                    visit(entry?.record)?;
                }
            }
            Self::File(path) => {
                let file = File::open(path).map_err(Error::reading(path))?;
                let mut lines = ExportReader::new(BufReader::new(file));
                let mut next = 1;
                while next <= last
                    && let Some(line) = lines.next()
                {
                    // A line that is doubled or out of its place is a finding already.
                    if let (_, ExportLine::Entry(entry)) = line?
                        && entry.record.seq == next
                    {
                        visit(entry.record)?;
                        next += 1;
                    }
                }
            }
            Self::Kept(spill) => {
                for seq in 1..=last {
                    let bytes = spill.get(&seq.to_be_bytes())?.unwrap_or_default();
                    visit(Record::from_bytes(&bytes).map_err(|error| Error::Scratch(error.to_string()))?)?;
                }
            }
        }
        Ok(())
    }
}
