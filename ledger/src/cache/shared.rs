//! A cache that several hosts share, through a remote store that they can all reach.
//!
//! The remote store holds one manifest and the files that it names. A host *adopts* that manifest, and reads of each
//! file only the pieces that it needs, so starting costs no more than on a disk. What it saves goes to a temporary
//! folder, and is then *published*, unless another host published first. Then it adopts again, so all build on one set
//! of files.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use tempfile::TempDir;
use turnledger_projections::Fault;

use super::manifest::Manifest;
use super::sorted::{self, ReadAt};
use crate::Result;
use crate::error::AtPath;
use crate::scratch::scratch;
use crate::store::remote::{MANIFEST, PIECE_BYTES, RemoteStore, Upload};

pub(super) struct Shared {
    remote: Arc<dyn RemoteStore>,
    /// The manifest last adopted or published.
    base: Mutex<Vec<u8>>,
    is_publisher: AtomicBool,
    scratch: TempDir,
}

impl Shared {
    pub(super) fn new(remote: Arc<dyn RemoteStore>) -> Result<Self> {
        let scratch = scratch().at(std::env::temp_dir())?;
        Ok(Self { remote, base: Mutex::default(), is_publisher: false.into(), scratch })
    }

    /// Where this host writes. Clearing a cache removes its folder, so that is not the private one itself.
    pub(super) fn folder(&self) -> PathBuf {
        self.scratch.path().join("cache")
    }

    /// The last host to publish gets a head start, so that the others adopt its next snapshot and write none.
    pub(super) fn stride(&self, usual: u64) -> u64 {
        if self.is_publisher.load(Relaxed) { usual } else { usual + usual / 4 }
    }

    /// Whether another host has published since this one last adopted or published.
    pub(super) fn is_superseded(&self) -> bool {
        self.remote.glance().is_some_and(|manifest| manifest != *self.base.lock())
    }

    /// The published manifest, if there is a sound one, and whether it is new to this host.
    pub(super) fn adopt(&self) -> Result<(Option<Manifest>, bool), Fault> {
        let stored = self.remote.read(MANIFEST, 0..=u32::MAX)?;
        let manifest = Manifest::from_bytes(&stored);
        let mut base = self.base.lock();
        let is_new = *base != stored;
        if is_new {
            *base = stored;
            self.is_publisher.store(false, Relaxed);
        }
        Ok((manifest, is_new))
    }

    pub(super) fn publish(&self, manifest: &Manifest, folder: &Path) -> Result<()> {
        let replaces = self.base.lock().clone();
        let stored = manifest.to_bytes();
        let spared = Manifest::from_bytes(&replaces).map(|older| older.names()).unwrap_or_default();
        let upload = Upload { manifest: &stored, replaces: &replaces, files: manifest.names(), folder, spared };
        if self.remote.publish(&upload)? {
            *self.base.lock() = stored;
            self.is_publisher.store(true, Relaxed);
        } else {
            tracing::debug!("another host published its snapshot first");
        }
        Ok(())
    }

    pub(super) fn file(&self, name: String) -> Box<dyn ReadAt> {
        Box::new(RemoteFile { remote: self.remote.clone(), name, latest: Mutex::default() })
    }
}

struct RemoteFile {
    remote: Arc<dyn RemoteStore>,
    name: String,
    /// The last piece that was read, with its number. A scan asks for it several times.
    latest: Mutex<(u32, Vec<u8>)>,
}

impl ReadAt for RemoteFile {
    fn read_at(&self, offset: u64, length: usize) -> sorted::Result<Vec<u8>> {
        let first = (offset / PIECE_BYTES as u64) as u32;
        let start = offset as usize % PIECE_BYTES;
        if let (number, piece) = &*self.latest.lock()
            && let Some(bytes) = piece.get(start..start + length).filter(|_| *number == first)
        {
            return Ok(bytes.into());
        }
        let last = first + ((start + length).saturating_sub(1) / PIECE_BYTES) as u32;
        let mut bytes = self.remote.read(&self.name, first..=last).map_err(|fault| match fault {
            Fault::Storage(problem) => sorted::Error::Unreachable(problem),
            other => sorted::Error::Unreachable(other.to_string()),
        })?;
        if bytes.len() < start + length {
            return Err(sorted::Error::unreadable(self, "it is gone, or cut short"));
        }
        *self.latest.lock() = (last, bytes[(last - first) as usize * PIECE_BYTES..].into());
        bytes.truncate(start + length);
        bytes.drain(..start);
        Ok(bytes)
    }
}

impl Display for RemoteFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the shared file {}", self.name)
    }
}
