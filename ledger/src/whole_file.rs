//! Writing a file beside a ledger, such as an export, so that nobody ever finds a part of it.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::folder::Folder;

/// A file that appears only once it is [kept](WholeFile::keep), whole and on the disk. Only its user can read it.
///
/// ```
/// # use turnledger::{internal::WholeFile, prelude::*};
/// # let (ledger, folder) = (Ledger::in_memory(), tempfile::tempdir()?);
/// let export = WholeFile::create(folder.path().join("march.jsonl"), false)?;
/// ledger.journal().export(export.as_file(), |_| ())?;
/// export.keep()?;
/// assert!(WholeFile::create(folder.path().join("march.jsonl"), false).is_err());
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct WholeFile {
    draft: NamedTempFile,
    path: PathBuf,
    replace: bool,
}

impl WholeFile {
    /// Begins the file. One that is there already gives [`ErrorKind::AlreadyExists`], unless it is to be replaced.
    ///
    /// A path in no folder, or of anything but a plain file, or of one of a ledger's own, gives
    /// [`ErrorKind::InvalidInput`].
    pub fn create(path: impl AsRef<Path>, replace: bool) -> io::Result<Self> {
        let unfit = |problem| io::Error::new(ErrorKind::InvalidInput, problem);
        let path = std::path::absolute(path)?;
        let folder = path.parent().and_then(|folder| folder.canonicalize().ok()).filter(|folder| folder.is_dir());
        let (folder, name) = folder.zip(path.file_name()).ok_or_else(|| unfit("its folder does not exist"))?;
        let path = folder.join(name);
        match path.symlink_metadata() {
            _ if Folder::owns(&path) => Err(unfit("it would be among a ledger's own files")),
            Ok(existing) if !existing.is_file() => Err(unfit("it exists, and is not a plain file")),
            Ok(_) if !replace => Err(io::Error::new(ErrorKind::AlreadyExists, "it exists")),
            _ => Ok(Self { draft: tempfile::Builder::new().suffix(".partial").tempfile_in(folder)?, path, replace }),
        }
    }

    /// Where to write. It is not buffered.
    pub fn as_file(&self) -> &File {
        self.draft.as_file()
    }

    /// Puts it in its place. If it is dropped instead, nothing is left of it.
    pub fn keep(self) -> io::Result<()> {
        let Self { draft, path, replace } = self;
        draft.as_file().sync_all()?;
        if replace { draft.persist(&path) } else { draft.persist_noclobber(&path) }?;
        match path.parent() {
            Some(folder) => File::open(folder)?.sync_all(),
            None => Ok(()),
        }
    }
}
