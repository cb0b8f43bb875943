//! One helper for each Turn.
//!
//! An admission that names its Turn or has a key can be sent twice, and while the Turn is live both senders are told
//! to go ahead. So a helper first claims that name: within its connection in a set, and against other connections and
//! processes by locking one byte of a file in the ledger's folder. The system drops that lock when its holder dies,
//! and then another helper may take the Turn up. No lock spans machines, so on a database no replay is ever run.

use std::collections::HashSet;
use std::fs::{File, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::{Arc, Mutex};

use turnledger::prelude::{Actor, Hash, Key, TurnAdmit};

use crate::failure::Result;
use crate::{Failure, locked};

/// Who else may be using the ledger.
pub(crate) enum Reach {
    /// Nobody: it is in memory.
    Connection,
    /// Processes that can lock this file.
    Machine(File),
    /// Anyone.
    Network,
}

impl Reach {
    pub(crate) fn of(place: &str) -> io::Result<Self> {
        if !Path::new(place).is_dir() {
            return Ok(Self::Network);
        }
        let path = Path::new(place).join("run/turns");
        OpenOptions::new().create(true).append(true).mode(0o600).open(path).map(Self::Machine)
    }
}

pub(super) struct Claims {
    reach: Reach,
    taken: Mutex<HashSet<i64>>,
}

/// The right to run one Turn, until it is dropped.
pub(super) struct Claim {
    claims: Arc<Claims>,
    byte: i64,
}

impl Claims {
    pub(super) fn new(reach: Reach) -> Arc<Self> {
        Arc::new(Self { reach, taken: Mutex::default() })
    }

    /// `None` for an admission that cannot be replayed, and so needs no claim.
    pub(super) fn take(self: &Arc<Self>, admit: &TurnAdmit, by: &Actor, key: Option<&Key>) -> Result<Option<Claim>> {
        let name = match (&admit.turn, key) {
            (Some(turn), _) => format!("turn {} {turn}", admit.goal),
            (None, Some(key)) => format!("key {by} {key}"),
            (None, None) => return Ok(None),
        };
        let Hash(hash) = turnledger::journal::chain(&Hash::default(), name.as_bytes());
        let byte = hash[..8].iter().fold(0, |byte: i64, part| byte << 8 | i64::from(*part)) & (i64::MAX >> 1);
        let mut taken = locked(&self.taken);
        if taken.contains(&byte) || !self.lock(byte, libc::F_WRLCK as _)? {
            return Err(Failure::turn_running("Another helper is running this Turn."));
        }
        taken.insert(byte);
        Ok(Some(Claim { claims: self.clone(), byte }))
    }

    pub(super) fn ensure_replay_may_run(&self) -> Result<()> {
        match self.reach {
            Reach::Network => {
                Err(Failure::turn_running("This Turn was admitted before, and may be running elsewhere."))
            }
            Reach::Connection | Reach::Machine(_) => Ok(()),
        }
    }

    /// Sets a lock that belongs to this opening of the file. `false` if another opening holds it.
    fn lock(&self, byte: i64, kind: libc::c_short) -> io::Result<bool> {
        let Reach::Machine(file) = &self.reach else { return Ok(true) };
        let lock = libc::flock { l_type: kind, l_whence: libc::SEEK_SET as _, l_start: byte, l_len: 1, l_pid: 0 };
        // SAFETY: the descriptor is open, and `lock` outlives the call.
        if unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &raw const lock) } == 0 {
            return Ok(true);
        }
        let error = io::Error::last_os_error();
        if matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES)) { Ok(false) } else { Err(error) }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut taken = locked(&self.claims.taken);
        if let Err(error) = self.claims.lock(self.byte, libc::F_UNLCK as _) {
            tracing::warn!(%error, "a Turn's claim could not be given up, and lasts until the ledger is closed");
        }
        taken.remove(&self.byte);
    }
}
