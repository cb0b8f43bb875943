//! The journal itself: the chain of records, and the ways to read, export and restore it.
//!
//! The journal is the only truth. Snapshots and indexes are caches, which can be deleted at any time.

mod export;
mod lines;
mod reader;
mod rebuild;
mod restore;
mod salvage;
mod spill;

pub use export::{ExportEnd, ExportLine, ExportReader, ExportWriter};
pub use lines::Lines;
pub use reader::{Entries, Journal};
pub use rebuild::Rebuild;
#[cfg(feature = "testing")]
pub(crate) use restore::load_export;
pub(crate) use restore::open_export;
pub use restore::restore;
pub use salvage::{Salvaged, salvage};
#[doc(hidden)]
pub use spill::Spill;

pub use crate::chain::{Frame, Head, Segment, chain};
