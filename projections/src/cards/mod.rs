//! What a Goal's owner and its agent are told: the status card, and the briefing.

mod briefing;
mod card;
mod next_step;
mod unblocking;
mod words;

pub use briefing::*;
pub use card::*;
pub use next_step::*;
