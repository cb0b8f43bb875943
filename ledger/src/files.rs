//! Small steps on the file system, with errors that name their path.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::error::{AtPath, Result};

/// A path, and the file that this process has open there.
///
/// A folder in a work tree can be deleted or put back under a running process, whose writes then succeed and reach
/// nobody. The file must stay open, or its number could be given to the one that replaces it.
#[derive(Debug)]
pub(crate) struct OwnPath {
    path: PathBuf,
    identity: (u64, u64),
}

impl OwnPath {
    pub(crate) fn new(path: PathBuf, file: &Metadata) -> Self {
        Self { path, identity: identity(file) }
    }

    pub(crate) fn of(path: PathBuf, file: &File) -> Result<Self> {
        let metadata = file.metadata().at(&path)?;
        Ok(Self::new(path, &metadata))
    }

    /// Fails if the path no longer leads to this process's file.
    pub(crate) fn ensure_in_place(&self) -> Result<()> {
        match identity_at(&self.path) {
            Ok(found) if found == self.identity => Ok(()),
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error).at(&self.path),
            _ => Err(io::Error::new(ErrorKind::NotFound, "it was removed or replaced while in use")).at(&self.path),
        }
    }

    /// Removes the file, unless the path has become another's.
    pub(crate) fn remove(&self) -> Result<()> {
        if self.ensure_in_place().is_ok() { remove(&self.path) } else { Ok(()) }
    }
}

impl AsRef<Path> for OwnPath {
    fn as_ref(&self) -> &Path {
        &self.path
    }
}

fn identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}

/// This asks for no times. Once those have been read, Linux stamps the next write exactly, so each commit would change
/// the inode, and its sync would take far longer.
#[cfg(target_os = "linux")]
fn identity_at(path: &Path) -> io::Result<(u64, u64)> {
    use rustix::fs::{AtFlags, CWD, StatxFlags, makedev, statx};
    match statx(CWD, path, AtFlags::empty(), StatxFlags::INO) {
        Ok(found) => Ok((makedev(found.stx_dev_major, found.stx_dev_minor), found.stx_ino)),
        // Old kernels and some sandboxes lack the call.
        Err(rustix::io::Errno::NOSYS) => Ok(identity(&path.metadata()?)),
        Err(error) => Err(error.into()),
    }
}

#[cfg(not(target_os = "linux"))]
fn identity_at(path: &Path) -> io::Result<(u64, u64)> {
    Ok(identity(&path.metadata()?))
}

/// Removes a file or a whole folder, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    let removed = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) => Err(error),
    };
    unless_absent(removed).at(path)
}

/// Makes a file's bytes, or a folder's list of names, survive a power cut.
pub(crate) fn sync(path: &Path) -> Result<()> {
    File::open(path).and_then(|file| file.sync_all()).at(path)
}

/// Takes a missing file for an empty one.
pub(crate) fn unless_absent<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        other => other,
    }
}
