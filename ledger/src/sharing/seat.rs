//! The role that one handle has in a folder, and the changes of it.
//!
//! A call holds the role's lock for reading, so a role is given up only when no call is using it. To hurry that, the
//! role is first *spent*: it takes no new call, and its waits end.

use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard, Weak};

use super::guest::Guest;
use super::owner::Owner;
use super::wire::{Call, Response};
use crate::chain::Head;
use crate::error::{Error, Result};
use crate::folder::{Folder, Lock};
use crate::fork::{locked, without_forks};
use crate::store::DiskStore;
use crate::suspension;

/// Every seat, with the process that it belongs to. A forked child inherits the list and none of the roles.
static SEATS: Mutex<Vec<(u32, Weak<Seat>)>> = Mutex::new(Vec::new());

/// Runs `suspend` while this process owns no ledger's folder, so that other processes can go on without it.
///
/// A process that stops while it owns a folder holds up everyone else who uses it. So on `SIGTSTP`, stop from within
/// this. Calls on other threads wait until it returns, and `suspend` itself must make none.
///
/// ```
/// # use turnledger::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// let ledger = Ledger::init(&folder)?;
/// turnledger::while_released(|| assert!(std::fs::File::open(&folder).unwrap().try_lock().is_ok()));
/// assert!(ledger.view(GoalsView::new())?.goals.is_empty());
/// # Ok::<(), Error>(())
/// ```
pub fn while_released<T>(suspend: impl FnOnce() -> T) -> T {
    let _suspended = suspension::begin();
    let seats = without_forks(|| locked(&SEATS).clone());
    for (pid, seat) in seats {
        if pid == std::process::id()
            && let Some(seat) = seat.upgrade()
        {
            seat.step_down_if(|_| Some("the process is being suspended"));
        }
    }
    suspend()
}

pub(super) enum Role {
    Owner(Box<Owner>),
    Guest(Guest),
}

impl Role {
    /// `None` if someone holds the lock and does not answer yet, or no longer does.
    fn take(folder: &Folder) -> Result<Option<Self>> {
        match Lock::exclusive(folder.path())? {
            // The format is read under the lock, as the last owner may have raised it.
            Some(lock) => Ok(Some(Self::Owner(Box::new(Owner::open(&Folder::find(folder.path())?, lock)?)))),
            None => Ok(Guest::connect(folder)?.map(Self::Guest)),
        }
    }

    /// `None` if the owner has gone.
    pub(super) fn call(&self, call: &Call) -> Result<Option<Response>> {
        match self {
            Self::Owner(owner) => call.clone().serve(owner.queue()).map(Some),
            Self::Guest(guest) => guest.call(call),
        }
    }

    fn is_spent(&self) -> bool {
        match self {
            Self::Owner(owner) => owner.is_spent(),
            Self::Guest(guest) => guest.has_lost_owner(),
        }
    }

    fn known_head(&self) -> Head {
        match self {
            Self::Owner(owner) => owner.head(),
            Self::Guest(guest) => guest.known_head(),
        }
    }
}

pub(super) struct Seat {
    folder: Folder,
    occupancy: RwLock<Occupancy>,
}

#[derive(Default)]
struct Occupancy {
    role: Option<Role>,
    /// The last record that an earlier role saw.
    known: Head,
}

impl Occupancy {
    fn usable_role(&self) -> Option<&Role> {
        self.role.as_ref().filter(|role| !role.is_spent())
    }

    fn vacate(&mut self) {
        if let Some(role) = self.role.take() {
            self.known = role.known_head();
        }
    }
}

impl Seat {
    pub(super) fn take(folder: Folder) -> Result<Arc<Self>> {
        let seat = Arc::new(Self { folder, occupancy: RwLock::default() });
        without_forks(|| {
            let mut seats = locked(&SEATS);
            seats.retain(|(_, seat)| seat.strong_count() > 0);
            seats.push((std::process::id(), Arc::downgrade(&seat)));
        });
        seat.with_role(|_| Ok(()))?;
        Ok(seat)
    }

    /// Does something in this handle's role, which it first takes if it has none.
    pub(super) fn with_role<T>(&self, work: impl FnOnce(&Role) -> Result<T>) -> Result<T> {
        loop {
            if let Some(role) = self.read().usable_role() {
                return work(role);
            }
            self.folder.patiently(|| self.try_for_role())?;
        }
    }

    /// The head, if this handle has no role and nothing has been acknowledged since it had one. With this, a handle
    /// can follow the journal without holding the folder.
    pub(super) fn head_if_unchanged(&self) -> Option<Head> {
        let occupancy = self.read();
        let known = match &occupancy.role {
            Some(role) if !role.is_spent() => return None,
            Some(role) => role.known_head(),
            None => occupancy.known,
        };
        DiskStore::saved_head(self.folder.path()).filter(|saved| *saved == known)
    }

    /// Gives up the folder, if this handle owns it and `reason` finds a reason to. It returns once another may open it.
    pub(super) fn step_down_if(&self, reason: impl FnOnce(&Owner) -> Option<&'static str>) {
        match &self.read().role {
            Some(Role::Owner(owner)) => {
                let Some(reason) = reason(owner) else { return };
                tracing::info!(reason, "stepping down as the folder's owner");
                owner.stop_serving();
            }
            _ => return,
        }
        let mut occupancy = self.write();
        // Another thread may have taken a new role in between.
        if occupancy.usable_role().is_none() {
            occupancy.vacate();
        }
    }

    /// Closes the ledger now, though others may yet look at the seat.
    pub(super) fn leave(&self) {
        self.write().vacate();
    }

    fn try_for_role(&self) -> Result<Option<()>> {
        // This comes before the role's lock, which `while_released` takes second too.
        let _awake = suspension::postpone();
        if let Some(Role::Owner(owner)) = &self.read().role
            && owner.is_spent()
        {
            owner.stop_serving();
        }
        let mut occupancy = self.write();
        if occupancy.usable_role().is_some() {
            return Ok(Some(()));
        }
        occupancy.vacate();
        let known = occupancy.known;
        let is_takeover = known.seq > 0;
        if is_takeover {
            // It may be no ledger by now.
            Folder::find(self.folder.path())?;
        }
        let Some(role) = Role::take(&self.folder)? else { return Ok(None) };
        if is_takeover {
            let Some(response) = role.call(&Call::Read(known.seq))? else { return Ok(None) };
            self.ensure_same_history(known, response)?;
        }
        tracing::debug!(is_owner = matches!(role, Role::Owner(_)), is_takeover, "took a role in the folder");
        occupancy.role = Some(role);
        Ok(Some(()))
    }

    fn ensure_same_history(&self, known: Head, response: Response) -> Result<()> {
        let records = response.into_segment(known.seq)?;
        if records.is_some_and(|records| records.frames().any(|frame| frame.head() == known)) {
            return Ok(());
        }
        let path = self.folder.path().display();
        Err(Error::Broken(format!(
            "{path} was replaced or put back, and no longer has this process's record {}",
            known.seq
        )))
    }

    fn read(&self) -> RwLockReadGuard<'_, Occupancy> {
        self.occupancy.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Occupancy> {
        self.occupancy.write().unwrap_or_else(PoisonError::into_inner)
    }
}
