//! Records in sled 0.34.7, with the guards that make them durable.
//!
//! Records are packed into [pages](crate::store::pages) under sequential keys. The page that is not yet full is the
//! *tail*: a small commit adds to it with one `insert` into one of a few reused slots. Any other commit makes pages of
//! the tail and its own records, and stores them with one `apply_batch`: plain inserts in bulk do not survive a power
//! cut. sled's `flush` does not reach the disk, so each commit then syncs sled's file through a handle of our own.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use turnledger_projections::prelude::Seq;

use super::sled_log::FILE;
use crate::chain::{Head, Segment};
use crate::error::{AtPath, Error, Result};
use crate::files::{self, OwnPath};
use crate::store::Store;
use crate::store::pages::{self, PAGE_FRAME_BYTES, Piece};

const SLOTS: u8 = 32;
/// Empty keys after the slots. sled rewrites a whole leaf of 16 keys at a time, so no page may share one with a slot.
const SPACERS: u8 = 17;
/// The most records in one `apply_batch`, which with their pages' headers stays within 3 MB.
const BATCH_BYTES: usize = 2 << 20;
/// With the leaves that sled moves meanwhile, so many inserts write less than one of its segments, which is safe.
const KEYS_READIED_AT_ONCE: usize = 32;
const CACHE_BYTES: u64 = 8 << 20;
const EXTRA_ACCESSES: u32 = 8;

pub(super) struct SledStore {
    /// Always there, except while it is dropped.
    db: Option<sled::Db>,
    /// sled's file, opened once more to sync it.
    file: File,
    path: OwnPath,
    tail: Mutex<Tail>,
}

#[derive(Clone)]
struct Tail {
    records: Segment,
    slots_used: u8,
}

fn slot_key(slot: u8) -> [u8; 2] {
    [b'a', slot]
}

fn page_key(first: Seq, piece: u32) -> [u8; 13] {
    let mut key = [b'p'; 13];
    key[1..9].copy_from_slice(&first.to_be_bytes());
    key[9..].copy_from_slice(&piece.to_be_bytes());
    key
}

impl SledStore {
    /// Makes an empty store in the folder `journal`.
    pub(super) fn create(journal: &Path) -> Result<Self> {
        guarded(|| {
            let store = Self::attach(journal)?;
            let mut slots = sled::Batch::default();
            for slot in 0..SLOTS + SPACERS {
                slots.insert(&slot_key(slot), &[]);
            }
            store.checked(store.db().apply_batch(slots))?;
            store.sync()?;
            files::sync(&journal.join("conf"))?;
            Ok(store)
        })
    }

    /// The caller has seen that [its file](sled_file) is there, or sled would make an empty one.
    pub(super) fn open(journal: &Path) -> Result<Self> {
        guarded(|| {
            let store = Self::attach(journal)?;
            *store.tail.lock() = store.find_tail()?;
            Ok(store)
        })
    }

    fn attach(journal: &Path) -> Result<Self> {
        // sled hangs in a child forked from a process that has used it, even on another folder.
        static FIRST_USER: OnceLock<u32> = OnceLock::new();
        if *FIRST_USER.get_or_init(std::process::id) != std::process::id() {
            return Err(Error::Forked);
        }
        // A kill during opening leaves these, and the next open would take one for a finished snapshot.
        for file in fs::read_dir(journal).into_iter().flatten().flatten() {
            if file.file_name().to_string_lossy().ends_with(".generating") {
                files::remove(&file.path())?;
            }
        }
        let path = journal.join(FILE);
        let config = sled::Config::new().path(journal).flush_every_ms(None).cache_capacity(CACHE_BYTES);
        let db = open_when_unlocked(&config).map_err(|error| failed(error, &path))?;
        let file = File::open(&path).at(&path)?;
        let tail = Mutex::new(Tail { records: Segment::default(), slots_used: 0 });
        Ok(Self { db: Some(db), path: OwnPath::of(path, &file)?, file, tail })
    }

    fn db(&self) -> &sled::Db {
        self.db.as_ref().expect("it is taken only on drop")
    }

    /// The records after the last page. A slot that does not go on from the one before is left from an earlier tail.
    fn find_tail(&self) -> Result<Tail> {
        let paged = self.page_before(Seq::MAX)?.map(|page| page.head()).unwrap_or_default();
        let mut tail = Tail { records: Segment::after(paged), slots_used: 0 };
        while tail.slots_used < SLOTS {
            let due = tail.records.head().seq.saturating_add(1);
            let value = self.checked(self.db().get(slot_key(tail.slots_used)))?;
            let mut value = value.filter(|value| Piece::parse(value).is_some_and(|piece| piece.first == due));
            if value.is_none() {
                break;
            }
            tail.records.append(&pages::decode(due, |_| Ok(value.take()))?)?;
            tail.slots_used += 1;
        }
        for frame in tail.records.frames() {
            frame.entry()?;
        }
        Ok(tail)
    }

    /// The last page that starts at or before `seq`.
    fn page_before(&self, seq: Seq) -> Result<Option<Segment>> {
        // Readers that go page by page hit this `get`, which keeps sled's cache smaller than an iterator does.
        let mut value = self.checked(self.db().get(page_key(seq, 0)))?.unwrap_or_default();
        let mut earlier = self.db().range(page_key(0, 0)..page_key(seq, u32::MAX)).values();
        // Keys that were made ready are empty until they are filled, which after a crash is never.
        while value.is_empty() {
            let Some(found) = earlier.next_back() else { return Ok(None) };
            value = self.checked(found)?;
        }
        let Piece { first, number: found, .. } =
            Piece::parse(&value).ok_or_else(|| Error::damaged(None, "a page is malformed"))?;
        // sled evicts only at every 64th access to a part of its cache, which lets it grow to ten times its capacity.
        for _ in 0..EXTRA_ACCESSES {
            self.checked(self.db().get(page_key(first, 0)))?;
        }
        let piece = |number| {
            if number == found { Ok(Some(value.clone())) } else { self.checked(self.db().get(page_key(first, number))) }
        };
        pages::decode(first, piece).map(Some)
    }

    fn commit_part(&self, records: &Segment) -> Result<()> {
        let mut tail = self.tail.lock().clone();
        // A large part is worth not copying, when there is no tail to join it to.
        let stands_alone = records.bytes().len() > PAGE_FRAME_BYTES && tail.records == Segment::after(records.before());
        if !stands_alone {
            tail.records.append(records)?;
        }
        let unpaged = if stands_alone { records } else { &tail.records };
        if tail.slots_used < SLOTS
            && unpaged.bytes().len() <= PAGE_FRAME_BYTES
            && let [value] = &mut pages::encode(records)[..]
        {
            self.checked(self.db().insert(slot_key(tail.slots_used), std::mem::take(value)))?;
            tail.slots_used += 1;
        } else {
            self.put_pages(unpaged)?;
            tail = Tail { records: Segment::after(records.head()), slots_used: 0 };
        }
        self.sync()?;
        *self.tail.lock() = tail;
        Ok(())
    }

    fn put_pages(&self, records: &Segment) -> Result<()> {
        let mut keys = Vec::new();
        let mut batch = sled::Batch::default();
        pages::encode_all(records, |first, piece, value| {
            keys.push(page_key(first, piece));
            batch.insert(&page_key(first, piece), value);
        });
        // sled writes a leaf again when it splits, and at every tenth change. Keys that are first put in empty, and in
        // order, leave leaves of eight that are then filled with neither. So each value is written once, not four
        // times.
        if keys.len() >= KEYS_READIED_AT_ONCE {
            for keys in keys.chunks(KEYS_READIED_AT_ONCE) {
                for key in keys {
                    self.checked(self.db().insert(key, &[]))?;
                }
                self.sync()?;
            }
        }
        self.checked(self.db().apply_batch(batch))
    }

    fn sync(&self) -> Result<()> {
        self.checked(self.db().flush())?;
        self.file.sync_data().at(&self.path)
    }

    fn checked<T>(&self, result: sled::Result<T>) -> Result<T> {
        result.map_err(|error| failed(error, self.path.as_ref()))
    }
}

impl Store for SledStore {
    fn head(&self) -> Head {
        self.tail.lock().records.head()
    }

    /// Only one thread commits at a time.
    fn commit(&self, records: &Segment) -> Result<()> {
        guarded(|| {
            if records.bytes().len() <= BATCH_BYTES {
                return self.commit_part(records);
            }
            for part in records.split(BATCH_BYTES) {
                self.commit_part(&part)?;
            }
            Ok(())
        })
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        let tail = self.tail.lock();
        if from > tail.records.before().seq {
            return Ok(tail.records.contains(from).then(|| tail.records.clone()));
        }
        drop(tail);
        let page = guarded(|| self.page_before(from))?.filter(|page| page.contains(from));
        page.map(Some).ok_or_else(|| Error::damaged(from, "it is missing"))
    }

    fn ensure_in_place(&self) -> Result<()> {
        self.path.ensure_in_place()
    }
}

impl Drop for SledStore {
    fn drop(&mut self) {
        let closed = guarded(|| {
            self.db = None;
            Ok(())
        });
        if let Err(error) = closed {
            tracing::warn!(%error, "cannot close sled");
        }
    }
}

pub(super) fn sled_file(journal: &Path) -> Result<PathBuf> {
    let path = journal.join(FILE);
    if path.is_file() { Ok(path) } else { Err(Error::damaged(1, "the journal's file is missing")) }
}

/// sled's own lock can outlast the handle that held it by a moment.
fn open_when_unlocked(config: &sled::Config) -> sled::Result<sled::Db> {
    let start = Instant::now();
    loop {
        match config.open() {
            Err(error) if error.to_string().contains("could not acquire lock") && start.elapsed().as_secs() < 10 => {
                std::thread::sleep(Duration::from_millis(2));
            }
            opened => return opened,
        }
    }
}

fn failed(error: sled::Error, path: &Path) -> Error {
    match error {
        sled::Error::Io(error) => match error.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::InvalidData => Error::damaged(None, error),
            // A write that fails on one of sled's threads comes back as its kind and a debugging dump.
            kind @ (ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge) => {
                Error::io(kind.into(), path)
            }
            _ => Error::io(error, path),
        },
        other => Error::damaged(None, other),
    }
}

/// sled panics on some damaged files.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    Error::catching(|panic| Error::damaged(None, format_args!("sled gave up: {panic}")), work)
}
