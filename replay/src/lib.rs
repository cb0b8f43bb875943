//! Offline checks for Turnledger journals.

mod finding;
pub mod foreign;
mod text;

pub use finding::{Finding, Findings, Severity};
