//! Runs: stretches of Turns on a Goal in a workspace, each with its own step cap and budgets.
//!
//! A Run that stopped with no verdict can be continued, and the new Run is told what the last one there landed.
//! A Run's end never completes its Goal.

mod acts;
mod note;
mod start;
mod state;
mod stop;
mod workspaces;

pub use acts::*;
pub use note::*;
pub use start::*;
pub use state::*;
pub use stop::*;
pub use workspaces::*;
