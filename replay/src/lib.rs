//! Offline checks for Turnledger's journals and for those of other tools.
//!
//! Each check takes a ledger's folder, an export file or a `&Ledger`, appends nothing, and reports all that it saw
//! as [`Findings`].
//!
//! | To learn | Call |
//! |---|---|
//! | whether a record was edited, dropped or moved | [`verify`] |
//! | whether every receipt is what the rules give | [`replay`] |
//! | whether anything was charged twice, in any tool's journal | [`audit`] |
//! | whether the whole history was rewritten | [`checkpoint`] |
//! | whether a release changes old cards and settlements | [`regression`] |
//!
//! ```
//! use turnledger::prelude::*;
//!
//! let ledger = Ledger::in_memory().acting_as("owner:ada");
//! ledger.send(GoalOpen::new("parser", "Ship the parser"))?.accepted()?;
//!
//! let report = turnledger_replay::replay(&ledger)?;
//! assert!(report.ok);
//! assert_eq!(report.records, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod audit;
pub mod checkpoint;
pub mod foreign;
pub mod regression;

mod error;
mod fields;
mod finding;
mod invariants;
mod report;
mod rerun;
mod source;
mod text;
mod timeline;
mod tlog;
mod walk;

pub use error::Error;
pub use finding::{Finding, Findings, Severity};
pub use report::Report;
pub use rerun::replay;
pub use source::Source;
pub use walk::verify;
