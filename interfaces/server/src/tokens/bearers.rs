//! Tokens as API keys, for a meter beside the server.

use turnledger::prelude::Actor;

use super::file::TokenFile;
use super::keyring::Keyring;
use super::secret::hash_of;
use crate::error::Result;
use crate::scope::Scope;

/// The bearers of a file's tokens, as the file is at each moment.
pub struct Bearers(Keyring);

/// Whom a token stands for.
#[derive(Debug)]
pub struct Bearer {
    /// Who it is.
    pub actor: Actor,
    /// What it may reach.
    pub scope: Scope,
}

impl Bearers {
    /// Reads the file.
    pub fn open(file: TokenFile) -> Result<Self> {
        Keyring::open(file).map(Self)
    }

    /// Whose token this is, if anyone's.
    pub fn find(&self, secret: &str) -> Result<Option<Bearer>> {
        let caller = self.0.caller(&hash_of(secret))?;
        Ok(caller.map(|caller| Bearer { actor: caller.actor.clone(), scope: caller.scope.clone() }))
    }
}
