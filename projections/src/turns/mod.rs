//! Turns: one admitted attempt by one agent, which ends in exactly one settlement.
//!
//! ```text
//! turn.admit ──▶ admitted ──turn.writeback──▶ written_back ──turn.spend──▶ settled (paid)
//!                   ├── a blocked writeback, monitor.poll or turn.abandon ──▶ settled, with no `turns` debit
//!                   └── the deadline ──▶ settled (expired): an estimate, which a late settlement replaces
//! ```
//!
//! A call takes the same path with no writeback.

mod admit;
mod books;
mod calls;
mod closing;
mod corrections;
mod extend;
mod proofs;
mod settle;
mod settlements;
mod state;
mod writeback;

pub use admit::*;
pub(crate) use books::Books;
pub(crate) use calls::latest_call_activity;
pub use closing::Bill;
pub use corrections::*;
pub use extend::*;
pub use proofs::*;
pub use settle::*;
pub use settlements::*;
pub use state::*;
pub use writeback::*;
