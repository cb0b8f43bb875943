//! Reading a folder without ever becoming its owner, and so without changing a byte of it.

use std::fs::File;
use std::sync::Arc;

use parking_lot::Mutex;
use tempfile::TempDir;
use turnledger_projections::prelude::*;

use super::guest::Guest;
use super::wire::{Call, Response};
use crate::Result;
use crate::backend::Source;
use crate::cache::Cache;
use crate::chain::{Head, Segment};
use crate::engine::snapshot_digest;
use crate::files::OwnPath;
use crate::folder::{CACHE, Folder, Lock};
use crate::scratch::scratch;
use crate::store::{DiskStore, Store};
use crate::suspension;

pub(crate) fn read_only(folder: Folder) -> Result<Arc<dyn Source>> {
    Ok(Arc::new(Visitor { way_in: Mutex::new(Arc::new(WayIn::find(&folder)?)), folder }))
}

struct Visitor {
    folder: Folder,
    way_in: Mutex<Arc<WayIn>>,
}

enum WayIn {
    Owner(Guest),
    Copy(Box<Copy>),
}

struct Copy {
    store: DiskStore,
    /// The folder's own cache, which is only read.
    cache: Cache,
    /// The journal's folder that it was made from, which is held open to keep its identity.
    original: Option<(OwnPath, File)>,
    _scratch: TempDir,
}

impl Copy {
    /// Whether an erasure has replaced the journal since, so that the copy has text which it must not show.
    fn is_outdated(&self, folder: &Folder) -> bool {
        self.original.as_ref().is_some_and(|(path, _)| path.ensure_in_place().is_err())
            && DiskStore::journal_folder(folder.path()).exists()
    }
}

impl WayIn {
    fn find(folder: &Folder) -> Result<Self> {
        folder.patiently(|| {
            let awake = suspension::postpone();
            let Some(lock) = Lock::shared(folder.path())? else {
                return Ok(Guest::connect(folder)?.map(Self::Owner));
            };
            let scratch = scratch()?;
            let cache = Cache::open(&folder.join(CACHE));
            DiskStore::copy(folder.path(), scratch.path())?;
            let journal = DiskStore::journal_folder(folder.path());
            // If there is none, opening the copy says so.
            let original = match File::open(&journal) {
                Ok(file) => Some((OwnPath::of(journal, &file)?, file)),
                Err(_) => None,
            };
            drop(lock);
            drop(awake);
            Ok(Some(Self::Copy(Box::new(Copy {
                store: DiskStore::open_copy(scratch.path())?,
                cache,
                original,
                _scratch: scratch,
            }))))
        })
    }
}

impl Visitor {
    /// Asks the owner, or reads the copy. If the owner leaves meanwhile, it finds another way in.
    fn ask<T>(
        &self,
        call: &Call,
        read: impl Fn(&Copy) -> Result<T>,
        hear: impl Fn(Response) -> Result<T>,
    ) -> Result<T> {
        loop {
            let way_in = self.way_in.lock().clone();
            match &*way_in {
                WayIn::Copy(copy) if copy.is_outdated(&self.folder) => {
                    *self.way_in.lock() = Arc::new(WayIn::find(&self.folder)?);
                }
                WayIn::Copy(copy) => return read(copy),
                WayIn::Owner(guest) => match guest.call(call)? {
                    Some(response) => return hear(response),
                    None => *self.way_in.lock() = Arc::new(WayIn::find(&self.folder)?),
                },
            }
        }
    }
}

impl Source for Visitor {
    fn head(&self) -> Result<Head> {
        self.ask(&Call::Head, |copy| Ok(copy.store.head()), Response::into_head)
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        self.ask(&Call::Read(from), |copy| copy.store.read(from), |response| response.into_segment(from))
    }

    fn latest_snapshot(&self) -> Result<Option<Seq>> {
        self.ask(&Call::LatestSnapshot, |copy| Ok(copy.cache.latest()), Response::into_seq)
    }

    fn snapshot_digest(&self, seq: Seq) -> Result<Option<Hash>> {
        let digest = |copy: &Copy| snapshot_digest(&copy.store, Some(&copy.cache), seq);
        self.ask(&Call::SnapshotDigest(seq), digest, Response::into_digest)
    }
}
