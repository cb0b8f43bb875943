//! Recovering from a provider's failures, with fallback to other models, and deciding when to compact a context.
//!
//! A recovery has no horizon: it probes for as long as it takes, and only `provider.ok` ends it.

mod compaction;
mod models;
mod reports;

pub use compaction::*;
pub use models::*;
pub(crate) use reports::reschedule_probe;
pub use reports::*;
