//! The journal in a folder: sled, behind a write-ahead log.
//!
//! A durable write to sled waits for another thread, and twice for the disk. So a commit goes to the [log](wal), which
//! takes one sync, and a thread of its own *seals* the logged records into sled a megabyte at a time. Closing seals the
//! rest and removes the log, as does opening after a crash.

mod recent;
mod records;
mod remains;
mod saved_head;
mod sled;
pub(crate) mod wal;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use recent::Recent;
use records::Records;
pub(crate) use remains::Remains;
use saved_head::SavedHead;
use turnledger_projections::prelude::Seq;
use wal::Wal;

use super::Store;
use crate::background::Background;
use crate::chain::{Head, Segment};
use crate::{Error, Result};

/// The folder of sled's files and the log.
const JOURNAL: &str = "journal";

pub(crate) struct DiskStore {
    journal: PathBuf,
    records: Arc<Records>,
    saved_head: SavedHead,
    intake: Mutex<Intake>,
    sealer: Background,
}

enum Intake {
    /// The first commit goes straight to sled, so that a process which sends one command never makes a log.
    Unused,
    UsedOnce,
    Logging(Wal),
    /// A write has failed, so nobody knows what is on the disk. The log stays for the next opening.
    Failed(Error),
}

impl DiskStore {
    /// The files and folders that a store keeps in a ledger's folder.
    pub(crate) const ENTRIES: [&str; 2] = [JOURNAL, saved_head::FILE];

    /// The file on which sled takes a lock.
    pub(crate) fn locked_file(folder: &Path) -> PathBuf {
        folder.join(JOURNAL).join(sled::FILE)
    }

    /// Makes an empty store. The caller holds the folder's lock.
    pub(crate) fn create(folder: &Path) -> Result<Self> {
        let store = Self::over(Records::create(folder)?, folder)?;
        [&store.journal, folder].into_iter().try_for_each(|folder| File::open(folder)?.sync_all())?;
        Ok(store)
    }

    /// Opens a store to write to it, and refuses one that has lost records. The caller holds the folder's lock.
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let journal = folder.join(JOURNAL);
        // A process that was killed may have left records unsynced, and sled's recovery builds on them.
        File::open(sled::sled_file(&journal)?)?.sync_data()?;
        let recent = Recent::read(&journal)?;
        let opened =
            Records::open(folder).and_then(|records| records.ensure_holds(&recent.records()).map(|()| records));
        match &opened {
            Ok(_) => recent.discard()?,
            Err(Error::Damaged { .. }) => drop(recent.set_aside()),
            Err(_) => {}
        }
        let records = opened?;
        // sled has renamed its new snapshot into place, and will overwrite parts of its file that the old one needs.
        File::open(journal)?.sync_all()?;
        Self::over(records, folder)
    }

    /// Opens a store whose files need no care.
    pub(crate) fn open_copy(folder: &Path) -> Result<Self> {
        Self::over(Records::open(folder)?, folder)
    }

    /// Copies a store that nobody has open. sled rewrites files on opening, so readers open a copy.
    pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
        fs::create_dir(to.join(JOURNAL))?;
        let files = fs::read_dir(from.join(JOURNAL)).into_iter().flatten();
        let files = files.map(|file| Ok(Path::new(JOURNAL).join(file?.file_name()))).collect::<Result<Vec<_>>>()?;
        for file in files.iter().chain([&saved_head::FILE.into()]).filter(|file| from.join(file).is_file()) {
            // Unlike `fs::copy`, this does not carry over a read-only mode.
            io::copy(&mut File::open(from.join(file))?, &mut File::create(to.join(file))?)?;
        }
        Ok(())
    }

    fn over(records: Records, folder: &Path) -> Result<Self> {
        let (journal, saved_head) = (folder.join(JOURNAL), SavedHead::open(folder)?);
        records.seal()?;
        wal::remove(&journal)?;
        let (intake, sealer) = (Mutex::new(Intake::Unused), Background::named("turnledger-seal"));
        Ok(Self { journal, records: Arc::new(records), saved_head, intake, sealer })
    }

    fn take_in(&self, intake: &mut Intake, records: &Segment) -> Result<()> {
        match intake {
            Intake::Unused => {
                *intake = Intake::UsedOnce;
                self.records.sealed.commit(records)
            }
            Intake::UsedOnce => {
                *intake = Intake::Logging(Wal::create(&self.journal)?);
                self.take_in(intake, records)
            }
            Intake::Logging(wal) => {
                if wal.is_full() {
                    let records = self.records.clone();
                    self.sealer.finish()?;
                    self.sealer.start(move || records.seal())?;
                    wal.switch();
                }
                wal.append(records)?;
                self.records.logged.commit(records)
            }
            Intake::Failed(error) => Err(error.clone()),
        }
    }
}

impl Store for DiskStore {
    fn head(&self) -> Head {
        self.records.head()
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        let mut intake = self.intake.lock();
        self.take_in(&mut intake, records).inspect_err(|error| *intake = Intake::Failed(error.clone()))?;
        self.saved_head.write(records.head())
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        self.records.read(from)
    }
}

impl Drop for DiskStore {
    fn drop(&mut self) {
        // If any of this fails, the log stays, and the next opening does it.
        if self.sealer.finish().is_ok()
            && matches!(self.intake.get_mut(), Intake::Logging(_))
            && self.records.seal().is_ok()
        {
            let _ = wal::remove(&self.journal);
        }
    }
}

fn unless_absent<T: Default>(result: io::Result<T>) -> io::Result<T> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(T::default()) } else { Err(error) })
}
