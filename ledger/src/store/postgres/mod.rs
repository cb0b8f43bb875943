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
//! | [`cache_table`] | the snapshots that all hosts share |
//! | [`bell`] | waking those who wait for a record |
//! | [`pool`], [`connection`] | blocking calls that reconnect |
//! | [`url`], [`tls`] | what a URL means |

mod bell;
mod cache_table;
mod connection;
mod create;
mod pages;
mod pool;
mod store;
mod tls;
mod url;

pub(crate) use create::create;
pub(crate) use store::PostgresStore;
pub(crate) use url::Access;
