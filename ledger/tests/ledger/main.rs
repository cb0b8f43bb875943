//! The ledger, tested through its public API.

mod scenario;
mod scenarios;
