//! What a process does to a folder on becoming its owner, and on leaving it.

use std::fs::{self, DirBuilder, Permissions};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};

use rustix::fs::{AtFlags, Dir, FileType, Gid, Mode, OFlags, Uid};

use super::layout::{CACHE, Folder, PID, PRIVATE, RUN};
use super::lock::Lock;
use crate::error::{AtPath, Result};
use crate::files;

/// A locked folder that is ready to be served from.
pub(crate) struct Claim {
    lock: Lock,
}

impl Claim {
    pub(crate) fn new(folder: &Folder, lock: Lock) -> Result<Self> {
        let claim = Self { lock };
        // The socket's folder is closed to other users, whatever the ledger's own mode.
        let run = folder.join(RUN);
        DirBuilder::new().recursive(true).mode(PRIVATE).create(&run).at(&run)?;
        fs::set_permissions(&run, Permissions::from_mode(PRIVATE)).at(&run)?;
        // A full disk should not keep the ledger from being read.
        if let Err(error) = furnish(folder) {
            tracing::warn!(%error, "cannot write the folder's lesser files");
        }
        claim.hand_back();
        Ok(claim)
    }

    /// See [`hand_back`].
    pub(crate) fn hand_back(&self) {
        hand_back(&self.lock);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.hand_back();
    }
}

fn furnish(folder: &Folder) -> Result<()> {
    folder.keep_out_of_git()?;
    let pid = folder.join(PID);
    files::remove(&pid)?;
    fs::write(&pid, std::process::id().to_string()).at(&pid)?;
    // Made now, so that it is handed back even if root is killed later.
    fs::create_dir_all(folder.join(CACHE)).at(folder.join(CACHE))
}

/// When root works in another user's folder, gives that user what root has made there. Even a read writes sled's
/// files, which the user could otherwise no longer replace.
pub(super) fn hand_back(lock: &Lock) {
    if !rustix::process::geteuid().is_root() {
        return;
    }
    let folder = lock.folder().as_fd();
    let given = rustix::fs::fstat(folder).and_then(|status| match status.st_uid {
        0 => Ok(()),
        user => give(folder, Uid::from_raw(user), Gid::from_raw(status.st_gid), 1),
    });
    if let Err(error) = given {
        tracing::warn!(%error, "cannot give root's files to the folder's user");
    }
}

/// The user controls the folder, so this follows no link, and leaves a file that has a name elsewhere too.
fn give(folder: BorrowedFd<'_>, user: Uid, group: Gid, depth: u32) -> rustix::io::Result<()> {
    for entry in Dir::read_from(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        if [c".", c"..", c"lost+found"].contains(&name) {
            continue;
        }
        // The cache removes files as we go.
        let Ok(status) = rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW) else { continue };
        let is_folder = FileType::from_raw_mode(status.st_mode) == FileType::Directory;
        if status.st_uid == 0 && (is_folder || status.st_nlink == 1) {
            rustix::fs::chownat(folder, name, Some(user), Some(group), AtFlags::SYMLINK_NOFOLLOW)?;
        }
        if is_folder && depth > 0 {
            let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
            let inner = rustix::fs::openat(folder, name, flags, Mode::empty())?;
            give(inner.as_fd(), user, group, depth - 1)?;
        }
    }
    Ok(())
}
