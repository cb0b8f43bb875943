//! The owner's socket. It is in the ledger's folder, so every process that can see the folder finds it.

use std::io;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use crate::folder::Folder;

const SOCKET: &str = "run/socket";
/// The shortest limit that any system puts on a socket's path.
const MAX_PATH_BYTES: usize = 103;

pub(super) fn listen(folder: &Folder) -> io::Result<UnixListener> {
    remove(folder);
    by_a_short_path(folder, |path| UnixListener::bind(path))
}

pub(super) fn connect(folder: &Folder) -> io::Result<UnixStream> {
    by_a_short_path(folder, |path| UnixStream::connect(path))
}

pub(super) fn remove(folder: &Folder) {
    let _ = std::fs::remove_file(folder.join(SOCKET));
}

/// Reaches a deep folder through a link that lasts for the one call.
fn by_a_short_path<T>(folder: &Folder, reach: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let path = folder.join(SOCKET);
    if path.as_os_str().len() <= MAX_PATH_BYTES {
        return reach(&path);
    }
    let link = tempfile::Builder::new().make_in("/tmp", |link| std::os::unix::fs::symlink(folder.path(), link))?;
    reach(&link.path().join(SOCKET))
}
