//! Metric loops: Goals that improve a number until it stops improving.
//!
//! Only a reading counts. A measurement that fails moves no counter, so a broken benchmark is never a plateau.

mod measure;
mod terms;

pub use measure::*;
pub use terms::*;
