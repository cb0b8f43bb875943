//! The journal itself: the chain of records, and the ways to read, export and restore it.
//!
//! The journal is the only truth. Snapshots and indexes are caches, which can be deleted at any time.

mod export;
pub(crate) mod lines;
mod reader;
pub(crate) mod rebuild;
mod restore;
mod salvage;
pub(crate) mod spill;

pub use export::{ExportEnd, ExportLine, ExportReader, ExportWriter};
pub use reader::{Entries, Journal};
#[cfg(feature = "testing")]
pub(crate) use restore::load_export;
pub(crate) use restore::open_export;
pub use restore::restore;
pub use salvage::{Salvaged, salvage};

pub use crate::chain::{Head, chain};
