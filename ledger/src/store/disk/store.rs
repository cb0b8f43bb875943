//! Opening a folder's journal, committing to it, and closing it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use turnledger_projections::prelude::Seq;

use super::records::Records;
use super::saved_head::{self, SavedHead};
use super::swap::{self, JOURNAL};
use super::wal::{self, Wal};
use super::{rescue, sled, sled_log};
use crate::background::Background;
use crate::chain::{Head, Segment};
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::store::Store;

pub(crate) struct DiskStore {
    journal: PathBuf,
    records: Arc<Records>,
    saved_head: SavedHead,
    intake: Mutex<Intake>,
    sealer: Background,
}

/// Where the next commit goes.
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
        folder.join(JOURNAL).join(sled_log::FILE)
    }

    /// The folder that holds the journal. An erasure puts another in its place.
    pub(crate) fn journal_folder(folder: &Path) -> PathBuf {
        swap::journal_of(folder)
    }

    /// The last record that any process has acknowledged in this folder, unless the power has failed since.
    pub(crate) fn saved_head(folder: &Path) -> Option<Head> {
        SavedHead::peek(folder)
    }

    /// Makes an empty store. The caller holds the folder's lock.
    pub(crate) fn create(folder: &Path) -> Result<Self> {
        let store = Self::over(Records::create(folder)?, folder)?;
        files::sync(&store.journal)?;
        files::sync(folder)?;
        Ok(store)
    }

    /// Opens a store to write to it, and refuses one that has lost records. The caller holds the folder's lock.
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        swap::finish(folder)?;
        let journal = folder.join(JOURNAL);
        // A process that was killed may have left records unsynced, and sled's recovery builds on them.
        let file = sled::sled_file(&journal)?;
        File::open(&file).and_then(|file| file.sync_data()).at(&file)?;
        let records = Records::open(folder, &rescue::set_aside(&journal)?)?;
        // sled has renamed its new snapshot into place, and will overwrite parts of its file that the old one needs.
        files::sync(&journal)?;
        Self::over(records, folder)
    }

    /// Opens a [copy](Self::copy), which need not survive a crash.
    pub(crate) fn open_copy(folder: &Path) -> Result<Self> {
        let journal = folder.join(JOURNAL);
        sled::sled_file(&journal)?;
        Self::over(Records::open(folder, &rescue::set_aside(&journal)?)?, folder)
    }

    /// Copies a store that nobody has open. sled rewrites files on opening, so readers open a copy.
    pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
        fs::create_dir(to.join(JOURNAL)).at(to)?;
        let mut copies = vec![(from.join(saved_head::FILE), to.join(saved_head::FILE))];
        // If the journal is missing, opening the copy says so.
        for file in fs::read_dir(swap::journal_of(from)).into_iter().flatten() {
            let file = file.at(from)?;
            copies.push((file.path(), to.join(JOURNAL).join(file.file_name())));
        }
        for (source, target) in copies {
            if source.is_file() {
                // Unlike `fs::copy`, this does not carry over a read-only mode.
                io::copy(&mut File::open(&source).at(&source)?, &mut File::create(&target).at(&target)?).at(&target)?;
            }
        }
        Ok(())
    }

    /// Puts all that only the log holds into sled.
    pub(crate) fn seal(&self) -> Result<()> {
        // Holding the intake keeps a commit from starting the sealer beside us.
        self.with_intake(|_| {
            self.sealer.finish()?;
            self.records.seal()
        })
    }

    /// Finishes an opening. The log and what was set aside go only once sled has all of their records.
    fn over(records: Records, folder: &Path) -> Result<Self> {
        let journal = folder.join(JOURNAL);
        records.seal()?;
        wal::remove_left_over(&journal)?;
        rescue::discard(&journal)?;
        let saved_head = SavedHead::open(folder)?;
        if records.head().seq > 0 && saved_head.read() != Some(records.head()) {
            saved_head.write(records.head())?;
        }
        Ok(Self {
            journal,
            records: Arc::new(records),
            saved_head,
            intake: Mutex::new(Intake::Unused),
            sealer: Background::named("turnledger-seal"),
        })
    }

    /// Takes a turn at writing. After one failure there is no other turn.
    fn with_intake(&self, write: impl FnOnce(&mut Intake) -> Result<()>) -> Result<()> {
        let mut intake = self.intake.lock();
        if let Intake::Failed(error) = &*intake {
            return Err(error.clone());
        }
        write(&mut intake).inspect_err(|error| *intake = Intake::Failed(error.clone()))
    }

    fn take_in(&self, intake: &mut Intake, records: &Segment) -> Result<()> {
        if matches!(intake, Intake::UsedOnce) {
            // The log is made by its path, which must not be in another ledger by now.
            self.records.sealed.ensure_in_place()?;
            *intake = Intake::Logging(Wal::create(&self.journal)?);
        }
        let Intake::Logging(wal) = intake else {
            *intake = Intake::UsedOnce;
            return self.records.sealed.commit(records);
        };
        if wal.is_full() {
            // The other file is about to be overwritten, so the seal of its records must have ended.
            self.sealer.finish()?;
            let to_seal = self.records.clone();
            self.sealer.start(move || to_seal.seal())?;
            wal.switch();
        }
        wal.append(records)?;
        wal.ensure_in_place()?;
        self.records.logged.commit(records)
    }

    fn close(&mut self) -> Result<()> {
        self.seal()?;
        // If sled's file is no longer the folder's, the log may be all that the folder has of these records.
        self.ensure_in_place()?;
        match self.intake.get_mut() {
            Intake::Logging(wal) => wal.remove(&self.journal),
            _ => Ok(()),
        }
    }
}

impl Store for DiskStore {
    fn head(&self) -> Head {
        self.records.head()
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        self.with_intake(|intake| {
            self.take_in(intake, records)?;
            // This comes after the sync: only then is it sure that the records are in the folder's own files.
            self.ensure_in_place()?;
            self.saved_head.write(records.head())
        })
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        self.records.read(from)
    }

    fn ensure_in_place(&self) -> Result<()> {
        self.records.sealed.ensure_in_place()
    }
}

impl Drop for DiskStore {
    fn drop(&mut self) {
        if let Err(error) = self.close() {
            tracing::warn!(%error, "the write-ahead log is left for the next opening");
        }
        // After a failure the sealer may still have sled open, and the folder's lock is about to go.
        if let Err(error) = self.sealer.finish() {
            tracing::warn!(%error, "cannot seal the write-ahead log");
        }
    }
}
