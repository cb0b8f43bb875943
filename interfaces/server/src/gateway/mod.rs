//! The one way from a caller, over HTTP or MCP, to the ledger.
//!
//! ```text
//! requests → the caller's scope → slices → the caller's quota → the ledger → the scope again → replies
//! ```
//!
//! [`dispatch`] follows that path, [`quota`] says what one caller may take, and [`link`] reaches the ledger without
//! blocking the runtime.

mod dispatch;
mod link;
mod quota;

pub(crate) use dispatch::{Caller, Outgoing};
pub(crate) use link::Link;
