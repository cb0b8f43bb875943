//! The journal in sled 0.34.7, with the guards that make it durable.
//!
//! Records are packed into [pages](super::pages) under sequential keys. The page that is not yet full is the *tail*:
//! a small commit adds to it with one `insert` into one of a few reused slots. Any other commit is one `apply_batch`
//! that seals the tail and its own records into pages, since plain inserts in bulk do not survive a power cut.
//! sled's `flush` does not reach the disk, so each commit then syncs sled's file through a handle of our own.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use turnledger_projections::prelude::Seq;

use super::Store;
use super::pages::{self, PAGE_FRAME_BYTES, Piece};
use super::recent::Recent;
use super::saved_head::{self, SavedHead};
use crate::journal::{Head, Segment};
use crate::{Error, Result};

pub(super) const SUBFOLDER: &str = "journal";
const SLOTS: u8 = 32;
/// Empty keys after the slots. sled rewrites a whole leaf of 16 keys at a time, so no page may share one with a slot.
const SPACERS: u8 = 17;
/// The most records in one `apply_batch`, which with their pages' headers stays within 3 MB.
const BATCH_BYTES: usize = 2 << 20;
const CACHE_BYTES: u64 = 8 << 20;

pub(crate) struct SledStore {
    /// Always there, except while it is dropped.
    db: Option<sled::Db>,
    file: File,
    saved_head: SavedHead,
    tail: Mutex<Tail>,
}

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
    /// The files and folders that a store keeps in a ledger's folder.
    pub(crate) const ENTRIES: [&str; 2] = [SUBFOLDER, saved_head::FILE];

    /// Makes an empty store. The caller holds the folder's lock.
    pub(crate) fn create(folder: &Path) -> Result<Self> {
        guarded(|| {
            let store = Self::attach(folder)?;
            let mut slots = sled::Batch::default();
            (0..SLOTS + SPACERS).for_each(|slot| slots.insert(&slot_key(slot), &[]));
            store.db().apply_batch(slots).map_err(failed)?;
            store.sync()?;
            for path in [folder.join(SUBFOLDER).join("conf"), folder.join(SUBFOLDER), folder.into()] {
                File::open(path)?.sync_all()?;
            }
            Ok(store)
        })
    }

    /// Opens a store to write to it, and refuses one that has lost records. The caller holds the folder's lock.
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let journal = folder.join(SUBFOLDER);
        // A process that was killed may have left records unsynced, and sled's recovery builds on them.
        File::open(journal_file(folder)?)?.sync_data()?;
        let recent = Recent::read(&journal)?;
        let opened = Self::open_copy(folder).and_then(|store| store.ensure_holds(&recent.records()).map(|()| store));
        match &opened {
            Ok(_) => recent.discard()?,
            Err(Error::Damaged { .. }) => drop(recent.set_aside()),
            Err(_) => {}
        }
        // sled has renamed its new snapshot into place, and will overwrite parts of the log that the old one needs.
        opened.and_then(|store| Ok(File::open(journal)?.sync_all().map(|()| store)?))
    }

    /// Opens a store whose files need no care, and refuses one that is behind its saved head.
    pub(crate) fn open_copy(folder: &Path) -> Result<Self> {
        guarded(|| {
            journal_file(folder)?;
            let store = Self::attach(folder)?;
            *store.tail.lock() = store.find_tail()?;
            store.ensure_reaches(store.saved_head.read())?;
            Ok(store)
        })
    }

    /// Copies a store that nobody has open. sled rewrites files on opening, so readers open a copy.
    pub(crate) fn copy(from: &Path, to: &Path) -> Result<()> {
        fs::create_dir(to.join(SUBFOLDER))?;
        let files = fs::read_dir(from.join(SUBFOLDER)).into_iter().flatten();
        let files = files.map(|file| Ok(Path::new(SUBFOLDER).join(file?.file_name()))).collect::<Result<Vec<_>>>()?;
        for file in files.iter().chain([&saved_head::FILE.into()]).filter(|file| from.join(file).is_file()) {
            // Unlike `fs::copy`, this does not carry over a read-only mode.
            std::io::copy(&mut File::open(from.join(file))?, &mut File::create(to.join(file))?)?;
        }
        Ok(())
    }

    fn attach(folder: &Path) -> Result<Self> {
        // sled hangs in a child forked from a process that has used it, even on another folder.
        static FIRST_USER: OnceLock<u32> = OnceLock::new();
        if *FIRST_USER.get_or_init(std::process::id) != std::process::id() {
            return Err(Error::Forked);
        }
        let path = folder.join(SUBFOLDER);
        // A kill during opening leaves these, and the next open would take one for a finished snapshot.
        for file in fs::read_dir(&path).into_iter().flatten().flatten() {
            if file.file_name().to_string_lossy().ends_with(".generating") {
                fs::remove_file(file.path())?;
            }
        }
        let db = open_when_unlocked(&sled::Config::new().path(&path).flush_every_ms(None).cache_capacity(CACHE_BYTES))?;
        let tail = Mutex::new(Tail { records: Segment::default(), slots_used: 0 });
        Ok(Self { db: Some(db), file: File::open(path.join("db"))?, saved_head: SavedHead::open(folder)?, tail })
    }

    fn db(&self) -> &sled::Db {
        self.db.as_ref().expect("it is taken only on drop")
    }

    /// The records after the last page. A slot that does not go on from the one before is left from an earlier tail.
    fn find_tail(&self) -> Result<Tail> {
        let sealed = self.page_before(Seq::MAX)?.map(|page| page.head()).unwrap_or_default();
        let mut tail = Tail { records: Segment::after(sealed), slots_used: 0 };
        while tail.slots_used < SLOTS {
            let due = tail.records.head().seq.saturating_add(1);
            let value = self.db().get(slot_key(tail.slots_used)).map_err(failed)?;
            let Some(mut value) =
                value.filter(|value| Piece::parse(value).is_some_and(|piece| piece.first == due)).map(Some)
            else {
                break;
            };
            tail.records.append(&pages::decode(due, |_| Ok(value.take()))?)?;
            tail.slots_used += 1;
        }
        tail.records.frames().try_for_each(|frame| frame.entry().map(drop))?;
        Ok(tail)
    }

    fn ensure_reaches(&self, saved: Option<Head>) -> Result<()> {
        let head = self.head();
        let Some(saved) = saved.or((head.seq == 0).then_some(Head { seq: 1, ..head })) else { return Ok(()) };
        if head.seq < saved.seq {
            let problem = format!("the journal ends at record {}, and it once reached {}", head.seq, saved.seq);
            return Err(Error::damaged(head.seq + 1, problem));
        }
        let stored = crate::journal::entry_of(self.read(saved.seq)?.as_ref(), saved.seq)?.hash;
        if stored == saved.hash {
            Ok(())
        } else {
            Err(Error::damaged(saved.seq, "it is not the record that was written"))
        }
    }

    /// Reads each of these records, which are in order. Any past the head are of a commit that never finished.
    fn ensure_holds(&self, records: &[Seq]) -> Result<()> {
        let mut read = 0;
        for &seq in records {
            if seq > read {
                read = self.read(seq)?.map_or(Seq::MAX, |page| page.head().seq);
            }
        }
        Ok(())
    }

    /// The last page that starts at or before `seq`.
    fn page_before(&self, seq: Seq) -> Result<Option<Segment>> {
        // Readers that go page by page hit this `get`, which keeps sled's cache smaller than an iterator does.
        let value = match self.db().get(page_key(seq, 0)).map_err(failed)? {
            Some(value) => Some(value),
            None => self
                .db()
                .get_lt(page_key(seq, u32::MAX))
                .map_err(failed)?
                .filter(|(key, _)| key[0] == b'p')
                .map(|it| it.1),
        };
        let Some(value) = value else { return Ok(None) };
        let Piece { first, number: found, .. } =
            Piece::parse(&value).ok_or_else(|| Error::damaged(None, "a page is malformed"))?;
        let piece = |number| {
            if number == found {
                Ok(Some(value.clone()))
            } else {
                self.db().get(page_key(first, number)).map_err(failed)
            }
        };
        pages::decode(first, piece).map(Some)
    }

    fn commit_part(&self, tail: &mut Tail, records: &Segment) -> Result<()> {
        if tail.slots_used < SLOTS
            && tail.records.bytes().len() + records.bytes().len() <= PAGE_FRAME_BYTES
            && let [value] = &mut pages::encode(records)[..]
        {
            self.db().insert(slot_key(tail.slots_used), std::mem::take(value)).map_err(failed)?;
            self.sync()?;
            tail.slots_used += 1;
            return tail.records.append(records);
        }
        let mut all = Cow::Borrowed(records);
        if !tail.records.is_empty() || tail.records.head() != records.before() {
            all = Cow::Owned(tail.records.clone());
            all.to_mut().append(records)?;
        }
        let mut batch = sled::Batch::default();
        pages::encode_all(&all, |first, piece, value| batch.insert(&page_key(first, piece), value));
        self.db().apply_batch(batch).map_err(failed)?;
        self.sync()?;
        *tail = Tail { records: Segment::after(records.head()), slots_used: 0 };
        Ok(())
    }

    fn sync(&self) -> Result<()> {
        self.db().flush().map_err(failed)?;
        Ok(self.file.sync_data()?)
    }
}

impl Store for SledStore {
    fn head(&self) -> Head {
        self.tail.lock().records.head()
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        guarded(|| {
            let mut tail = self.tail.lock();
            match records.bytes().len() <= BATCH_BYTES {
                true => self.commit_part(&mut tail, records)?,
                false => records.split(BATCH_BYTES).iter().try_for_each(|part| self.commit_part(&mut tail, part))?,
            }
            self.saved_head.write(records.head())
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
}

impl Drop for SledStore {
    fn drop(&mut self) {
        let _ = guarded(|| {
            self.db = None;
            Ok(())
        });
    }
}

fn journal_file(folder: &Path) -> Result<PathBuf> {
    let path = folder.join(SUBFOLDER).join("db");
    if path.is_file() { Ok(path) } else { Err(Error::damaged(1, "the journal's file is missing")) }
}

/// sled's own lock can outlast the handle that held it by a moment.
fn open_when_unlocked(config: &sled::Config) -> Result<sled::Db> {
    let start = Instant::now();
    loop {
        match config.open() {
            Err(error) if error.to_string().contains("could not acquire lock") && start.elapsed().as_secs() < 10 => {
                std::thread::sleep(Duration::from_millis(2));
            }
            opened => return opened.map_err(failed),
        }
    }
}

fn failed(error: sled::Error) -> Error {
    match error {
        sled::Error::Io(error) => match error.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::InvalidData => Error::damaged(None, error),
            // A write that fails on one of sled's threads comes back as its kind and a debugging dump.
            kind @ (ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge) => {
                std::io::Error::from(kind).into()
            }
            _ => error.into(),
        },
        other => Error::damaged(None, other),
    }
}

/// sled panics on some damaged files.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    Error::catching(|panic| Error::damaged(None, format_args!("sled gave up: {panic}")), work)
}
