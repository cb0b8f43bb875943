//! One ledger for many machines, in PostgreSQL.
//!
//! Every process runs the whole engine, and none leads. To commit, it locks its ledger's row, folds the records that
//! it missed, decides all that its callers have queued, appends, and lets go.
//!
//! | Module | Job |
//! |---|---|
//! | [`store`] | holding the head, committing, and finding out what became of a commit that got no answer |
//! | [`pages`] | records as rows |
//! | [`create`] | the tables, and new ledgers |
//! | [`remote`] | the snapshots that all hosts share |
//! | [`bell`] | waking those who wait for a record |
//! | [`pool`], [`connection`] | blocking calls that reconnect |
//! | [`url`], [`tls`] | what a URL means |

mod bell;
mod connection;
mod create;
mod pages;
mod pool;
mod remote;
mod store;
mod tls;
mod url;

use std::sync::Arc;
use std::time::Duration;

pub(crate) use create::create;
use remote::CacheTable;
use store::PostgresStore;
use turnledger_projections::prelude::*;
use url::{Access, Settings};

use super::Store;
use crate::Result;
use crate::backend::{Backend, Source};
use crate::cache::Cache;
use crate::chain::{Head, Segment};
use crate::engine::{Engine, snapshot_digest};

/// A ledger in a database. `E` is its engine, if it takes requests.
struct Database<E> {
    engine: E,
    store: Arc<PostgresStore>,
}

pub(crate) fn open(url: &str) -> Result<Arc<dyn Backend>> {
    let store = Arc::new(PostgresStore::open(Settings::parse(url, Access::Write)?)?);
    Ok(Arc::new(Database { engine: Engine::open(store.clone(), Some(shared_cache(&store)?))?, store }))
}

pub(crate) fn read_only(url: &str) -> Result<Arc<dyn Source>> {
    Ok(Arc::new(Database { engine: (), store: Arc::new(PostgresStore::open(Settings::parse(url, Access::Read)?)?) }))
}

#[cfg(test)]
pub(super) fn store(url: &str) -> Result<impl Store + use<>> {
    PostgresStore::open(Settings::parse(url, Access::Write)?)
}

fn shared_cache(store: &PostgresStore) -> Result<Cache> {
    Ok(Cache::shared(Arc::new(CacheTable { pool: store.pool.clone(), ledger: store.ledger }))?)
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
        self.store.read(from)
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
        self.engine.execute(requests)
    }

    fn wait_past(&self, seq: Seq, timeout: Duration) -> Result<Head> {
        let rung = self.store.bell.listen(&self.store.pool, self.store.ledger)?;
        if self.store.head().seq <= seq && self.head()?.seq <= seq {
            self.store.bell.wait(rung, timeout);
        }
        Ok(self.store.head())
    }
}
