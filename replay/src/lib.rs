//! Offline checks for Turnledger's journals and for those of other tools.
//!
//! Every check reports what it saw as [`Findings`]. [`foreign`] audits GLLA and LoopX journals, and
//! [`checkpoint`] signs a ledger's history so that a later rewrite shows.

pub mod checkpoint;
mod finding;
pub mod foreign;
pub mod invariants;
mod text;

pub use finding::{Finding, Findings, Severity};
