//! A ledger in PostgreSQL, as a handle sees it: the store, an engine over it, and the cache that all hosts share.

use std::sync::Arc;
use std::time::Duration;

use turnledger_projections::prelude::*;

use crate::Result;
use crate::backend::{Backend, Source};
use crate::cache::{self, Cache};
use crate::chain::{Head, Segment};
use crate::engine::{Engine, snapshot_digest};
use crate::store::Store;
pub(crate) use crate::store::postgres::create;
use crate::store::postgres::{Access, PostgresStore};

/// A ledger in a database. `E` is its engine, if it takes requests.
struct Database<E> {
    engine: E,
    store: Arc<PostgresStore>,
}

pub(crate) fn open(url: &str) -> Result<Arc<dyn Backend>> {
    let store = Arc::new(PostgresStore::open(url, Access::Write)?);
    Ok(Arc::new(Database { engine: Engine::open(store.clone(), Some(shared_cache(&store)?))?, store }))
}

pub(crate) fn read_only(url: &str) -> Result<Arc<dyn Source>> {
    Ok(Arc::new(Database { engine: (), store: Arc::new(PostgresStore::open(url, Access::Read)?) }))
}

fn shared_cache(store: &PostgresStore) -> Result<Cache> {
    let (layout, rows) = cache::VERSION;
    Cache::shared(Arc::new(store.cache_table(format!("{layout}.{rows}"))))
}

impl<E> Database<E> {
    fn published_cache(&self) -> Result<Cache> {
        let cache = shared_cache(&self.store)?;
        cache.adopt()?;
        self.store.look().map(|_| cache)
    }
}

impl<E: Send + Sync> Source for Database<E> {
    fn head(&self) -> Result<Head> {
        self.store.look().map(|_| self.store.head())
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        self.store.read_afresh(from)
    }

    fn latest_snapshot(&self) -> Result<Option<Seq>> {
        Ok(self.published_cache()?.latest())
    }

    fn snapshot_digest(&self, seq: Seq) -> Result<Option<Hash>> {
        snapshot_digest(&*self.store, Some(&self.published_cache()?), seq)
    }
}

impl Backend for Database<Engine> {
    fn execute(&self, requests: Vec<Request>) -> Result<Vec<Reply>> {
        // A process that stopped in a commit would hold the ledger's row until `stall_timeout`.
        let _awake = crate::suspension::postpone();
        self.engine.execute(requests)
    }

    fn wait_past(&self, seq: Seq, timeout: Duration) -> Result<Head> {
        self.store.wait_past(seq, timeout)
    }
}
