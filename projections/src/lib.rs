//! Turnledger's pure core: what can be asked, what is decided, and what follows from it.
//!
//! Nothing here reads a clock, a file or a random number, so one journal gives the same answers anywhere. To embed a
//! ledger use the `turnledger` crate, which re-exports all that an orchestrator needs from here.
//!
//! Each subject keeps its commands, events, state, rules and views together. [`command`], [`event`], [`view`] and
//! [`refusal`] list them.

pub mod audits;
pub mod budgets;
pub mod cards;
pub mod clock;
pub mod contracts;
pub mod erasure;
pub mod goals;
pub mod holds;
pub mod loops;
pub mod policy;
pub mod projects;
pub mod recovery;
pub mod runs;
pub mod scheduler;
pub mod todos;
pub mod turns;
pub mod waits;

pub mod catalog;
pub mod codec;
pub mod command;
pub mod entry;
pub mod event;
pub mod record;
pub mod refusal;
pub mod reply;
pub mod request;
pub mod seal;
pub mod values;
pub mod view;
pub mod wording;

mod engine;
mod json;
mod kit;
mod state;
mod story;

pub use engine::{Difference, Ruled};
pub use record::RULES_VERSION;
pub use state::{BackingStore, Evicted, Fault, RawRow, Rows, STATE_VERSION, State};

/// A digest of this crate's source. Builds with the same one encode and decide everything alike.
#[doc(hidden)]
pub const SOURCE_DIGEST: &str = env!("TURNLEDGER_SOURCE_DIGEST");

/// Every command, view, result, event and value, for one `use`.
pub mod prelude {
    pub use crate::command::{Command, Done, Op, Output};
    pub use crate::entry::Entry;
    pub use crate::erasure::{ErasedCopy, Erasure, TextErase, TextErased};
    pub use crate::event::Event;
    pub use crate::record::{Clock, Hash, LedgerCreated, LedgerId, Outcome, Record, RequestId, Submission};
    pub use crate::refusal::{Code, Refusal};
    pub use crate::reply::{Receipt, Reply};
    pub use crate::request::{Addressed, Asked, Order, Query, Request};
    pub use crate::values::*;
    pub use crate::view::{Answer, Question, View};
    pub use crate::wording::Sentence;
    pub use crate::{
        audits::*,
        budgets::*,
        cards::*,
        clock::{CLOCK_JUMP, ClockCorrect, ClockCorrected, ClockCorrection},
        contracts::*,
        goals::*,
        holds::*,
        loops::*,
        policy::*,
        projects::*,
        recovery::*,
        runs::*,
        scheduler::*,
        todos::*,
        turns::*,
        waits::*,
    };
}
