//! The ledger in PostgreSQL. Each `open` of a URL stands for a host.
//!
//! `scripts/postgres run cargo test -p turnledger postgres` runs them all. Tests that restart or reconfigure a server
//! start one of their own.

/// The server that a test needs, or a visible skip.
macro_rules! need {
    ($server:expr) => {
        match $server {
            Ok(server) => server,
            Err(missing) => return crate::postgres::server::skip(missing),
        }
    };
}

mod access;
mod erasure;
mod faults;
mod hosts;
mod libpq;
mod proxy;
mod race;
mod server;
mod snapshots;
mod urls;
