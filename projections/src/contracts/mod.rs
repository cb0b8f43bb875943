//! Contracts: a Goal's objective and criteria, which change only with the owner's consent.
//!
//! An agent may propose an amendment, and may record its own judgment of a problem. Neither waives anything.

mod consent;
mod judgments;
mod propose;
mod quoting;

pub use consent::*;
pub use judgments::*;
pub use propose::*;
pub(crate) use quoting::only_command;
