//! The ledger, tested through its public API.

mod accounts;
mod caches;
mod clock;
mod common;
mod concurrency;
mod crashes;
mod erasure;
mod exports;
mod folders;
mod input;
mod meddling;
mod openings;
mod postgres;
mod scenario;
mod scenarios;
mod secrets;
mod settlements;
mod sharing;
mod turn_guard;
