//! Waits: pauses that end by themselves, at a time or on a result, and the hosts that wake a Goal from them.
//!
//! A wait completes nothing and settles no Turn.

mod hosts;
mod set;
mod state;
mod workers;

pub use hosts::*;
pub use set::*;
pub use state::*;
pub use workers::*;
