//! Todos: the pieces of a Goal, and who may work on each, and when.
//!
//! No settlement completes a Todo, and no change to a Todo settles a Turn.

mod add;
mod approvals;
mod attempts;
mod backlog;
mod close;
mod dependencies;
mod edit;
mod leases;
mod links;
mod monitors;
mod obligations;
mod prerequisites;
mod state;
mod views;
mod wait;
mod words;

pub use add::*;
pub use approvals::*;
pub(crate) use attempts::note_attempt;
pub(crate) use backlog::{Lane, backlog, backlog_size, candidates, watched};
pub use close::*;
pub use dependencies::*;
pub use edit::*;
pub use leases::*;
pub(crate) use links::retire_todos;
pub use monitors::*;
pub use obligations::*;
pub(crate) use prerequisites::lost_prerequisites;
pub use state::*;
pub use views::*;
pub use wait::*;
