//! Goals: an objective with numbered criteria, which Turns work toward.
//!
//! A Goal ends in one of two ways. An independent approval completes it; anything else only stops it.

mod history;
mod list;
mod open;
mod state;
mod stop;

pub use history::{GoalHistory, HistoryView};
pub(crate) use history::{History, note_record};
pub use list::*;
pub use open::*;
pub(crate) use state::{
    Ending, Goal, ahead_of, ensure_not_final, ensure_not_queued, ensure_open, require_open, status_of,
};
pub use state::{GoalStanding, Status};
pub use stop::*;
