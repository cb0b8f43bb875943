//! Wrong clocks: keeping their time out of the ledger, and taking it back once it is in.
//!
//! A ledger's time follows its clock forwards only, so one command under a clock that is ahead renews every budget and
//! then freezes every deadline. A large jump is refused. For any other there is `clock.correct`.
//!
//! # Going back
//!
//! No record changes. The records that are dated after the new time are *redated* as they are read: each is taken to
//! have been written at the new time, and what was worked out from its time moves back with it.
//!
//! ```text
//! seq        4     5     6      7      8 (correction)   9
//! stored     9:00  9:05  March  March  9:30             9:40
//! read as    9:00  9:05  9:30   9:30   9:30             9:40
//! ```
//!
//! The state that they gave under the wrong time has forgotten things, such as debits that left a window, so it cannot
//! be patched. Folding the correction only marks it as [stale](crate::State::is_stale). Its owner then takes a state
//! from before record 6, tells that of the [`Corrections`], and runs the same fold again. So no subject has any code
//! for a correction, and the state as of record 7 is still what it was.

mod correct;
mod redating;
mod warning;

pub use correct::{ClockCorrect, ClockCorrected, ClockCorrection};
pub use redating::Corrections;
pub use warning::CLOCK_JUMP;
