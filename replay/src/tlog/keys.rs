//! Ed25519 keys, written as one line of text each, as Go's `sumdb/note` writes them.

use std::fmt;
use std::str::FromStr;

use rand_core::OsRng;
use signed_note::{Signer, StandardSigner, StandardVerifier, Verifier};

use super::error::CheckpointError;

/// The text of a new pair of keys. `Debug` shows only the public half.
#[derive(Clone)]
pub struct KeyPair {
    /// The secret half, `PRIVATE+KEY+name+id+key`, which parses as a [`SigningKey`].
    pub signing: String,
    /// The public half, `name+id+key`, which parses as a [`VerifyingKey`].
    pub verifying: String,
}

impl KeyPair {
    /// Makes a pair from the operating system's randomness. `name` appears in every signature.
    ///
    /// # Errors
    ///
    /// Fails if the name is empty or holds spaces, control characters or `+`.
    pub fn generate(name: &str) -> Result<Self, CheckpointError> {
        if !is_valid_name(name) {
            return Err(CheckpointError::InvalidKeyName);
        }
        let (signing, verifying) = signed_note::generate_key(&mut OsRng, name);
        Ok(Self { signing, verifying })
    }
}

/// The text of a file, without a byte-order mark and the space around it.
pub(crate) fn bare(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim()
}

/// Whether a key or an origin may have this name. No note may hold a control character.
pub(super) fn is_valid_name(name: &str) -> bool {
    signed_note::is_key_name_valid(name) && !name.contains(char::is_control)
}

/// The secret key that signs checkpoints. Parse it from text; a byte-order mark and space are ignored.
#[derive(Clone)]
pub struct SigningKey(pub(super) StandardSigner);

impl FromStr for SigningKey {
    type Err = CheckpointError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let signer = StandardSigner::new(bare(text)).ok().filter(|signer| is_valid_name(signer.name()));
        signer.map(Self).ok_or(CheckpointError::MalformedSigningKey)
    }
}

/// The public key that checks checkpoints. Parse it from text; a byte-order mark and space are ignored.
#[derive(Clone)]
pub struct VerifyingKey(pub(super) StandardVerifier);

impl FromStr for VerifyingKey {
    type Err = CheckpointError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        StandardVerifier::new(bare(text)).map(Self).map_err(|_| CheckpointError::MalformedVerifyingKey)
    }
}

impl fmt::Debug for KeyPair {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("KeyPair").field("verifying", &self.verifying).finish_non_exhaustive()
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "SigningKey({}+{:08x})", self.0.name(), self.0.key_id())
    }
}

impl fmt::Debug for VerifyingKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "VerifyingKey({}+{:08x})", self.0.name(), self.0.key_id())
    }
}
