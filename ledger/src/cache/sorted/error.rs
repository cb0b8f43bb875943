//! The three ways to fail, each of which has its own remedy.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

pub(crate) type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// A file is missing or damaged, so the map must be built again.
    #[error("{0}")]
    Unreadable(String),
    /// A file that is kept elsewhere is out of reach, which says nothing of what it holds.
    #[error("{0}")]
    Unreachable(String),
    #[error("{}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
}

impl Error {
    pub(crate) fn unreadable(file: impl Display, problem: impl Display) -> Self {
        Self::Unreadable(format!("{file}: {problem}"))
    }

    /// For `map_err`.
    pub(super) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Unwritable { path: path.into(), cause }
    }
}
