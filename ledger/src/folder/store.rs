//! The store of a folder that others may meddle with, and that an earlier release may have made.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

use parking_lot::{Mutex, RwLock};
use turnledger_projections::erasure::Plan;
use turnledger_projections::prelude::{LedgerCreated, Seq, Time};

use super::claim::Claim;
use super::layout::{Folder, MARKER};
use crate::chain::{Head, Segment};
use crate::error::{Error, Result};
use crate::fork::Withheld;
use crate::store::{DiskStore, Store, machine_time, swap};

pub(crate) struct FolderStore {
    /// An erasure closes it and opens another. If that fails, this is why.
    opened: RwLock<Result<Opened>>,
    folder: Folder,
    names_old_format: AtomicBool,
    /// The millisecond in which the files were last seen in place.
    checked_ms: AtomicI64,
    /// The head when an erasure closed the store.
    closed_at: Mutex<Head>,
}

struct Opened {
    disk: DiskStore,
    /// No forked child may share the lock that sled takes on its file.
    _withheld: Withheld,
}

impl Opened {
    fn at(path: &Path) -> Result<Self> {
        let (disk, _withheld) = Withheld::open_on(&DiskStore::locked_file(path), || DiskStore::open(path))?;
        Ok(Self { disk, _withheld })
    }
}

impl FolderStore {
    pub(crate) fn open(folder: &Folder, _: &Claim) -> Result<Self> {
        Ok(Self {
            opened: RwLock::new(Ok(Opened::at(folder.path())?)),
            folder: folder.clone(),
            names_old_format: AtomicBool::new(folder.format < LedgerCreated::FORMAT),
            checked_ms: AtomicI64::new(0),
            closed_at: Mutex::default(),
        })
    }

    /// Puts all that only the write-ahead log holds into sled.
    pub(crate) fn seal(&self) -> Result<()> {
        self.with_disk(DiskStore::seal)
    }

    fn with_disk<T>(&self, work: impl FnOnce(&DiskStore) -> Result<T>) -> Result<T> {
        work(&self.opened.read().as_ref().map_err(Error::clone)?.disk)
    }

    /// The marker comes before any record, so that an earlier release never meets a newer one and takes it for damage.
    fn raise_format(&self) -> Result<()> {
        if self.names_old_format.load(Relaxed) {
            self.folder.write_marker(MARKER)?;
            self.names_old_format.store(false, Relaxed);
            tracing::info!(format = LedgerCreated::FORMAT, "raised the folder's format");
        }
        Ok(())
    }
}

impl Store for FolderStore {
    fn head(&self) -> Head {
        self.with_disk(|disk| Ok(disk.head())).unwrap_or_else(|_| *self.closed_at.lock())
    }

    fn begin(&self) -> Result<Time> {
        let now = machine_time();
        // Looking costs more than a view does, so a run of views shares one look. Each commit has its own.
        if self.checked_ms.load(Relaxed) != now.millis() {
            self.ensure_in_place()?;
            self.checked_ms.store(now.millis(), Relaxed);
        }
        Ok(now)
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        self.raise_format()?;
        self.with_disk(|disk| disk.commit(records))
    }

    fn erase(&self, plan: &Plan, records: &Segment) -> Result<()> {
        let path = self.folder.path();
        self.raise_format()?;
        self.with_disk(|disk| swap::write_beside(path, disk, plan, records))?;
        // The swap goes by paths, which must not be in another ledger by now.
        self.ensure_in_place()?;

        // Readers wait only from here. sled goes by its path too, so it is closed before that changes.
        let mut opened = self.opened.write();
        *self.closed_at.lock() = records.before();
        *opened = Err(Error::Broken("an erasure was cut short".into()));
        *opened = swap::swap(path).and_then(|()| Opened::at(path));
        opened.as_ref().map(drop).map_err(Error::clone)
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        self.with_disk(|disk| disk.read(from))
    }

    fn ensure_in_place(&self) -> Result<()> {
        self.with_disk(DiskStore::ensure_in_place)
    }
}
