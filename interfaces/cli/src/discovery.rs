//! Finding the ledger from a subfolder, as git finds its repository.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// The ledger's folder when none is named.
pub(crate) const DEFAULT_PLACE: &str = ".turnledger";

/// The nearest ledger in the folders above the current one.
pub(crate) enum Above {
    Own(PathBuf),
    /// Anyone can make `/tmp/.turnledger`, and would then read and rule all that is sent to it. So another user's is
    /// used only when it is named.
    Foreign(PathBuf),
}

/// Looks above the current folder, as far as its file system reaches, unless it has a ledger itself.
pub(crate) fn above() -> io::Result<Option<Above>> {
    if metadata_if_any(fs::symlink_metadata(DEFAULT_PLACE))?.is_some() {
        return Ok(None);
    }
    let here = std::env::current_dir()?;
    let device = here.metadata()?.dev();
    let user = rustix::process::geteuid().as_raw();
    for folder in here.ancestors().skip(1) {
        if folder.metadata()?.dev() != device {
            break;
        }
        let place = folder.join(DEFAULT_PLACE);
        let Some(entry) = metadata_if_any(place.symlink_metadata())? else { continue };
        // A link that leads nowhere ends the search too: to pass it would charge some other ledger.
        let target = metadata_if_any(place.metadata())?;
        let is_own = entry.uid() == user && target.is_none_or(|target| target.uid() == user);
        return Ok(Some(if is_own { Above::Own(place) } else { Above::Foreign(place) }));
    }
    Ok(None)
}

fn metadata_if_any(metadata: io::Result<fs::Metadata>) -> io::Result<Option<fs::Metadata>> {
    match metadata {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        metadata => metadata.map(Some),
    }
}
