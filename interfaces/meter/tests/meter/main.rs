//! The meter between a mock provider and a real ledger, and its prices.

mod bounds;
mod caps;
mod failures;
mod helper;
mod mock;
mod prices;
mod protocols;
mod support;
