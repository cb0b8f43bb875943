//! Audits: nothing but an independent verdict completes a Goal.
//!
//! A claim starts an audit of one revision of the contract. An attempt that fails is no verdict: the claim stands,
//! and is tried again on a ladder with no end.

mod attempts;
mod claims;
mod state;
mod verdicts;

pub use attempts::*;
pub use claims::*;
pub use state::*;
pub use verdicts::*;
