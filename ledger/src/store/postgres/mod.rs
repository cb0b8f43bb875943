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
//! | [`listener`] | waking those who wait for a record |
//! | [`pool`], [`connection`], [`failure`] | blocking calls that reconnect |
//! | [`session`] | finding a server among the hosts, and logging in |
//! | [`settings`], [`tls`], [`environment`], [`url`] | what a URL means, with libpq's variables and files |

mod cache_table;
mod connection;
mod create;
mod environment;
mod erase;
mod failure;
mod listener;
mod pages;
mod pool;
mod session;
mod settings;
mod store;
mod tls;
mod url;

pub(crate) use create::create;
pub(crate) use settings::Access;
pub(crate) use store::PostgresStore;
