//! Snapshots of the live state, and shelves of the rows that have left memory.
//!
//! All of it is derived from the journal, so it lives in plain files with checksums and is rebuilt when in doubt.
//! A manifest, written last, names the files and ties each snapshot to a hash of the chain.

mod entry;
mod extent;
mod filter;
mod memtable;
mod overflow;
mod rows;
mod run;
mod shared;
mod shelves;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bincode::{Decode, Encode};
use extent::Extent;
use memtable::Memtable;
pub(crate) use overflow::Overflow;
use parking_lot::Mutex;
pub(crate) use rows::EvictedRows;
use run::{Run, RunFile};
use shared::{Contents, Sharing};
use shelves::Shelves;
use turnledger_projections::prelude::{Seq, Time};
use turnledger_projections::{Fault, STATE_VERSION, State, codec};
use xxhash_rust::xxh3::xxh3_64;

use crate::background::Background;
use crate::chain::Head;
use crate::store::remote::MANIFEST;

/// Changes with the layout of these files. The rows within them have a version of their own.
pub(crate) const VERSION: (u32, u32) = (4, STATE_VERSION);

/// How much of the journal one snapshot may cover, at least. This bounds memory, opening and `as_of`.
const STRIDE_BYTES: u64 = 6 << 20;
/// A ledger that closes with less than this uncovered leaves it for the next to fold.
const CLOSING_BYTES: u64 = 48 << 10;

#[derive(Encode, Decode)]
#[bincode(decode_context = "codec::Strings")]
struct Manifest {
    version: (u32, u32),
    runs: Vec<RunFile>,
    snapshots: Vec<Snapshot>,
}

impl Manifest {
    /// Its bytes, with a checksum.
    fn to_bytes(&self) -> Vec<u8> {
        let bytes = codec::encode(self);
        codec::encode(&(xxh3_64(&bytes), bytes))
    }

    fn from_bytes(mut stored: &[u8]) -> Option<Self> {
        let (checksum, bytes): (u64, Vec<u8>) = codec::decode_next(&mut stored).ok()?;
        let bytes = Some(&bytes).filter(|bytes| xxh3_64(bytes) == checksum)?;
        codec::decode::<Self>(bytes).ok().filter(|manifest| manifest.version == VERSION)
    }

    fn files(&self) -> Vec<String> {
        self.runs.iter().map(RunFile::name).chain(self.snapshots.iter().map(Snapshot::name)).collect()
    }
}

#[derive(Clone, Encode, Decode)]
struct Snapshot {
    /// Random, so that a snapshot which is taken again is never mistaken for a damaged copy of it.
    id: u64,
    head: Head,
    state: Extent,
    /// How many bytes of journal lie between it and the snapshot before.
    covers: u64,
}

impl Snapshot {
    fn name(&self) -> String {
        format!("snapshot-{}-{:016x}", self.head.seq, self.id)
    }

    /// Snapshots are spaced in proportion to their size, so that they cost a fixed share of the writing.
    fn stride(&self) -> u64 {
        STRIDE_BYTES.max(self.state.bytes as u64 * 4)
    }
}

pub(crate) struct Cache {
    files: Arc<Files>,
    /// Writes a snapshot and its run.
    saver: Background,
}

struct Files {
    folder: PathBuf,
    shelves: Shelves,
    /// Oldest first. Holding this lock is also the right to write the manifest.
    snapshots: Mutex<Vec<Snapshot>>,
    /// Held while the saver has files that the manifest does not name yet, so that the keeper leaves them be.
    saving: Mutex<()>,
    /// Merges, and syncs or publishes. That can take seconds, so no save waits for it.
    keeper: Background,
    /// Whether the keeper has met a run that cannot be read.
    is_damaged: AtomicBool,
    sharing: Option<Sharing>,
}

fn unreadable(error: impl std::fmt::Display) -> Fault {
    Fault::Cache(error.to_string())
}

fn unwritable(error: impl std::fmt::Display) -> Fault {
    Fault::Storage(format!("a cache cannot be written: {error}"))
}

impl Cache {
    /// Opens what is there without changing it. If anything is amiss the cache is empty.
    pub(crate) fn open(folder: &Path) -> Self {
        let (runs, snapshots) = read_manifest(folder).unwrap_or_default();
        Self::of(folder, runs, snapshots, None)
    }

    fn of(folder: &Path, runs: Vec<Run>, snapshots: Vec<Snapshot>, sharing: Option<Sharing>) -> Self {
        let files = Files {
            folder: folder.into(),
            shelves: Shelves::kept_in(folder, runs),
            snapshots: Mutex::new(snapshots),
            saving: Mutex::new(()),
            is_damaged: AtomicBool::new(false),
            keeper: Background::named("turnledger-merge"),
            sharing,
        };
        Self { files: Arc::new(files), saver: Background::named("turnledger-save") }
    }

    /// The last snapshot at or before `seq`, with its rows.
    pub(crate) fn load(&self, seq: Seq) -> Result<Option<(Head, State, EvictedRows)>, Fault> {
        let snapshots = self.files.snapshots.lock();
        let Some(snapshot) = snapshots.iter().rfind(|snapshot| snapshot.head.seq <= seq).cloned() else {
            return Ok(None);
        };
        let contents = Contents::open(&self.files.folder, self.files.sharing.as_ref(), snapshot.name())?;
        let rows = EvictedRows { ceiling: snapshot.head.seq, ..self.files.shelves.now() };
        drop(snapshots);
        Ok(Some((snapshot.head, State::from_snapshot(&snapshot.state.read(&contents)?)?, rows)))
    }

    /// Fails once for damage that was met in the background, so that the caller rebuilds.
    pub(crate) fn ensure_sound(&self) -> Result<(), Fault> {
        if self.files.is_damaged.swap(false, Relaxed) { Err(unreadable("a run cannot be merged")) } else { Ok(()) }
    }

    pub(crate) fn latest(&self) -> Option<Seq> {
        self.files.snapshots.lock().last().map(|snapshot| snapshot.head.seq)
    }

    /// Whether that many bytes of journal since the latest snapshot call for another.
    pub(crate) fn is_due(&self, uncovered: u64, closing: bool) -> bool {
        let snapshots = self.files.snapshots.lock();
        let (bytes, stride) =
            snapshots.last().map_or((0, STRIDE_BYTES), |latest| (latest.state.bytes as u64, latest.stride()));
        let stride = self.files.sharing.as_ref().map_or(stride, |sharing| sharing.stride(stride));
        uncovered >= if closing { CLOSING_BYTES.max(bytes / 4) } else { stride }
    }

    /// Starts to shelve the rows that have left the state, and to save the rest. An error is that of the save before,
    /// and after it the state is no use.
    pub(crate) fn save(&self, state: &State, rows: &mut EvictedRows, head: Head, uncovered: u64) -> crate::Result<()> {
        self.saver.finish()?;
        let time = state.time();
        let (files, state, rows) = (self.files.clone(), state.snapshot(), rows.set_apart(self.files.shelves.runs()));
        self.saver.start(move || {
            files.save(&state, &rows, head, time, uncovered)?;
            // What the keeper cannot do is left for the next time.
            let _ = (!files.keeper.is_busy()).then(|| files.clone().start_tidying());
            Ok(())
        })
    }

    /// Forgets everything, so that it can be rebuilt.
    pub(crate) fn clear(&self) {
        self.finish_work();
        let mut snapshots = self.files.snapshots.lock();
        snapshots.clear();
        self.files.shelves.replace(Vec::new());
        let _ = fs::remove_dir_all(&self.files.folder);
    }

    fn is_busy(&self) -> bool {
        self.saver.is_busy() || self.files.keeper.is_busy()
    }

    /// The caller gives up its state, so it does not matter whether that was saved.
    fn finish_work(&self) {
        let _ = (self.saver.finish(), self.files.keeper.finish());
        self.files.is_damaged.store(false, Relaxed);
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.finish_work();
    }
}

impl Files {
    fn save(&self, state: &[u8], rows: &Memtable, head: Head, time: Time, uncovered: u64) -> Result<(), Fault> {
        let _saving = self.saving.lock();
        fs::create_dir_all(&self.folder).map_err(unwritable)?;
        let (run, (state, bytes)) = (self.shelves.write(rows, head.seq, time)?, Extent::of(state, 0, true));
        let id = u64::from_le_bytes(crate::random::random().map_err(unwritable)?);
        let mut snapshot = Snapshot { id, head, state, covers: uncovered };
        fs::write(self.folder.join(snapshot.name()), bytes).map_err(unwritable)?;

        let mut snapshots = self.snapshots.lock();
        // A snapshot that covers little was taken at a close, and the next one takes its place.
        snapshot.covers += snapshots.pop_if(|latest| latest.covers < latest.stride()).map_or(0, |latest| latest.covers);
        snapshots.push(snapshot);
        self.shelves.add(run);
        self.write_manifest(&snapshots)
    }

    fn start_tidying(self: Arc<Self>) -> crate::Result<()> {
        self.clone().keeper.start(move || Ok(self.tidy()?))
    }

    fn tidy(&self) -> Result<(), Fault> {
        if let Err(Fault::Cache(_)) = self.merge_all() {
            self.is_damaged.store(true, Relaxed);
        }
        let synced = if self.sharing.is_none() { self.sync() } else { Ok(()) };
        let manifest = self.remove_strays().map_err(unwritable)?;
        self.sharing.iter().for_each(|sharing| sharing.publish(&manifest, &self.folder));
        synced.map_err(unwritable)
    }

    fn merge_all(&self) -> Result<(), Fault> {
        while let Some(merged) = self.shelves.merge_next()? {
            let snapshots = self.snapshots.lock();
            self.shelves.install(merged);
            self.write_manifest(&snapshots)?;
        }
        Ok(())
    }

    /// Unsynced files would only cost a rebuild after a power cut, which is worth sparing a large ledger.
    fn sync(&self) -> io::Result<()> {
        let manifest = self.manifest(&self.snapshots.lock());
        let [_, .., latest] = &manifest.snapshots[..] else { return Ok(()) };
        let mut names = manifest.runs.iter().map(RunFile::name).chain([latest.name(), MANIFEST.into()]);
        names.try_for_each(|name| File::open(self.folder.join(name))?.sync_data())
    }

    /// Removes what was merged or replaced, or left by a failure, and gives the manifest of what stays.
    fn remove_strays(&self) -> io::Result<Manifest> {
        let _saving = self.saving.lock();
        let manifest = self.manifest(&self.snapshots.lock());
        let names = [manifest.files(), vec![MANIFEST.into()]].concat();
        let mut strays =
            fs::read_dir(&self.folder)?.flatten().filter(|file| !names.iter().any(|it| file.file_name() == **it));
        strays.try_for_each(|file| fs::remove_file(file.path())).map(|()| manifest)
    }

    fn manifest(&self, snapshots: &[Snapshot]) -> Manifest {
        Manifest { version: VERSION, runs: self.shelves.files(), snapshots: snapshots.into() }
    }

    /// Overwrites it in place, as a rename makes ext4 wait for the disk. A torn one fails its checksum.
    fn write_manifest(&self, snapshots: &[Snapshot]) -> Result<(), Fault> {
        let file = File::options().write(true).create(true).truncate(false).open(self.folder.join(MANIFEST));
        file.and_then(|mut file| file.write_all(&self.manifest(snapshots).to_bytes())).map_err(unwritable)
    }
}

fn read_manifest(folder: &Path) -> Option<(Vec<Run>, Vec<Snapshot>)> {
    let manifest = Manifest::from_bytes(&fs::read(folder.join(MANIFEST)).ok()?)?;
    let runs = manifest.runs.into_iter().map(|file| Run::open(folder, None, file).ok()).collect::<Option<_>>()?;
    Some((runs, manifest.snapshots))
}
