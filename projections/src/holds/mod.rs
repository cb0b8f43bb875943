//! Holds: freezes that only a deliberate release ends.
//!
//! No time, result, change of model or verdict ends a hold. A hold stops admissions, extensions, audit starts and
//! measurements, and never a settlement.

mod answers;
mod place;
mod resume;
mod state;

pub use answers::*;
pub use place::*;
pub use resume::*;
pub use state::*;
