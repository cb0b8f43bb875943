//! Tests Turnledger with histories that nobody would think to write.
//!
//! A [`Generator`] makes random commands. [`simulate`] sends them to a ledger whose disk fails and whose caches rot,
//! and to a twin that is never troubled, and holds the two against each other. All chance comes from one seed.

mod checks;
mod dice;
mod faults;
mod generator;
mod history;
mod tally;

pub use dice::Dice;
pub use generator::{AGENTS, Generator};
pub use history::simulate;
pub use tally::Tally;
