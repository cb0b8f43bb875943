//! The store of a folder that others may meddle with, and that an earlier release may have made.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

use turnledger_projections::prelude::{LedgerCreated, Seq, Time};

use super::claim::Claim;
use super::layout::{Folder, MARKER};
use crate::chain::{Head, Segment};
use crate::error::Result;
use crate::fork::Withheld;
use crate::store::{DiskStore, Store};

pub(crate) struct FolderStore {
    disk: DiskStore,
    /// No forked child may share the lock that sled takes on its file.
    _withheld: Withheld,
    folder: Folder,
    names_old_format: AtomicBool,
    /// The millisecond in which the files were last seen in place.
    checked_ms: AtomicI64,
}

impl FolderStore {
    pub(crate) fn open(folder: &Folder, _: &Claim) -> Result<Self> {
        let path = folder.path();
        let (disk, withheld) = Withheld::open_on(&DiskStore::locked_file(path), || DiskStore::open(path))?;
        Ok(Self {
            disk,
            _withheld: withheld,
            folder: folder.clone(),
            names_old_format: AtomicBool::new(folder.format < LedgerCreated::FORMAT),
            checked_ms: AtomicI64::new(0),
        })
    }

    /// Puts all that only the write-ahead log holds into sled.
    pub(crate) fn seal(&self) -> Result<()> {
        self.disk.seal()
    }
}

impl Store for FolderStore {
    fn head(&self) -> Head {
        self.disk.head()
    }

    fn begin(&self) -> Result<Time> {
        let now = self.disk.begin()?;
        // Looking costs more than a view does, so a run of views shares one look. Each commit has its own.
        if self.checked_ms.load(Relaxed) != now.millis() {
            self.ensure_in_place()?;
            self.checked_ms.store(now.millis(), Relaxed);
        }
        Ok(now)
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        // The marker comes first, so that an earlier release never meets a newer record and takes it for damage.
        if self.names_old_format.load(Relaxed) {
            self.folder.write_marker(MARKER)?;
            self.names_old_format.store(false, Relaxed);
            tracing::info!(format = LedgerCreated::FORMAT, "raised the folder's format");
        }
        self.disk.commit(records)
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        self.disk.read(from)
    }

    fn ensure_in_place(&self) -> Result<()> {
        self.disk.ensure_in_place()
    }
}
