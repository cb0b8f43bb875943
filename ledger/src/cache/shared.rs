//! A cache that several hosts share, through a remote store that they can all reach.
//!
//! The remote store holds one manifest and the files that it names. A host *adopts* that manifest, and reads of each file only
//! the pieces that it needs, so starting costs no more than on a disk. What it saves goes to a temporary folder, and
//! is then *published*, unless another host published first. Then it adopts again, so all build on one set of runs.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use tempfile::TempDir;
use turnledger_projections::Fault;

use super::run::Run;
use super::{Cache, Files, Manifest, unreadable};
use crate::store::remote::{MANIFEST, PIECE_BYTES, RemoteStore, Upload};

pub(super) struct Sharing {
    remote: Arc<dyn RemoteStore>,
    /// The manifest last adopted or published.
    base: Mutex<Vec<u8>>,
    is_publisher: AtomicBool,
    _scratch: TempDir,
}

impl Sharing {
    /// The last host to publish gets a head start, so that the others adopt its next snapshot and write none.
    pub(super) fn stride(&self, usual: u64) -> u64 {
        if self.is_publisher.load(Relaxed) { usual } else { usual + usual / 4 }
    }

    pub(super) fn publish(&self, manifest: &Manifest, folder: &Path) {
        let (replaces, stored) = (self.base.lock().clone(), manifest.to_bytes());
        let spared = Manifest::from_bytes(&replaces).map(|older| older.files()).unwrap_or_default();
        let upload = Upload { manifest: &stored, replaces: &replaces, files: manifest.files(), folder, spared };
        match self.remote.publish(&upload) {
            Ok(true) => {
                *self.base.lock() = stored;
                self.is_publisher.store(true, Relaxed);
            }
            Ok(false) => tracing::debug!("another host published its snapshot first"),
            Err(error) => tracing::warn!(%error, "a snapshot could not be published"),
        }
    }
}

impl Cache {
    /// A cache that is empty until it adopts what the remote store has.
    #[cfg_attr(not(feature = "postgres"), allow(dead_code))]
    pub(crate) fn shared(remote: Arc<dyn RemoteStore>) -> std::io::Result<Self> {
        let scratch = crate::scratch::scratch()?;
        let folder = scratch.path().join("cache");
        let sharing = Some(Sharing { remote, base: Mutex::default(), is_publisher: false.into(), _scratch: scratch });
        Ok(Self::of(&folder, Vec::new(), Vec::new(), sharing))
    }

    /// Whether another host has published since this one last adopted or published.
    pub(crate) fn is_superseded(&self) -> bool {
        let Some(Sharing { remote, base, .. }) = &self.files.sharing else { return false };
        !self.is_busy() && remote.glance().is_some_and(|manifest| manifest != *base.lock())
    }

    /// Takes the remote store's snapshots and shelves in place of its own, and tells whether they are new to this host.
    /// The state must then be loaded again. A cache that is not shared stays as it is.
    pub(crate) fn adopt(&self) -> Result<bool, Fault> {
        let Files { folder, shelves, snapshots, sharing: Some(sharing), .. } = &*self.files else { return Ok(false) };
        self.finish_work();
        let stored = sharing.remote.read(MANIFEST, 0..=u32::MAX)?;
        let (runs, adopted) = Manifest::from_bytes(&stored).map(|it| (it.runs, it.snapshots)).unwrap_or_default();
        let runs = runs.into_iter().map(|run| Run::open(folder, Some(sharing), run)).collect::<Result<_, _>>()?;
        let mut snapshots = snapshots.lock();
        *snapshots = adopted;
        shelves.replace(runs);
        let is_new = std::mem::replace(&mut *sharing.base.lock(), stored.clone()) != stored;
        sharing.is_publisher.fetch_and(!is_new, Relaxed);
        Ok(is_new)
    }
}

/// A file of the cache, wherever it is.
pub(super) enum Contents {
    Local(File),
    Remote {
        remote: Arc<dyn RemoteStore>,
        name: String,
        /// The last piece that was read, with its number. A scan asks for it several times.
        latest: Mutex<(u32, Vec<u8>)>,
    },
}

impl Contents {
    pub(super) fn open(folder: &Path, sharing: Option<&Sharing>, name: String) -> Result<Self, Fault> {
        match (File::open(folder.join(&name)), sharing) {
            (Ok(file), _) => Ok(Self::Local(file)),
            (Err(_), Some(sharing)) => {
                Ok(Self::Remote { remote: sharing.remote.clone(), name, latest: Mutex::default() })
            }
            (Err(error), None) => Err(unreadable(error)),
        }
    }

    pub(super) fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>, Fault> {
        let (remote, name, latest) = match self {
            Self::Remote { remote, name, latest } => (remote, name, latest),
            Self::Local(file) => {
                let mut bytes = vec![0; length];
                return file.read_exact_at(&mut bytes, offset).map(|()| bytes).map_err(unreadable);
            }
        };
        let (first, start) = ((offset / PIECE_BYTES as u64) as u32, offset as usize % PIECE_BYTES);
        if let (number, piece) = &*latest.lock()
            && let Some(bytes) = piece.get(start..start + length).filter(|_| *number == first)
        {
            return Ok(bytes.into());
        }
        let last = first + ((start + length).saturating_sub(1) / PIECE_BYTES) as u32;
        let mut bytes = remote.read(name, first..=last)?;
        if bytes.len() < start + length {
            return Err(unreadable("a shared file is gone, or cut short"));
        }
        *latest.lock() = (last, bytes[(last - first) as usize * PIECE_BYTES..].into());
        bytes.truncate(start + length);
        bytes.drain(..start);
        Ok(bytes)
    }
}

impl std::fmt::Debug for Contents {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if matches!(self, Self::Local(_)) { "Local" } else { "Remote" })
    }
}
