//! What a check reads: a ledger's folder or URL, an export file, or a ledger that is open in this process.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use turnledger::Ledger;
use turnledger::journal::Journal;
use turnledger::prelude::Seq;

use crate::error::Result;
use crate::tlog::Checkpoint;

/// A journal to check. Every check takes a path, a `postgres://` URL or a `&Ledger` in its place.
#[derive(Clone)]
pub struct Source {
    place: Place,
    checkpoint: Option<Checkpoint>,
    progress: Option<Progress>,
}

type Progress = Arc<dyn Fn(Seq) + Send + Sync>;

#[derive(Clone)]
enum Place {
    Path(PathBuf),
    Open(Journal),
}

impl Source {
    /// Holds the journal against an earlier checkpoint too, which shows a rewrite that its chain cannot.
    #[must_use]
    pub fn anchored_by(self, checkpoint: Checkpoint) -> Self {
        Self { checkpoint: Some(checkpoint), ..self }
    }

    /// Calls `progress` now and then with the `seq` that the check has reached.
    #[must_use]
    pub fn with_progress(self, progress: impl Fn(Seq) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(progress)), ..self }
    }

    /// Its file or folder, if it is one.
    pub(crate) fn path(&self) -> Option<&Path> {
        match &self.place {
            Place::Path(path) if !turnledger::place::is_url(path) => Some(path),
            _ => None,
        }
    }

    pub(crate) fn is_anchored(&self) -> bool {
        self.checkpoint.is_some()
    }

    pub(crate) fn open(self) -> Result<Opened> {
        let medium = match self.place {
            Place::Open(journal) => Medium::Store(journal),
            Place::Path(path) if fs::metadata(&path).is_ok_and(|it| !it.is_dir()) => Medium::Export(path),
            Place::Path(path) => Medium::Store(Journal::open(path)?),
        };
        Ok(Opened { medium, checkpoint: self.checkpoint, progress: self.progress })
    }

    fn at(place: Place) -> Self {
        Self { place, checkpoint: None, progress: None }
    }
}

macro_rules! from_paths {
    ($($path:ty),*) => {$(
        impl From<$path> for Source {
            fn from(path: $path) -> Self {
                Self::at(Place::Path(path.into()))
            }
        }
    )*};
}

from_paths!(&str, &Path, &PathBuf, PathBuf);

impl From<&Ledger> for Source {
    fn from(ledger: &Ledger) -> Self {
        ledger.journal().into()
    }
}

impl From<Journal> for Source {
    fn from(journal: Journal) -> Self {
        Self::at(Place::Open(journal))
    }
}

/// A source that is ready to be read, as often as needed.
pub(crate) struct Opened {
    pub(crate) medium: Medium,
    pub(crate) checkpoint: Option<Checkpoint>,
    pub(crate) progress: Option<Progress>,
}

pub(crate) enum Medium {
    Store(Journal),
    Export(PathBuf),
}
