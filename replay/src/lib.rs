//! Turnledger.
