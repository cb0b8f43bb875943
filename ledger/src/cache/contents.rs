//! What a cache holds, and the work on it that the saving and the merging thread do.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::Mutex;
use turnledger_projections::prelude::{Seq, Time};

use super::manifest::{Manifest, Snapshot};
use super::shared::Shared;
use super::sorted::{self, Extent, FileMeta, FileSet, LocalFile, Memtable, ReadAt, SortedFile};
use crate::Result;
use crate::chain::Head;
use crate::error::AtPath;
use crate::files;
use crate::random::random;
use crate::store::remote::MANIFEST;

pub(super) struct Contents {
    folder: PathBuf,
    pub(super) files: FileSet,
    /// Oldest first. `files` changes, and the manifest is written, only under this lock, so the three always agree.
    pub(super) snapshots: Mutex<Vec<Snapshot>>,
    /// Held while a save has files that the manifest does not name yet, so that they are not taken for strays.
    /// It is taken before `snapshots`.
    saving: Mutex<()>,
    /// Whether a merge has met a file that cannot be read.
    pub(super) is_damaged: AtomicBool,
    pub(super) shared: Option<Shared>,
}

impl Contents {
    pub(super) fn empty(folder: PathBuf, shared: Option<Shared>) -> Self {
        let files = FileSet::lasting(&folder, Vec::new());
        Self { folder, files, snapshots: Mutex::default(), saving: Mutex::new(()), is_damaged: false.into(), shared }
    }

    /// Takes in what the folder's manifest names, if there is one.
    pub(super) fn read_manifest(&self) -> sorted::Result<()> {
        let path = self.folder.join(MANIFEST);
        let stored = match fs::read(&path) {
            Ok(stored) => stored,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            Err(error) => return Err(sorted::Error::unreadable(path.display(), error)),
        };
        let unusable = || sorted::Error::unreadable(path.display(), "it is torn, or of another release");
        self.replace(Manifest::from_bytes(&stored).ok_or_else(unusable)?)
    }

    /// Takes in what a manifest names, in place of all else. After an error nothing has changed.
    pub(super) fn replace(&self, manifest: Manifest) -> sorted::Result<()> {
        let mut files = Vec::new();
        for meta in manifest.files {
            files.push(SortedFile::new(self.open(meta.name())?, meta));
        }
        let mut snapshots = self.snapshots.lock();
        *snapshots = manifest.snapshots;
        self.files.replace(files);
        Ok(())
    }

    /// This host's own copy of a file, or else the shared one.
    pub(super) fn open(&self, name: String) -> sorted::Result<Box<dyn ReadAt>> {
        match (LocalFile::open(self.folder.join(&name)), &self.shared) {
            (Ok(file), _) => Ok(Box::new(file)),
            (Err(_), Some(shared)) => Ok(shared.file(name)),
            (Err(error), None) => Err(error),
        }
    }

    /// Forgets all that was saved after the snapshot of `seq`, whose time is `time`.
    pub(super) fn rewind(&self, seq: Seq, time: Time) -> sorted::Result<()> {
        let mut manifest = self.manifest(&self.snapshots.lock());
        manifest.snapshots.retain(|snapshot| snapshot.head.seq <= seq);
        for file in &mut manifest.files {
            file.rewind(seq, time.millis());
        }
        // The manifest on the disk stays until the next save. It is still true of the records that it covers.
        self.replace(manifest)
    }

    pub(super) fn clear(&self) {
        let mut snapshots = self.snapshots.lock();
        snapshots.clear();
        self.files.replace(Vec::new());
        if let Err(error) = fs::remove_dir_all(&self.folder)
            && error.kind() != ErrorKind::NotFound
        {
            tracing::warn!(%error, folder = %self.folder.display(), "a cache could not be removed");
        }
    }

    /// As `clear`, but it fails unless the files are durably gone. The folder stays, as it may be a link.
    pub(super) fn purge(&self) -> Result<()> {
        self.replace(Manifest::new(Vec::new(), Vec::new()))?;
        if !self.folder.exists() {
            return Ok(());
        }
        for entry in fs::read_dir(&self.folder).at(&self.folder)? {
            files::remove(&entry.at(&self.folder)?.path())?;
        }
        files::sync(&self.folder)
    }

    /// Writes the rows and the state as they were after `head`, and then the manifest that names them.
    pub(super) fn save(
        &self,
        state: &[u8],
        rows: &Memtable,
        head: Head,
        corrected: Seq,
        time: Time,
        covers: u64,
    ) -> Result<()> {
        let _saving = self.saving.lock();
        fs::create_dir_all(&self.folder).at(&self.folder)?;
        let file = self.files.write(rows, head.seq, time.millis())?;
        let (state, stored) = Extent::of(state, 0, true);
        let mut snapshot = Snapshot { id: u64::from_le_bytes(random()?), head, corrected, state, covers };
        let path = self.folder.join(snapshot.name());
        fs::write(&path, stored).at(&path)?;

        let mut snapshots = self.snapshots.lock();
        // A snapshot that covers little was taken at a close, and the next one takes its place.
        if let Some(replaced) = snapshots.pop_if(|latest| latest.covers < latest.stride()) {
            snapshot.covers += replaced.covers;
        }
        snapshots.push(snapshot);
        if let Some(file) = file {
            self.files.add(file);
        }
        self.write_manifest(&snapshots)
    }

    /// Merges, removes strays, and syncs or publishes. A step that fails is left for the next time, as no answer
    /// depends on any of them.
    pub(super) fn maintain(&self) {
        if let Err(error) = self.merge_all() {
            tracing::warn!(%error, "a cache's files could not be merged");
        }
        // The new files are synced while those that they replace are still there.
        if self.shared.is_none()
            && let Err(error) = self.sync()
        {
            tracing::warn!(%error, "a cache could not be synced");
        }
        let saving = self.saving.lock();
        let manifest = self.manifest(&self.snapshots.lock());
        if let Err(error) = self.remove_strays(&manifest) {
            tracing::warn!(%error, "a cache's old files could not be removed");
        }
        drop(saving);
        if let Some(shared) = &self.shared
            && let Err(error) = shared.publish(&manifest, &self.folder)
        {
            tracing::warn!(%error, "a snapshot could not be published");
        }
    }

    fn merge_all(&self) -> Result<()> {
        loop {
            let merged = self.files.merge_next();
            if let Err(sorted::Error::Unreadable(_)) = merged {
                self.is_damaged.store(true, Relaxed);
            }
            let Some(merged) = merged? else { return Ok(()) };
            let snapshots = self.snapshots.lock();
            self.files.install(merged);
            self.write_manifest(&snapshots)?;
        }
    }

    /// Unsynced files would only cost a rebuild after a power cut, which is worth sparing a large ledger.
    fn sync(&self) -> Result<()> {
        let manifest = self.manifest(&self.snapshots.lock());
        let [_, .., latest] = &manifest.snapshots[..] else { return Ok(()) };
        for name in manifest.files.iter().map(FileMeta::name).chain([latest.name(), MANIFEST.into()]) {
            let path = self.folder.join(name);
            File::open(&path).and_then(|file| file.sync_data()).at(&path)?;
        }
        Ok(())
    }

    /// Removes what was merged or replaced, or left by a failure.
    pub(super) fn remove_strays(&self, manifest: &Manifest) -> Result<()> {
        if !self.folder.exists() {
            return Ok(());
        }
        let names = manifest.names();
        for entry in fs::read_dir(&self.folder).at(&self.folder)? {
            let entry = entry.at(&self.folder)?;
            let name = entry.file_name();
            if name != MANIFEST && !names.iter().any(|wanted| name == **wanted) {
                fs::remove_file(entry.path()).at(entry.path())?;
            }
        }
        Ok(())
    }

    fn manifest(&self, snapshots: &[Snapshot]) -> Manifest {
        Manifest::new(self.files.metas(), snapshots.into())
    }

    /// Overwrites it in place, as a rename makes ext4 wait for the disk. A torn one fails its checksum.
    fn write_manifest(&self, snapshots: &[Snapshot]) -> Result<()> {
        let path = self.folder.join(MANIFEST);
        let mut file = File::options().write(true).create(true).truncate(false).open(&path).at(&path)?;
        file.write_all(&self.manifest(snapshots).to_bytes()).at(&path)
    }
}
