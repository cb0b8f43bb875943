//! Scopes: how much of a ledger a token or an MCP server may reach.
//!
//! A narrow scope denies by default. [`commands`] and [`views`] each name what is open to it, so whatever is added to
//! the ledger later stays closed until it is named there. What is open can still mention another Goal, through a queue
//! or a workspace that the two share, and [`redact`] takes that out. A scope with labels is narrower still: it has only its
//! own [`turns`] and [`accounts`].

mod accounts;
mod commands;
mod reach;
mod reader;
mod redact;
mod turns;
mod views;

pub use reach::Scope;
