//! Temporary folders.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;

use tempfile::TempDir;

/// A temporary folder that only this user can read.
pub(crate) fn scratch() -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("turnledger-").permissions(Permissions::from_mode(0o700)).tempdir()
}
