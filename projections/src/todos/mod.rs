//! Todos: the pieces of a Goal, and who may work on each, and when.
//!
//! No settlement completes a Todo, and no change to a Todo settles a Turn.

mod add;
mod close;
mod dependencies;
mod edit;
mod leases;
mod monitors;
mod obligations;
mod state;
mod views;
mod wait;
mod words;

pub use add::*;
pub use close::*;
pub use dependencies::*;
pub use edit::*;
pub use leases::*;
pub use monitors::*;
pub use obligations::*;
pub use state::*;
pub use views::*;
pub use wait::*;
