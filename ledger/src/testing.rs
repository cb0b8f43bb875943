//! A store that fails on demand, for testing the ledger itself. To test an orchestrator, use [`Ledger::in_memory`].

pub mod fuzz;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use tempfile::TempDir;
use turnledger_projections::erasure::Plan;
use turnledger_projections::prelude::*;

use crate::cache::Cache;
use crate::chain::{Head, Secret, Segment};
use crate::engine::{self, Engine};
use crate::files::unless_absent;
use crate::folder::CACHE;
use crate::store::{Fragments, MemoryStore, Store};
use crate::{Error, Ledger, Result};

/// Says that the running test is skipped for want of something.
///
/// # Panics
///
/// If `TURNLEDGER_NO_SKIP` is 1, as it is where every test must run.
pub fn skip(reason: &str) {
    assert!(std::env::var_os("TURNLEDGER_NO_SKIP").is_none_or(|value| value != "1"), "{reason}");
    // The test harness would swallow `eprintln!`.
    let _ = writeln!(std::io::stderr(), "skipped {}: {reason}", std::thread::current().name().unwrap_or_default());
}

/// The URL of a new ledger on the server that `TURNLEDGER_TEST_POSTGRES` names. Without one the test is
/// [skipped](skip).
pub fn new_database_place() -> Option<String> {
    let url =
        std::env::var("TURNLEDGER_TEST_POSTGRES").inspect_err(|_| skip("TURNLEDGER_TEST_POSTGRES is not set")).ok()?;
    let name = LedgerId(crate::random::random().expect("a test has random numbers"));
    Some(format!("{url}{}ledger=test_{name}", if url.contains('?') { '&' } else { '?' }))
}

/// Whether a file under a folder has this text, as it stands or within a compressed page of a journal.
pub fn holds(folder: &Path, text: &str) -> Result<bool> {
    let has_it = |bytes: &[u8]| memchr::memmem::find(bytes, text.as_bytes()).is_some();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let is_held = if path.is_dir() {
            holds(&path, text)?
        } else {
            // A cache that is in use removes files as we go.
            path.is_file()
                && (has_it(&unless_absent(fs::read(&path))?)
                    || (!folder.ends_with(CACHE) && Fragments::in_files(&[path])?.pages().any(|it| has_it(it.bytes()))))
        };
        if is_held {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Which rows leave memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Eviction {
    /// Those that are not live, as in a real ledger.
    Usual,
    /// All of them, after every command.
    Everything,
    /// None: there is no cache at all.
    Nothing,
}

/// A journal in memory that outlasts the ledgers opened on it, with a real folder for their caches.
///
/// ```
/// use turnledger::prelude::*;
/// use turnledger::testing::{Disk, Eviction};
///
/// let disk = Disk::new(Clock::Manual)?;
/// disk.fail_next_commit(0);
/// assert!(disk.open(Eviction::Usual)?.send(GoalOpen::new("g", "Ship it").by("owner:me")).is_err());
/// assert_eq!(disk.open(Eviction::Usual)?.head()?.seq, 1);
/// # Ok::<(), Error>(())
/// ```
pub struct Disk {
    store: Arc<FaultyStore>,
    folder: TempDir,
}

struct FaultyStore {
    records: MemoryStore,
    time: Mutex<Time>,
    /// How many records of the next commit are stored before it fails.
    failure: Mutex<Option<usize>>,
}

impl Disk {
    /// A new ledger with a fixed id, whose machine time stands at 1970.
    pub fn new(clock: Clock) -> Result<Self> {
        let records = MemoryStore::starting_with(&Record::first(LedgerId::default(), clock, Time::EPOCH));
        let store = FaultyStore { records, time: Mutex::default(), failure: Mutex::default() };
        Ok(Self { store: Arc::new(store), folder: crate::scratch::scratch()? })
    }

    /// Opens the ledger, as a restart would. Drop the last one first.
    pub fn open(&self, eviction: Eviction) -> Result<Ledger> {
        let cache = (eviction != Eviction::Nothing).then(|| Cache::open(&self.cache_folder()));
        let eviction =
            if eviction == Eviction::Everything { engine::Eviction::Everything } else { engine::Eviction::Dormant };
        Ok(Ledger::over(Arc::new(Engine::open_evicting(self.store.clone(), cache, eviction)?)))
    }

    /// Sets the machine's clock, forward or back.
    pub fn set_time(&self, time: Time) {
        *self.store.time.lock() = time;
    }

    /// Makes the next commit store its first `kept` records, or all if it has fewer, and then report a failure.
    /// That of an erasure stores all or none.
    pub fn fail_next_commit(&self, kept: usize) {
        *self.store.failure.lock() = Some(kept);
    }

    /// Where the snapshots and evicted rows are, to delete or damage them.
    pub fn cache_folder(&self) -> PathBuf {
        self.folder.path().join(CACHE)
    }
}

impl Store for FaultyStore {
    fn head(&self) -> Head {
        self.records.head()
    }

    fn begin(&self) -> Result<Time> {
        Ok(*self.time.lock())
    }

    fn secret(&self) -> Result<Secret> {
        Ok(Secret::default())
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        let Some(kept) = self.failure.lock().take() else { return self.records.commit(records) };
        let mut torn = Segment::after(records.before());
        for frame in records.frames().take(kept) {
            torn.push_frame(&frame);
        }
        if !torn.is_empty() {
            self.records.commit(&torn)?;
        }
        Err(Error::Storage("the disk was told to fail".into()))
    }

    fn erase(&self, plan: &Plan, records: &Segment) -> Result<()> {
        let Some(kept) = self.failure.lock().take() else { return self.records.erase(plan, records) };
        if kept >= records.frames().count() {
            self.records.erase(plan, records)?;
        }
        Err(Error::Storage("the disk was told to fail".into()))
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        self.records.read(from)
    }
}
