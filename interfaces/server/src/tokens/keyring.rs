//! The tokens that a running server accepts: those of the file as it is now.
//!
//! Every check compares the file's metadata with what was loaded. That is one cached `stat`, and it means that a token
//! is dead by the time `token revoke` returns.
//!
//! The link that opens the console stays in a terminal and a browser's history. So its secret is no token. It buys one,
//! once, and that token lasts half a day, or until its bearer signs out. It goes in the file, so that it outlasts a
//! restart. Where the server may only read the file, it is held in memory.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};
use tokio::task::block_in_place;
use turnledger::prelude::{Actor, Hash, Span};

use super::file::{Token, TokenFile};
use super::secret::new_secret;
use crate::error::Result;
use crate::gateway::Caller;
use crate::scope::Scope;

const LINK_LIFE: Duration = Duration::from_secs(3600);
const SESSION_LIFE: Span = Span::hours(12);

pub(crate) struct Keyring {
    file: TokenFile,
    loaded: RwLock<Loaded>,
    links: Mutex<HashMap<Hash, (Actor, Instant)>>,
    unfiled_sessions: RwLock<HashMap<Hash, Key>>,
}

/// A token, and the caller that it lets in.
struct Key {
    token: Token,
    caller: Arc<Caller>,
}

impl Key {
    fn new(token: Token) -> Self {
        Self { caller: Caller::new(token.actor.clone(), token.scope.clone()), token }
    }

    fn caller(&self) -> Option<Arc<Caller>> {
        (!self.token.has_expired()).then(|| self.caller.clone())
    }
}

#[derive(Default)]
struct Loaded {
    /// Held open, so that no later file can be given its inode.
    source: Option<(File, Version)>,
    keys: HashMap<Hash, Key>,
}

type Version = (u64, u64, i64, i64);

fn version(metadata: Metadata) -> Version {
    (metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec())
}

impl Loaded {
    /// The file as it is now. A token that has not changed keeps its caller, and with it what is left of its quota.
    fn reload(&self, file: &TokenFile) -> Result<Self> {
        let Some((open, tokens)) = file.read()? else { return Ok(Self::default()) };
        let mut keys = HashMap::new();
        for token in file.own(tokens) {
            let key = match self.keys.get(&token.hash) {
                Some(known) if known.token == token => Key { token, caller: known.caller.clone() },
                _ => Key::new(token),
            };
            keys.insert(key.token.hash, key);
        }
        let version = version(open.metadata()?);
        Ok(Self { source: Some((open, version)), keys })
    }
}

impl Keyring {
    pub(crate) fn open(file: TokenFile) -> Result<Self> {
        let loaded = RwLock::new(Loaded::default().reload(&file)?);
        Ok(Self { file, loaded, links: Mutex::default(), unfiled_sessions: RwLock::default() })
    }

    /// Whose token this is. While the file cannot be read, none of its tokens is anyone's.
    pub(crate) fn caller(&self, hash: &Hash) -> Result<Option<Arc<Caller>>> {
        if let Some(key) = self.unfiled_sessions.read().get(hash) {
            return Ok(key.caller());
        }
        let on_disk = fs::metadata(&self.file.path).ok().map(version);
        if self.loaded.read().source.as_ref().map(|(_, version)| *version) != on_disk {
            block_in_place(|| -> Result<()> {
                // Reading under the lock keeps an older reading from replacing a newer.
                let mut loaded = self.loaded.write();
                *loaded = loaded.reload(&self.file)?;
                Ok(())
            })?;
        }
        Ok(self.loaded.read().keys.get(hash).and_then(Key::caller))
    }

    /// The secret of a new link.
    pub(crate) fn new_link(&self, actor: Actor) -> Result<String> {
        let (secret, hash) = new_secret()?;
        self.links.lock().insert(hash, (actor, Instant::now() + LINK_LIFE));
        Ok(secret)
    }

    /// Uses a link up, and returns the token that it buys.
    pub(crate) fn redeem(&self, link: &Hash) -> Result<Option<String>> {
        let link = self.links.lock().remove(link).filter(|(_, expiry)| Instant::now() < *expiry);
        let Some((actor, _)) = link else { return Ok(None) };
        let (token, secret) = Token::new(self.file.ledger, actor, Scope::all_goals(), Some(SESSION_LIFE))?;
        if let Err(error) = block_in_place(|| self.file.add(&token)) {
            tracing::warn!(%error, "this sign-in will not outlast the server");
            self.unfiled_sessions.write().insert(token.hash, Key::new(token));
        }
        Ok(Some(secret))
    }

    /// Ends the session that a link began. A token that has no end of its own is left as it is.
    pub(crate) fn sign_out(&self, hash: &Hash) -> Result<()> {
        self.unfiled_sessions.write().remove(hash);
        let token = self.loaded.read().keys.get(hash).map(|key| key.token.clone());
        if let Some(session) = token.filter(|token| token.expires_at.is_some()) {
            block_in_place(|| self.file.revoke(&session.id))?;
        }
        Ok(())
    }
}
