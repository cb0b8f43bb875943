//! The secret of a token or a link.

use std::io;

use turnledger::prelude::Hash;

pub(super) fn new_secret() -> io::Result<(String, Hash)> {
    let mut random = Hash::default();
    getrandom::fill(&mut random.0).map_err(|error| io::Error::other(error.to_string()))?;
    let secret = format!("tlk_{random}");
    let hash = hash_of(&secret);
    Ok((secret, hash))
}

/// Secrets are only ever compared as hashes, so the time that a comparison takes says nothing of them.
pub(crate) fn hash_of(secret: &str) -> Hash {
    Hash(blake3::hash(secret.as_bytes()).into())
}
