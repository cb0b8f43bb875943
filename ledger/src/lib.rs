//! A ledger that an orchestrator embeds, so that its agents never overspend, are charged exactly once, and can always
//! say why work stopped.
//!
//! Ask before an agent works, and report afterwards:
//!
//! ```
//! use turnledger::prelude::*;
//!
//! # let folder = tempfile::tempdir()?;
//! let ledger = Ledger::init(folder.path())?;
//! let (owner, agent) = (ledger.acting_as("owner:me"), ledger.acting_as("agent:coder"));
//! owner.execute(BudgetSet::new("daily", "tokens", 100_000).resets(Period::Day))?;
//! owner.execute(GoalOpen::new("parser", "Ship the parser").budgets(["daily"]))?;
//!
//! let turn = agent.turn(TurnAdmit::new("parser").reserve([("tokens", 8000)]))?;
//! // The agent works here.
//! turn.report([("tokens", 5200)])?;
//! turn.settle(TurnOutcome::Progress)?;
//!
//! assert_eq!(ledger.view(BudgetView::new("daily"))?.available, 94_800);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Start at [`Ledger`]. The commands, events and views are grouped by subject, beginning with [`budgets`], [`goals`]
//! and [`turns`], and [`journal`] reads, exports and restores the records themselves.

pub mod journal;
pub mod money;
pub mod place;
#[cfg(feature = "testing")]
pub mod testing;

mod backend;
mod background;
mod cache;
mod chain;
#[cfg_attr(not(feature = "postgres"), path = "database/absent.rs")]
mod database;
mod engine;
mod erasures;
mod error;
mod files;
mod folder;
mod fork;
mod keeper;
mod ledger;
mod queue;
mod random;
mod scratch;
mod sharing;
mod store;
mod subscription;
mod suspension;
mod turn;
mod url;
mod whole_file;

pub use chain::Head;
use error::AtPath;
pub use error::{Error, Result, StorageError};
pub use ledger::Ledger;
pub use sharing::while_released;
pub use subscription::Subscription;
pub use turn::{Settled, TurnGuard};
use turnledger_projections::codec;
pub use turnledger_projections::{
    RULES_VERSION, audits, budgets, cards, catalog, clock, command, contracts, entry, erasure, event, goals, holds,
    loops, policy, projects, record, recovery, refusal, reply, request, runs, scheduler, todos, turns, values, view,
    waits, wording,
};

/// What Turnledger's other crates are built on. It is no part of the API, and changes in any release.
#[doc(hidden)]
pub mod internal {
    pub use turnledger_projections::{Difference, Fault, codec, seal};

    pub use crate::chain::{Frame, Segment};
    pub use crate::error::AtPath;
    pub use crate::journal::lines::Lines;
    pub use crate::journal::rebuild::Rebuild;
    pub use crate::journal::spill::Spill;
    pub use crate::whole_file::WholeFile;
}

/// The [`Ledger`] and every command, view, result, event and value, for one `use`.
pub mod prelude {
    pub use turnledger_projections::prelude::*;

    pub use crate::{Error, Ledger, TurnGuard};
}

// Only a checkout has these pages, and only there do the tests turn this feature on.
#[cfg(all(doctest, feature = "testing"))]
#[doc = include_str!("../../docs/rust.md")]
struct Manual;

#[cfg(all(doctest, feature = "testing"))]
#[doc = include_str!("../../README.md")]
struct Readme;
