//! The owner's socket. It is in the ledger's folder, so every process that can see the folder finds it.

use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::{fs, io};

use crate::error::{AtPath, Result};
use crate::files::{self, OwnPath};
use crate::folder::{Claim, Folder};
use crate::fork::Withheld;

const SOCKET: &str = "run/socket";
const DRAFT: &str = "run/draft";
/// The shortest limit that any system puts on a socket's path.
const MAX_PATH_BYTES: usize = 103;

pub(super) fn listen(folder: &Folder, claim: &Claim) -> Result<(UnixListener, Withheld, OwnPath)> {
    let draft = folder.join(DRAFT);
    files::remove(&draft)?;
    let bind = || by_a_short_path(folder, DRAFT, |path| UnixListener::bind(path));
    let (listener, withheld) = Withheld::open(bind).at(&draft)?;
    // It gets its name only once the folder's user may connect to it.
    claim.hand_back();
    let socket = OwnPath::new(folder.join(SOCKET), &draft.metadata().at(&draft)?);
    fs::rename(&draft, &socket).at(&socket)?;
    Ok((listener, withheld, socket))
}

pub(super) fn connect(folder: &Folder) -> io::Result<UnixStream> {
    by_a_short_path(folder, SOCKET, |path| UnixStream::connect(path))
}

/// Reaches a deep folder through a link that lasts for the one call.
fn by_a_short_path<T>(folder: &Folder, name: &str, reach: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let path = folder.join(name);
    if path.as_os_str().len() <= MAX_PATH_BYTES {
        return reach(&path);
    }
    let link = tempfile::Builder::new().make_in("/tmp", |link| std::os::unix::fs::symlink(folder.path(), link))?;
    reach(&link.path().join(name))
}
