//! Reading a file by offset, wherever it is kept.

use std::fmt::{self, Display};
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use super::error::{Error, Result};

/// A file, which displays as its name.
pub(crate) trait ReadAt: Display + Send + Sync {
    /// Exactly `length` bytes.
    fn read_at(&self, offset: u64, length: usize) -> Result<Vec<u8>>;
}

/// It can still be read after it is removed from its folder.
pub(crate) struct LocalFile {
    pub(super) file: File,
    pub(super) path: PathBuf,
}

impl LocalFile {
    pub(crate) fn open(path: PathBuf) -> Result<Self> {
        let file = File::open(&path).map_err(|error| Error::unreadable(path.display(), error))?;
        Ok(Self { file, path })
    }
}

impl ReadAt for LocalFile {
    fn read_at(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.file.read_exact_at(&mut bytes, offset).map_err(|error| Error::unreadable(self, error))?;
        Ok(bytes)
    }
}

impl Display for LocalFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
