//! Offline checks for Turnledger journals.

mod finding;
mod text;

pub use finding::{Finding, Findings, Severity};
