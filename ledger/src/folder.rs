//! A ledger's folder, and the lock that makes one process its owner.
//!
//! ```text
//! turnledger    names the format. It is written last, so a folder without it is no ledger
//! journal/      sled's files, and the write-ahead log until the ledger is closed
//! head          a recent durable head
//! cache/        snapshots and shelves, which may be deleted
//! run/          the owner's socket and process id
//! ```

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Permissions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use turnledger_projections::prelude::LedgerCreated;

use crate::fork::Withheld;
use crate::store::{DiskStore, Store};
use crate::{AtPath, Error, Result};

pub(crate) const CACHE: &str = "cache";
const MARKER: &str = "turnledger";
/// The marker while the ledger is being made. A folder that has it holds only what can be thrown away.
const DRAFT: &str = "turnledger.new";
const MARKER_TEXT: &str = "turnledger format ";
const PRIVATE: u32 = 0o700;

/// How long to wait for another process that holds the folder and does not answer.
pub(crate) const PATIENCE: Duration = Duration::from_secs(20);

/// A folder that holds a ledger of a known format.
#[derive(Debug, Clone)]
pub(crate) struct Folder(PathBuf);

/// A lock on the folder itself, which needs no file and so works on a read-only disk.
pub(crate) struct Lock {
    folder: File,
    _withheld: Withheld,
}

impl Lock {
    /// Takes it with `File::try_lock` or `File::try_lock_shared`, unless someone holds it.
    pub(crate) fn try_on(path: &Path, take: fn(&File) -> Result<(), TryLockError>) -> Result<Option<Self>> {
        let (folder, withheld) = Withheld::open(|| File::open(path))?;
        match take(&folder) {
            Ok(()) => Ok(Some(Self { folder, _withheld: withheld })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is about to `exec` shares the descriptor.
        let _ = self.folder.unlock();
    }
}

impl Folder {
    pub(crate) fn find(path: &Path) -> Result<Self> {
        let marker = match fs::read(path.join(MARKER)) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory) =>
            {
                if is_vacant(path)? {
                    return Err(Error::NoLedger(path.into()));
                }
                // Another process may have finished it meanwhile.
                fs::read(path.join(MARKER)).map_err(|_| Error::NotALedger(path.into()))?
            }
            other => other.at(path)?,
        };
        let format = str::from_utf8(&marker).ok().and_then(|text| text.trim().strip_prefix(MARKER_TEXT)?.parse().ok());
        match format {
            Some(1..=LedgerCreated::FORMAT) => Ok(Self(std::path::absolute(path)?)),
            Some(newer @ 1..) => Err(Error::NewerFormat(newer)),
            _ if DiskStore::ENTRIES.iter().all(|entry| path.join(entry).exists()) => {
                Err(Error::damaged(None, format_args!("the file {MARKER} does not name a format")))
            }
            _ => Err(Error::NotALedger(path.into())),
        }
    }

    /// Whether a path, with no link in it, is one that some ledger keeps for itself.
    pub(crate) fn owns(path: &Path) -> bool {
        let is_reserved = |name: &OsStr| [MARKER, CACHE].iter().chain(&DiskStore::ENTRIES).any(|entry| name == *entry);
        let mut entries = path.ancestors().filter(|entry| entry.file_name().is_some_and(is_reserved));
        entries.any(|entry| entry.parent().is_some_and(|folder| Self::find(folder).is_ok()))
    }

    /// Makes a ledger of whatever `fill` commits. If that fails, nothing is left behind.
    pub(crate) fn create<T>(path: &Path, fill: impl FnOnce(&dyn Store) -> Result<T>) -> Result<T> {
        let ensure_vacant = || match Self::find(path) {
            Ok(_) => Err(Error::Exists(path.into())),
            Err(Error::NoLedger(_)) => Ok(()),
            Err(error) => Err(error),
        };
        ensure_vacant()?;
        let is_new = !path.exists();
        DirBuilder::new().recursive(true).create(path)?;
        let folder = Self(std::path::absolute(path)?);
        let _lock = folder.patiently(|| ensure_vacant().and_then(|()| folder.try_lock(File::try_lock)))?;
        ensure_vacant()?;
        folder.fill(fill).inspect_err(|_| {
            let _ = folder.wipe().and_then(|()| fs::remove_file(path.join(DRAFT)));
            let _ = is_new.then(|| fs::remove_dir(path));
        })
    }

    fn fill<T>(&self, fill: impl FnOnce(&dyn Store) -> Result<T>) -> Result<T> {
        fs::set_permissions(&self.0, Permissions::from_mode(PRIVATE))?;
        fs::write(self.join(DRAFT), format!("{MARKER_TEXT}{}\n", LedgerCreated::FORMAT))?;
        File::open(self.join(DRAFT))?.sync_all()?;
        self.wipe()?;
        let filled = fill(&self.open_store(DiskStore::create)?.0)?;
        fs::rename(self.join(DRAFT), self.join(MARKER))?;
        // Any of the folders above may be new too. One that cannot be read was not made here.
        self.0
            .ancestors()
            .filter_map(|folder| File::open(folder).ok())
            .take(3)
            .try_for_each(|folder| folder.sync_all())?;
        Ok(filled)
    }

    fn wipe(&self) -> io::Result<()> {
        let mut entries = DiskStore::ENTRIES.iter().map(|entry| self.join(entry)).filter(|path| path.exists());
        entries.try_for_each(|path| if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn join(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Opens or creates the store so that no forked child shares the lock that sled takes on its file.
    pub(crate) fn open_store(&self, open: fn(&Path) -> Result<DiskStore>) -> Result<(DiskStore, Withheld)> {
        Withheld::open_on(&DiskStore::locked_file(&self.0), || open(&self.0))
    }

    pub(crate) fn try_lock(&self, take: fn(&File) -> Result<(), TryLockError>) -> Result<Option<Lock>> {
        Lock::try_on(&self.0, take)
    }

    /// Tries until there is a result, while another process is opening, copying or leaving the folder.
    pub(crate) fn patiently<T>(&self, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        let start = Instant::now();
        loop {
            if let Some(result) = attempt()? {
                return Ok(result);
            }
            if start.elapsed() > PATIENCE {
                return Err(self.unanswered());
            }
            std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_micros(500), Duration::from_millis(20)));
        }
    }

    pub(crate) fn unanswered(&self) -> Error {
        self.owner_error(format!("has not answered for {} s, and may be frozen", PATIENCE.as_secs()))
    }

    pub(crate) fn owner_error(&self, problem: String) -> Error {
        Error::Owner { pid: fs::read_to_string(self.join("run/pid")).ok().and_then(|pid| pid.parse().ok()), problem }
    }

    /// Makes the folder for the socket, closed to other users whatever the ledger's own mode, and signs it.
    pub(crate) fn claim(&self, _: &Lock) -> Result<()> {
        DirBuilder::new().recursive(true).mode(PRIVATE).create(self.join("run"))?;
        fs::set_permissions(self.join("run"), Permissions::from_mode(PRIVATE))?;
        // The id only improves a message, and a full disk should not keep the ledger from being read.
        let _ = fs::remove_file(self.join("run/pid"));
        let _ = fs::write(self.join("run/pid"), std::process::id().to_string());
        Ok(())
    }
}

/// Whether a ledger may be made here: there is nothing, or only what an unfinished attempt left.
fn is_vacant(path: &Path) -> Result<bool> {
    match fs::read_dir(path) {
        Ok(entries) => {
            // In this order, as the draft is the first thing that another process would put here.
            Ok(entries.flatten().all(|entry| entry.file_name() == "lost+found") || path.join(DRAFT).exists())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(false),
        Err(error) => Err(error.into()),
    }
}
