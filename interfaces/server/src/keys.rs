//! Idempotency keys that the server makes out of a caller's.

use turnledger::prelude::{Actor, Invalid, Key, Op, Tick};

/// Checks a key as the ledger would. A derived key is always valid, so the caller's own has to be checked first.
pub(crate) fn check(key: &Key) -> Result<(), Invalid> {
    Tick::new().key(key.clone()).into_request(Some(&Actor::from("owner:any")))?.prepare()
}

/// The text as a key, or its hash if it has grown too long for one.
pub(crate) fn derived(text: String) -> Key {
    const MAX_CHARS: usize = 128;
    if text.chars().count() <= MAX_CHARS { text.into() } else { blake3::hash(text.as_bytes()).to_string().into() }
}
