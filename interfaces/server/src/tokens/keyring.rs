//! The tokens that a running server accepts: those of the file as it is now, and the console's.
//!
//! Every check compares the file's metadata with what was loaded. That is one cached `stat`, and it means that a token
//! is dead by the time `token revoke` returns.
//!
//! The link that opens the console stays in a terminal and a browser's history. So its secret is no token. It buys one,
//! once, and that token is held only in memory, for half a day or until its bearer signs out.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};
use turnledger::prelude::{Actor, Hash};

use super::file::TokenFile;
use super::secret::new_secret;
use crate::error::Result;
use crate::gateway::Caller;
use crate::scope::Scope;

const LINK_LIFE: Duration = Duration::from_secs(3600);
const SESSION_LIFE: Duration = Duration::from_secs(12 * 3600);

pub(crate) struct Keyring {
    file: TokenFile,
    loaded: RwLock<Loaded>,
    links: Mutex<HashMap<Hash, (Actor, Instant)>>,
    sessions: RwLock<HashMap<Hash, (Arc<Caller>, Instant)>>,
}

#[derive(Default)]
struct Loaded {
    /// Held open, so that no later file can be given its inode.
    source: Option<(File, Version)>,
    callers: HashMap<Hash, Arc<Caller>>,
}

type Version = (u64, u64, i64, i64);

fn version(metadata: Metadata) -> Version {
    (metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec())
}

impl Loaded {
    /// The file as it is now. A token that has not changed keeps its caller, and with it what is left of its quota.
    fn reload(&self, file: &TokenFile) -> Result<Self> {
        let Some((open, tokens)) = file.read()? else { return Ok(Self::default()) };
        let mut callers = HashMap::new();
        for token in file.own(tokens) {
            let known = self.callers.get(&token.hash).filter(|it| it.actor == token.actor && it.scope == token.scope);
            callers.insert(token.hash, known.cloned().unwrap_or_else(|| Caller::new(token.actor, token.scope)));
        }
        let version = version(open.metadata()?);
        Ok(Self { source: Some((open, version)), callers })
    }
}

impl Keyring {
    pub(crate) fn open(file: TokenFile) -> Result<Self> {
        let loaded = RwLock::new(Loaded::default().reload(&file)?);
        Ok(Self { file, loaded, links: Mutex::default(), sessions: RwLock::default() })
    }

    /// Whose token this is. While the file cannot be read, none of its tokens is anyone's.
    pub(crate) fn caller(&self, hash: &Hash) -> Result<Option<Arc<Caller>>> {
        if let Some((caller, _)) = self.sessions.read().get(hash).filter(|(_, expiry)| Instant::now() < *expiry) {
            return Ok(Some(caller.clone()));
        }
        let on_disk = fs::metadata(&self.file.path).ok().map(version);
        if self.loaded.read().source.as_ref().map(|(_, version)| *version) != on_disk {
            tokio::task::block_in_place(|| -> Result<()> {
                // Reading under the lock keeps an older reading from replacing a newer.
                let mut loaded = self.loaded.write();
                *loaded = loaded.reload(&self.file)?;
                Ok(())
            })?;
        }
        Ok(self.loaded.read().callers.get(hash).cloned())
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
        let (secret, hash) = new_secret()?;
        self.sessions.write().insert(hash, (Caller::new(actor, Scope::all_goals()), Instant::now() + SESSION_LIFE));
        Ok(Some(secret))
    }

    /// Ends the session that a link began. A token of the file is left as it is.
    pub(crate) fn sign_out(&self, token: &Hash) {
        self.sessions.write().remove(token);
    }
}
