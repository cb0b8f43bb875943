//! Turnledger.
fn main() {}
