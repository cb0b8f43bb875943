//! Goals: an objective with numbered criteria, which Turns work toward.
//!
//! A Goal ends in one of two ways. An independent approval completes it; anything else only stops it.

mod history;
mod list;
mod open;
mod state;
mod stop;

pub(crate) use history::History;
pub use history::{GoalHistory, HistoryView};
pub use list::*;
pub use open::*;
pub(crate) use state::{Ending, Goal};
pub use state::{GoalStanding, Status};
pub use stop::*;
