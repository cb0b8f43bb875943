//! Making a new folder, so that a crash leaves either a whole ledger or none.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use turnledger_projections::prelude::LedgerCreated;

use super::claim::hand_back;
use super::layout::{DRAFT, Folder, GITIGNORE, MARKER, PRIVATE};
use super::lock::Lock;
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::fork::Withheld;
use crate::store::{DiskStore, Store};

/// Makes a ledger of whatever `fill` commits. If that fails, nothing is left behind.
pub(crate) fn create<T>(path: &Path, fill: impl FnOnce(&dyn Store) -> Result<T>) -> Result<T> {
    ensure_vacant(path)?;
    let is_new = !path.exists();
    fs::create_dir_all(path).at(path)?;
    let folder = Folder { path: std::path::absolute(path).at(path)?, format: LedgerCreated::FORMAT };
    let lock = folder.patiently(|| {
        ensure_vacant(path)?;
        Lock::exclusive(path)
    })?;
    // Another process may have finished its own just before we got the lock.
    ensure_vacant(path)?;
    let filled = fill_folder(&folder, fill);
    if filled.is_ok() {
        hand_back(&lock);
    } else if let Err(error) = abandon(&folder, is_new) {
        tracing::warn!(%error, "cannot clear away an unfinished ledger");
    }
    filled
}

fn ensure_vacant(path: &Path) -> Result<()> {
    match Folder::find(path) {
        Ok(_) => Err(Error::Exists(path.into())),
        Err(Error::NoLedger(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

fn fill_folder<T>(folder: &Folder, fill: impl FnOnce(&dyn Store) -> Result<T>) -> Result<T> {
    let path = folder.path();
    fs::set_permissions(path, Permissions::from_mode(PRIVATE)).at(path)?;
    folder.write_marker(DRAFT)?;
    folder.keep_out_of_git()?;
    remove_store(folder)?;

    let (store, withheld) = Withheld::open_on(&DiskStore::locked_file(path), || DiskStore::create(path))?;
    let filled = fill(&store);
    drop(store);
    drop(withheld);
    let filled = filled?;

    fs::rename(folder.join(DRAFT), folder.join(MARKER)).at(path)?;
    // Any of the folders above may be new too. One that cannot be read was not made here.
    for above in path.ancestors().take(3) {
        if let Ok(opened) = File::open(above) {
            opened.sync_all().at(above)?;
        }
    }
    Ok(filled)
}

fn remove_store(folder: &Folder) -> Result<()> {
    for entry in DiskStore::ENTRIES {
        files::remove(&folder.join(entry))?;
    }
    Ok(())
}

/// The draft goes last, since it is what tells the next attempt that the rest may be thrown away.
fn abandon(folder: &Folder, is_new: bool) -> Result<()> {
    remove_store(folder)?;
    files::remove(&folder.join(GITIGNORE))?;
    files::remove(&folder.join(DRAFT))?;
    if is_new {
        fs::remove_dir(folder.path()).at(folder.path())?;
    }
    Ok(())
}
